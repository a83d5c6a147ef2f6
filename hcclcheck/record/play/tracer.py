"""Collects the tasks of consecutive calls into their traces."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.model.beside import start_beside
from hcclcheck.model.task import Stream, Task, TaskId
from hcclcheck.model.trace import EdgeFromBefore, Trace


class Lane(NamedTuple):
    """A line of tasks that lasts over all calls. It becomes one stream in the trace of each call that uses it."""

    rank: int
    id: int
    name: str
    beside: bool = False
    ordered: bool = True


class Place(NamedTuple):
    call: int
    task: TaskId


class Tracer:
    def __init__(self, traces: Sequence[Trace]) -> None:
        self.task_count = 0
        self._traces = traces
        self._lanes: dict[tuple[int, str], Lane] = {}
        self._lane_counts: Counter[int] = Counter()
        self._streams: dict[tuple[int, Lane], Stream] = {}

    def lane(self, rank: int, name: str, *, beside: bool = False, ordered: bool = True) -> Lane:
        """A rank's lanes are numbered in the order in which they are first asked for."""
        if (rank, name) not in self._lanes:
            self._lanes[rank, name] = Lane(rank, self._lane_counts[rank], name, beside, ordered)
            self._lane_counts[rank] += 1
        return self._lanes[rank, name]

    def add(self, call: int, lane: Lane, task: Task, context: str = "") -> Place:
        stream = self._stream(call, lane)
        stream.tasks.append(task)
        self._note(stream, 1, context)
        return Place(call, TaskId(lane.rank, lane.id, len(stream.tasks) - 1))

    def start(self, call: int, lane: Lane, side: Lane, work: Sequence[Task], context: str) -> None:
        """The work runs beside the lane, from this point of it on."""
        stream, beside = self._stream(call, lane), self._stream(call, side)
        start_beside(self._traces[call], stream, len(stream.tasks), beside, work)
        self._note(stream, 1, context)
        self._note(beside, len(work), context)

    def order(self, earlier: Place, later: Place) -> None:
        trace = self._traces[later.call]
        if earlier.call == later.call:
            trace.edges.append((earlier.task, later.task))
        else:
            trace.edges_from_before.append(EdgeFromBefore(later.call - earlier.call, earlier.task, later.task))

    def _note(self, stream: Stream, tasks: int, context: str) -> None:
        self.task_count += tasks
        if context:
            stream.contexts.update(dict.fromkeys(range(len(stream.tasks) - tasks, len(stream.tasks)), context))

    def _stream(self, call: int, lane: Lane) -> Stream:
        stream = self._streams.get((call, lane))
        if stream is None:
            stream = Stream(lane.rank, lane.id, ordered=lane.ordered, name=lane.name, beside=lane.beside)
            self._streams[call, lane] = stream
            self._traces[call].streams.append(stream)
        return stream
