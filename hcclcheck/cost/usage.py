"""What a trace uses: bytes on each link, scratch, streams, notifies and channels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hcclcheck.cost.network import Network, Resource
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, Move
from hcclcheck.model.collectives import WITH_COUNTS, WITH_SEND_COUNTS, Collective
from hcclcheck.model.result import Witness
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.trace import DieUse


class Load(NamedTuple):
    """The bytes that pass a link, or one direction of a port, and the seconds that they take."""

    resource: Resource
    size: int
    seconds: float


class Transfer(NamedTuple):
    task: Witness
    size: int


class NominalSize(NamedTuple):
    """The bytes behind nccl-tests' algorithm bandwidth, and its factor from that to bus bandwidth."""

    size: int
    bus_factor: float


@dataclass(frozen=True)
class Usage:
    """The counts are those of the rank that has the most."""

    links: dict[tuple[int, int], int]  # bytes by (src, dst), in the direction of the data
    loads: list[Load]
    scratch: int
    largest: Transfer | None  # between ranks
    streams: int
    notifies: int | None  # None where the format has none
    channels: int | None  # None for CCU, whose streams share the channels
    ccu: list[DieUse]  # for each die, the most of each resource on any rank

    @property
    def busiest(self) -> Load | None:
        return max(self.loads, key=lambda load: load.seconds, default=None)


def usage(facts: Facts, network: Network) -> Usage:
    graph, spaces = facts.graph, facts.layout.spaces
    links: Counter[tuple[int, int]] = Counter()
    largest: Move | None = None
    for move in facts.moves.values():
        if spaces[move.src].rank != spaces[move.dst].rank:
            links[spaces[move.src].rank, spaces[move.dst].rank] += move.src_size
            if move.src_size > (largest.src_size if largest else 0):
                largest = move
    trace = facts.calls[0]
    scratch: Counter[int] = Counter()
    for space, size in zip(spaces, facts.written_ends(), strict=True):
        if space.call is None and space.buffer not in trace.runtime_buffers:
            scratch[space.rank] += size
    notifies: dict[int, set[int]] = defaultdict(set)
    channels: Counter[tuple[int, int | None]] = Counter()
    for run in graph.runs:
        stream, signals = run.stream, facts.schedule.pairing.signal[run.start : run.end]
        notifies[stream.rank].update(signal for signal in signals if signal < 0)
        peers = {task.peer for task in stream.tasks if task.src.size} - {None, stream.rank}
        channels.update((stream.rank, peer) for peer in peers)
    # What runs beside a CCU kernel takes no stream of the device.
    streams = Counter(run.stream.rank for run in graph.runs if not (trace.ccu and run.stream.beside))
    return Usage(
        links=dict(sorted(links.items())),
        loads=_loads(links, network),
        scratch=max(scratch.values(), default=0),
        largest=Transfer(Names(facts).witness(largest.task), largest.src_size) if largest else None,
        streams=max(streams.values(), default=0),
        notifies=None if trace.runtime_notifies else max(map(len, notifies.values()), default=0),
        channels=None if trace.ccu else max(channels.values(), default=0),
        ccu=_most_on_each_die(trace.ccu),
    )


def _most_on_each_die(uses: Sequence[DieUse]) -> list[DieUse]:
    dies = sorted({use.die for use in uses})
    return [DieUse(*map(max, zip(*(use for use in uses if use.die == die), strict=True))) for die in dies]


def _loads(links: Counter[tuple[int, int]], network: Network) -> list[Load]:
    loads: Counter[Resource] = Counter()
    for pair, size in sorted(links.items()):
        for resource in network.route(*pair):
            loads[resource] += size
    return [Load(resource, size, size / network.speed(resource.kind).bandwidth) for resource, size in loads.items()]


def nominal_size(collective: Collective) -> NominalSize | None:
    name, ranks, params = collective.name, collective.ranks, collective.params
    if not collective.known or name == "custom":
        return None
    if name in WITH_SEND_COUNTS:
        size = max(map(sum, params.send_counts or ())) * params.element_size
    elif name in WITH_COUNTS:
        size = sum(params.counts or ()) * params.element_size
    else:
        size = max(collective.size(collective.root, buffer) for buffer in (INPUT, OUTPUT))
    if name in ("broadcast", "reduce", "sendrecv"):
        return NominalSize(size, 1)
    return NominalSize(size, (2 if name == "allreduce" else 1) * (ranks - 1) / ranks)
