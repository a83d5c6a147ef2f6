"""A plan as two pictures in text: its tree, and memory over time."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import accumulate
from typing import NamedTuple

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.plan.alike import runs, shapes
from hcclcheck.plan.tree import CallTree, Marks
from hcclcheck.reports.plain import printable
from hcclcheck.reports.terminal import Part

_MOST_ROWS_WHOLE = 40
_ROWS_WHEN_CUT = 20
_DEPTH_WHEN_CUT = 8
_LONGEST_NAME = 40
_COLUMNS, _ROWS = 64, 8
FORWARD, RERUN, BACKWARD = ">", "r", "<"
_STYLES = {FORWARD: "blue", RERUN: "yellow", BACKWARD: "green"}


class Glyphs(NamedTuple):
    branches: tuple[str, str]  # to a call that is not the last, and to the last
    trunk: str
    bars: str  # from empty to full
    axis: str


UNICODE = Glyphs(("├─ ", "└─ "), "│  ", " ▁▂▃▄▅▆▇█", "│")
ASCII = Glyphs(("|- ", "`- "), "|  ", " .:#", "|")


def short_name(name: str) -> str:
    return printable(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "...")


def tree_lines(tree: CallTree, marks: Marks, glyphs: Glyphs) -> Iterator[list[Part]]:
    """The tree's rows; equal neighbours share one. A large tree is cut down to the calls that would store the most."""
    from rich.cells import cell_len

    shape = shapes(tree, list(zip(tree.names, marks, strict=True)))
    shown, stored = _calls_to_show(tree, marks, shape), tree.stored(marks)
    marked_before = list(accumulate(marks, initial=0))

    def rows(run: list[int], branch: str, indent: str) -> Iterator[tuple[str, int | None]]:
        call = run[0]
        yield branch + short_name(tree.names[call]) + (f" x {len(run):,}" if len(run) > 1 else ""), call
        below = runs(tree.callees(call), shape)
        drawn = [equal for equal in below if equal[0] in shown]
        hidden = [callee for equal in below if equal[0] not in shown for callee in equal]
        for equal in drawn:
            last = equal is drawn[-1] and not hidden
            yield from rows(equal, indent + glyphs.branches[last], indent + ("   " if last else glyphs.trunk))
        if hidden:
            calls = sum(tree.end[callee] - callee for callee in hidden)
            marked = sum(marked_before[tree.end[callee]] - marked_before[callee] for callee in hidden)
            yield f"{indent}{glyphs.branches[True]}... {plural(calls, 'more call')}, {marked:,} checkpointed", None

    table = list(rows([0], "", ""))
    width = max(cell_len(label) for label, call in table if call is not None) + 2
    for label, call in table:
        padded = label + " " * (width - cell_len(label))
        if call is None:
            yield [(label, "dim")]
        elif marks[call]:
            sizes = f": keeps {byte_size(tree.checkpoint[call])}, and its rerun stores {byte_size(stored[call])}"
            yield [padded, ("checkpointed", "bold yellow"), sizes]
        else:
            yield [padded, f"{'split' if call else 'root'}: stores {byte_size(stored[call])}"]


def _calls_to_show(tree: CallTree, marks: Marks, shape: list[int]) -> set[int]:
    """The first call of each row."""

    def rows_below(call: int) -> list[int]:
        return [run[0] for run in runs(tree.callees(call), shape)]

    whole: set[int] = set()
    waiting = [0]
    while waiting and len(whole) < _MOST_ROWS_WHOLE:
        whole.add(call := waiting.pop())
        waiting += rows_below(call)
    if not waiting:
        return whole
    totals = tree.stored([False] * len(tree))
    shown: set[int] = set()
    candidates = [(0, False, 0, 0)]
    while candidates and len(shown) < _ROWS_WHEN_CUT:
        *_, call, depth = heappop(candidates)
        shown.add(call)
        for callee in rows_below(call) if depth < _DEPTH_WHEN_CUT else ():
            heappush(candidates, (-totals[callee], not marks[callee], callee, depth + 1))
    return shown


def timeline(tree: CallTree, marks: Marks) -> Iterator[tuple[int, str]]:
    """(change in the height of the stack, phase) for each piece stored or freed."""

    def forward(top: int, phase: str) -> Iterator[tuple[int, str]]:
        inside = [(top, tree.callees(top))]
        while inside:
            callee = next(inside[-1][1], None)
            if callee is None:
                yield tree.tail[inside.pop()[0]], phase
                continue
            yield tree.lead[callee], phase
            if marks[callee]:
                yield tree.checkpoint[callee], phase
            else:
                inside.append((callee, tree.callees(callee)))

    yield from forward(0, FORWARD)
    for call, done in tree.reversal():
        if not done and marks[call]:
            yield -tree.checkpoint[call], BACKWARD
            yield from forward(call, RERUN)
        yield -(tree.lead[call] if done else tree.tail[call]), BACKWARD


def memory_lines(tree: CallTree, marks: Marks, base: int, glyphs: Glyphs) -> Iterator[list[Part]]:
    """A chart from `base` up. A column shows the greatest height in its stretch of time, so no peak is lost."""
    moves = [move for move in timeline(tree, marks) if move[0]] or [(0, FORWARD)]
    heights = list(accumulate(change for change, _ in moves))
    count, peak = min(len(moves), _COLUMNS), max(heights)
    stretches = [slice(column * len(moves) // count, (column + 1) * len(moves) // count) for column in range(count)]
    phases = [_main_phase([phase for _, phase in moves[stretch]]) for stretch in stretches]
    labels = {_ROWS - 1: byte_size(base + peak), 0: byte_size(base)}
    grades, wide, margin = len(glyphs.bars) - 1, min(_COLUMNS // count, 4), max(map(len, labels.values()))
    levels = [-(-max(heights[stretch]) * _ROWS * grades // max(peak, 1)) for stretch in stretches]
    for row in reversed(range(_ROWS)):
        label = labels.get(row, "")
        bars = (glyphs.bars[min(max(level - row * grades, 0), grades)] * wide for level in levels)
        yield [f"{label:>{margin}} {glyphs.axis}", *zip(bars, map(_STYLES.__getitem__, phases), strict=True)]
    yield [" " * (margin + 2), *((phase * wide, _STYLES[phase]) for phase in phases)]


def _main_phase(phases: list[str]) -> str:
    """The phase to show. What a rerun stores is freed again, so reruns are at most half of a long stretch."""
    return RERUN if 4 * phases.count(RERUN) >= len(phases) else max((FORWARD, BACKWARD), key=phases.count)
