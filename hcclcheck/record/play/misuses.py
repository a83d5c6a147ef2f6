"""The misuses of the API that stop nothing, as the tasks are still known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import Incident
from hcclcheck.record.play.records import KnownMisuse
from hcclcheck.record.run.offers import ChannelAcquired
from hcclcheck.record.run.records import RankRun

_MOST_NOTES = 4


def known_misuses(runs: Sequence[RankRun]) -> dict[int, list[Incident]]:
    """The misuses, by call. Each line is reported once, in the words of the first rank that runs it."""
    firsts: dict[Stack, tuple[int, str]] = {}
    ranks: dict[Stack, set[int]] = defaultdict(set)
    for run in runs:
        for call, record in run.with_calls():
            if isinstance(record, KnownMisuse):
                firsts.setdefault(record.source, (call, f"on rank {run.rank}, {record.message}"))
                ranks[record.source].add(run.rank)
    incidents: dict[int, list[Incident]] = defaultdict(list)
    for stack, (call, message) in firsts.items():
        incidents[call].append(Incident("api-misuse", message, tuple(sorted(ranks[stack])), stack, stops=False))
    for call, incident in _hanging_acquisitions(runs):
        incidents[call].append(incident)
    return incidents


class _Acquirer:
    """A rank, as it gets through its calls of HcclChannelAcquire. Each blocks until the peers have begun theirs."""

    def __init__(self, run: RankRun) -> None:
        self.rank = run.rank
        # By (peer, key), the first acquisition of each channel and its call. A later one connects nothing.
        self.channels: dict[tuple[int, str], tuple[int, ChannelAcquired]] = {}
        for call, record in run.with_calls():
            if isinstance(record, ChannelAcquired):
                self.channels.setdefault((record.peer, record.key), (call, record))
        self.unconnected = list(self.channels.values())[::-1]  # the next one is last

    def has_begun(self, peer: int, key: str) -> bool:
        if not self.unconnected:
            return True
        return self.channels[peer, key][1].acquire_call <= self.awaited.acquire_call

    @property
    def awaited(self) -> ChannelAcquired:
        return self.unconnected[-1][1]


def _hanging_acquisitions(runs: Sequence[RankRun]) -> Iterator[tuple[int, Incident]]:
    """At most one (call, incident), for a circle of ranks that wait for each other. The channels must be paired."""
    ranks = [_Acquirer(run) for run in runs]
    goes_on = True
    while goes_on:
        goes_on = False
        for rank in ranks:
            while rank.unconnected and ranks[rank.awaited.peer].has_begun(rank.rank, rank.awaited.key):
                rank.unconnected.pop()
                goes_on = True
    path = [rank for rank in ranks if rank.unconnected][:1]
    if not path:
        return
    while (peer := ranks[path[-1].awaited.peer]) not in path:
        path.append(peer)
    circle = path[path.index(peer) :]
    call, record = peer.unconnected[-1]
    message = (
        f"on rank {peer.rank}, HcclChannelAcquire never returns: "
        "it blocks until the peer acquires its end, and the ranks acquire their channels in different orders"
    )
    notes = [f"rank {rank.rank} waits for rank {rank.awaited.peer}" for rank in circle[:_MOST_NOTES]]
    if len(circle) > _MOST_NOTES:
        notes.append(f"and so on, until rank {circle[-1].rank} waits for rank {peer.rank}")
    notes.append("acquire all channels in one call, or in the order of the peers' ranks")
    involved = tuple(sorted(rank.rank for rank in circle))
    yield call, Incident("api-misuse", message, involved, record.source, tuple(notes), stops=False)
