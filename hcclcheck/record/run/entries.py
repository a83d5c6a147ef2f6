"""The entry functions of each collective, and the arguments that they get."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.inference.names import collectives_named
from hcclcheck.model.call import Call
from hcclcheck.model.collectives import Collective, packed
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.vocabulary import HCCL_DTYPES, OPERATORS
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.run.memory import Memory

_STANDARD = {
    "allreduce": ("HcclAllReduce",),
    "reducescatter": ("HcclReduceScatter",),
    "reduce": ("HcclReduce",),
    "allgather": ("HcclAllGather",),
    "scatter": ("HcclScatter",),
    "broadcast": ("HcclBroadcast",),
    "sendrecv": ("HcclSend", "HcclRecv"),
    "alltoall": ("HcclAlltoAll",),
    "alltoallv": ("HcclAlltoAllV",),
    "alltoallvc": ("HcclAlltoAllVC",),
    "allgatherv": ("HcclAllGatherV",),
    "reducescatterv": ("HcclReduceScatterV",),
    "batchsendrecv": ("HcclBatchSendRecv",),
}
_DTYPE_NUMBERS = {name: number for number, name in HCCL_DTYPES.items()}
_SEND, _RECEIVE = 0, 1
_MOST_NAMED = 5

# A number, or an array of 64-bit words that is passed by its address.
Argument = int | Sequence[int]


class Invocation(NamedTuple):
    symbol: str
    arguments: Sequence[Argument]  # without the communicator and the stream


def served_collectives(operator: Operator) -> list[str]:
    """Raises InputError if there is none."""
    if entries := operator.settings.entries:
        named = ["sendrecv"] if len(entries) == 2 else collectives_named(entries[0])
        if not named:
            raise InputError(f"say which collective {entries[0]} is, as in --collective allgather")
        return named[:1]
    served = [name for name, entries in _STANDARD.items() if all(_spellings(operator, entry) for entry in entries)]
    if not served:
        names = sorted(name for name, symbol in operator.functions.items() if not symbol.startswith("_"))
        offered = f"it has {', '.join(names[:_MOST_NAMED])}" if names else 'it has no extern "C" function'
        raise InputError(
            f"it has no standard entry, such as HcclAllReduce; {offered}; name yours with --entry", operator.folder
        )
    return served


def entries_of(operator: Operator, collective: str) -> list[str]:
    """The names to show for the entries, in the order that `Call.entry` counts. Raises InputError if there is none."""
    return [",".join(names) for names in _entry_names(operator, collective)]


def _entry_names(operator: Operator, collective: str) -> list[tuple[str, ...]]:
    """Each entry's functions, of which sendrecv has two: the send and the receive."""
    standard, given = _STANDARD.get(collective), operator.settings.entries
    if standard is None:
        raise InputError(f"HCCL has no entry for {collective}, so no C++ operator can be checked as that")
    if given:
        if len(given) != len(standard):
            due = "two entries, as in MySend,MyRecv" if standard[1:] else "one entry"
            raise InputError(f"--entry: {collective} has {due}")
        if absent := [name for name in given if name not in operator.functions]:
            raise InputError(f"it has no entry {absent[0]}", operator.folder)
        return [given]
    spellings = [_spellings(operator, name) for name in standard]
    if [] in spellings:
        served = ", ".join(served_collectives(operator))
        raise InputError(f"it has no entry {standard[spellings.index([])]}; it serves {served}", operator.folder)
    plain, custom = (tuple(names[at] for names in spellings) for at in (0, -1))
    return [plain] if plain == custom else [plain, custom]


def invocations(operator: Operator, made: Call, number: int, rank: int, memory: Memory) -> Iterator[Invocation]:
    """What the rank invokes for the call of this number."""
    call, params = memory.calls[number], made.params
    symbols = [operator.functions[name] for name in _entry_names(operator, call.name)[made.entry]]
    send, receive = (memory.argument(number, rank, buffer) for buffer in (INPUT, OUTPUT))
    if made.null_input and call.name == "scatter" and rank != call.root:
        send = 0
    dtype = _DTYPE_NUMBERS[params.dtype or "fp32"]
    if operator.settings.count_in_bytes:
        if params.count is None or call.name == "batchsendrecv" or params.counts or params.send_counts:
            raise InputError(f"--count-in-bytes is for an entry with one count, and not for {call.name}")
        params = replace(params, count=params.count * params.element_size)
        call = Collective(params, call.ranks)
    if call.name != "sendrecv":
        yield Invocation(symbols[0], _arguments(call, rank, send, receive, dtype))
        return
    # All ranks keep to the order of the list, so that blocking sends cannot wait for one another.
    for sender, receiver in params.pairs or ():
        if rank == sender:
            yield Invocation(symbols[0], (send, params.count or 0, dtype, receiver))
        if rank == receiver:
            yield Invocation(symbols[1], (receive, params.count or 0, dtype, sender))


def _arguments(call: Collective, rank: int, send: int, receive: int, dtype: int) -> Sequence[Argument]:
    params, count = call.params, call.params.count or 0
    operator = OPERATORS.index(params.reduce or "sum")
    counts, matrix = params.counts or (), params.send_counts or ()
    match call.name:
        case "allreduce" | "reducescatter":
            return send, receive, count, dtype, operator
        case "reduce":
            return send, receive, count, dtype, operator, call.root
        case "allgather":
            return send, receive, count, dtype
        case "scatter":
            return send, receive, count, dtype, call.root
        case "broadcast":
            return send, count, dtype, call.root
        case "alltoall":
            return send, count, dtype, receive, count, dtype
        case "allgatherv":
            return send, counts[rank], receive, counts, params.displs or packed(counts), dtype
        case "reducescatterv":
            return send, counts, params.displs or packed(counts), receive, counts[rank], dtype, operator
        case "alltoallv":
            sent, received = matrix[rank], [row[rank] for row in matrix]
            send_displs = params.send_displs[rank] if params.send_displs else packed(sent)
            recv_displs = params.recv_displs[rank] if params.recv_displs else packed(received)
            return send, sent, send_displs, dtype, receive, received, recv_displs, dtype
        case "alltoallvc":
            if params.send_displs or params.recv_displs:
                raise InputError("HcclAlltoAllVC takes no displacements")
            return send, [cell for row in matrix for cell in row], dtype, receive, dtype
    # Each HcclSendRecvItem is four words. The last holds the type and, above it, the peer.
    block = count * params.element_size
    items = [
        (kind, start + peer * block, count, dtype | peer << 32)
        for peer in range(call.ranks)
        for kind, start in ((_SEND, send), (_RECEIVE, receive))
    ]
    return [word for item in items for word in item], len(items)


def _spellings(operator: Operator, standard: str) -> list[str]:
    return [name for name in (standard, f"{standard}Custom") if name in operator.functions]
