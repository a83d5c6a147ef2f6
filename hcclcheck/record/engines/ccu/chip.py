"""The state of one rank's CCU: its kernels, and the slots of its channels. All of it outlasts a launch."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import DieUse, Hint
from hcclcheck.record.engines.ccu.program import BUFFER_BYTES, Program, SlotId, read_programs
from hcclcheck.record.engines.ccu.records import CcuRecord, Launch, Registered
from hcclcheck.record.play.channels import Channel
from hcclcheck.record.play.engine import PlayAgain


class Unset(NamedTuple):
    """A value that was worked out from one that nothing has set."""

    what: str
    first_read: Stack


Value = int | Unset


class _Leftover(NamedTuple):
    """A buffer that a folded group would have written. Its first bytes may have been written again since."""

    group: Stack
    fresh_bytes: int = 0


@dataclass(eq=False)
class Kernel:
    program: Program
    declared: Registered
    name: str
    buffer: str  # the scratch that holds all its buffers
    is_alone: bool
    threads: int  # how many threads launch it
    registers: dict[int, Value]
    unrolled: set[Stack]  # the groups that may not be folded
    # For each event bit, the buffers of the transfers that will set it. None stands for no bit.
    in_flight: dict[tuple[int, int] | None, set[int]] = field(default_factory=lambda: defaultdict(set))
    largest_transfer: int = 0
    _leftovers: dict[int, _Leftover] = field(default_factory=dict)

    def event_name(self, event: int, bit: int) -> str:
        name = f"event {event} bit {bit}"
        return name if self.is_alone else f"{name} of {self.name}"

    def note_folded(self, buffers: set[int], group: Stack) -> None:
        self._leftovers.update(dict.fromkeys(buffers, _Leftover(group)))

    def note_access(self, first: int, size: int, *, reads: bool) -> None:
        """Raises PlayAgain if this reads what a folded group would have left in a buffer."""
        for buffer in buffers_in(first, size) if self._leftovers else ():
            leftover = self._leftovers.get(buffer)
            used = min(BUFFER_BYTES, size - (buffer - first) * BUFFER_BYTES)
            if leftover is not None and used > leftover.fresh_bytes:
                if reads:
                    self.unrolled.add(leftover.group)
                    raise PlayAgain
                self._leftovers[buffer] = leftover._replace(fresh_bytes=used)


def buffers_in(first: int, size: int) -> range:
    """A transfer may run on from one buffer into the next."""
    return range(first, first + -(-size // BUFFER_BYTES))


class Chip:
    def __init__(
        self, rank: int, records: Sequence[CcuRecord], channels: Sequence[Channel], *, folds: bool, unrolled: set[Stack]
    ) -> None:
        self.rank = rank
        self.folds = folds
        self.unrolled_tasks = 0
        self.hints: set[Hint] = set()
        self.warnings: set[InputWarning] = set()
        self.slots: dict[SlotId, Value] = {}
        # For each tag of an event, the die that uses it.
        self.tag_dies: dict[str, int] = {}
        # Scratch that stands for parts of the chip.
        self.buffer_names: set[str] = set()
        self._channel_ids = {(channel.peer, channel.key): number for number, channel in enumerate(channels)}
        # For each channel, the values that the peer has sent and that have not arrived, with their numbers.
        self._sent: dict[int, deque[tuple[int, int, Value]]] = defaultdict(deque)
        self._send_count = 0
        self.kernels = list(_kernels(records, unrolled))

    def channel_to(self, peer: int, key: str) -> int:
        return self._channel_ids[peer, key]

    def send(self, to: SlotId, value: Value) -> None:
        self._send_count += 1
        self._sent[to.channel].append((self._send_count, to.slot, value))

    def delivery(self, channel: int) -> Callable[[], None]:
        """What a notify that is posted now brings with it.

        A value arrives only with the notify sent with it, or a later one. So a read that is too early always shows.
        """
        return partial(self._deliver, channel, self._send_count)

    def _deliver(self, channel: int, up_to: int) -> None:
        sent = self._sent[channel]
        while sent and sent[0][0] <= up_to:
            _, slot, value = sent.popleft()
            self.slots[SlotId(channel, slot)] = value

    def resources(self) -> Iterator[DieUse]:
        for die in sorted({kernel.declared.die for kernel in self.kernels}):
            kernels = [kernel for kernel in self.kernels if kernel.declared.die == die]
            yield DieUse(
                self.rank,
                die,
                variables=sum(kernel.declared.variables for kernel in kernels),
                addresses=sum(kernel.declared.addresses for kernel in kernels),
                events=sum(kernel.declared.events for kernel in kernels),
                buffers=sum(kernel.declared.buffers for kernel in kernels),
                loops=sum(kernel.program.loops for kernel in kernels),
                kernels=len(kernels),
                largest_transfer=max(kernel.largest_transfer for kernel in kernels),
            )


def _kernels(records: Sequence[CcuRecord], unrolled: set[Stack]) -> Iterator[Kernel]:
    programs = list(read_programs(records))
    names = Counter(declared.name for declared, _ in programs)
    launches = {(record.kernel, record.thread) for record in records if isinstance(record, Launch)}
    threads = Counter(kernel for kernel, _ in launches)
    for number, (declared, program) in enumerate(programs):
        name = declared.name if declared.name and names[declared.name] == 1 else f"{declared.name}#{number}"
        yield Kernel(
            program,
            declared,
            name=f"kernel {name}",
            buffer="ccu_buffers" if len(programs) == 1 else f"ccu_buffers_{number}",
            is_alone=len(programs) == 1,
            threads=threads[number],
            registers=dict(program.constants),
            unrolled=unrolled,
        )
