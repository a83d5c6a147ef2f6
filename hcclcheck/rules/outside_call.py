"""Accesses to a rank's input or output that can happen before its call has begun, or after it has ended."""

from collections.abc import Iterator
from dataclasses import dataclass

from hcclcheck.engine import Access, Facts, Run
from hcclcheck.rules.findings import Finding


@dataclass(frozen=True, slots=True, kw_only=True)
class Outside(Finding):
    access: Access
    early: bool
    late: bool


def accesses_outside_calls(facts: Facts) -> Iterator[Outside]:
    accesses = list(_doubtful_accesses(facts))
    if not accesses:
        return
    early, late = _unbounded(facts, accesses, at_start=True), _unbounded(facts, accesses, at_start=False)
    for access in accesses:
        if access in early or access in late:
            yield Outside(
                code="outside-call",
                ranks=(facts.layout.spaces[access.space].rank,),
                tasks=(access.task,),
                level=None if access in late else "warning",
                access=access,
                early=access in early,
                late=access in late,
            )


def _doubtful_accesses(facts: Facts) -> Iterator[Access]:
    """Accesses to inputs and outputs, apart from those that are plainly inside the call."""
    graph, schedule, moves = facts.graph, facts.schedule, facts.moves.values()
    # For each space, the rank whose caller owns it, if there is one.
    owners = [
        None if it.call is None or it.rank >= graph.call_ranks[it.call] else it.rank for it in facts.layout.spaces
    ]
    end, harmless = 0, set[int | None]()
    for move in moves:
        if owners[move.src] is None and owners[move.dst] is None:
            continue
        if move.task >= end:
            run = graph.run_of(move.task)
            end, harmless = run.end, {None, run.stream.rank if _is_inside_its_call(facts, run) else None}
        if (owners[move.src] not in harmless or owners[move.dst] not in harmless) and schedule.ran(move.task):
            sides = move.writing, move.reading
            yield from (side for side in sides if owners[side.space] not in harmless and side.start < side.end)


def _is_inside_its_call(facts: Facts, run: Run) -> bool:
    """Whether it is the main stream, or one that the main stream plainly starts and joins."""
    if run.stream.id == 0:
        return True
    main, edges = facts.graph.find_run(run.stream.rank, 0, run.call), facts.schedule.edges
    return (
        main is not None
        and run.stream.ordered
        and main.start <= edges.source[run.start] < main.end
        and main.start <= edges.target[run.end - 1] < main.end
        and facts.schedule.finished
    )


def _unbounded(facts: Facts, accesses: list[Access], at_start: bool) -> set[Access]:
    """The accesses that are after no task of their owner's main stream, or else before none."""
    bits: dict[tuple[int, int], int] = {}
    probes: dict[int, list[tuple[Access, int]]] = {}
    for access in accesses:
        owner = facts.layout.spaces[access.space]
        probes.setdefault(access.task, []).append((access, bits.setdefault((owner.rank, owner.call or 0), len(bits))))
    seeds, endless = {}, set()
    for (rank, call), bit in bits.items():
        if main := facts.graph.find_run(rank, 0, call):
            tasks = range(main.start, main.end)
            ends = [tasks[0 if at_start else -1]] if main.stream.ordered else tasks
            seeds.update(dict.fromkeys(ends, 1 << bit))
            # A call that never ends has nothing after its end.
            if not at_start and not all(map(facts.schedule.ran, ends)):
                endless.add(bit)
    reached = (facts.order.seeds_before if at_start else facts.order.seeds_after)(seeds, probes)
    return {
        access for task, known in reached for access, bit in probes[task] if not known >> bit & 1 and bit not in endless
    }
