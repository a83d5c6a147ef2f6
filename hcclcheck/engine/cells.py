"""Cuts a space into cells, the bytes between two neighbouring ends of accesses, and finds the cells of each access."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, count
from typing import NamedTuple

from hcclcheck.engine.moves import Touch

# (task, touch, start, end). It is built twice for each move, and a named tuple takes six times as long.
Side = tuple[int, Touch, int, int]


class Cells(NamedTuple):
    total: int
    touched: Sequence[Collection[int]]  # for each access


def cells_of_moves(sides: Sequence[Side]) -> Cells:
    cell_at = _numbered({start for _, _, start, _ in sides} | {end for _, _, _, end in sides})
    return Cells(len(cell_at), [range(cell_at[start], cell_at[end]) for _, _, start, end in sides])


def cells_of_batches(sides: Sequence[Side], shifts: Mapping[int, Sequence[int]], most_steps: int) -> Cells | None:
    """Each access stands for its whole batch. None if together they touch more than `most_steps` cells."""
    starts = [[start + shift for shift in shifts.get(task, (0,))] for task, _, start, _ in sides]
    ends = [[end + shift for shift in shifts.get(task, (0,))] for task, _, _, end in sides]
    cell_at = _numbered(set(chain(*starts, *ends)))
    touched = []
    for own_starts, own_ends in zip(starts, ends, strict=True):
        lows, highs = [cell_at[cut] for cut in own_starts], [cell_at[cut] for cut in own_ends]
        width = sum(highs) - sum(lows)
        most_steps -= width
        if most_steps < 0:
            return None
        touched.append(lows if width == len(lows) else [*chain.from_iterable(map(range, lows, highs))])
    return _merged(len(cell_at), touched)


def _numbered(cuts: set[int]) -> dict[int, int]:
    """The cell that starts at each cut."""
    return {cut: cell for cell, cut in enumerate(sorted(cuts))}


def _merged(total: int, touched: list[list[int]]) -> Cells:
    """Cells that the same accesses touch have the same conflicts, so one stands for all of its kind."""
    kinds, new_kind = [0] * total, count(1).__next__
    for cells in touched:
        split: dict[int, int] = defaultdict(new_kind)
        for cell in cells:
            kinds[cell] = split[kinds[cell]]
    kept = set(dict(zip(kinds, count())).values())
    return Cells(total, [kept.intersection(cells) for cells in touched])
