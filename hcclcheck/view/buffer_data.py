"""What each buffer should hold, and what every move writes, for the page to step through."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from hcclcheck.engine import Facts, Layer, Move, Piece, stacked
from hcclcheck.queries.contents import buffers_in_use
from hcclcheck.reports.plain import printable

_UNDEFINED = -1


class _Contents(dict[tuple[Layer, ...], int]):
    """Numbers each distinct content, so that the script compares two by their numbers."""

    def number(self, layers: Iterable[Layer]) -> int:
        return self.setdefault(tuple(layers), len(self))

    def flat(self, pieces: Iterable[Piece]) -> list[int]:
        """The pieces in one list: start, end, content, start, end, ..."""
        numbers: list[int] = []
        for start, end, held in pieces:
            numbers += start, end, self.number(held.layers) if held else _UNDEFINED
        return numbers

    def listed(self) -> list[list[tuple[int, list[tuple[int, int]]]]]:
        """Each content as its layers: the shift to the input's offset, and the runs of ranks."""
        return [[(shift, _rank_runs(mask)) for shift, mask in layers] for layers in self]


def _rank_runs(mask: int) -> list[tuple[int, int]]:
    """(first, past the last) for each run of ranks in the mask."""
    return [run.span() for run in re.finditer("1+", bin(mask)[::-1])]


def buffer_data(facts: Facts, moves: Sequence[Move]) -> tuple[dict[str, Any], dict[int, int]]:
    """The page's data for the buffers, and the number of each space's strip."""
    layout, replay, contents = facts.layout, facts.new_replay(), _Contents()
    names = facts.calls[0].wording.buffers
    expected: dict[int, list[tuple[int, int, int]]] = {}
    for _, _, required, space, start in layout.required_ranges():
        content = contents.number(stacked(Layer(at - start, mask) for mask, at in required.sources))
        expected.setdefault(space, []).append((start, start + required.size, content))
    strips: list[dict[str, Any]] = []
    numbers: dict[int, int] = {}
    for space, (rank, buffer, owner), size in buffers_in_use(facts):
        numbers[space] = len(strips)
        strips.append({
            "rank": rank, "name": printable(names.get(buffer, buffer)), "call": owner, "size": size,
            "initial": contents.flat(replay.memory[space].get(0, size)),
            "expected": [number for piece in sorted(expected.get(space, ())) for number in piece],
        })  # fmt: skip
    writes = []
    for move in moves:
        replay.run((move,))
        if move.dst in numbers and move.size:
            written = contents.flat(replay.read(move.dst, move.start, move.end, facts.graph.call_of(move.task)))
            source = [numbers.get(move.src, -1), move.src_start, move.src_end]
            writes.append([move.task, *source, numbers[move.dst], written])
    return {"strips": strips, "writes": writes, "contents": contents.listed()}, numbers
