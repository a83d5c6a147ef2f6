"""The tasks that change bytes, with their slices turned into ranges of spaces."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from hcclcheck.engine.graph import Graph, Run
from hcclcheck.engine.layout import Layout
from hcclcheck.model.task import READS, REDUCES, WRITES, Op

_ZERO = Op.ZERO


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


def find_moves(graph: Graph, layout: Layout) -> dict[int, Move]:
    moves: dict[int, Move] = {}
    # One object for each offset saves memory, and a search among blocks then stays in the processor's cache.
    offsets: dict[int, int] = {}
    for run in graph.runs:
        _add_moves(run, layout, moves, offsets)
    return moves


def _add_moves(run: Run, layout: Layout, moves: dict[int, Move], offsets: dict[int, int]) -> None:
    call, rank, shared = run.call, run.stream.rank, offsets.setdefault
    regions = layout.regions[call]
    for number, task in enumerate(run.stream.tasks, run.start):
        target = task.dst
        if not target.buffer:
            continue
        source = task.src
        dst_buffer, size, src_buffer, src_size = target.buffer, target.size, source.buffer, source.size
        op, peer = task.op, task.peer
        src_rank = dst_rank = rank
        if peer is not None:
            if op in WRITES:
                dst_rank = peer
            elif op in READS:
                src_rank = peer
        elif op is _ZERO:
            src_size = size
        read = regions.get((src_rank, src_buffer)) or layout.region(call, src_rank, src_buffer)
        written = regions.get((dst_rank, dst_buffer)) or layout.region(call, dst_rank, dst_buffer)
        src, dst = read.space, written.space
        src_start, start = read.base + source.offset, written.base + target.offset
        reduces = op in REDUCES
        if src_size == size and (not size or (src == dst and src_start == start and not reduces)):
            continue
        src_end, end = src_start + src_size, start + size
        moves[number] = Move(
            number, src, shared(src_start, src_start), shared(src_end, src_end), read.end,
            dst, shared(start, start), shared(end, end), written.end, reduces,
        )  # fmt: skip
