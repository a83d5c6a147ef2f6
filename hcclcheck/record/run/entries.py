"""The entry functions of each collective, and the arguments that they get."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.inference.names import collectives_named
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
    served = [name for name, entries in _STANDARD.items() if all(_standard(operator, entry) for entry in entries)]
    if not served:
        names = sorted(name for name, symbol in operator.functions.items() if not symbol.startswith("_"))
        offered = f"it has {', '.join(names[:_MOST_NAMED])}" if names else 'it has no extern "C" function'
        raise InputError(
            f"it has no standard entry, such as HcclAllReduce; {offered}; name yours with --entry", operator.folder
        )
    return served


def entry_symbols(operator: Operator, collective: str) -> list[str]:
    """For sendrecv, the send and then the receive."""
    standard, given = _STANDARD.get(collective), operator.settings.entries
    if standard is None:
        raise InputError(f"HCCL has no entry for {collective}, so no C++ operator can be checked as that")
    if given and len(given) != len(standard):
        raise InputError(
            f"--entry: {collective} has {'two entries, as in MySend,MyRecv' if standard[1:] else 'one entry'}"
        )
    symbols = [operator.functions.get(entry) for entry in given] or [_standard(operator, entry) for entry in standard]
    if None in symbols:
        served = "" if given else f"; it serves {', '.join(served_collectives(operator))}"
        raise InputError(f"it has no entry {(given or standard)[symbols.index(None)]}{served}", operator.folder)
    return list(filter(None, symbols))


def invocations(symbols: Sequence[str], call: Collective, rank: int, memory: Memory) -> Iterator[Invocation]:
    params = call.params
    send, receive = (memory.argument(call, rank, buffer) for buffer in (INPUT, OUTPUT))
    dtype = _DTYPE_NUMBERS[params.dtype or "fp32"]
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


def _standard(operator: Operator, name: str) -> str | None:
    return operator.functions.get(name) or operator.functions.get(f"{name}Custom")
