"""Slices of buffers, and the ways to cut them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import index
from typing import NamedTuple, SupportsIndex

from hcclcheck.base.limits import MAX_NUMBER, MAX_TASKS, check_limit


def whole_number(what: str, value: SupportsIndex, least: int = 0) -> int:
    """The value as an int. It catches the usual slips of index arithmetic: `/` for `//`, and a missing `% ranks`."""
    try:
        number = index(value)
    except TypeError:
        hint = "; divide with //, not /" if isinstance(value, float) else ""
        raise TypeError(f"{what} must be a whole number, not {value!r}{hint}") from None
    if not least <= number <= MAX_NUMBER:
        raise ValueError(f"{what} must be {f'{least} or more, not {number}' if number < least else 'below 2^64'}")
    return number


class Piece(NamedTuple):
    """The bytes of the data that one round handles."""

    offset: int
    size: int


class Region(NamedTuple):
    """Bytes of one buffer. It names no rank: the task that uses it says whose buffer is meant."""

    buffer: str
    offset: int
    size: int
    element_size: int = 1

    @property
    def end(self) -> int:
        return self.offset + self.size

    def at(self, offset: int, size: int | None = None) -> "Region":
        """`size` bytes from `offset` in this region, by default all the rest. As in C++, it may pass the end."""
        offset = whole_number("an offset", offset)
        size = whole_number("a size", self.size - offset if size is None else size)
        return Region(self.buffer, self.offset + offset, size, self.element_size)

    def part(self, piece: Piece) -> "Region":
        """What a round's piece covers of this region: less than the piece, or nothing, if the region is short."""
        start = min(piece.offset, self.size)
        return Region(self.buffer, self.offset + start, min(piece.size, self.size - start), self.element_size)

    def split(self, parts: int) -> Sequence["Region"]:
        """Even parts of whole elements. The tail is spread over them, so they differ by one element at most."""
        return _split(self, _count_of("parts", parts, least=1))

    def slots(self, count: int, size: int) -> Sequence["Region"]:
        """`count` regions of `size` bytes each, back to back from the start of this one."""
        return _slots(self, _count_of("slots", count, least=0), whole_number("a size", size))

    def pack(self, sizes: Iterable[int]) -> Sequence["Region"]:
        """Regions of these sizes, back to back from the start of this one."""
        regions, offset = [], 0
        for size in sizes:
            regions.append(self.at(offset, size))
            offset += size
        return regions


def _count_of(what: str, value: int, least: int) -> int:
    number = whole_number(f"the number of {what}", value, least)
    check_limit(what, number, MAX_TASKS)
    return number


# Every rank asks for the same cuts. Without the caches, a tree of N tasks would take N x N steps to build.
@lru_cache(maxsize=32)
def _split(region: Region, parts: int) -> tuple[Region, ...]:
    unit = region.element_size
    cuts = [part * (region.size // unit) // parts * unit for part in range(parts)]
    return tuple(region.at(start, end - start) for start, end in pairwise([*cuts, region.size]))


@lru_cache(maxsize=32)
def _slots(region: Region, count: int, size: int) -> tuple[Region, ...]:
    return tuple(region.at(slot * size, size) for slot in range(count))
