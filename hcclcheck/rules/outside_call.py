"""Accesses to a rank's input or output that can happen before its call has begun, or after it has ended."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

from hcclcheck.engine import Access, Facts, Run
from hcclcheck.rules.findings import Finding

# By its first task, the spaces that a burst may touch outside their calls.
_Doubts = dict[int, tuple[int, ...]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Outside(Finding):
    access: Access
    early: bool
    late: bool


def accesses_outside_calls(facts: Facts) -> Iterator[Outside]:
    doubts = _doubtful_spaces(facts)
    if not doubts:
        return
    early, late = _outside(facts, doubts, at_start=True), _outside(facts, doubts, at_start=False)
    for first in sorted({task for task, _ in early | late}):
        moves = facts.bursts.members([facts.bursts.firsts[first]])
        for access in (side for move in moves for side in (move.writing, move.reading)):
            place = first, access.space
            if (place in early or place in late) and access.start < access.end:
                yield Outside(
                    code="outside-call",
                    ranks=(facts.layout.spaces[access.space].rank,),
                    tasks=(access.task,),
                    access=access,
                    early=place in early,
                    late=place in late,
                )


def _doubtful_spaces(facts: Facts) -> _Doubts:
    """Accesses to inputs and outputs, apart from those that are plainly inside the call."""
    graph, schedule, moves = facts.graph, facts.schedule, facts.bursts.firsts.values()
    # For each space that the moves have laid out, the rank whose caller owns it, if there is one.
    owners = [
        None if it.call is None or it.rank >= graph.call_ranks[it.call] else it.rank for it in facts.layout.spaces
    ]
    doubts: _Doubts = {}
    runs = iter(graph.runs)
    end, harmless = 0, tuple[int | None, ...]()
    for move in moves:
        src, dst = move.src, move.dst
        if owners[src] is None and owners[dst] is None:
            continue
        if move.task >= end:
            while (run := next(runs)).end <= move.task:
                pass
            end, harmless = run.end, (None, run.stream.rank if _is_inside_its_call(facts, run) else None)
        if owners[src] not in harmless:
            doubts[move.task] = (src,) if owners[dst] in harmless else (src, dst)
        elif owners[dst] not in harmless:
            doubts[move.task] = (dst,)
    return doubts if schedule.finished else {task: spaces for task, spaces in doubts.items() if schedule.ran(task)}


def _is_inside_its_call(facts: Facts, run: Run) -> bool:
    """Whether it is the main stream, or one that the main stream plainly starts and joins."""
    if run.stream.id == 0:
        return True
    main, edges = facts.graph.main_runs.get((run.stream.rank, run.call)), facts.schedule.edges
    return (
        main is not None
        and run.stream.ordered
        and main.start <= edges.source[run.start] < main.end
        and main.start <= edges.target[run.end - 1] < main.end
        and facts.schedule.finished
    )


def _outside(facts: Facts, doubts: _Doubts, at_start: bool) -> set[tuple[int, int]]:
    """As `_unbounded`. If the outermost accesses are inside their calls, so are all."""
    outermost = _outermost(facts, doubts, at_start)
    found = _unbounded(facts, outermost, at_start) if outermost else set()
    return _unbounded(facts, doubts, at_start) if found and len(outermost) < len(doubts) else found


def _outermost(facts: Facts, doubts: _Doubts, at_start: bool) -> _Doubts:
    """The first or else the last access of each lane to each space, unless a short walk shows that it is inside."""
    lane, plainly_before = facts.graph.lane, facts.order.plainly_before
    bound_of = cache(partial(_bound, facts, at_start))
    found: _Doubts = {}
    # For each space, the lane that was last seen to use it. The tasks of a lane have consecutive numbers.
    seen_in: dict[int, int] = {}
    for task in doubts if at_start else reversed(doubts):
        for space in doubts[task]:
            if seen_in.get(space) != lane[task]:
                seen_in[space], bound = lane[task], bound_of(space)
                if bound is None or not (plainly_before(bound, task) if at_start else plainly_before(task, bound)):
                    found[task] = doubts[task]
    return found


def _bound(facts: Facts, at_start: bool, space: int) -> int | None:
    """The first or else the last task of its owner's main stream, if that runs."""
    owner = facts.layout.spaces[space]
    main = facts.graph.main_runs.get((owner.rank, owner.call or 0))
    task = None if main is None else main.start if at_start else main.end - 1
    return task if task is not None and facts.schedule.ran(task) else None


def _unbounded(facts: Facts, doubts: _Doubts, at_start: bool) -> set[tuple[int, int]]:
    """(task, space) for the accesses that are after no task of their owner's main stream, or else before none."""
    bits: dict[tuple[int, int], int] = {}
    bit_of: dict[int, int] = {}
    for space in {space for spaces in doubts.values() for space in spaces}:
        owner = facts.layout.spaces[space]
        bit_of[space] = bits.setdefault((owner.rank, owner.call or 0), len(bits))
    seeds, endless = {}, set()
    for (rank, call), bit in bits.items():
        if main := facts.graph.main_runs.get((rank, call)):
            tasks = range(main.start, main.end)
            ends = [tasks[0 if at_start else -1]] if main.stream.ordered else tasks
            seeds.update(dict.fromkeys(ends, 1 << bit))
            # A call that never ends has nothing after its end.
            if not at_start and not all(map(facts.schedule.ran, ends)):
                endless.add(bit)
    reached = (facts.order.seeds_before if at_start else facts.order.seeds_after)(seeds, doubts)
    return {
        (task, space)
        for task, known in reached
        for space in doubts[task]
        if not known >> bit_of[space] & 1 and bit_of[space] not in endless
    }
