"""Tasks as rows of styled text, with their source lines in a gutter."""

from collections.abc import Iterator, Sequence

from hcclcheck.model.result import Witness
from hcclcheck.reports.terminal import Part

GUTTER = "bold blue"
_MOST_TASKS = 10


def task_lines(tasks: Sequence[Witness], file: str = "", full: bool = True) -> Iterator[Sequence[Part]]:
    """`file` stands in for a task that names none. Unless `full`, the middle of a long list is left out."""
    rows: list[Witness | None] = list(tasks)
    left_out = 0 if full else max(0, len(rows) - _MOST_TASKS)
    if left_out > 1:
        rows[_MOST_TASKS - 3 : -3] = [None]
    shown = [task for task in rows if task]
    number_width = max((len(str(task.line or "")) for task in shown), default=0)
    place_width = max((len(task.place) for task in shown), default=0)
    current = None
    for task in rows:
        if task is None:
            yield [gutter(None, number_width), f"... {left_out} more tasks; -v shows them"]
            continue
        if task.file != current and (task.file or file):
            current = task.file
            yield [("  --> ", GUTTER), (task.file or file) + (f":{task.line}" if task.line else "")]
        yield [gutter(task.line, number_width), f"{task.place:{place_width}}  {task.action}", *remark(task.remark)]


def gutter(line: int | None, width: int) -> Part:
    return f"  {line or '':>{width}} | ", GUTTER


def remark(text: str) -> list[Part]:
    return [(f"  ({text})", "magenta")] if text else []


def labelled(label: str, text: str, label_style: str = "bold", style: str = "") -> list[Part]:
    """`  = note: ...`."""
    return [("  = ", GUTTER), (label, label_style), (text, style)]
