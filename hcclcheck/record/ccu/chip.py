"""The state of one rank's CCU: its kernels, and the slots of its channels. All of it outlasts a launch."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import DieUse, Hint
from hcclcheck.record.ccu.program import BUFFER_BYTES, Program, SlotId, read_programs
from hcclcheck.record.channels import Channel
from hcclcheck.record.records import RankRun


class Unset(NamedTuple):
    """A value that was worked out from one that nothing has set."""

    what: str
    first_read: Stack


Value = int | Unset


class MustUnroll(Exception):
    """A buffer of a group that was folded is read after it, so all has to be played again."""

    def __init__(self, group: Stack) -> None:
        super().__init__()
        self.group = group


class _Leftover(NamedTuple):
    """A buffer that a folded group would have written. Its first bytes may have been written again since."""

    group: Stack
    fresh_bytes: int = 0


@dataclass(eq=False)
class Kernel:
    program: Program
    name: str
    buffer: str  # the scratch that holds all its buffers
    is_alone: bool
    threads: int  # how many threads launch it
    registers: dict[int, Value]
    # For each event bit, the buffers of the transfers that will set it. None stands for no bit.
    in_flight: dict[tuple[int, int] | None, set[int]] = field(default_factory=lambda: defaultdict(set))
    largest_transfer: int = 0
    _leftovers: dict[int, _Leftover] = field(default_factory=dict)

    def event_name(self, event: int, bit: int) -> str:
        return f"event {event} bit {bit}" + f" of {self.name}" * (not self.is_alone)

    def note_folded(self, buffers: set[int], group: Stack) -> None:
        self._leftovers.update(dict.fromkeys(buffers, _Leftover(group)))

    def note_access(self, first: int, size: int, *, reads: bool) -> None:
        for buffer in buffers_in(first, size) if self._leftovers else ():
            leftover = self._leftovers.get(buffer)
            used = min(BUFFER_BYTES, size - (buffer - first) * BUFFER_BYTES)
            if leftover is not None and used > leftover.fresh_bytes:
                if reads:
                    raise MustUnroll(leftover.group)
                self._leftovers[buffer] = leftover._replace(fresh_bytes=used)


def buffers_in(first: int, size: int) -> range:
    """A transfer may run on from one buffer into the next."""
    return range(first, first + -(-size // BUFFER_BYTES))


class Chip:
    def __init__(self, run: RankRun, channels: Sequence[Channel], unrolled: set[Stack] | None) -> None:
        self.rank = run.rank
        # The groups that may not be folded. None stands for all.
        self.unrolled = unrolled
        self.unrolled_tasks = 0
        self.hints: set[Hint] = set()
        self.warnings: set[InputWarning] = set()
        self.slots: dict[SlotId, Value] = {}
        # For each tag of an event, the die that uses it.
        self.tag_dies: dict[str, int] = {}
        # Scratch that stands for parts of the chip.
        self.buffer_names: set[str] = set()
        self._channel_ids = {(it.peer, it.key): number for number, it in enumerate(channels)}
        # For each channel, the values that the peer has sent and that have not arrived, with their numbers.
        self._sent: dict[int, deque[tuple[int, int, Value]]] = defaultdict(deque)
        self._send_count = 0
        self.kernels = list(_kernels(run))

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
        for die in sorted({it.program.die for it in self.kernels}):
            programs = [it.program for it in self.kernels if it.program.die == die]
            counts = map(sum, zip(*(it.counts for it in programs), strict=True))
            variables, addresses, events, buffers = counts
            loops = sum(it.loops for it in programs)
            largest = max(it.largest_transfer for it in self.kernels if it.program.die == die)
            yield DieUse(self.rank, die, variables, addresses, events, buffers, loops, len(programs), largest)


def _kernels(run: RankRun) -> Iterator[Kernel]:
    programs = list(read_programs(run.records))
    names = Counter(it.name for it in programs)
    threads = Counter(kernel for kernel, _ in {(it.id, it.thread) for it in run.records if it.kind == "launch"})
    for number, program in enumerate(programs):
        name = program.name if program.name and names[program.name] == 1 else f"{program.name}#{number}"
        buffer = "ccu_buffers" + f"_{number}" * (len(programs) > 1)
        yield Kernel(program, f"kernel {name}", buffer, len(programs) == 1, threads[number], dict(program.constants))
