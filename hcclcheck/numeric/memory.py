"""Buffers of real bytes that take little room, because every input repeats after `period` bytes.

A copy of such bytes repeats too, and so does a reduce of two. So a range of any length is held as one period of it, and
the result is exactly that of the whole arrays.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from hcclcheck.engine import Blocks
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.numeric.arithmetic import Bytes, reduced

# (data, shift): the byte at offset x is data[(x + shift) % len(data)]. Arrays are shared, and never changed.
Pattern = tuple[Bytes, int]
# (space, start)
Address = tuple[int, int]


def bytes_of(pattern: Pattern, start: int, size: int) -> Bytes:
    """The pattern's bytes from `start`. `size` is at most the pattern's length."""
    data, shift = pattern
    first = (start + shift) % len(data)
    if first + size <= len(data):
        return data[first : first + size]
    return np.concatenate((data[first:], data[: first + size - len(data)]))


class Memory(dict[int, Blocks[Pattern]]):
    """By space. `initial` gives what a space holds at the start."""

    def __init__(self, period: int, initial: Callable[[int], Blocks[Pattern]]) -> None:
        self.period = period
        self._initial = initial

    def __missing__(self, space: int) -> Blocks[Pattern]:
        blocks = self[space] = self._initial(space)
        return blocks

    def read(self, space: int, start: int, size: int) -> Bytes:
        """The bytes from `start`. `size` is at most one period."""
        parts = [bytes_of(held, first, last - first) for first, last, held in self[space].get(start, start + size)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def move(self, src: Address, dst: Address, size: int) -> None:
        delta, put = dst[1] - src[1], self[dst[0]].set
        for first, last, (data, shift) in self[src[0]].get(src[1], src[1] + size):
            put(first + delta, last + delta, (data, shift - delta))

    def reduce(self, src: Address, dst: Address, size: int, dtype: str, operator: str) -> None:
        unit = DTYPE_SIZES[dtype]
        results = []
        for first, last in stretches([(self, src), (self, dst)], size - size % unit, unit):
            sides = (self.read(space, at + first, min(last - first, self.period)) for space, at in (dst, src))
            results.append((dst[1] + first, dst[1] + last, reduced(next(sides), next(sides), dtype, operator)))
        for start, end, data in results:
            self[dst[0]].set(start, end, (data, -start))


def stretches(ranges: list[tuple[Memory, Address]], size: int, unit: int) -> Iterator[tuple[int, int]]:
    """Cuts ranges of one size alike, at whole elements, so that each stretch of each repeats or is one element."""
    cuts = {0, size}
    for memory, (space, start) in ranges if size else ():
        for first, _, _ in memory[space].get(start, start + size)[1:]:
            cuts.update(((first - start) // unit * unit, -((start - first) // unit) * unit))
    return pairwise(sorted(cuts))
