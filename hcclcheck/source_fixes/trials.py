"""Records and judges one case of one build, with no words, and counts the work."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.cases.judging import judge_calls
from hcclcheck.model.result import Status
from hcclcheck.model.task import MOVES
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options
from hcclcheck.subjects.workshop import Build, Purpose, Repeated, Run, Workshop
from hcclcheck.sweep.combination import Combination

# Work is counted and not timed, so that a search always ends alike. These are about its microseconds.
SECOND = 1_000_000
_PER_CASE, _PER_RANK, _PER_RECORD, _PER_JUDGED_RECORD, _STEPS_PER_UNIT = 800, 650, 2, 16, 50
_PER_BUILD, _EFFORT_PER_UNIT = 60_000, 6
_FACTOR_OF_CHECKS = 3
PER_SWITCH = 700
MOST_STEPS = 3_000_000
_STEPS_PER_TASK, _TASKS_FACTOR, _RECORDS_PER_TASK = 12, 3, 2


class Shape(NamedTuple):
    """What the tasks of a case are, for comparing two builds."""

    tasks: Counter[Hashable]
    moved_bytes: int
    moves: int  # on threads; an engine may fold those that run beside them
    threads: int  # that move bytes
    channels: int
    dies: int  # with CCU kernels, over all ranks
    lanes: int  # the buffers and the loops of the CCU, which let its transfers overlap


class Outcome(NamedTuple):
    status: Status | Literal["refused"]
    errors: frozenset[str] = frozenset()  # their codes
    warnings: frozenset[str] = frozenset()
    faults: int = 0
    shape: Shape | None = None  # if its recording was whole, and it passed or is unedited
    digest: bytes = b""
    steps: int = 0
    cost: int = 0


class Trials:
    def __init__(self, workshop: Workshop, options: Options) -> None:
        self.workshop, self.work = workshop, 0
        self._options = replace(options, repeat=1)
        self._tasks: dict[str, int] = {}  # of each case, with no edit
        self._known: dict[tuple[object, ...], dict[bytes, Outcome]] = {}

    def build(self, texts: Mapping[str, bytes], purpose: Purpose) -> Build:
        """Raises NotBuilt."""
        before = self.workshop.effort
        try:
            return self.workshop.build(texts, purpose)
        finally:
            self.work += _PER_BUILD + (self.workshop.effort - before) // _EFFORT_PER_UNIT

    def run(self, build: Build, case: Combination, edit: int = 0, most_steps: int = MOST_STEPS) -> Outcome:
        known = self._known.setdefault((case.setup, case.repeat), {})
        # With mixed calls, the first records may be those of a row that is refused.
        most_tasks = max(most_steps // _STEPS_PER_TASK, _TASKS_FACTOR * self._tasks.get(case.name, 0))
        run = Run(edit, most_steps, most_tasks, known=() if case.mixed[1:] else known)
        tasks = 0
        try:
            with self.workshop.quickly(run):
                traces = case.traces_of(build.subject)
            tasks = sum(trace.task_count for trace in traces)
            self._tasks.setdefault(case.name, tasks)
            # It is inconclusive if it was cut off.
            tasks = most_tasks if any(trace.params.incomplete for trace in traces) else tasks
            outcome = self._judged(traces, needs_shape=not edit)
        except Repeated:
            self.work += _cost(run, build)
            return known[run.digest]._replace(steps=run.steps)
        except Unsupported:
            outcome = Outcome("refused")
        except InputError:
            outcome = Outcome("inconclusive")
        cost = _cost(run, build)
        if run.steps <= most_steps:
            cost += _PER_JUDGED_RECORD * max(run.records, _RECORDS_PER_TASK * tasks)
        self.work += cost
        known[run.digest] = outcome._replace(digest=run.digest, steps=run.steps, cost=cost)
        return known[run.digest]

    def _judged(self, traces: Sequence[Trace], needs_shape: bool) -> Outcome:
        verdict = judge_calls(traces, self._options).verdict
        levels = [(self._options.severity(finding), finding.code) for finding in verdict.findings]
        is_whole = not any(trace.was_stopped for trace in traces)
        return Outcome(
            status=verdict.status,
            errors=frozenset(code for level, code in levels if level == "error"),
            warnings=frozenset(code for level, code in levels if level == "warning"),
            faults=len(levels),
            shape=_shape(traces) if is_whole and (needs_shape or verdict.status == "passed") else None,
        )


def _cost(run: Run, build: Build) -> int:
    per_rank = _PER_RANK * (1 if build.purpose is Purpose.SWITCHING else _FACTOR_OF_CHECKS)
    return (
        SECOND * run.timeouts
        + _PER_CASE
        + (per_rank + run.steps // _STEPS_PER_UNIT) * run.ranks
        + _PER_RECORD * run.records
    )


def _shape(traces: Sequence[Trace]) -> Shape:
    tasks = [(stream, task) for trace in traces for stream in trace.streams for task in stream.tasks]
    moves = [(stream, task) for stream, task in tasks if task.op in MOVES and task.dst.size]
    on_threads = [(stream.rank, stream.id) for stream, _ in moves if not stream.beside]
    return Shape(
        tasks=Counter((stream.rank, task.op, task.peer, task.notify, task.src, task.dst) for stream, task in tasks),
        moved_bytes=sum(task.dst.size for _, task in moves),
        moves=len(on_threads),
        threads=len(set(on_threads)),
        channels=len(traces[-1].channels),
        dies=len(traces[-1].ccu),
        lanes=sum(die.buffers + die.loops for die in traces[-1].ccu),
    )
