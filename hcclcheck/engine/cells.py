"""Cuts a space into cells, the bytes between two neighbouring ends of accesses, and finds the cells of each access."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, chain, count
from typing import NamedTuple

from hcclcheck.engine.moves import Touch

# (task, touch, start, end). It is built twice for each move, and a named tuple takes six times as long.
Side = tuple[int, Touch, int, int]


class Cells(NamedTuple):
    total: int
    touched: Sequence[Collection[int]]  # for each access


def cells_of_moves(sides: Sequence[Side]) -> Cells:
    cell_at = _numbered(sorted(_cuts(sides)))
    return Cells(len(cell_at), [range(cell_at[start], cell_at[end]) for _, _, start, end in sides])


def cells_of_batches(sides: Sequence[Side], shifts: Mapping[int, Sequence[int]], most_steps: int) -> Cells | None:
    """Each access stands for its whole batch. None if the batches touch more than `most_steps` cells.

    Cells that the same accesses touch are of one kind. They have the same conflicts, so only one of them is kept.
    """
    lone_cuts = _cuts([side for side in sides if side[0] not in shifts])
    batched = [(shifts[task], start, end) for task, _, start, end in sides if task in shifts]
    starts = [[start + shift for shift in own] for own, start, _ in batched]
    ends = [[end + shift for shift in own] for own, _, end in batched]
    cuts = sorted(lone_cuts.union(*starts, *ends))
    of_batches = _cells_between(starts, ends, _numbered(cuts), most_steps)
    if of_batches is None:
        return None
    kinds = _split(list(accumulate(map(lone_cuts.__contains__, cuts))), of_batches)
    kept = sorted(dict(zip(kinds, count())).values())
    kept_cuts, number_of = [cuts[cell] for cell in kept], _numbered([kinds[cell] for cell in kept])
    of_next_batch = ({number_of[kinds[cell]] for cell in cells} for cells in of_batches).__next__
    touched = [
        of_next_batch() if task in shifts else range(bisect_left(kept_cuts, start), bisect_left(kept_cuts, end))
        for task, _, start, end in sides
    ]
    return Cells(len(kept), touched)


def _cuts(sides: Sequence[Side]) -> set[int]:
    return {start for _, _, start, _ in sides} | {end for _, _, _, end in sides}


def _numbered(values: Iterable[int]) -> dict[int, int]:
    return dict(zip(values, count()))


def _cells_between(
    starts: list[list[int]], ends: list[list[int]], cell_at: dict[int, int], most_steps: int
) -> list[list[int]] | None:
    """For each batch, the cells of all its ranges."""
    found = []
    for own_starts, own_ends in zip(starts, ends, strict=True):
        lows, highs = [cell_at[cut] for cut in own_starts], [cell_at[cut] for cut in own_ends]
        width = sum(highs) - sum(lows)
        most_steps -= width
        if most_steps < 0:
            return None
        found.append(lows if width == len(lows) else [*chain.from_iterable(map(range, lows, highs))])
    return found


def _split(kinds: list[int], of_batches: list[list[int]]) -> list[int]:
    """Each batch splits every kind into the cells that it touches and the others."""
    new_kind = count(kinds[-1] + 1).__next__
    for cells in of_batches:
        touched_part: dict[int, int] = defaultdict(new_kind)
        for cell in cells:
            kinds[cell] = touched_part[kinds[cell]]
    return kinds
