"""The tasks of one or more consecutive calls, numbered so that each stream's tasks are consecutive."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hcclcheck.base.limits import MAX_TASKS, check_limit
from hcclcheck.model.task import Op, Stream, Task, TaskId
from hcclcheck.model.trace import Trace

# The call of the one-task runs that keep the calls of an unordered stream apart.
BETWEEN_CALLS = -1


@dataclass(slots=True, eq=False)
class Run:
    """The tasks of one stream in one call: numbers `start` up to `end`."""

    start: int
    end: int
    call: int
    stream: Stream


class Graph:
    """A lane is a stretch of task numbers in which each task is before the next. An ordered stream is one lane."""

    def __init__(self, calls: Sequence[Trace]) -> None:
        check_limit("tasks", sum(trace.task_count for trace in calls), MAX_TASKS)
        self.calls = calls
        self.call_ranks = [trace.ranks for trace in calls]
        self.tasks: list[Task] = []
        self.runs: list[Run] = []
        # (earlier, later) for the order that the traces state apart from lanes and notifies.
        self.stated_edges: list[tuple[int, int]] = []
        self._number_tasks()
        self._number_edges()
        self.lane_starts = self._find_lanes()
        self.lane_ends = [*self.lane_starts[1:], len(self.tasks)] if self.tasks else []
        self.lane: list[int] = []
        for lane, (start, end) in enumerate(zip(self.lane_starts, self.lane_ends, strict=True)):
            self.lane += [lane] * (end - start)
        self._drop_edges_inside_lanes()

    def run_of(self, task: int) -> Run:
        return self.runs[bisect_right(self._run_starts, task) - 1]

    def find_run(self, rank: int, stream: int, call: int = 0) -> Run | None:
        return self._runs_by_id.get((rank, stream, call))

    def number(self, task: TaskId, call: int = 0) -> int:
        return self._runs_by_id[task.rank, task.stream, call].start + task.position

    def task_id(self, task: int) -> TaskId:
        run = self.run_of(task)
        return TaskId(run.stream.rank, run.stream.id, task - run.start)

    def rank_of(self, task: int) -> int:
        return self.run_of(task).stream.rank

    def tasks_of(self, rank: int) -> range:
        """Of a rank that has some."""
        first, end = (bisect_left(self.runs, bound, key=lambda run: run.stream.rank) for bound in (rank, rank + 1))
        return range(self.runs[first].start, self.runs[end - 1].end)

    def call_of(self, task: int) -> int:
        return max(self.run_of(task).call, 0)

    @cached_property
    def main_runs(self) -> dict[tuple[int, int], Run]:
        """Those of stream 0, by rank and call."""
        return {(run.stream.rank, run.call): run for run in self.runs if run.stream.id == 0}

    @cached_property
    def _run_starts(self) -> list[int]:
        return [run.start for run in self.runs]

    @cached_property
    def _runs_by_id(self) -> dict[tuple[int, int, int], Run]:
        return {(run.stream.rank, run.stream.id, run.call): run for run in self.runs}

    def _number_tasks(self) -> None:
        streams = [(call, stream) for call, trace in enumerate(self.calls) for stream in trace.streams if stream.tasks]
        streams.sort(key=lambda entry: (entry[1].rank, entry[1].id))
        tasks, runs = self.tasks, self.runs
        for call, stream in streams:
            if call and runs and _needs_barrier(runs[-1].stream, stream):
                self._add_barrier(runs[-1], stream)
            start = len(tasks)
            tasks += stream.tasks
            runs.append(Run(start, len(tasks), call, stream))

    def _add_barrier(self, previous: Run, stream: Stream) -> None:
        barrier = previous.end
        self.stated_edges += ((task, barrier) for task in range(previous.start, barrier))
        self.stated_edges += ((barrier, barrier + 1 + position) for position in range(len(stream.tasks)))
        self.runs.append(Run(barrier, barrier + 1, BETWEEN_CALLS, Stream(stream.rank, stream.id, [Task(Op.NOP)])))
        self.tasks.append(Task(Op.NOP))

    def _number_edges(self) -> None:
        runs_of_call: dict[int, list[Run]] = {}
        for run in self.runs if any(trace.edges for trace in self.calls) else ():
            runs_of_call.setdefault(run.call, []).append(run)
        for call, trace in enumerate(self.calls):
            for calls_back, earlier, later in trace.edges_from_before:
                self.stated_edges.append((self.number(earlier, call - calls_back), self.number(later, call)))
            if not trace.edges:
                continue
            starts = {(run.stream.rank, run.stream.id): run.start for run in runs_of_call[call]}
            self.stated_edges += [
                (starts[first.rank, first.stream] + first.position, starts[then.rank, then.stream] + then.position)
                for first, then in trace.edges
            ]

    def _find_lanes(self) -> list[int]:
        chained = {later for earlier, later in self.stated_edges if earlier + 1 == later}
        starts: list[int] = []
        previous: Stream | None = None
        for run in self.runs:
            stream = run.stream
            if not run.call or previous is None or not _same_stream(previous, stream) or _runs_free(previous, stream):
                starts.append(run.start)
            if not stream.ordered:
                starts += (task for task in range(run.start + 1, run.end) if task not in chained)
            previous = stream
        return starts

    def _drop_edges_inside_lanes(self) -> None:
        lane = self.lane
        self.stated_edges = [
            (earlier, later)
            for earlier, later in self.stated_edges
            if earlier + 1 != later or lane[earlier] != lane[later]
        ]


def _same_stream(one: Stream, other: Stream) -> bool:
    return one.id == other.id and one.rank == other.rank


def _runs_free(one: Stream, other: Stream) -> bool:
    """Work beside a stream is held by nothing but what starts it, even between two calls."""
    return one.beside and other.beside and not (one.ordered and other.ordered)


def _needs_barrier(one: Stream, other: Stream) -> bool:
    return _same_stream(one, other) and not (one.ordered and other.ordered) and not _runs_free(one, other)
