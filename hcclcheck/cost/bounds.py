"""A time that no correct algorithm can beat on the network. docs/cost.md derives it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from hcclcheck.base.phrases import byte_size
from hcclcheck.cost.network import LINKS, PORTS, Network
from hcclcheck.model.collectives import Collective, ranks_in
from hcclcheck.model.task import INPUT

# Bytes of the result, by the bit masks of the ranks that they are made from and of those that need them.
_Demand = Counter[tuple[int, int]]


class Bound(NamedTuple):
    seconds: float
    reason: str


class _Level(NamedTuple):
    """The ranks cut into groups, with the bytes a second that can cross each group's border one way."""

    name: str
    groups: Sequence[range]
    capacities: list[float]
    latency: float


class _Wanted(NamedTuple):
    """A range of input offsets that a rank needs."""

    start: int
    end: int
    rank: int


def lower_bound(collective: Collective, network: Network) -> Bound:
    bounds = [Bound(0.0, "no byte has to cross a link")]
    for demand in _demands(collective):
        for level in _levels(network):
            bounds += _crossing_bounds(demand, level)
    if collective.ranks == 1 and not collective.params.in_place:
        size = sum(part.size for part in collective.required(0) if part.buffer != INPUT and len(part.sources) <= 1)
        # A custom result may list a range twice.
        if size and collective.name != "custom":
            copy = network.speeds.copy
            bounds.append(Bound(copy.latency + size / copy.bandwidth, f"{byte_size(size)} must be copied"))
    best = max(bounds, key=lambda bound: bound.seconds)
    # An algorithm can meet the bound, and round-off must not then put it below.
    return best._replace(seconds=best.seconds * (1 - 1e-10))


def _demands(collective: Collective) -> Iterator[_Demand]:
    """The bytes that ranks need of others. In one demand no two values share a source byte, so none serves both."""
    ranges: dict[int, list[_Wanted]] = defaultdict(list)
    mixed: _Demand = Counter()
    for rank in range(collective.ranks):
        for required in collective.required(rank):
            if len(required.sources) == 1:
                ((makers, offset),) = required.sources
                ranges[makers].append(_Wanted(offset, offset + required.size, rank))
            else:
                makers = sum({mask for mask, _ in required.sources})
                mixed[makers, 1 << rank] = max(required.size, mixed[makers, 1 << rank])
    demand: _Demand = Counter()
    for makers, wanted in ranges.items():
        for needers, size in _overlaid(wanted):
            demand[makers, needers] += size
    yield demand
    # The reductions of a custom result may share sources, so only the largest counts.
    yield Counter(dict(mixed.most_common(1)))


def _overlaid(ranges: list[_Wanted]) -> Iterator[tuple[int, int]]:
    """(the ranks that need it, size) for each stretch between two ends of the ranges."""
    depth: Counter[int] = Counter()
    needers = reached = 0
    edges = sorted(edge for start, end, rank in ranges for edge in ((start, 1, rank), (end, -1, rank)))
    for at, change, rank in edges:
        if needers and at > reached:
            yield needers, at - reached
        reached = at
        depth[rank] += change
        needers = needers | 1 << rank if depth[rank] else needers & ~(1 << rank)


def _levels(network: Network) -> Iterator[_Level]:
    topology = network.topology
    several_pods = len(topology.pods) > 1
    pod_of = {rank: pod for pod in topology.pods for rank in pod}
    links: list[dict[str, int]] = [
        {"in_server": len(server) - 1, "between_servers": pod_of[rank] != server, "between_pods": several_pods}
        for server in topology.servers
        for rank in server
    ]
    levels = (
        ("rank", [range(rank, rank + 1) for rank in range(topology.ranks)], LINKS),
        ("server", topology.servers, PORTS),
        ("pod", topology.pods, ("between_pods",)),
    )
    for name, groups, kinds in levels:
        if len(groups) > 1:
            capacities = [
                sum(links[rank][kind] * network.speed(kind).bandwidth for rank in group for kind in kinds)
                for group in groups
            ]
            latency = min(network.speed(kind).latency for kind in kinds if any(counts[kind] for counts in links))
            yield _Level(name, groups, capacities, latency)


def _crossing_bounds(demand: _Demand, level: _Level) -> Iterator[Bound]:
    group_of = [number for number, group in enumerate(level.groups) for _ in group]

    @cache
    def groups(mask: int) -> frozenset[int]:
        return frozenset(group_of[rank] for rank in ranks_in(mask))

    flows = {"receive": [0] * len(level.groups), "send": [0] * len(level.groups)}
    total = 0
    for (making, needing), size in demand.items():
        makers, needers = groups(making), groups(needing)
        for loads, near, far in ((flows["receive"], needers, makers), (flows["send"], makers, needers)):
            for group in near if len(far) > 1 else near - far:
                loads[group] += size
        total += size * (len(makers) + len(needers) - 2)
    for verb, loads in flows.items():
        group = max(range(len(loads)), key=lambda group: loads[group] / level.capacities[group])
        if loads[group]:
            reason = f"{level.name} {group} must {verb} {byte_size(loads[group])}"
            yield Bound(level.latency + loads[group] / level.capacities[group], reason)
    if total:
        reason = f"{byte_size(total)} in all must pass between {level.name}s"
        yield Bound(level.latency + total / sum(level.capacities), reason)
