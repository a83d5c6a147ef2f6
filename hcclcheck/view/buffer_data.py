"""What each buffer should hold, and what every move writes, for the page to step through."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from hcclcheck.analysis.content import Layer, layers_of, stacked
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.moves import Move
from hcclcheck.analysis.replay import Piece, Replay
from hcclcheck.explain.contents import buffers_in_use
from hcclcheck.reports.plain import printable

_UNDEFINED = -1


class _Contents(dict[tuple[Layer, ...], int]):
    """Numbers each distinct content, so that the script compares two by their numbers."""

    def number(self, layers: Iterable[Layer]) -> int:
        return self.setdefault(tuple(layers), len(self))

    def flat(self, pieces: Iterable[Piece]) -> list[int]:
        """start, end, content, start, end, ..."""
        return [
            it
            for start, end, held in pieces
            for it in (start, end, self.number(layers_of(held)) if held else _UNDEFINED)
        ]

    def listed(self) -> list[list[tuple[int, list[tuple[int, int]]]]]:
        """Each as its layers: the shift to the input's offset, and runs of ranks as (first, past the last)."""
        return [
            [(shift, [run.span() for run in re.finditer("1+", bin(mask)[::-1])]) for shift, mask in it] for it in self
        ]


def buffer_data(execution: Execution, moves: Sequence[Move]) -> tuple[dict[str, Any], dict[int, int]]:
    """With the number of each space's strip."""
    layout, replay, contents = execution.layout, Replay(execution), _Contents()
    expected: dict[int, list[tuple[int, int, int]]] = {}
    for _, _, required, space, start in layout.required_ranges():
        content = contents.number(stacked((at - start, mask) for mask, at in required.sources))
        expected.setdefault(space, []).append((start, start + required.size, content))
    strips: list[dict[str, Any]] = []
    numbers: dict[int, int] = {}
    for space, (rank, buffer, owner), size in buffers_in_use(execution):
        numbers[space] = len(strips)
        strips.append({
            "rank": rank, "name": printable(buffer), "call": owner, "size": size,
            "initial": contents.flat(replay.memory[space].get(0, size)),
            "expected": [it for piece in sorted(expected.get(space, ())) for it in piece],
        })  # fmt: skip
    writes = []
    for move in moves:
        task, src, src_start, src_end, dst, start, end, _ = move
        replay.run((move,))
        if dst in numbers and start < end:
            written = contents.flat(replay.read(dst, start, end, execution.graph.run_of(task).call))
            writes.append([task, numbers.get(src, -1), src_start, src_end, numbers[dst], written])
    return {"strips": strips, "writes": writes, "contents": contents.listed()}, numbers
