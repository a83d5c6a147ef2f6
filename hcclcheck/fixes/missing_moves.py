"""The pass that adds a missing move, at a place that the posts and waits already make safe."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from hcclcheck.engine import Facts, Origin, Run
from hcclcheck.fixes.edits import Gap, Insertion
from hcclcheck.fixes.move_changes import as_reduce, slice_at
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.trial import Trial
from hcclcheck.fixes.wrong_byte import WrongByte
from hcclcheck.model.task import Op, Slice, Task

_MOST_SENDERS = 4


class _Route(NamedTuple):
    call: int
    src: int  # a space
    dst: int
    delta: int  # from an offset in `src` to one in `dst`
    reduces: bool


class _Delivery(NamedTuple):
    """A move that would help. Step `filled` writes its source, and step `needed` reads its destination."""

    route: _Route
    start: int
    end: int
    filled: int
    needed: int


def add_moves(trial: Trial) -> Iterator[Proposal]:
    """For each likely move: the move alone, and then with those that the same statement would issue."""
    if not trial.wrong_ranges:
        return
    facts, wrong_bytes = trial.sums, trial.wrong_bytes
    deliveries, placed = cache(partial(_deliveries, trial, _idle_pairs(facts))), cache(partial(_placed, trial))
    of_samples = [deliveries(byte) for byte in wrong_bytes.samples]
    routes = Counter(route for options in of_samples for route in dict.fromkeys(option.route for option in options))
    statements = Counter[Hashable]()
    for options in of_samples:
        statements.update({_statement(facts, option.route) for option in options})
    for route in sorted(routes, key=lambda route: (-statements[_statement(facts, route)], -routes[route])):
        statement = _statement(facts, route)
        chosen: dict[_Route, _Delivery] = {}
        for byte in wrong_bytes.every:
            trial.budget.spend(1)
            options = [option for option in deliveries(byte) if _statement(facts, option.route) == statement]
            if options:
                option = min(options, key=lambda option: (option.route != route, option.route not in chosen))
                chosen[option.route] = _spanning(chosen.get(option.route, option), option)
        if first := placed(chosen[route]):
            yield Proposal(Mistake.MISSING_MOVE, [first], statement)
            if len(chosen) > 2 or len(chosen) == facts.calls[0].ranks:
                yield Proposal(Mistake.MISSING_MOVE, [first, *filter(None, map(placed, chosen.values()))], statement)


def _deliveries(trial: Trial, idle_pairs: set[frozenset[int | None]], byte: WrongByte) -> list[_Delivery]:
    """The likeliest first: a copy before a reduce, then a local move, then one between an idle pair of ranks."""
    spaces = trial.facts.layout.spaces

    def remoteness(delivery: _Delivery) -> tuple[bool, int, bool, int]:
        ranks = frozenset(spaces[space].rank for space in (delivery.route.src, delivery.route.dst))
        return delivery.route.reduces, len(ranks), ranks not in idle_pairs, -delivery.filled

    deliveries: list[_Delivery] = []
    is_sum = byte.wrong.required.reduced
    for node, reader, _ in byte.places:
        held, needed = byte.held[node], reader.step if reader else len(trial.facts.timeline)
        # A partial sum that is passed on as if it were whole was to be overwritten first.
        is_stale = is_sum and held == byte.held[byte.root] and not (reader and reader.move and reader.move.reduces)
        is_wrong_copy = node.move and not node.move.reduces and held & byte.surplus
        is_hole = not held and not node.parts
        # A move that overwrites bytes which nothing has read would only cover up a wrong move.
        may_overwrite = is_hole or ((is_stale or is_wrong_copy) and _is_read(trial, node, needed))
        wanted = [(value, False) for value in byte.should_hold(node)[:1] if may_overwrite]
        wanted += [(value, True) for value in byte.absent_parts[:1] if held and is_sum]
        for value, reduces in wanted:
            options = [
                _Delivery(
                    route=_Route(value.call, seen.space, node.space, node.offset - seen.offset, reduces),
                    start=node.offset,
                    end=node.offset + min(byte.extent, seen.room),
                    filled=seen.step,
                    needed=needed,
                )
                for seen in byte.sightings.holders(value)
                if seen.step < needed and (seen.space, seen.offset) != (node.space, node.offset)
            ]
            trial.budget.spend(len(options) / 2)
            deliveries += sorted(options, key=remoteness)[:_MOST_SENDERS]
    return sorted(deliveries, key=remoteness)


def _idle_pairs(facts: Facts) -> set[frozenset[int | None]]:
    """The ranks that shake hands somewhere, and move nothing in between."""
    return {
        frozenset((run.stream.rank, wait.peer))
        for run in facts.graph.runs
        for wait, post in pairwise(run.stream.tasks)
        if wait.op is Op.WAIT and post.op is Op.POST and wait.peer == post.peer
    }


def _is_read(trial: Trial, node: Origin, before: int) -> bool:
    moves = trial.facts.timeline[node.step + 1 : before]
    trial.budget.spend(len(moves) / 100)
    return any(move.reads(node.space, node.offset) for move in moves)


def _statement(facts: Facts, route: _Route) -> Hashable:
    src, dst = facts.layout.spaces[route.src], facts.layout.spaces[route.dst]
    return src.buffer, dst.buffer, src.rank == dst.rank, route.reduces


def _spanning(one: _Delivery, other: _Delivery) -> _Delivery:
    """Ranges that lie apart are left to another step."""
    if one.end < other.start or other.end < one.start:
        return one
    whole = one._replace(start=min(one.start, other.start), end=max(one.end, other.end))
    return whole._replace(filled=max(one.filled, other.filled), needed=min(one.needed, other.needed))


def _placed(trial: Trial, delivery: _Delivery) -> Insertion | None:
    """The move after all that it needs, and before all that needs it. None if there is no such place."""
    facts, route = trial.facts, delivery.route
    trial.budget.spend(len(facts.graph.tasks) / 4)
    sender, receiver = facts.layout.spaces[route.src].rank, facts.layout.spaces[route.dst].rank
    runs = [run for run in facts.graph.runs if run.call == route.call and run.stream.rank in (sender, receiver)]
    runs = [run for run in runs if run.end > run.start and not run.stream.beside]
    probes = dict.fromkeys(task for run in runs for task in range(run.start, run.end))
    earlier, later = _neighbours(facts, delivery)
    late_enough = _reached(facts, earlier, probes, forward=True)
    early_enough = _reached(facts, later, probes, forward=False)
    gaps: dict[Gap, Run] = {}
    for run in runs:
        safe = (task for task in range(run.start, run.end - 1) if task in late_enough and task + 1 in early_enough)
        gaps |= {Gap(task, after=True): run for task in safe}
        # A side stream has to keep its first and its last task.
        if run.stream.id == 0 and not earlier and run.start in early_enough:
            gaps[Gap(run.start, after=False)] = run
        if run.stream.id == 0 and not later and run.end - 1 in late_enough:
            gaps[Gap(run.end - 1, after=True)] = run
    if not gaps:
        return None
    gap = min(gaps, key=lambda gap: _oddness(facts, gaps[gap], gap, sender + receiver - gaps[gap].stream.rank))
    like = Slice("", 0, delivery.end - delivery.start)
    src = slice_at(facts, gap.task, route.src, delivery.start - route.delta, like)
    dst = slice_at(facts, gap.task, route.dst, delivery.start, like)
    if src is None or dst is None:
        return None
    task, stream = Task(Op.COPY, src=src, dst=dst), gaps[gap].stream
    if sender != receiver:
        op, peer = (Op.WRITE, receiver) if stream.rank == sender else (Op.READ, sender)
        link = next((task.link for task in stream.tasks if task.peer == peer), "sdma")
        task = Task(op, peer, link=link, src=src, dst=dst)
    return Insertion(gap, as_reduce(task) if route.reduces else task)


def _neighbours(facts: Facts, delivery: _Delivery) -> tuple[list[int], list[int]]:
    """The tasks that touch the move's bytes and come first, and those that come later."""
    earlier: list[int] = []
    later: list[int] = []
    route, start, end = delivery.route, delivery.start, delivery.end
    for step, move in enumerate(facts.timeline):
        if move.dst == route.src and move.start < end - route.delta and start - route.delta < move.end:
            (earlier if step <= delivery.filled else later).append(move.task)
        writes = move.dst == route.dst and move.start < end and start < move.end
        if writes or (move.src == route.dst and move.src_start < end and start < move.src_end):
            (earlier if step < delivery.needed else later).append(move.task)
    return earlier, later


def _reached(facts: Facts, tasks: list[int], probes: dict[int, None], *, forward: bool) -> set[int]:
    """The probed tasks that have all those tasks before them, or else after them. A task counts for itself."""
    seeds = {task: 1 << bit for bit, task in enumerate(dict.fromkeys(tasks))}
    if not seeds:
        return set(probes)
    flow = facts.order.seeds_before(seeds, probes) if forward else facts.order.seeds_after(seeds, probes)
    return {task for task, bits in flow if (bits | seeds.get(task, 0)).bit_count() == len(seeds)}


def _oddness(facts: Facts, run: Run, gap: Gap, peer: int) -> tuple[bool, int]:
    """A transfer belongs on the stream that talks to its peer, between a wait for that peer and a post to it."""
    ahead, behind = facts.graph.tasks[gap.task], facts.graph.tasks[min(gap.task + 1, run.end - 1)]
    if peer == run.stream.rank:
        return not any(task.dst.size for task in run.stream.tasks), int(ahead.op is Op.POST)
    framed = (ahead.op is not Op.POST and ahead.peer == peer) + (behind.op is not Op.WAIT and behind.peer == peer)
    return all(task.peer != peer for task in run.stream.tasks), -framed
