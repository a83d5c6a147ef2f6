"""Finds the accesses to a rank's input or output that its main stream does not enclose."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from hcclcheck.engine.bursts import Bursts
from hcclcheck.engine.graph import Graph, Run
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Access
from hcclcheck.engine.order import Order
from hcclcheck.engine.schedule import Schedule

# By its first task, the spaces that a burst may touch outside their calls.
_Doubts = dict[int, tuple[int, ...]]


class OutsideAccess(NamedTuple):
    access: Access
    early: bool  # it is after no task of the owner's main stream
    late: bool  # it is before none


class OutsideSearch:
    def __init__(self, graph: Graph, layout: Layout, schedule: Schedule, order: Order) -> None:
        self._graph, self._spaces, self._schedule, self._order = graph, layout.spaces, schedule, order

    def accesses(self, bursts: Bursts) -> Iterator[OutsideAccess]:
        doubts = self._doubtful_spaces(bursts)
        early, late = self._outside(doubts, at_start=True), self._outside(doubts, at_start=False)
        for first in sorted({task for task, _ in early | late}):
            moves = bursts.members([bursts.firsts[first]])
            for access in (side for move in moves for side in (move.writing, move.reading)):
                place = first, access.space
                if (place in early or place in late) and access.start < access.end:
                    yield OutsideAccess(access, early=place in early, late=place in late)

    def _doubtful_spaces(self, bursts: Bursts) -> _Doubts:
        """Accesses to inputs and outputs, apart from those that are plainly inside the call."""
        graph, schedule = self._graph, self._schedule
        # For each space that the moves have laid out, the rank whose caller owns it, if there is one.
        owners = [None if call is None or rank >= graph.call_ranks[call] else rank for rank, _, call in self._spaces]
        doubts: _Doubts = {}
        runs = iter(graph.runs)
        end, harmless = 0, tuple[int | None, ...]()
        for move in bursts.firsts.values():
            src, dst = move.src, move.dst
            if owners[src] is None and owners[dst] is None:
                continue
            if move.task >= end:
                while (run := next(runs)).end <= move.task:
                    pass
                end, harmless = run.end, (None, run.stream.rank if self._is_inside_its_call(run) else None)
            if owners[src] not in harmless:
                doubts[move.task] = (src,) if owners[dst] in harmless else (src, dst)
            elif owners[dst] not in harmless:
                doubts[move.task] = (dst,)
        return doubts if schedule.finished else {task: spaces for task, spaces in doubts.items() if schedule.ran(task)}

    def _is_inside_its_call(self, run: Run) -> bool:
        """Whether the run is the main stream, or one that the main stream plainly starts and joins."""
        if run.stream.id == 0:
            return True
        main, edges = self._graph.main_runs.get((run.stream.rank, run.call)), self._schedule.edges
        return (
            main is not None
            and run.stream.ordered
            and main.start <= edges.source[run.start] < main.end
            and main.start <= edges.target[run.end - 1] < main.end
            and self._schedule.finished
        )

    def _outside(self, doubts: _Doubts, at_start: bool) -> set[tuple[int, int]]:
        """As `_unbounded`, but quicker: if the outermost accesses are inside their calls, so are all."""
        outermost = self._outermost(doubts, at_start)
        outside = self._unbounded(outermost, at_start) if outermost else set()
        return self._unbounded(doubts, at_start) if outside and len(outermost) < len(doubts) else outside

    def _outermost(self, doubts: _Doubts, at_start: bool) -> _Doubts:
        """The first or else the last access of each lane to each space, unless a short walk shows that it is inside."""
        lane, plainly_before = self._graph.lane, self._order.plainly_before
        bound_of = cache(partial(self._bound, at_start))
        outermost: _Doubts = {}
        # For each space, the lane that was last seen to use it. The tasks of a lane have consecutive numbers.
        seen_in: dict[int, int] = {}
        for task in doubts if at_start else reversed(doubts):
            for space in doubts[task]:
                if seen_in.get(space) != lane[task]:
                    seen_in[space], bound = lane[task], bound_of(space)
                    if bound is None or not (plainly_before(bound, task) if at_start else plainly_before(task, bound)):
                        outermost[task] = doubts[task]
        return outermost

    def _bound(self, at_start: bool, space: int) -> int | None:
        """The first or else the last task of the main stream of the space's owner, if that task runs."""
        owner = self._spaces[space]
        main = self._graph.main_runs.get((owner.rank, owner.call or 0))
        task = None if main is None else main.start if at_start else main.end - 1
        return task if task is not None and self._schedule.ran(task) else None

    def _unbounded(self, doubts: _Doubts, at_start: bool) -> set[tuple[int, int]]:
        """(task, space) for the accesses that are after no task of their owner's main stream, or else before none."""
        bits: dict[tuple[int, int], int] = {}
        bit_of: dict[int, int] = {}
        for space in {space for spaces in doubts.values() for space in spaces}:
            owner = self._spaces[space]
            bit_of[space] = bits.setdefault((owner.rank, owner.call or 0), len(bits))
        seeds, endless = {}, set()
        for (rank, call), bit in bits.items():
            if main := self._graph.main_runs.get((rank, call)):
                tasks = range(main.start, main.end)
                ends = [tasks[0 if at_start else -1]] if main.stream.ordered else tasks
                seeds.update(dict.fromkeys(ends, 1 << bit))
                # A call that never ends has nothing after its end.
                if not at_start and not all(map(self._schedule.ran, ends)):
                    endless.add(bit)
        reached = (self._order.seeds_before if at_start else self._order.seeds_after)(seeds, doubts)
        return {
            (task, space)
            for task, known in reached
            for space in doubts[task]
            if not known >> bit_of[space] & 1 and bit_of[space] not in endless
        }
