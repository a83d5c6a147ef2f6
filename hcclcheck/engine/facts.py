"""All that is known about some calls before any rule is applied. Each part is worked out when it is first used."""

from collections.abc import Callable, Sequence
from functools import cached_property

from hcclcheck.engine.bursts import Bursts
from hcclcheck.engine.conflicts import Conflict, find_conflicts
from hcclcheck.engine.frontier import Frontier
from hcclcheck.engine.graph import Graph
from hcclcheck.engine.history import History
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Access, Move, worst_overlap
from hcclcheck.engine.order import Order
from hcclcheck.engine.outside import OutsideAccess, OutsideSearch
from hcclcheck.engine.queues import with_rdma_queues
from hcclcheck.engine.replay import Replay, ReplaySettings
from hcclcheck.engine.results import WrongRange, find_wrong_ranges
from hcclcheck.engine.schedule import Schedule
from hcclcheck.model.params import Params
from hcclcheck.model.task import Task
from hcclcheck.model.trace import Trace

_PLAIN = ReplaySettings()
# What does not depend on the settings of the replay, and every check needs.
_SHARED = ("schedule", "order", "_bursts", "_burst_timeline", "conflicts")


def analyse(*calls: Trace) -> "Facts":
    """The traces are consecutive calls."""
    graph = Graph(calls)
    return Facts(graph, Layout(calls, graph.call_ranks), _PLAIN)


class Facts:
    """Tasks go by their numbers in `graph`, and bytes by their spaces in `layout`."""

    def __init__(self, graph: Graph, layout: Layout, settings: ReplaySettings, original: "Facts | None" = None) -> None:
        self.calls: Sequence[Trace] = graph.calls
        self.graph = graph
        self.layout = layout
        self.settings = settings
        # The same calls under other settings. What only some checks need is worked out there, once for both.
        self._original = original

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.graph)

    @cached_property
    def order(self) -> Order:
        return Order(self.graph, self.schedule)

    @cached_property
    def _bursts(self) -> Bursts:
        return Bursts(self.graph, self.layout)

    @cached_property
    def _burst_timeline(self) -> list[Move]:
        """The first move of each burst that runs, in the schedule's order."""
        return list(filter(None, map(self._bursts.firsts.get, self.schedule.order)))

    @cached_property
    def moves(self) -> dict[int, Move]:
        """By task, in the order of their numbers. A move with no effect is left out.

        This and `timeline` build each move of each burst, which is slow. A check that passes should not need them.
        """
        return self._bursts.moves

    @cached_property
    def timeline(self) -> list[Move]:
        """The moves that run, in the schedule's order."""
        if self._original:
            return self._original.timeline
        if not self._bursts.long:
            return self._burst_timeline
        return list(filter(None, map(self.moves.get, self.schedule.order)))

    @cached_property
    def outside_accesses(self) -> list[OutsideAccess]:
        """Those to an input or output that can come before its call has begun, or after it has ended."""
        return list(OutsideSearch(self.graph, self.layout, self.schedule, self.order).accesses(self._bursts))

    @cached_property
    def history(self) -> History:
        return self._original.history if self._original else self.history_of(self.timeline)

    @cached_property
    def conflicts(self) -> list[Conflict]:
        return find_conflicts(self._burst_timeline, self._bursts, Order(self.graph, self.schedule))

    @cached_property
    def replay(self) -> Replay:
        """The buffers at the end."""
        return self.new_replay(self.settings).run(self._burst_timeline, self._bursts.long)

    @cached_property
    def wrong_ranges(self) -> list[WrongRange]:
        """Where the buffers at the end do not hold what the collective requires."""
        return list(find_wrong_ranges(self.layout, self.replay, lambda: self.history))

    def moves_where(self, test: Callable[[Move], bool]) -> list[Move]:
        """Quicker than a pass over `moves`, since moves of one shape are tested once.

        So `test` may ask about spaces and limits, and how the two sides compare, but not for an offset or a size.
        """
        return self._bursts.members(filter(test, self._bursts.firsts.values()))

    def reduces_where(self, test: Callable[[Task, Params], bool]) -> list[Move]:
        """As `moves_where`. `test` gets a task and its call, and may ask about operator, type and whole elements."""
        passed, end = [], 0
        for move in self._bursts.firsts.values():
            if move.reduces:
                if move.task >= end:
                    run = self.graph.run_of(move.task)
                    end, params = run.end, self.calls[run.call].params
                if test(self.graph.tasks[move.task], params):
                    passed.append(move)
        return self._bursts.members(passed)

    def written_spaces(self) -> set[int]:
        return {move.dst for move in self._bursts.firsts.values()}

    def written_ends(self) -> list[int]:
        """For each space, where the last byte that is written ends, or 0."""
        bursts = self._bursts  # first, since that lays out the spaces
        ends = [0] * len(self.layout.spaces)
        for first in bursts.firsts.values():
            end = burst.end(first) if (burst := bursts.long.get(first.task)) else first.end
            if end > ends[first.dst]:
                ends[first.dst] = end
        return ends

    def clashing_accesses(self, conflict: Conflict) -> tuple[Access, Access]:
        return worst_overlap(self.moves[conflict.first], self.moves[conflict.second], conflict.space)

    def frontier(self, task: int, forward: bool = True, budget: int | None = None) -> Frontier:
        return Frontier(self.graph, self.schedule.edges, task, forward, budget)

    def history_of(self, moves: list[Move]) -> History:
        """The history of a part of the timeline. With each move, the part must hold all that are before it."""
        return History(self.graph, self.layout, self.schedule, moves)

    def new_replay(self, settings: ReplaySettings = _PLAIN) -> Replay:
        """The buffers at the start, to run moves on."""
        return Replay(self.graph, self.layout, settings)

    def replayed_with(self, settings: ReplaySettings) -> "Facts":
        """The same calls, with the data followed under other settings."""
        if settings == self.settings:
            return self
        other = Facts(self.graph, self.layout, settings, original=self)
        vars(other).update({name: getattr(self, name) for name in _SHARED})
        return other

    def with_rdma_queues(self) -> "tuple[Facts, Callable[[int], int]] | None":
        """The calls as they are if RDMA writes and posts only start on their streams, and a task's number here.

        None if that changes nothing.
        """
        queued = with_rdma_queues(self.graph, self.schedule, self.order)
        if queued is None:
            return None
        facts = analyse(*queued.calls)

        def number_here(task: int) -> int:
            call, place = facts.graph.call_of(task), facts.graph.task_id(task)
            return self.graph.number(queued.started_at.get((call, place), place), call)

        return facts, number_here
