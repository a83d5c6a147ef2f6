"""A diagnostic as lines of styled text."""

from collections.abc import Iterator, Sequence

from hcclcheck.model.result import Diagnostic
from hcclcheck.reports.plain import printable
from hcclcheck.reports.task_text import labelled, place_lines, task_lines
from hcclcheck.reports.terminal import Part

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}


def diagnostic_lines(diagnostic: Diagnostic, file: str, full: bool = False) -> Iterator[Sequence[Part]]:
    """`file` is the case's. Unless `full`, the middle of a long witness and most of a long fix are left out."""
    yield [
        (f"{diagnostic.severity}[{diagnostic.code}]", SEVERITY_STYLES[diagnostic.severity]),
        (f": {diagnostic.message}", "bold"),
    ]
    yield from task_lines(diagnostic.tasks, file, full)
    yield from place_lines(diagnostic.stack, full)
    if diagnostic.expected is not None and diagnostic.actual is not None:
        yield labelled("expected: ", diagnostic.expected, style="green")
        yield labelled("actual:   ", diagnostic.actual, style="red")
    for note in diagnostic.notes:
        yield labelled("note: ", note)
    for text in diagnostic.edits if full else filter(None, [diagnostic.help]):
        yield labelled("help: ", text, "bold green")


def diagnostic_text(diagnostic: Diagnostic, file: str) -> str:
    """The same lines with no style."""
    lines = diagnostic_lines(diagnostic, file)
    return "\n".join(printable("".join(it if isinstance(it, str) else it[0] for it in line)) for line in lines)
