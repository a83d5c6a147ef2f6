"""Finds the moves, and keeps consecutive ones that differ only in their offset and size as one burst.

An algorithm such as NHR moves hundreds of slices between two signals. What holds for the first move of such a burst
holds for all: its spaces, its operator and type, whether it is in bounds, whole elements or overlaps itself, and its
order with each task of another lane. So the engine mostly looks at the first alone. No other package sees bursts.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from hcclcheck.engine.graph import Graph, Run
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Move
from hcclcheck.model.task import NO_SLICE, READS, REDUCES, WRITES, ZEROS

# Fewer moves are quicker one by one.
_LEAST_MOVES = 4


class Burst(NamedTuple):
    """Where the moves of a burst lie, in the order of their tasks."""

    # How many bytes after the first each starts. They begin with 0, and can be negative or come twice.
    distances: list[int]
    # By index, the sizes that differ from that of the first.
    other_sizes: dict[int, int]

    def moves(self, first: Move) -> list[Move]:
        size_of, size = self.other_sizes.get, first.size
        return [first.elsewhere(first.task + at, far, size_of(at, size)) for at, far in enumerate(self.distances)]

    def end(self, first: Move) -> int:
        return first.start + max(size + max(distances) for size, distances in self.by_size(first.size).items())

    def by_size(self, first_size: int) -> dict[int, list[int]]:
        """The distances of the moves of each size."""
        if not self.other_sizes:
            return {first_size: self.distances}
        distances = defaultdict(list)
        for at, distance in enumerate(self.distances):
            distances[self.other_sizes.get(at, first_size)].append(distance)
        return distances


class Bursts:
    """Each move is in one burst, most often alone. A move with no effect is left out."""

    def __init__(self, graph: Graph, layout: Layout) -> None:
        self._graph, self._layout = graph, layout
        self._units = [trace.params.element_size for trace in graph.calls]
        # The first move of each burst, by task, in the order of their numbers.
        self.firsts: dict[int, Move] = {}
        # Those of several moves, by their first task.
        self.long: dict[int, Burst] = {}
        # One object for each offset saves memory, and a search among blocks then stays in the processor's cache.
        offsets: dict[int, int] = {}
        for run in graph.runs:
            self._add(run, offsets)

    @cached_property
    def moves(self) -> dict[int, Move]:
        """All of them, by task, in the order of their numbers."""
        return {move.task: move for move in self.members(self.firsts.values())} if self.long else self.firsts

    def members(self, firsts: Iterable[Move]) -> list[Move]:
        """All moves of the bursts that begin with these."""
        moves = []
        for first in firsts:
            moves += self.long[first.task].moves(first) if first.task in self.long else [first]
        return moves

    def _add(self, run: Run, offsets: dict[int, int]) -> None:
        call, rank, layout, shared = run.call, run.stream.rank, self._layout, offsets.setdefault
        regions, tasks = layout.regions[call], self._graph.tasks
        # Where the last burst ends, and the last search for one. What was too short is not searched again.
        burst_end = search_end = 0
        for number, task in enumerate(run.stream.tasks, run.start):
            if task.dst is NO_SLICE or number < burst_end or not task.dst.buffer:
                continue
            source, target = task.src, task.dst
            dst_buffer, size, src_buffer, src_size = target.buffer, target.size, source.buffer, source.size
            op, peer = task.op, task.peer
            src_rank = dst_rank = rank
            if peer is not None:
                if op in WRITES:
                    dst_rank = peer
                elif op in READS:
                    src_rank = peer
            elif op in ZEROS:
                src_size = size
            read = regions.get((src_rank, src_buffer)) or layout.region(call, src_rank, src_buffer)
            written = regions.get((dst_rank, dst_buffer)) or layout.region(call, dst_rank, dst_buffer)
            src, dst = read.space, written.space
            src_start, start = read.base + source.offset, written.base + target.offset
            reduces = op in REDUCES
            if src_size == size and (not size or (src == dst and src_start == start and not reduces)):
                continue
            src_end, end = src_start + src_size, start + size
            move = self.firsts[number] = Move(
                number, src, shared(src_start, src_start), shared(src_end, src_end), read.end,
                dst, shared(start, start), shared(end, end), written.end, reduces,
            )  # fmt: skip
            last = number + _LEAST_MOVES - 1
            if number >= search_end and last < run.end and tasks[last].op is op and tasks[number + 1].op is op:
                burst = self._burst_from(move, run)
                search_end = number + len(burst.distances)
                if len(burst.distances) >= _LEAST_MOVES:
                    self.long[number], burst_end = burst, search_end

    def _burst_from(self, move: Move, run: Run) -> Burst:
        """A move that is out of bounds, or whose two sides differ in size, stays alone."""
        tasks, first = self._graph.tasks, self._graph.tasks[move.task]
        distances, other_sizes = burst = Burst([0], {})
        (src_buffer, src_offset, src_size), (buffer, offset, first_size) = first.src, first.dst
        # How far from the first's start a move may end.
        room = min(move.limit - move.start, move.src_limit - move.src_start)
        if room < first_size or src_size != first_size:
            return burst
        op, peer, reduce, dtype, unit = first.op, first.peer, first.reduce, first.dtype, self._units[run.call]
        for number in range(move.task + 1, min(run.end, self._breaks[bisect_right(self._breaks, move.task)])):
            task = tasks[number]
            target = task.dst
            distance, size = target.offset - offset, target.size
            if task.op is not op or task.peer != peer or task.reduce != reduce or task.dtype != dtype:
                break
            if task.src != (src_buffer, src_offset + distance, size) or target.buffer != buffer:
                break
            # It would be out of bounds, or cut elements elsewhere than the first.
            if distance + size > room or distance % unit:
                break
            if size != first_size:
                # It would have no effect, end elsewhere in an element, or might overlap itself.
                if not size or (size - first_size) % unit or move.src == move.dst:
                    break
                other_sizes[len(distances)] = size
            distances.append(distance)
        return burst

    @cached_property
    def _breaks(self) -> list[int]:
        """The tasks whose order with other lanes may differ from that of the task before them, sorted."""
        beside_edges = {task for earlier, later in self._graph.stated_edges for task in (earlier + 1, later)}
        return sorted(beside_edges.union(self._graph.lane_ends))
