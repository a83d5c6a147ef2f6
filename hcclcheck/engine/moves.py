"""The tasks that change bytes, with their slices turned into ranges of spaces."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Touch(Enum):
    READ = 0
    REDUCE = 1
    WRITE = 2

    # Enum's own is written in Python, and accesses are hashed in bulk.
    __hash__ = object.__hash__


class Access(NamedTuple):
    """One side of a move."""

    task: int
    touch: Touch
    space: int
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Move:
    """`src` and `dst` are spaces. Each limit is where the buffer that the task names ends in its space.

    Never change one. It is not frozen only because frozen dataclasses take three times as long to build.
    """

    task: int
    src: int
    src_start: int
    src_end: int
    src_limit: int
    dst: int
    start: int
    end: int
    limit: int
    reduces: bool

    @property
    def delta(self) -> int:
        """What turns an offset in `src` into one in `dst`."""
        return self.start - self.src_start

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def src_size(self) -> int:
        return self.src_end - self.src_start

    @property
    def reading(self) -> Access:
        return Access(self.task, Touch.READ, self.src, self.src_start, self.src_end)

    @property
    def writing(self) -> Access:
        return Access(self.task, Touch.REDUCE if self.reduces else Touch.WRITE, self.dst, self.start, self.end)

    def reads(self, space: int, offset: int) -> bool:
        return self.src == space and self.src_start <= offset < self.src_end

    def writes(self, space: int, offset: int) -> bool:
        return self.dst == space and self.start <= offset < self.end

    def elsewhere(self, task: int, distance: int, size: int) -> "Move":
        """Another task's move between the same spaces, with both ranges `distance` bytes further on."""
        src_start, start = self.src_start + distance, self.start + distance
        return Move(
            task, self.src, src_start, src_start + size, self.src_limit,
            self.dst, start, start + size, self.limit, self.reduces,
        )  # fmt: skip


def worst_overlap(one: Move, other: Move, space: int) -> tuple[Access, Access]:
    """A side of each move, which share bytes of the space. Two reduces only if the moves meet in no other way."""
    overlaps = [
        (first, second)
        for first in (one.reading, one.writing)
        for second in (other.reading, other.writing)
        if first.space == second.space == space
        and max(first.start, second.start) < min(first.end, second.end)
        and not first.touch is second.touch is Touch.READ
    ]
    return min(overlaps, key=lambda pair: all(access.touch is Touch.REDUCE for access in pair))
