"""The tasks of one or more consecutive calls, numbered so that each stream's tasks are consecutive."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from hcclcheck.model.limits import MAX_TASKS, check_limit
from hcclcheck.model.result import Witness
from hcclcheck.model.task import Op, Stream, Task, TaskId
from hcclcheck.model.trace import Trace

# The call of the one-task runs that keep the calls of an unordered stream apart.
BETWEEN_CALLS = -1


class Run(NamedTuple):
    """The tasks of one stream in one call: numbers `start` up to `end`."""

    start: int
    end: int
    call: int
    stream: Stream


class Graph:
    """A lane is a stretch of task numbers in which each task is before the next. An ordered stream is one lane."""

    def __init__(self, traces: Sequence[Trace]) -> None:
        check_limit("tasks", sum(trace.task_count for trace in traces), MAX_TASKS)
        self.traces = traces
        self.call_ranks = [trace.ranks for trace in traces]
        self.wording = traces[0].wording
        self.tasks: list[Task] = []
        self.runs: list[Run] = []
        # Edges other than stream order and notifies, by their later and their earlier task.
        self.edges_into: dict[int, list[int]] = {}
        self.edges_from: dict[int, list[int]] = {}
        self._number_tasks()
        for call, trace in enumerate(traces):
            for earlier, later in trace.edges:
                self._add_edge(self.number(earlier, call), self.number(later, call))
        self.lane_starts = self._find_lanes()
        self.lane_ends = [*self.lane_starts[1:], len(self.tasks)] if self.tasks else []
        self.lane: list[int] = []
        for lane, (start, end) in enumerate(zip(self.lane_starts, self.lane_ends, strict=True)):
            self.lane += [lane] * (end - start)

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

    def site(self, task: int) -> tuple[str, int] | None:
        """The line of a program that made the task. Tasks from different lines have different causes."""
        run = self.run_of(task)
        stream = run.stream
        return (stream.files[task - run.start], stream.lines[task - run.start]) if stream.files else None

    def witness(self, task: int, remark: str = "") -> Witness:
        start, _, call, stream = self.run_of(task)
        position, trace = task - start, self.traces[max(call, 0)]
        place = trace.wording.place(stream, position)
        return Witness(
            rank=stream.rank,
            stream=stream.id,
            index=stream.steps[position] if stream.steps else position,
            position=position,
            call=max(call, 0),
            file=stream.files[position] if stream.files else trace.tasks_file or trace.file,
            line=stream.lines[position] if stream.lines else None,
            place=f"call {max(call, 0) + 1} {place}" if len(self.traces) > 1 else place,
            action=trace.wording.action(stream, position),
            remark=remark,
        )

    def cite(self, task: int, with_call: bool = True) -> str:
        """A task in running text: `line 412`, or its place where lines do not tell tasks apart."""
        witness = self.witness(task)
        with_call &= len(self.traces) > 1
        place = witness.place if with_call else witness.place.removeprefix(f"call {witness.call + 1} ")
        if witness.line is None:
            return place
        if self.site(task) or not self._lines_tell_apart:
            return f"{place} (line {witness.line})"
        return f"line {witness.line}" + f" of call {witness.call + 1}" * with_call

    def stream_name(self, task: int) -> str:
        stream = self.run_of(task).stream
        return f"{self.wording.one_rank(stream.rank)} {self.wording.stream} {stream.id}"

    @cached_property
    def _lines_tell_apart(self) -> bool:
        """Not so in JSON on one line, or where streams share tasks through a YAML alias."""
        for trace in self.traces:
            lines = [stream.lines for stream in trace.streams if stream.lines and not stream.steps]
            reached = 0
            for first, last, count in sorted((it[0], it[-1], len(it)) for it in lines):
                if first <= reached or last - first < count - 1:
                    return False
                reached = last
        return True

    @cached_property
    def _run_starts(self) -> list[int]:
        return [run.start for run in self.runs]

    @cached_property
    def _runs_by_id(self) -> dict[tuple[int, int, int], Run]:
        return {(run.stream.rank, run.stream.id, run.call): run for run in self.runs}

    def _number_tasks(self) -> None:
        streams = [(call, stream) for call, trace in enumerate(self.traces) for stream in trace.streams if stream.tasks]
        streams.sort(key=lambda entry: (entry[1].rank, entry[1].id))
        tasks, runs = self.tasks, self.runs
        for call, stream in streams:
            if (
                call
                and runs
                and _same_stream(runs[-1].stream, stream)
                and not (runs[-1].stream.ordered and stream.ordered)
            ):
                barrier = len(tasks)
                for task in range(runs[-1].start, barrier):
                    self._add_edge(task, barrier)
                for position in range(len(stream.tasks)):
                    self._add_edge(barrier, barrier + 1 + position)
                runs.append(Run(barrier, barrier + 1, BETWEEN_CALLS, Stream(stream.rank, stream.id, [Task(Op.NOP)])))
                tasks.append(Task(Op.NOP))
            start = len(tasks)
            tasks += stream.tasks
            runs.append(Run(start, len(tasks), call, stream))

    def _add_edge(self, earlier: int, later: int) -> None:
        self.edges_into.setdefault(later, []).append(earlier)
        self.edges_from.setdefault(earlier, []).append(later)

    def _find_lanes(self) -> list[int]:
        starts: list[int] = []
        previous: Stream | None = None
        for start, end, _, stream in self.runs:
            if previous is None or not _same_stream(previous, stream):
                starts.append(start)
            if not stream.ordered:
                starts += (task for task in range(start + 1, end) if task - 1 not in self.edges_into.get(task, ()))
            previous = stream
        return starts


def _same_stream(one: Stream, other: Stream) -> bool:
    return one.id == other.id and one.rank == other.rank
