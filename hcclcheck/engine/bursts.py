"""Finds the moves, and keeps those that differ only in their offset as one burst.

An algorithm such as NHR moves hundreds of slices between two signals. What holds for the first move of such a burst
holds for all: its spaces and sizes, its operator and type, whether it is in bounds, whole elements or overlaps itself,
and its order with each task of another lane. So most rules look at the first alone.
"""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from hcclcheck.engine.graph import Graph, Run
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Move
from hcclcheck.model.task import NO_SLICE, READS, REDUCES, WRITES, Op

_ZERO = Op.ZERO
# Fewer moves are quicker one by one.
_LEAST_MOVES = 4


class Bursts:
    """Each move is in one burst, most often alone. A move with no effect is left out."""

    def __init__(self, graph: Graph, layout: Layout) -> None:
        self._graph, self._layout = graph, layout
        self._units = [trace.params.element_size for trace in graph.calls]
        # The first move of each burst, by task, in the order of their numbers.
        self.firsts: dict[int, Move] = {}
        # By first task, for a burst of several: how many bytes after the first each of its moves lies, starting with 0.
        # They are in the order of the tasks, so they can be negative or come twice.
        self.distances: dict[int, list[int]] = {}
        # One object for each offset saves memory, and a search among blocks then stays in the processor's cache.
        offsets: dict[int, int] = {}
        for run in graph.runs:
            self._add(run, offsets)

    @cached_property
    def moves(self) -> dict[int, Move]:
        """All of them, by task, in the order of their numbers."""
        return {move.task: move for move in self.members(self.firsts.values())} if self.distances else self.firsts

    def members(self, firsts: Iterable[Move]) -> list[Move]:
        """All moves of the bursts that begin with these."""
        found = []
        for first in firsts:
            if distances := self.distances.get(first.task):
                found += [first.shifted(task, distance) for task, distance in enumerate(distances, first.task)]
            else:
                found.append(first)
        return found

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
            move = self.firsts[number] = Move(
                number, src, shared(src_start, src_start), shared(src_end, src_end), read.end,
                dst, shared(start, start), shared(end, end), written.end, reduces,
            )  # fmt: skip
            last = number + _LEAST_MOVES - 1
            # A look at two tasks saves most searches that would fail.
            may_begin_one = number >= search_end and last < run.end and tasks[number + 1].op is op
            if may_begin_one and tasks[last].dst.size == tasks[number + 1].dst.size == size:
                distances = self._distances_from(move, run)
                search_end = number + len(distances)
                if len(distances) >= _LEAST_MOVES:
                    self.distances[number], burst_end = distances, search_end

    def _distances_from(self, move: Move, run: Run) -> list[int]:
        """For the burst that begins with this move. A move that is out of bounds, or has two sizes, stays alone."""
        tasks, first, distances = self._graph.tasks, self._graph.tasks[move.task], [0]
        (src_buffer, src_offset, src_size), (buffer, offset, size) = first.src, first.dst
        room = min(move.limit - move.end, move.src_limit - move.src_end)
        if room < 0 or src_size != size:
            return distances
        op, peer, reduce, dtype, unit = first.op, first.peer, first.reduce, first.dtype, self._units[run.call]
        for number in range(move.task + 1, min(run.end, self._breaks[bisect_right(self._breaks, move.task)])):
            task = tasks[number]
            source, target = task.src, task.dst
            distance = target.offset - offset
            if task.op is not op or task.peer != peer or task.reduce != reduce or task.dtype != dtype:
                break
            if source != (src_buffer, src_offset + distance, size) or target.buffer != buffer or target.size != size:
                break
            # It would be out of bounds, or cut elements elsewhere than the first.
            if distance > room or distance % unit:
                break
            distances.append(distance)
        return distances

    @cached_property
    def _breaks(self) -> list[int]:
        """The tasks whose order with other lanes may differ from that of the task before them, sorted."""
        beside_edges = {task for earlier, later in self._graph.stated_edges for task in (earlier + 1, later)}
        return sorted(beside_edges.union(self._graph.lane_ends))
