"""Questions about all moves, each taken alone. They look at the first of each burst, and build only their answers."""

from collections.abc import Iterator

from hcclcheck.engine.bursts import Bursts
from hcclcheck.engine.graph import Graph
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Move
from hcclcheck.model.params import Params
from hcclcheck.model.task import Task


class Survey:
    """Moves come in the order of their tasks, whether they run or not."""

    def __init__(self, graph: Graph, layout: Layout, bursts: Bursts) -> None:
        self._graph, self._layout, self._bursts = graph, layout, bursts
        self._firsts, self._members = bursts.firsts.values(), bursts.members

    def past_an_end(self) -> list[Move]:
        return self._members(move for move in self._firsts if move.end > move.limit or move.src_end > move.src_limit)

    def with_two_sizes(self) -> list[Move]:
        return self._members(move for move in self._firsts if move.src_end - move.src_start != move.end - move.start)

    def overlapping_themselves(self) -> list[Move]:
        return self._members(
            move
            for move in self._firsts
            if move.src == move.dst and max(move.src_start, move.start) < min(move.src_end, move.end)
        )

    def reducing_parts_of_elements(self) -> list[Move]:
        return self._members(
            move
            for move, task, _, unit in self._reduces()
            if task.src.offset % unit or task.dst.offset % unit or task.dst.size % unit
        )

    def reducing_unlike_the_call(self) -> list[Move]:
        """The reduces that state an operator or a type other than the one that their call states."""
        return self._members(
            move
            for move, task, params, _ in self._reduces()
            if (task.reduce and params.reduce not in (None, task.reduce))
            or (task.dtype and params.dtype not in (None, task.dtype))
        )

    def written_spaces(self) -> set[int]:
        return {move.dst for move in self._firsts}

    def written_ends(self) -> list[int]:
        """For each space, where the last byte that is written ends, or 0."""
        ends = [0] * len(self._layout.spaces)
        for first in self._firsts:
            end = first.end
            if burst := self._bursts.long.get(first.task):
                end = first.start + max(size + max(distances) for size, distances in burst.by_size(first.size).items())
            if end > ends[first.dst]:
                ends[first.dst] = end
        return ends

    def _reduces(self) -> Iterator[tuple[Move, Task, Params, int]]:
        """The first of each burst of reduces, its task, its call's parameters and their element size."""
        graph, end = self._graph, 0
        for move in self._firsts:
            if move.reduces:
                if move.task >= end:
                    run = graph.run_of(move.task)
                    end, params = run.end, graph.calls[run.call].params
                    unit = params.element_size
                yield move, graph.tasks[move.task], params, unit
