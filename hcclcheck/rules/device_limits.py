"""What a call needs and the device, or the contest, does not allow."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from hcclcheck.engine import Facts, Run
from hcclcheck.model.device import DeviceLimits, Reduces
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op
from hcclcheck.model.trace import Trace
from hcclcheck.rules.findings import Finding


class PastLimit(Finding):
    code: str = "device-limit"
    curable: bool = False
    device: str
    key: str  # as a limits file spells it
    used: int | str
    allowed: int | tuple[str, ...]
    peer: int | None = None
    stack: Stack = ()


@dataclass(frozen=True)
class _Use:
    """How much of something one rank takes, and a task that shows it."""

    key: str
    rank: int
    amount: int
    task: int | None = None
    peer: int | None = None
    stack: Stack = ()


def passed_limits(facts: Facts, limits: DeviceLimits) -> list[Finding]:
    """One finding for each limit, at its worst place, with all the ranks that pass it."""
    worst: dict[str, _Use] = {}
    ranks: dict[str, set[int]] = defaultdict(set)
    for use in _uses(facts, limits):
        if use.amount > _allowed(limits, use.key):
            ranks[use.key].add(use.rank)
            worst[use.key] = max(worst.get(use.key, use), use, key=attrgetter("amount"))
    findings = [
        PastLimit(
            ranks=(use.rank, *sorted(ranks[key] - {use.rank})),
            tasks=() if use.task is None else (use.task,),
            device=limits.name,
            key=key,
            used=use.amount,
            allowed=_allowed(limits, key),
            peer=use.peer,
            stack=use.stack,
        )
        for key, use in worst.items()
    ]
    in_place = {trace.params.collective for trace in facts.calls if trace.params.in_place}
    for name in limits.never_in_place or ():
        if name in in_place:
            findings.append(PastLimit(device=limits.name, key="never_in_place", used=name, allowed=()))
    return [*findings, *_reduces(facts, limits)]


def _allowed(limits: DeviceLimits, key: str) -> int:
    group, _, resource = key.partition(".")
    limit = getattr(limits, group).get(resource) if resource else getattr(limits, key)
    return 1 << 65 if limit is None else limit


def _is_ccu(trace: Trace, run: Run) -> bool:
    return bool(trace.ccu) and run.stream.beside and not run.stream.ordered and not run.stream.core


def _uses(facts: Facts, limits: DeviceLimits) -> Iterator[_Use]:
    """It walks the tasks only for a limit that they could pass, as every case of an operator comes here."""
    first = facts.calls[0]
    of_channels = (limits.channel_notifies, limits.channels_per_peer) if _hides_channels(first) else ()
    if any(limit is not None for limit in (limits.streams, limits.notifies, *of_channels)):
        yield from _streams_and_notifies(facts)
    largest_in_ccu = max((die.largest_transfer for trace in facts.calls for die in trace.ccu), default=0)
    has_bytes = limits.transfer_size is not None or limits.scratch is not None
    if has_bytes or largest_in_ccu > _allowed(limits, "ccu_transfer_size"):
        yield from _bytes(facts)
    for trace in facts.calls:
        yield from (_Use(need.limit, need.rank, need.amount, stack=need.stack) for need in trace.needs)
        for die in trace.ccu:
            yield from (_Use(f"ccu.{name}", die.rank, count) for name, count in die.counts.items())
        per_peer: Counter[tuple[int, int]] = Counter()
        for rank, peer, notifies, stack in trace.channels:
            per_peer[rank, peer] += 1
            yield _Use("channels_per_peer", rank, per_peer[rank, peer], peer=peer, stack=stack)
            yield _Use("channel_notifies", rank, notifies, peer=peer, stack=stack)


def _hides_channels(trace: Trace) -> bool:
    return not trace.channels and not trace.ccu


def _streams_and_notifies(facts: Facts) -> Iterator[_Use]:
    graph, trace = facts.graph, facts.calls[0]
    streams: dict[int, dict[int, int]] = defaultdict(dict)
    # By rank and peer: the first wait for each notify, and the first transfer of each stream.
    waits: dict[tuple[int, int | None], dict[str, int]] = defaultdict(dict)
    movers: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for run in graph.runs:
        rank = run.stream.rank
        if run.stream.core == "vector":
            continue
        if not (trace.ccu and run.stream.beside):
            streams[rank].setdefault(run.stream.id, run.start)
        for number in range(run.start, run.end):
            task = graph.tasks[number]
            peer = None if task.peer == rank else task.peer
            if task.op is Op.WAIT and not trace.runtime_notifies:
                waits[rank, peer].setdefault(task.notify, number)
            elif peer is not None and task.src.size:
                movers[rank, peer].setdefault(run.stream.id, number)
    yield from (_Use("streams", rank, len(starts), max(starts.values())) for rank, starts in streams.items())
    # A trace shows no channels. Each stream that moves data with a peer is taken to have its own.
    guess_channels = _hides_channels(trace)
    totals: Counter[int] = Counter()
    for (rank, peer), first_waits in waits.items():
        totals[rank] += len(first_waits)
        yield _Use("notifies", rank, totals[rank], max(first_waits.values()))
        if peer is not None and guess_channels:
            channels = max(1, len(movers.get((rank, peer), ())), len(movers.get((peer, rank), ())))
            yield _Use("channel_notifies", rank, -(-len(first_waits) // channels), max(first_waits.values()), peer)
    for (rank, peer), first in movers.items() if guess_channels else ():
        yield _Use("channels_per_peer", rank, len(first), max(first.values()), peer)


def _bytes(facts: Facts) -> Iterator[_Use]:
    graph, spaces = facts.graph, facts.layout.spaces
    largest_in_ccu = [max((die.largest_transfer for die in trace.ccu), default=0) for trace in facts.calls]
    reach: dict[int, tuple[int, int]] = {}
    for move in facts.moves.values():
        run, owner = graph.run_of(move.task), spaces[move.dst]
        trace, size = facts.calls[run.call], move.src_size
        if _is_ccu(trace, run):
            size = min(size, largest_in_ccu[run.call])
            yield _Use("ccu_transfer_size", run.stream.rank, size, move.task)
        if spaces[move.src].rank != owner.rank and not run.stream.core:
            yield _Use("transfer_size", run.stream.rank, size, move.task)
        if owner.is_scratch and owner.buffer not in trace.runtime_buffers:
            reach[move.dst] = max(reach.get(move.dst, (0, 0)), (move.end, move.task))
    totals: Counter[int] = Counter()
    for space, (end, task) in sorted(reach.items(), key=lambda item: item[1]):
        totals[spaces[space].rank] += end
        yield _Use("scratch", spaces[space].rank, totals[spaces[space].rank], task)


def _reduces(facts: Facts, limits: DeviceLimits) -> Iterator[Finding]:
    places: dict[tuple[str, str, tuple[str, ...]], dict[int, int]] = defaultdict(dict)
    for move in (move for move in facts.moves.values() if move.reduces):
        run, task = facts.graph.run_of(move.task), facts.graph.tasks[move.task]
        if run.stream.core:
            continue
        trace = facts.calls[run.call]
        kind = "ccu" if _is_ccu(trace, run) else "local" if task.op is Op.REDUCE else "remote"
        operators, dtypes = limits.reduces.get(kind, Reduces())
        for used, allowed in (
            (task.reduce or trace.params.reduce, operators),
            (task.dtype or trace.params.dtype, dtypes),
        ):
            if used and allowed is not None and used not in allowed:
                places[kind, used, allowed].setdefault(run.stream.rank, move.task)
    for (kind, used, allowed), tasks in places.items():
        first, key = next(iter(tasks.values())), f"reduces.{kind}"
        yield PastLimit(ranks=tuple(tasks), tasks=(first,), device=limits.name, key=key, used=used, allowed=allowed)
