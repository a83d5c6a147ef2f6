"""Workflow commands, which GitHub Actions shows as annotations on the lines of a change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from hcclcheck.base.errors import InputError
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.reports.annotations import LEVELS, causes_with_effects
from hcclcheck.reports.diagnostic_text import diagnostic_text
from hcclcheck.reports.plain import printable
from hcclcheck.reports.text import outcome_text

# GitHub shows the first of each level in a step. The others are only in the step's log.
_MOST_SHOWN = 10


class _Annotation(NamedTuple):
    level: str
    file: str | None
    line: int | None
    title: str
    message: str


def write(file: TextIO, results: Sequence[Result], errors: Sequence[InputError], remarks: Remarks) -> None:
    # Cases that passed come last, so that their warnings do not crowd out the inconclusive ones.
    groups = [list(_of_case(result)) for result in sorted(results, key=lambda result: result.passed)]
    for level, problems in (("error", errors), ("warning", remarks.warnings)):
        for problem in problems:
            groups.append([_Annotation(level, problem.file, problem.line, "hcclcheck", printable(str(problem)))])
    annotations = _one_of_each_first(groups)
    file.writelines(map(_command, [*_how_many_more(annotations), *annotations]))


def _of_case(result: Result) -> Iterator[_Annotation]:
    for diagnostic, effects in causes_with_effects(result):
        if not diagnostic.known:
            has_fix = diagnostic.help or diagnostic.source_fix
            text = diagnostic_text(diagnostic, result.file, effects if has_fix else ())
            place = next(_places(diagnostic), (result.file, result.line))
            yield _Annotation(LEVELS[diagnostic.severity], *place, f"{diagnostic.code} in {result.name}", text)
    if result.reason or (result.passed and result.assumed):
        level = {"passed": "notice", "inconclusive": "warning", "failed": "error"}[result.status]
        yield _Annotation(level, result.file, result.line, result.name, printable(outcome_text(result)))


def _one_of_each_first(groups: Iterable[list[_Annotation]]) -> list[_Annotation]:
    first: list[_Annotation] = []
    further: list[_Annotation] = []
    for group in groups:
        levels = set()
        for annotation in group:
            (further if annotation.level in levels else first).append(annotation)
            levels.add(annotation.level)
    return first + further


def _how_many_more(annotations: Iterable[_Annotation]) -> Iterator[_Annotation]:
    counts = Counter(annotation.level for annotation in annotations)
    for level in ("error", "warning"):
        if (more := counts[level] - _MOST_SHOWN) > 0:
            message = f"GitHub shows {_MOST_SHOWN} of {counts[level]} {level}s; this step's log has {more} more"
            yield _Annotation("notice", None, None, "hcclcheck", message)


def _places(diagnostic: Diagnostic) -> Iterator[tuple[str, int | None]]:
    if diagnostic.source_fix:
        yield from diagnostic.suspects
    yield from (task.shown_at for task in (diagnostic.cause, *diagnostic.tasks) if task and task.line)
    yield from ((frame.file, frame.line) for frame in diagnostic.stack)


def _command(annotation: _Annotation) -> str:
    place = {"file": annotation.file, "line": annotation.line} if annotation.file not in (None, "", "-") else {}
    properties = ",".join(
        f"{key}={_escaped(printable(str(value))).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in {**place, "title": annotation.title}.items()
        if value
    )
    return f"::{annotation.level} {properties}::{_escaped(annotation.message)}\n"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
