"""The exact search for a renaming, for traces whose equal streams mislead the quick guess.

This is graph isomorphism. Chains get colours, which are split until chains of one colour have the same links to each
colour. What is still open falls into connected parts. In each part one pair is tried, and the colours are split again.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from hcclcheck.compare.shape import Labels, Shape

_MOST_DEPTH = 200
_LEAST_STEPS = 5_000_000
_STEPS_PER_LINK = 100

# By chain, for the chains that are looked at. Those of B are numbered after those of A.
_Colours = dict[int, int]


class SearchTooLong(Exception):
    """It is not known whether there is a renaming."""


class _Arc(NamedTuple):
    label: int  # the kind of link, and the positions of its ends
    target: int


def has_renaming(a: Shape, b: Shape) -> bool:
    if Counter(chain.label for chain in a.chains) != Counter(chain.label for chain in b.chains):
        return False
    colours = dict(enumerate(chain.label for chain in (*a.chains, *b.chains)))
    return _Search(a, b).matches(colours, 0)


class _Search:
    def __init__(self, a: Shape, b: Shape) -> None:
        labels = Labels()
        self._first_of_b = len(a.chains)
        self._arcs = _arcs(a, 0, labels) + _arcs(b, self._first_of_b, labels)
        self._steps_left = _LEAST_STEPS + _STEPS_PER_LINK * sum(map(len, self._arcs))

    def matches(self, colours: _Colours, depth: int) -> bool:
        cells = self._refined(colours)
        if cells is None:
            return False
        still_open = {chain: colour for colour, cell in enumerate(cells) if len(cell) > 2 for chain in cell}
        ours: list[_Colours] = []
        theirs: dict[Hashable, list[_Colours]] = defaultdict(list)
        for part in self._parts(still_open):
            if min(part) < self._first_of_b:
                ours.append(part)
            else:
                theirs[_palette(part)].append(part)
        # Parts that match the same part match each other, so no choice between them has to be undone.
        for part in ours:
            others = theirs[_palette(part)]
            fit = next((at for at in reversed(range(len(others))) if self._part_matches(part, others[at], depth)), None)
            if fit is None:
                return False
            del others[fit]
        return True

    def _part_matches(self, ours: _Colours, theirs: _Colours, depth: int) -> bool:
        sizes = Counter(ours.values())
        if len(sizes) == len(ours):
            return True
        if depth > _MOST_DEPTH:
            raise SearchTooLong
        chain, fresh = min(ours, key=lambda member: sizes[ours[member]]), max(sizes) + 1
        for other, colour in theirs.items():
            if colour == ours[chain] and self.matches(ours | theirs | {chain: fresh, other: fresh}, depth + 1):
                return True
        return False

    def _refined(self, colours: _Colours) -> list[set[int]] | None:
        """The chains of each colour, once no colour splits any more. None if A and B differ in a colour."""
        cells = [set(chains) for chains in _grouped(colours.items())]
        cell_of = {chain: number for number, cell in enumerate(cells) for chain in cell}
        pending = set(range(len(cells)))
        while pending:
            seen = self._seen_from(cells[pending.pop()], cell_of)
            for touched in _grouped((chain, cell_of[chain]) for chain in seen):
                number = cell_of[touched[0]]
                pieces = _grouped((chain, tuple(sorted(seen[chain]))) for chain in touched)
                if not all(map(self._is_balanced, pieces)):
                    return None
                if len(touched) == len(cells[number]):
                    pieces.pop()
                numbers = [number]
                for piece in pieces:
                    cells[number].difference_update(piece)
                    cell_of.update(dict.fromkeys(piece, len(cells)))
                    numbers.append(len(cells))
                    cells.append(set(piece))
                # Hopcroft's rule: the largest piece splits nothing that the others do not. That keeps it n log n.
                if number not in pending:
                    numbers.remove(max(numbers, key=lambda cell: len(cells[cell])))
                pending.update(numbers)
        return cells

    def _seen_from(self, cell: set[int], among: _Colours) -> dict[int, list[int]]:
        """For each chain, the labels of the arcs from `cell` to it."""
        seen: dict[int, list[int]] = defaultdict(list)
        for chain in cell:
            self._steps_left -= 1 + len(self._arcs[chain])
            for label, target in self._arcs[chain]:
                if target in among:
                    seen[target].append(label)
        if self._steps_left < 0:
            raise SearchTooLong
        return seen

    def _is_balanced(self, chains: Sequence[int]) -> bool:
        return 2 * sum(chain < self._first_of_b for chain in chains) == len(chains)

    def _parts(self, colours: _Colours) -> Iterable[_Colours]:
        left = dict(colours)
        while left:
            first, colour = left.popitem()
            part, to_visit = {first: colour}, [first]
            while to_visit:
                for _, target in self._arcs[to_visit.pop()]:
                    if target in left:
                        part[target] = left.pop(target)
                        to_visit.append(target)
            yield part


def _arcs(shape: Shape, first: int, labels: Labels) -> list[list[_Arc]]:
    return [
        [
            _Arc(labels.of((link, vertex - chain.start, shape.position(other))), first + shape.chain_of[other])
            for vertex in chain.vertices
            for link, other in shape.links(vertex)
        ]
        for chain in shape.chains
    ]


def _grouped(keyed: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for chain, key in keyed:
        groups[key].append(chain)
    return list(groups.values())


def _palette(part: _Colours) -> Hashable:
    return tuple(sorted(part.values()))
