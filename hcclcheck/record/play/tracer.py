"""Collects the tasks of consecutive calls into their traces."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.model.beside import start_beside
from hcclcheck.model.task import Core, Stream, Task, TaskId
from hcclcheck.model.trace import EdgeFromBefore, Trace
from hcclcheck.record.run.resident import most_tasks
from hcclcheck.record.stops import cannot_judge


class Lane(NamedTuple):
    """A line of tasks that lasts over all calls. It becomes one stream in the trace of each call that uses it."""

    rank: int
    id: int
    name: str
    beside: bool = False
    ordered: bool = True
    core: Core | None = None


class Place(NamedTuple):
    call: int
    task: TaskId


class Tracer:
    def __init__(self, traces: Sequence[Trace]) -> None:
        self.task_count = 0
        self._most_tasks = most_tasks.get()
        self._traces = traces
        self._lanes: dict[tuple[int, str], Lane] = {}
        self._lane_counts: Counter[int] = Counter()
        self._streams: dict[tuple[int, Lane], Stream] = {}
        self._before_next: dict[Lane, list[Place]] = defaultdict(list)

    def lane(
        self, rank: int, name: str, *, beside: bool = False, ordered: bool = True, core: Core | None = None
    ) -> Lane:
        """A rank's lanes are numbered in the order in which they are first asked for."""
        if (rank, name) not in self._lanes:
            self._lanes[rank, name] = Lane(rank, self._lane_counts[rank], name, beside, ordered, core)
            self._lane_counts[rank] += 1
        return self._lanes[rank, name]

    def add(self, call: int, lane: Lane, task: Task, context: str = "") -> Place:
        stream = self._stream(call, lane)
        stream.tasks.append(task)
        self._note(stream, 1, context)
        return self._added(call, lane, stream)

    def append(self, call: int, lane: Lane, task: Task) -> None:
        """As `add`, but quicker, for a task whose place is not needed."""
        stream = self._streams.get((call, lane))
        if stream is None or lane in self._before_next:
            self.add(call, lane, task)
        else:
            stream.tasks.append(task)
            self.task_count += 1

    def start(self, call: int, lane: Lane, side: Lane, work: Sequence[Task], context: str) -> Place:
        """The work runs beside the lane, from this point of it on. Returns the place of its last task."""
        stream, beside = self._stream(call, lane), self._stream(call, side)
        start_beside(self._traces[call], stream, len(stream.tasks), beside, work)
        self._note(stream, 1, context)
        self._note(beside, len(work), context)
        self._added(call, lane, stream)
        return self._added(call, side, beside)

    def order_next(self, earlier: Place, lane: Lane) -> None:
        """The next task that the lane gets comes after `earlier`."""
        self._before_next[lane].append(earlier)

    def order(self, earlier: Place, later: Place) -> None:
        trace = self._traces[later.call]
        if earlier.call == later.call:
            trace.edges.append((earlier.task, later.task))
        else:
            trace.edges_from_before.append(EdgeFromBefore(later.call - earlier.call, earlier.task, later.task))

    def _added(self, call: int, lane: Lane, stream: Stream) -> Place:
        """Gives the lane's newest task the edges that wait for it, and returns its place."""
        place = Place(call, TaskId(lane.rank, lane.id, len(stream.tasks) - 1))
        for earlier in self._before_next.pop(lane, ()):
            self.order(earlier, place)
        return place

    def _note(self, stream: Stream, tasks: int, context: str) -> None:
        self.task_count += tasks
        if self.task_count > self._most_tasks:
            raise cannot_judge("has too many tasks for a search", ())
        if context:
            stream.contexts.update(dict.fromkeys(range(len(stream.tasks) - tasks, len(stream.tasks)), context))

    def _stream(self, call: int, lane: Lane) -> Stream:
        stream = self._streams.get((call, lane))
        if stream is None:
            stream = Stream(
                lane.rank, lane.id, ordered=lane.ordered, name=lane.name, beside=lane.beside, core=lane.core
            )
            self._streams[call, lane] = stream
            self._traces[call].streams.append(stream)
        return stream
