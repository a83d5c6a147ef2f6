"""A diagnostic as lines of styled text."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile

from hcclcheck.model.result import Diagnostic, DiffLine, Witness
from hcclcheck.reports.source_text import fix_lines
from hcclcheck.reports.task_text import GUTTER, labelled, place_lines, task_lines
from hcclcheck.reports.terminal import Lines, Part, unstyled

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_SIGN_STYLES = {"-": "red", "+": "green", " ": "dim"}
_MOST_HUNKS = 2


def report_lines(diagnostics: Sequence[Diagnostic], file: str, full: bool = False) -> Lines:
    """Unless `full`, an effect takes one line under its cause."""
    for index, diagnostic in enumerate(diagnostics):
        if diagnostic.known and not full:
            if diagnostic.effect_of is None:
                yield [("known ", "bold"), (f"{_label(diagnostic)}: {diagnostic.message}", "dim")]
        elif diagnostic.effect_of is None:
            effects = takewhile(lambda later: later.effect_of is not None, islice(diagnostics, index + 1, None))
            yield from diagnostic_lines(diagnostic, file, full, [] if full else list(effects))
        elif full:
            yield from diagnostic_lines(diagnostic, file, full)
            yield labelled("note: ", f"this is an effect of the {diagnostics[diagnostic.effect_of].code} above")


def diagnostic_lines(
    diagnostic: Diagnostic, file: str, full: bool = False, effects: Sequence[Diagnostic] = ()
) -> Lines:
    """`file` is the case's. Unless `full`, the middle of a long witness and most of a long fix are left out."""
    label = f"known {_label(diagnostic)}" if diagnostic.known else _label(diagnostic)
    yield [(label, SEVERITY_STYLES[diagnostic.severity]), (f": {diagnostic.message}", "bold")]
    if diagnostic.source_fix:
        yield from fix_lines(diagnostic.source_fix)
    yield from task_lines(_cause_first(diagnostic), file, full)
    yield from place_lines(diagnostic.stack, full)
    if diagnostic.expected is not None and diagnostic.actual is not None:
        yield labelled("expected: ", diagnostic.expected, style="green")
        yield labelled("actual:   ", diagnostic.actual, style="red")
    for note in diagnostic.notes:
        yield labelled("note: ", note)
    for effect in effects:
        yield labelled("effect: ", f"{_label(effect)}: {effect.message}")
    for text in diagnostic.edits if full else filter(None, [diagnostic.help]):
        yield labelled("help: ", text, "bold green")
    yield from _diff_lines(diagnostic.diff if full else diagnostic.diff[:_MOST_HUNKS])


def brief_line(diagnostic: Diagnostic) -> list[Part]:
    places = [*(task.shown_at for task in diagnostic.tasks), *((frame.file, frame.line) for frame in diagnostic.stack)]
    place = next((f"  ({os.path.basename(file)}:{line})" for file, line in places if line), "")
    return [(_label(diagnostic), SEVERITY_STYLES[diagnostic.severity]), f": {diagnostic.message}", (place, "dim")]


def _label(diagnostic: Diagnostic) -> str:
    return f"{diagnostic.severity}[{diagnostic.code}]"


def _cause_first(diagnostic: Diagnostic) -> Sequence[Witness]:
    cause = diagnostic.cause
    if cause is None:
        return diagnostic.tasks
    others = [task for task in diagnostic.tasks if task.place != cause.place]
    remark = next((task.remark for task in diagnostic.tasks if task.place == cause.place), "")
    return [replace(cause, remark="; ".join(dict.fromkeys(filter(None, (remark, cause.remark))))), *others]


def _diff_lines(hunks: Sequence[Sequence[DiffLine]]) -> Lines:
    lines = [line for hunk in hunks for line in hunk]
    width = max((len(str(task.shown_at.line or "")) for _, task in lines), default=0)
    for sign, task in lines:
        # In a program, a line does not tell which rank's task it is.
        place = "" if (task.has_own_line and task.file) or not task.place else f"{task.place.rpartition(' ')[0]}: "
        yield [
            (f"  {task.shown_at.line or '':>{width}} ", GUTTER),
            (f"{sign} {place}{task.action}", _SIGN_STYLES[sign]),
        ]


def diagnostic_text(diagnostic: Diagnostic, file: str, effects: Sequence[Diagnostic] = ()) -> str:
    return plain_text(diagnostic_lines(diagnostic, file, effects=effects))


def plain_text(lines: Lines) -> str:
    return "\n".join(map(unstyled, lines))
