"""Tasks as rows of styled text, with their source lines in a gutter."""

import os
from collections.abc import Iterator, Sequence

from hcclcheck.base.phrases import first_few
from hcclcheck.model.result import Witness
from hcclcheck.model.stack import Frame, Stack
from hcclcheck.reports.terminal import Lines, Part

GUTTER = "bold blue"
_MOST_TASKS = 10
_MOST_CALLERS = 3
_MOST_SOURCE_CHARS = 160


def task_lines(tasks: Sequence[Witness], file: str = "", full: bool = True) -> Lines:
    """`file` stands in for a task that names none. Unless `full`, the middle of a long list is left out."""
    rows: list[Witness | None] = list(tasks)
    left_out = 0 if full else max(0, len(rows) - _MOST_TASKS)
    if left_out > 1:
        rows[_MOST_TASKS - 3 : -3] = [None]
    shown = [task for task in rows if task]
    width = max((len(str(task.shown_at.line or "")) for task in shown), default=0)
    place_width = max((len(task.place) for task in shown), default=0)
    current_file, current_frame = None, None
    for task in rows:
        if task is None:
            yield [gutter(None, width), f"... {left_out} more tasks; -v shows them"]
            continue
        own_file, line = task.shown_at
        if own_file != current_file and (own_file or file):
            current_file = own_file
            yield [("  --> ", GUTTER), (own_file or file) + (f":{line}" if line else "")]
        text = [f"{task.place:{place_width}}  {task.action}", *remark(task.remark)]
        if task.has_own_line or task.focus is None:
            yield [gutter(line, width), *text]
            yield from stack_lines(task.stack, width, full)
            continue
        if task.focus != current_frame:
            yield _source_line(task.focus, width)
        current_frame = task.focus
        yield [gutter(None, width), "    ", *text]
        yield from stack_lines(task.stack, width, full, task.focus)


def place_lines(stack: Stack, full: bool) -> Lines:
    """For a fault that has a stack and no task."""
    if stack:
        width = len(str(stack[0].line))
        yield [("  --> ", GUTTER), f"{stack[0].file}:{stack[0].line}"]
        yield _source_line(stack[0], width)
        yield from stack_lines(stack, width, full, stack[0])


def stack_lines(stack: Stack, width: int, full: bool, shown: Frame | None = None) -> Lines:
    """The frames on one line, innermost first. Nothing if there is only the one that is `shown` already."""
    if stack and stack != (shown,):
        depth = len(stack) if full else (stack.index(shown) if shown else 0) + 1 + _MOST_CALLERS
        frames = first_few(map(str, stack) if full else _short(stack), depth, " < ")
        yield [gutter(None, width), (f"    at {frames}", "dim")]


def _short(stack: Stack) -> Iterator[str]:
    """With no folders, and each file only where it changes."""
    file = None
    for frame in stack:
        place = f"line {frame.line}" if frame.file == file else f"{os.path.basename(frame.file)}:{frame.line}"
        yield f"{place} {frame.function}".rstrip()
        file = frame.file


def _source_line(frame: Frame, width: int) -> list[Part]:
    text = frame.text if len(frame.text) <= _MOST_SOURCE_CHARS else f"{frame.text[:_MOST_SOURCE_CHARS]}..."
    return [gutter(frame.line, width), (text or f"in {frame.function}", "bold")]


def gutter(line: int | None, width: int) -> Part:
    return f"  {line or '':>{width}} | ", GUTTER


def remark(text: str) -> list[Part]:
    return [(f"  ({text})", "magenta")] if text else []


def labelled(label: str, text: str, label_style: str = "bold", style: str = "") -> list[Part]:
    """`  = note: ...`."""
    return [("  = ", GUTTER), (label, label_style), (text, style)]
