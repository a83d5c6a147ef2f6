"""What the diagnostics and the tasks of a failing case say about where its fault is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import MOVES
from hcclcheck.model.trace import Trace
from hcclcheck.rules.codes import INCIDENT_CODES
from hcclcheck.source_fixes.slicing import Line

ORDER_CODES = frozenset(
    {"deadlock", "stream-shape", "unconsumed-post", "notify-reuse", "race", "outside-call", "in-flight"}
    | {"flag-race", "flag-overwritten", "unordered-reduce"}
)
_UNPAIRED = ("stream-shape", "unconsumed-post")
# The weight of a cited line falls with each task that is cited before it, and for the lines that call it.
_FOR_A_LATER_TASK, _FOR_A_CALLER, _LEAST_CITED = 0.95, 0.9, 0.7
# The weights of the lines that issue any task.
_OF_THE_FAULTS_KIND, _OF_ANOTHER_KIND = 0.5, 0.25
_BESIDE_THE_CITED = 0.85


class Clues(NamedTuple):
    seeds: Mapping[Line, float]  # from 0 to 1
    innermost: frozenset[Line]  # of those, the ones that call the API, or crash
    cited: Sequence[Line]  # by the first diagnostic
    foci: Sequence[Line]  # of those, the ones that its text shows
    wanted: frozenset[Line]  # they issue tasks of the kind that the fault is about
    is_of_order: bool
    is_of_data: bool
    lacks_a_signal: bool  # a post or a wait has no partner
    is_huge: bool  # a number may have passed 32 bits
    is_overrun: bool  # only the compiler's checks show the fault


def new_errors(result: Result) -> list[Diagnostic]:
    return [diagnostic for diagnostic in result.diagnostics if diagnostic.severity == "error" and not diagnostic.known]


def clues_of(result: Result, traces: Sequence[Trace], paths: Mapping[str, str], is_huge: bool) -> Clues:
    """`paths` has the path of each file that may be edited, by the name that stacks give it."""
    first, *others = new_errors(result)
    codes = {error.code for error in (first, *others)}.difference(INCIDENT_CODES)
    # A wrong offset gives races too, but a wrong order gives no wrong data.
    is_of_data = bool(codes - ORDER_CODES)
    is_of_order = bool(codes) and not is_of_data
    seeds: dict[Line, float] = {}
    innermost: set[Line] = set()

    def sow(stack: Stack, weight: float) -> list[Line]:
        lines = [(paths[frame.file], frame.line) for frame in stack if frame.file in paths]
        innermost.update(lines[:1])
        for depth, line in enumerate(lines):
            seeds[line] = max(seeds.get(line, 0), weight * (_FOR_A_CALLER if depth else 1))
        return lines

    # A wrong wait is seldom cited, but it stands near the tasks that it fails to order.
    beside = {(frame.file, frame.function) for stack in _stacks(first) for frame in stack[:1] if is_of_order}
    wanted: set[Line] = set()
    tasks = (task for trace in traces for stream in trace.streams for task in stream.tasks)
    for stack, moves in dict.fromkeys((task.source, task.op in MOVES) for task in tasks):
        is_of_kind = moves != is_of_order
        lines = sow(stack, _OF_THE_FAULTS_KIND if is_of_kind else _OF_ANOTHER_KIND / (1 + is_of_data))
        if is_of_kind and stack and (stack[0].file, stack[0].function) in beside:
            sow(stack[:1], _BESIDE_THE_CITED)
        wanted.update(lines if is_of_kind else ())
    for stack in (stack for diagnostic in others for stack in _stacks(diagnostic)):
        sow(stack, _LEAST_CITED)
    cited = [
        line
        for number, stack in enumerate(_stacks(first))
        for line in sow(stack, max(_FOR_A_LATER_TASK**number, _LEAST_CITED / _FOR_A_CALLER))
    ]
    shown = [*first.stack[:1], *(task.focus for task in first.tasks[:2])]
    heaviest = max(seeds.values(), default=1)
    return Clues(
        seeds={line: weight / heaviest for line, weight in seeds.items()} if not cited else seeds,
        innermost=frozenset(innermost),
        cited=list(dict.fromkeys(cited)),
        foci=[(paths[frame.file], frame.line) for frame in shown if frame and frame.file in paths],
        wanted=frozenset(wanted),
        is_of_order=is_of_order,
        is_of_data=is_of_data,
        lacks_a_signal=is_of_order and "deadlock" not in codes and not codes.isdisjoint(_UNPAIRED),
        is_huge=is_huge,
        is_overrun="undefined behaviour" in first.message,
    )


def _stacks(diagnostic: Diagnostic) -> Iterator[Stack]:
    stacks = (diagnostic.stack, *(task.stack for task in (diagnostic.cause, *diagnostic.tasks) if task))
    return filter(None, dict.fromkeys(stacks))
