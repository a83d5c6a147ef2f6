"""When the turns of a loop group can be checked as one long turn, with the same verdict.

A folded loop moves all its slices at once, through buffers that are as long as all of them. That is the same as the
real loop if no turn can affect another, and nothing outside the group can tell which buffers and events it used.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import NotifyKey
from hcclcheck.model.vocabulary import DTYPE_SIZES, HCCL_DTYPES
from hcclcheck.record.engines.ccu.chip import buffers_in
from hcclcheck.record.engines.ccu.instructions import MAX_BUFFER_TRANSFER_BYTES, Executor, Turn
from hcclcheck.record.engines.ccu.program import bits_of, is_buffer, number_of
from hcclcheck.record.engines.ccu.records import EventSignal, Instruction, Transfer

SHARED_BUFFER = "two clones or loops share a buffer"
SHARED_EVENT = "two clones or loops share an event bit"
BROKEN_RANGE = "its slices do not cover one unbroken range"


class Loop(NamedTuple):
    number: int  # in its group
    body: Sequence[Instruction]
    turns: int
    clones: int  # with the original
    turn_step: int
    clone_step: Turn

    @property
    def slices(self) -> int:
        return self.turns * self.clones

    @property
    def transfers(self) -> list[Transfer]:
        return [record for record in self.body if isinstance(record, Transfer)]


def why_not_foldable(executor: Executor, loops: Sequence[Loop], group: Stack) -> str | None:
    """The first condition that fails, in words that go after "because"."""
    kernel = executor.kernel
    if not executor.chip.folds:
        return "folding is off"
    if group in kernel.unrolled:
        return "a buffer carries data out of the group"
    if kernel.threads > 1:
        return "its kernel is launched on several threads"
    for loop in loops:
        if obstacle := _why_turns_interact(loop) or _why_not_one_range(executor, loop):
            return obstacle
    buffers = [buffer for loop in loops for buffer in buffers_of(executor, loop)]
    if len(buffers) > len(set(buffers)):
        return SHARED_BUFFER
    if any(not busy.isdisjoint(buffers) for busy in kernel.in_flight.values()):
        return "a transfer from before the group may still use one of its buffers"
    events = [bit for loop in loops for bit in _event_bits(loop)]
    if len(events) > len(set(events)):
        return SHARED_EVENT
    rank, scheduler = executor.rank, executor.world.scheduler
    if any(scheduler.is_set(NotifyKey(rank, rank, kernel.event_name(*bit))) for bit in events):
        return "one of its event bits may be set before the group starts"
    return None


def buffers_of(executor: Executor, loop: Loop) -> Iterator[int]:
    """The buffers of each clone in turn. One comes twice if two clones, or two different operands, use it."""
    firsts = {
        number_of(handle) for record in loop.transfers for handle in (record.dst, *record.sources) if is_buffer(handle)
    }
    length = max(map(executor.length, loop.transfers), default=0)
    for clone in range(loop.clones):
        for first in firsts:
            yield from buffers_in(first + clone * loop.clone_step.buffer, length)


def _event_bits(loop: Loop) -> Iterator[tuple[int, int]]:
    """The bits of each clone in turn. Every wait of the body is for a bit of one of its transfers."""
    bits = {(number_of(transfer.event), bit) for transfer in loop.transfers for bit in bits_of(transfer.mask)}
    return ((event + clone * loop.clone_step.event, bit) for clone in range(loop.clones) for event, bit in bits)


def _why_turns_interact(loop: Loop) -> str | None:
    unawaited: set[tuple[int, int]] = set()
    written: set[int] = set()
    for record in loop.body:
        if not (isinstance(record, Transfer) or (isinstance(record, EventSignal) and not record.posts)):
            return "its body holds more than transfers and waits for their events"
        bits = {(record.event, bit) for bit in bits_of(record.mask)}
        if isinstance(record, EventSignal):
            if not bits <= unawaited:
                return "a turn waits for an event bit that it does not set"
            unawaited -= bits
        elif not bits or bits & unawaited:
            return "a transfer has no event bit of its own"
        elif any(is_buffer(handle) and handle not in written for handle in _read_by(record)):
            return "a buffer carries data into a turn"
        else:
            unawaited |= bits
            written.add(record.dst)
    return "a turn does not wait for all its transfers" if unawaited else None


def _read_by(record: Transfer) -> list[int]:
    return [*record.sources] if record.reduce is None else [*record.sources, record.dst]


def _why_not_one_range(executor: Executor, loop: Loop) -> str | None:
    lengths = set(map(executor.length, loop.transfers))
    if len(lengths) > 1:
        return "the transfers of a turn differ in length"
    length = max(lengths, default=0)
    if not length:
        return None
    if length > MAX_BUFFER_TRANSFER_BYTES:
        return "a slice is far longer than a buffer"
    if any(
        transfer.dtype is not None and length % DTYPE_SIZES[HCCL_DTYPES[transfer.dtype]] for transfer in loop.transfers
    ):
        return "a slice is no whole number of elements"
    # The smaller step has to be one slice, and the larger has to span all of the smaller.
    steps = [(loop.clone_step.address, loop.clones), (loop.turn_step, loop.turns)]
    span = length
    for step, times in sorted(steps):
        if times > 1 and step != span:
            return BROKEN_RANGE
        span *= times
    starts: dict[int, bool] = {}  # whether each is written
    for record in loop.transfers:
        for handle in (record.dst, *record.sources):
            if not is_buffer(handle):
                start = executor.number(handle, f"an address of {record.function}", record.source)
                starts[start] = starts.get(start, False) or handle == record.dst
    if any(abs(one - other) < span and (starts[one] or starts[other]) for one, other in combinations(starts, 2)):
        return "two ranges of its body overlap and are not equal"
    return None
