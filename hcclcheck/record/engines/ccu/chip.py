"""The state of one rank's CCU: its kernels, and the slots of its channels. All of it outlasts a launch."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Task
from hcclcheck.model.trace import DieUse, Hint, Need
from hcclcheck.record.engines.ccu.faults import Faults
from hcclcheck.record.engines.ccu.program import BUFFER_BYTES, Program, SlotId, read_programs
from hcclcheck.record.engines.ccu.records import CcuRecord, Launch, Registered, TokenRequest
from hcclcheck.record.engines.ccu.rounds import Rivals, needs_of_rounds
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
    number: int
    is_alone: bool
    threads: int  # how many threads launch it
    registers: dict[int, Value]
    unrolled: set[Stack]  # the groups that may not be folded
    # For each event bit, the buffers of the transfers that will set it. None stands for no bit.
    in_flight: dict[tuple[int, int] | None, set[int]] = field(default_factory=lambda: defaultdict(set))
    largest_transfer: int = 0
    # A kernel of another round has run on its die since its own last launch.
    was_displaced: bool = False
    # The buffers that such a kernel may have changed, and that have not been written since.
    stale_buffers: set[int] = field(default_factory=set)
    was_launched: bool = False
    is_running: bool = False
    _leftovers: dict[int, _Leftover] = field(default_factory=dict)

    def event_name(self, event: int, bit: int) -> str:
        name = f"event {event} bit {bit}"
        return name if self.is_alone else f"{name} of {self.name}"

    def scratch_name(self, folded_buffer: int | None = None) -> str:
        """The name of the scratch that holds all its buffers, or that stands for one buffer in a folded loop."""
        owner = "" if self.is_alone else f" of kernel #{self.number}"
        if folded_buffer is None:
            return f"on-chip buffers{owner}"
        return f"on-chip buffer {folded_buffer}{owner} over all turns"

    def note_folded(self, buffers: set[int], group: Stack) -> None:
        self.stale_buffers -= buffers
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
    """The numbers of the buffers that a transfer uses. It may run on from one buffer into the next."""
    return range(first, first + -(-size // BUFFER_BYTES))


class Chip:
    def __init__(
        self,
        rank: int,
        records: Sequence[CcuRecord],
        channels: Sequence[Channel],
        *,
        faults: Faults,
        folds: bool,
        unrolled: set[Stack],
    ) -> None:
        self.rank = rank
        self.folds = folds
        self.unrolled_tasks = 0
        self.hints: set[Hint] = set()
        self.faults = faults
        # By their ids, the tasks of folded loops, with the turns that each clone takes.
        self.folded_tasks: dict[int, tuple[Task, int]] = {}
        self.slots: dict[SlotId, Value] = {}
        # Scratch that stands for parts of the chip.
        self.buffer_names: set[str] = set()
        self._channel_ids = {(channel.peer, channel.key): number for number, channel in enumerate(channels)}
        # For each channel, the values that the peer has sent and that have not arrived, with their numbers.
        self._sent: dict[int, deque[tuple[int, int, Value]]] = defaultdict(deque)
        self._send_count = 0
        host_calls = [record for record in records if isinstance(record, (Launch, TokenRequest))]
        launches = [record for record in host_calls if isinstance(record, Launch)]
        self.kernels = list(_kernels(records, launches, unrolled))
        self.rivals = Rivals([kernel.declared for kernel in self.kernels], launches)
        self.token_requests = _requests_by_launch(host_calls)

    def tag_name(self, kernel: Kernel, tag: str) -> str:
        """The name of a tagged event in the trace. The kernels of a round share it, on both dies."""
        rounds = {other.declared.round for other in self.kernels if tag in other.program.tags}
        return f"event '{tag}' of round {kernel.declared.round + 1}" if len(rounds) > 1 else f"event '{tag}'"

    def needs(self) -> Iterator[Need]:
        yield from needs_of_rounds(self.rank, [kernel.declared for kernel in self.kernels])
        for limit, needed in (
            ("ccu_slots", [kernel.program.slots_needed for kernel in self.kernels]),
            ("ccu_notifies", [kernel.program.notifies_needed for kernel in self.kernels]),
        ):
            amount, stack = max(needed, key=itemgetter(0), default=(0, ()))
            if amount:
                yield Need(limit, self.rank, amount, stack)

    def channel_to(self, peer: int, key: str) -> int:
        return self._channel_ids[peer, key]

    def send(self, to: SlotId, value: Value) -> None:
        self._send_count += 1
        self._sent[to.channel].append((self._send_count, to.slot, value))

    def delivery(self, channel: int) -> Callable[[], None]:
        """A function that delivers the values sent so far. It is called when a wait takes the next post.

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
                loops=sum(kernel.declared.loops for kernel in kernels),
                kernels=len(kernels),
                largest_transfer=max(kernel.largest_transfer for kernel in kernels),
            )


def _requests_by_launch(host_calls: Sequence[Launch | TokenRequest]) -> dict[Launch, list[TokenRequest]]:
    """For each launch, the tokens that were asked for since the one before."""
    by_launch: dict[Launch, list[TokenRequest]] = {}
    requests: list[TokenRequest] = []
    for record in host_calls:
        if isinstance(record, Launch):
            by_launch[record], requests = requests, []
        else:
            requests.append(record)
    return by_launch


def _kernels(records: Sequence[CcuRecord], launches: Sequence[Launch], unrolled: set[Stack]) -> Iterator[Kernel]:
    programs = list(read_programs(records))
    names = Counter(declared.name for declared, _ in programs)
    threads = Counter(kernel for kernel, _ in {(launch.kernel, launch.thread) for launch in launches})
    for number, (declared, program) in enumerate(programs):
        name = declared.name if declared.name and names[declared.name] == 1 else f"{declared.name}#{number}"
        yield Kernel(
            program,
            declared,
            name=f"kernel {name}",
            number=number,
            is_alone=len(programs) == 1,
            threads=threads[number],
            registers=dict(program.constants),
            unrolled=unrolled,
        )
