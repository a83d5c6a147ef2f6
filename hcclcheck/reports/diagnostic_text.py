"""A diagnostic as lines of styled text."""

from collections.abc import Iterator, Sequence

from hcclcheck.model.result import Diagnostic, Witness
from hcclcheck.reports.plain import printable
from hcclcheck.reports.terminal import Part

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_GUTTER = "bold blue"
_MOST_TASKS = 10


def diagnostic_lines(diagnostic: Diagnostic, file: str, full: bool = False) -> Iterator[Sequence[Part]]:
    """`file` is the case's. Unless `full`, the middle of a long witness is left out."""
    yield [
        (f"{diagnostic.severity}[{diagnostic.code}]", SEVERITY_STYLES[diagnostic.severity]),
        (f": {diagnostic.message}", "bold"),
    ]
    tasks: list[Witness | None] = list(diagnostic.tasks)
    left_out = 0 if full else max(0, len(tasks) - _MOST_TASKS)
    if left_out > 1:
        tasks[_MOST_TASKS - 3 : -3] = [None]
    shown = [task for task in tasks if task]
    number_width = max((len(str(task.line or "")) for task in shown), default=0)
    place_width = max((len(task.place) for task in shown), default=0)
    current = None
    for task in tasks:
        if task is None:
            yield [(f"  {'':{number_width}} | ", _GUTTER), f"... {left_out} more tasks; -v shows them"]
            continue
        if task.file != current and (task.file or file):
            current = task.file
            yield [("  --> ", _GUTTER), (task.file or file) + (f":{task.line}" if task.line else "")]
        remark: list[Part] = [(f"  ({task.remark})", "magenta")] if task.remark else []
        yield [
            (f"  {task.line or '':>{number_width}} | ", _GUTTER),
            f"{task.place:{place_width}}  {task.action}",
            *remark,
        ]
    if diagnostic.expected is not None and diagnostic.actual is not None:
        yield [("  = ", _GUTTER), ("expected: ", "bold"), (diagnostic.expected, "green")]
        yield [("  = ", _GUTTER), ("actual:   ", "bold"), (diagnostic.actual, "red")]
    for note in diagnostic.notes:
        yield [("  = ", _GUTTER), ("note: ", "bold"), note]
    if diagnostic.help:
        yield [("  = ", _GUTTER), ("help: ", "bold green"), diagnostic.help]


def diagnostic_text(diagnostic: Diagnostic, file: str) -> str:
    """The same lines with no style."""
    lines = diagnostic_lines(diagnostic, file)
    return "\n".join(printable("".join(it if isinstance(it, str) else it[0] for it in line)) for line in lines)
