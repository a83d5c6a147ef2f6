"""The accesses of bursts to one space, without those that can have no conflict of their own.

Two ranges that the same bursts use, and that lie alike to all other accesses, have the same conflicts. So one stands
for both. Of the thousands of slices that NHR moves in a buffer, about a dozen are left.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, pairwise

from hcclcheck.engine.bursts import Burst
from hcclcheck.engine.moves import Touch

# (task, touch, start, end). It is built twice for each move, and a named tuple takes six times as long.
Side = tuple[int, Touch, int, int]
# By the size and the start of a range: a number that it shares only with ranges that the same bursts use.
_Kinds = dict[int, dict[int, int]]
# The ranges that one burst uses: by their size, where they start.
_Ranges = dict[int, list[int]]


def thinned(sides: Sequence[Side], bursts: Mapping[int, Burst]) -> list[Side]:
    """The first move of a burst stands for it in `sides`. In the result, all its ranges have that move's task."""
    ranges = [_ranges(bursts[task], start, end) if task in bursts else None for task, _, start, end in sides]
    lone_cuts = {cut for task, _, start, end in sides if task not in bursts for cut in (start, end)}
    kept = _one_of_each(_kinds(filter(None, ranges)), lone_cuts)
    found = []
    for side, own in zip(sides, ranges, strict=True):
        if own is None:
            found.append(side)
            continue
        task, touch, _, _ = side
        for size, starts in own.items():
            found += [(task, touch, at, at + size) for at in kept[size].intersection(starts)]
    return found


def _ranges(burst: Burst, start: int, end: int) -> _Ranges:
    return {size: [start + far for far in distances] for size, distances in burst.by_size(end - start).items()}


def _kinds(used: Iterable[_Ranges]) -> _Kinds:
    """Each burst splits every kind into the ranges that it uses and the others."""
    kinds: _Kinds = defaultdict(dict)
    new_kind = count().__next__
    for size, starts in chain.from_iterable(map(dict.items, used)):
        kind_at = kinds[size]
        # For each kind, the new one of its ranges that this burst uses. None is the kind of an unused range.
        used_part: dict[int | None, int] = defaultdict(new_kind)
        for at in starts:
            kind_at[at] = used_part[kind_at.get(at)]
    return kinds


def _one_of_each(kinds: _Kinds, lone_cuts: set[int]) -> dict[int, set[int]]:
    """By size, the starts of the ranges to keep. A cut is where any range starts or ends.

    A range with a cut inside it is always kept. The ends of those, and of lone moves, are the borders. Between two
    borders, the other ranges differ only in their kind.
    """
    cuts = lone_cuts.union(*kinds.values(), [at + size for size, kind_at in kinds.items() for at in kind_at])
    next_cut = dict(pairwise(sorted(cuts)))
    kept = {size: {at for at in kind_at if next_cut[at] != at + size} for size, kind_at in kinds.items()}
    borders = sorted(lone_cuts.union(*kept.values(), [at + size for size in kept for at in kept[size]]))
    for size, kind_at in kinds.items():
        chosen = {(kind, bisect_right(borders, at)): at for at, kind in kind_at.items() if at not in kept[size]}
        kept[size].update(chosen.values())
    return kept
