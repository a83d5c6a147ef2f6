"""What a trace shows about its parameters: the bytes it touches, and the result it leaves."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from hcclcheck.engine import Blocks, Facts, Piece, analyse
from hcclcheck.model.collectives import UNBOUNDED, Collective
from hcclcheck.model.params import Params
from hcclcheck.model.task import INPUT, OUTPUT, Slice
from hcclcheck.model.trace import Trace


class Evidence:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.ranks = trace.ranks

    @cached_property
    def reach(self) -> dict[str, list[int]]:
        """For the input and the output, how far each rank's is touched."""
        reach = {INPUT: [0] * self.ranks, OUTPUT: [0] * self.ranks}

        def extend(rank: int, piece: Slice) -> None:
            end, ends = piece.offset + piece.size, reach[piece.buffer]
            # An offset that has wrapped around says nothing about the size.
            if rank < self.ranks and piece.size and ends[rank] < end < UNBOUNDED // 2:
                ends[rank] = end

        for stream in self.trace.streams:
            for task in stream.tasks:
                if task.notify:
                    continue
                if task.src.buffer in reach:
                    extend(task.src_rank(stream.rank), task.src)
                if task.dst.buffer in reach:
                    extend(task.dst_rank(stream.rank), task.dst)
        return reach

    def ranks_touched_in(self, buffer: str) -> list[int]:
        """The ranks whose input, or whose output, some task touches."""
        return [rank for rank, end in enumerate(self.reach[buffer]) if end]

    @cached_property
    def crossings(self) -> Counter[tuple[int, int]]:
        """The bytes moved from one rank to another."""
        moved: Counter[tuple[int, int]] = Counter()
        for stream in self.trace.streams:
            for task in stream.tasks:
                if task.peer is not None and task.peer < self.ranks and task.src.size:
                    moved[task.src_rank(stream.rank), task.dst_rank(stream.rank)] += task.src.size
        return moved

    @cached_property
    def _facts(self) -> Facts:
        """With no collective, every input is defined and no buffer has an end."""
        params = self.trace.params
        return analyse(replace(self.trace, params=Params(ranks=self.ranks, in_place=params.in_place)))

    @property
    def finishes(self) -> bool:
        return self._facts.schedule.finished

    def result(self, rank: int, buffer: str, start: int = 0, end: int | None = None) -> list[Piece]:
        """What a buffer holds at the end; by default, as far as it is touched."""
        end = self.reach[buffer][rank] if end is None else end
        space = self._facts.layout.region(0, rank, buffer).space
        return self._facts.replay.read(space, start, end, 0) if start < end else []

    @cached_property
    def _touched(self) -> dict[int, Blocks[bool]]:
        touched: dict[int, Blocks[bool]] = {}
        spaces = self._facts.layout.spaces
        for move in self._facts.moves.values():
            for side in (move.reading, move.writing):
                if not spaces[side.space].is_scratch and side.start < side.end:
                    touched.setdefault(side.space, Blocks(False, merge=True)).set(side.start, side.end, True)
        return touched

    def touched_bytes(self, rank: int, buffer: str) -> int:
        blocks = self._touched.get(self._facts.layout.region(0, rank, buffer).space)
        return sum(end - start for start, end, touched in blocks.get(0, UNBOUNDED) if touched) if blocks else 0

    def fits(self, params: Params) -> bool:
        """Whether the result is the one required, and no other byte of an input or output is touched."""
        collective = Collective(params, self.ranks)
        for rank in range(self.ranks):
            if any(self.reach[buffer][rank] > collective.size(rank, buffer) for buffer in (INPUT, OUTPUT)):
                return False
            for required in collective.required(rank):
                offset, ((mask, source),) = required.offset, required.sources
                for _, _, held in self.result(rank, required.buffer, offset, offset + required.size):
                    if held is None or held.layers != [(source - offset, mask)]:
                        return False
        return True
