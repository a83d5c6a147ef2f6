"""Everything that is known about the tasks before any rule is applied. Each part is worked out when first used."""

from functools import cached_property

from hcclcheck.analysis.graph import Graph
from hcclcheck.analysis.layout import Layout
from hcclcheck.analysis.moves import Move, Moves
from hcclcheck.analysis.order import Order
from hcclcheck.analysis.schedule import Schedule
from hcclcheck.model.trace import Trace


class Execution:
    """The traces are consecutive calls."""

    def __init__(self, *traces: Trace) -> None:
        self.graph = Graph(traces)
        self.layout = Layout(traces)

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.graph)

    @cached_property
    def order(self) -> Order:
        return Order(self.schedule)

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.graph, self.layout)

    @cached_property
    def timeline(self) -> list[Move]:
        """The moves that ran, in the schedule's order."""
        return list(filter(None, map(self.moves.by_task.get, self.schedule.order)))

    def span(self, space: int, start: int, end: int) -> str:
        """`ccl[0x0,0x10)`."""
        return self.graph.wording.span(self.layout.spaces[space].buffer, start, end - start)

    def owned_span(self, space: int, start: int, end: int) -> str:
        """`rank 1 ccl[0x0,0x10)`."""
        return f"{self.graph.wording.one_rank(self.layout.spaces[space].rank)} {self.span(space, start, end)}"
