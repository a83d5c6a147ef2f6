"""Blocks that take the many equal ranges of a burst at once.

A tile is a range of one size on a grid of that size, so no two tiles overlap. A write to a tile waits in a dictionary,
where it splits and merges no block. The blocks get those writes only when some other range is used.
"""

from collections.abc import Sequence
from typing import Generic

from hcclcheck.engine.blocks import Blocks, Value


class Tiles(Generic[Value]):
    """`get`, `only` and `set` are those of `Blocks`."""

    def __init__(self, blocks: Blocks[Value]) -> None:
        self._blocks = blocks
        # The size of a tile, and the lowest start that one can have. The first write that waits sets them.
        self._size, self._origin = 1, 0
        self._waiting: dict[int, Value] = {}

    def get(self, start: int, end: int) -> list[tuple[int, int, Value]]:
        self._flush()
        return self._blocks.get(start, end)

    def only(self, start: int, end: int) -> Value | None:
        if end - start == self._size and start in self._waiting:
            return self._waiting[start]
        self._flush()
        return self._blocks.only(start, end)

    def set(self, start: int, end: int, value: Value) -> None:
        if end - start == self._size and start in self._waiting:
            self._waiting[start] = value
            return
        self._flush()
        self._blocks.set(start, end, value)

    def only_each(self, starts: Sequence[int], size: int) -> list[Value | None]:
        if not self._are_tiles(starts, size):
            self._flush()
        waiting, only = self._waiting, self._blocks.only
        if everywhere := only(min(starts), max(starts) + size):
            return [waiting.get(start, everywhere) for start in starts]
        return [waiting[start] if start in waiting else only(start, start + size) for start in starts]

    def set_each(self, starts: Sequence[int], size: int, values: Sequence[Value]) -> None:
        if not self._waiting:
            self._size, self._origin = size, starts[0] % size
        if self._are_tiles(starts, size):
            self._waiting.update(zip(starts, values, strict=True))
            return
        self._flush()
        for start, value in zip(starts, values, strict=True):
            self._blocks.set(start, start + size, value)

    def _are_tiles(self, starts: Sequence[int], size: int) -> bool:
        return size == self._size and {start % size for start in starts} == {self._origin}

    def _flush(self) -> None:
        """Puts the writes that wait into the blocks. Equal neighbours go in as one range."""
        waiting, size = self._waiting, self._size
        if not waiting:
            return
        first = None
        for start in sorted(waiting):
            first = start if first is None else first
            if start + size not in waiting or waiting[start + size] != waiting[start]:
                self._blocks.set(first, start + size, waiting[start])
                first = None
        waiting.clear()
