"""One call of a collective: its parameters and its tasks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.device import DeviceLimits
from hcclcheck.model.params import Params
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op, Slice, Stream, Task, TaskId
from hcclcheck.model.wording import Wording


class NotifyKey(NamedTuple):
    poster: int
    waiter: int
    notify: str


def notify_key(task: Task, rank: int) -> NotifyKey:
    """Of a post or wait that runs on `rank`."""
    peer = rank if task.peer is None else task.peer
    return NotifyKey(rank, peer, task.notify) if task.op is Op.POST else NotifyKey(peer, rank, task.notify)


class Incident(NamedTuple):
    """A fault that was seen while the tasks were being recorded, and that the tasks themselves do not show."""

    code: str
    message: str
    ranks: tuple[int, ...] = ()
    stack: Stack = ()
    notes: tuple[str, ...] = ()
    # The recording of its call ended there. Else the tasks are known, and are judged too.
    stops: bool = True
    # Those of its trace that show it, in the place of a stack.
    tasks: tuple[TaskId, ...] = ()


class Doubt(NamedTuple):
    """Why a case cannot pass, though all its tasks can be judged."""

    reason: str
    notes: tuple[str, ...] = ()
    stack: Stack = ()


class EdgeFromBefore(NamedTuple):
    """Order from a task of an earlier call, which is so many calls back."""

    calls_back: int
    earlier: TaskId
    later: TaskId


class ChannelUse(NamedTuple):
    """A channel that an operator has acquired."""

    rank: int
    peer: int
    notifies: int
    stack: Stack


CCU_RESOURCES = ("variables", "addresses", "events", "buffers", "loops", "kernels")


class DieUse(NamedTuple):
    """The CCU resources that the kernels of one die take."""

    rank: int
    die: int
    variables: int
    addresses: int
    events: int
    buffers: int
    loops: int
    kernels: int
    largest_transfer: int = 0  # the tasks of a folded loop are longer than any real transfer

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in CCU_RESOURCES}


NEEDED_LIMITS = ("ccu_slots", "ccu_notifies", *(f"ccu_round.{name}" for name in CCU_RESOURCES))


class Need(NamedTuple):
    """The most that a rank takes of something that a device limits, where the tasks do not show it."""

    limit: str  # one of NEEDED_LIMITS
    rank: int
    amount: int
    stack: Stack = ()


class Turns(NamedTuple):
    """A task of a folded loop. Each clone of the loop does its part of the task in so many turns, one after another."""

    rank: int
    stream: int
    position: int
    turns: int


class Hint(NamedTuple):
    """What a reader knows about the cause of some faults. It becomes a note of theirs."""

    text: str
    codes: tuple[str, ...]
    # If set, only for faults in these bytes. Of several such hints, the one of the fault's own rank is best.
    where: Slice | None = None
    rank: int | None = None


@dataclass
class Trace:
    """No two streams have the same rank and id."""

    name: str
    params: Params
    streams: list[Stream]
    file: str = ""
    line: int | None = None
    # The file that the tasks' lines count in, where that is another.
    tasks_file: str = field(default="", kw_only=True)
    # More edges of order, (earlier, later).
    edges: list[tuple[TaskId, TaskId]] = field(default_factory=list)
    # Only a call that was recorded together with those before it has any.
    edges_from_before: list[EdgeFromBefore] = field(default_factory=list, kw_only=True)
    # The names of the parameters that were inferred.
    inferred: tuple[str, ...] = ()
    # The log's own checker knew the true parameters and had no objection, so the inferred ones can carry a pass.
    confirmed: bool = False
    # The format shows only ranks that have tasks, so an idle last rank would go unseen.
    hides_idle_ranks: bool = False
    doubts: tuple[Doubt, ...] = ()
    # A write-reduce may be a read-reduce that was printed under the wrong name.
    may_misprint_reads: bool = False
    # With `params.incomplete`: what is missing cannot order the tasks that are there, so their races count.
    order_complete: bool = False
    # Why tasks may be missing, though none is known to be. It matters only if a fault is found that they could cure.
    maybe_incomplete: str | None = None
    # Notifies that may each stand for several, so that their reuse is only a warning.
    ambiguous_notifies: frozenset[NotifyKey] = frozenset()
    # The run time keeps calls apart, so a call before or after this one cannot disturb it.
    isolated: bool = False
    # An RDMA write is taken to end on its stream, as the format does not show what fences it.
    fenced: bool = False
    # The format counts in chunks, so its sizes and its type are only nominal.
    nominal_sizes: bool = False
    # The file only carries the name of a collective, so its result may well be meant as another's.
    only_labelled: bool = False
    # The run time lets the algorithm use the input as scratch.
    input_is_scratch: bool = False
    # Buffers, and all notifies, that stand for the format's run time and are not the algorithm's own.
    runtime_buffers: frozenset[str] = frozenset()
    runtime_notifies: bool = False
    incidents: tuple[Incident, ...] = ()
    # With `params.incomplete`: where the program does what could not be recorded.
    incomplete_at: Stack = ()
    # HCCL made it, and reduces some types and operators on the AICPU with no task.
    may_hide_reduces: bool = False
    ccu: tuple[DieUse, ...] = ()
    needs: tuple[Need, ...] = field(default=(), kw_only=True)
    turns: tuple[Turns, ...] = field(default=(), kw_only=True)
    vector_cores: int = field(default=0, kw_only=True)  # the most that one of its AIV kernels runs on
    # Both are known only where an operator was just recorded.
    machine: DeviceLimits | None = field(default=None, kw_only=True)
    channels: tuple[ChannelUse, ...] = ()
    # What a library chose for the call. There are several if its ranks differ, or if it fell back to another.
    algorithms: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    warnings: tuple[InputWarning, ...] = ()
    # The same file, read as it may also be meant, and what to say if that has no error.
    other_reading: "tuple[Callable[[], Trace], str] | None" = None
    wording: Wording = field(default_factory=Wording)
    # The real start address of each (rank, buffer), where the format prints it.
    addresses: Mapping[tuple[int, str], int] = field(default_factory=dict)
    # The real size of each (rank, buffer), where the format prints it. It may be less than the parameters call for.
    sizes: Mapping[tuple[int, str], int] = field(default_factory=dict)

    @property
    def ranks(self) -> int:
        return self.params.stated_ranks or 1 + max([stream.rank for stream in self.streams], default=0)

    @property
    def was_stopped(self) -> bool:
        """Whether a fault ended its recording, so that its tasks are not judged."""
        return any(incident.stops for incident in self.incidents)

    @property
    def unconfirmed(self) -> tuple[str, ...]:
        """The names of the parameters that are guesses, and that nothing has confirmed."""
        if self.confirmed:
            return ()
        if self.hides_idle_ranks and self.params.stated_ranks is None:
            return (*self.inferred, "ranks")
        return self.inferred

    @property
    def task_count(self) -> int:
        return sum(len(stream.tasks) for stream in self.streams)


class Case(NamedTuple):
    """A trace that has been found in a file and not yet parsed.

    `parse` takes the parameters that the user gave, which win over the file's own. It is called at most once, maybe in
    another process, so it has to survive pickling.
    """

    name: str
    file: str
    parse: Callable[[Params], Trace]
    # It stands for the lost end of a file, which may have held cases of any name.
    is_rest: bool = False
    # An algorithm made it for this command, so it is selected already.
    is_made: bool = False
