"""What a trace uses: bytes on each link, scratch, streams, notifies and channels."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from hcclcheck.analysis.execution import Execution
from hcclcheck.cost.network import Network, Resource
from hcclcheck.model.collectives import WITH_COUNTS, WITH_SEND_COUNTS, Collective
from hcclcheck.model.result import Witness
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.readers.msccl.memory import FIFO, PARTIAL_SUM


@dataclass(frozen=True)
class Usage:
    """The counts are those of the rank that has the most."""

    links: dict[tuple[int, int], int]  # bytes by (src, dst), in the direction of the data
    busiest: tuple[Resource, int, float] | None  # with its bytes, and the seconds that they take
    scratch: int
    largest: tuple[Witness, int] | None  # the largest transfer between ranks, and its bytes
    streams: int
    notifies: int | None  # None where the format has none
    channels: int


def usage(execution: Execution, network: Network) -> Usage:
    graph, spaces = execution.graph, execution.layout.spaces
    links: Counter[tuple[int, int]] = Counter()
    reach = [0] * len(spaces)
    largest = (0, 0)
    for task, src, src_start, src_end, dst, _, end, _ in execution.moves.by_task.values():
        reach[dst] = max(reach[dst], end)
        if spaces[src].rank != spaces[dst].rank:
            links[spaces[src].rank, spaces[dst].rank] += src_end - src_start
            largest = max(largest, (src_end - src_start, -task))
    # The steps of an XML algorithm go through buffers and notifies that stand for its run time.
    lowered = graph.traces[0].isolated
    scratch: Counter[int] = Counter()
    for (rank, buffer, call), size in zip(spaces, reach, strict=True):
        if call is None and not (lowered and buffer in (FIFO, PARTIAL_SUM)):
            scratch[rank] += size
    notifies: dict[int, set[int]] = defaultdict(set)
    channels: Counter[tuple[int, int | None]] = Counter()
    for start, end, _, stream in graph.runs:
        notifies[stream.rank].update(signal for signal in execution.schedule.signal[start:end] if signal < 0)
        peers = {task.peer for task in stream.tasks if task.src.size} - {None, stream.rank}
        channels.update((stream.rank, peer) for peer in peers)
    return Usage(
        links=dict(sorted(links.items())),
        busiest=_busiest(links, network),
        scratch=max(scratch.values(), default=0),
        largest=(graph.witness(-largest[1]), largest[0]) if largest[0] else None,
        streams=max(Counter(run.stream.rank for run in graph.runs).values(), default=0),
        notifies=None if lowered else max(map(len, notifies.values()), default=0),
        channels=max(channels.values(), default=0),
    )


def _busiest(links: Counter[tuple[int, int]], network: Network) -> tuple[Resource, int, float] | None:
    loads: Counter[Resource] = Counter()
    for pair, size in sorted(links.items()):
        for resource in network.route(*pair):
            loads[resource] += size
    timed = ((resource, size, size / network.speed(resource.kind).bandwidth) for resource, size in loads.items())
    return max(timed, key=lambda entry: entry[2], default=None)


def nominal_size(collective: Collective) -> tuple[int, float] | None:
    """The bytes behind nccl-tests' algorithm bandwidth, and its factor from that to bus bandwidth."""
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
        return size, 1
    return size, (2 if name == "allreduce" else 1) * (ranks - 1) / ranks
