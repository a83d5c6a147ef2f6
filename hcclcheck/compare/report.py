"""Comparisons as text and as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from hcclcheck.base.phrases import plural
from hcclcheck.compare.result import Comparison, Difference
from hcclcheck.model.wording import Wording
from hcclcheck.reports.json_report import task_object
from hcclcheck.reports.task_text import labelled, task_lines
from hcclcheck.reports.terminal import Lines

_MOST_DIFFERENCES = 5
_STYLES = {"same": "bold green", "different": "bold red", "inconclusive": "bold yellow"}


def comparison_text(case: Comparison, verbose: bool) -> Lines:
    size = f" ({plural(case.a.tasks or 0, 'task')})" if case.status == "same" and case.a else ""
    yield [(case.status, _STYLES[case.status]), f": {case.name}{size}"]
    for note in case.notes:
        yield labelled("note", f": {note}")
    shown = case.differences if verbose else case.differences[:_MOST_DIFFERENCES]
    for difference in shown:
        yield []
        yield from _difference_text(difference, verbose)
    if left_out := len(case.differences) - len(shown):
        yield []
        yield [f"... {plural(left_out, 'more difference')}; -v shows all"]
    if shown:
        yield []


def _difference_text(difference: Difference, verbose: bool) -> Lines:
    ranks = Wording().ranks(difference.ranks)
    extent = f" ({plural(difference.count, 'task')}, {ranks})" if difference.count > 1 else ""
    yield [(difference.message, "bold"), extent]
    for side, style, tasks in (("A", "red", difference.a), ("B", "green", difference.b)):
        for parts in task_lines(tasks, full=verbose):
            yield [(side, style), *parts]


def summary_text(cases: Sequence[Comparison]) -> str:
    counts = Counter(case.status for case in cases)
    return f"{plural(len(cases), 'case')}: " + ", ".join(
        f"{count:,} {status}" for status, count in sorted(counts.items(), reverse=True)
    )


def comparison_json(case: Comparison) -> dict[str, Any]:
    return {
        "name": case.name,
        "status": case.status,
        "a": case.a and case.a._asdict(),
        "b": case.b and case.b._asdict(),
        "differences": list(map(_difference_json, case.differences)),
        "notes": list(case.notes),
    }


def _difference_json(difference: Difference) -> dict[str, Any]:
    return {
        "kind": difference.kind,
        "message": difference.message,
        "ranks": list(difference.ranks),
        "count": difference.count,
        "a": list(map(task_object, difference.a)),
        "b": list(map(task_object, difference.b)),
    }
