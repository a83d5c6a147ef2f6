"""The channels that the ranks acquired, and the memory that they offered on them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import ChannelUse
from hcclcheck.record.run.offers import ChannelAcquired, MemoryOffered
from hcclcheck.record.run.records import RankRun, Stall
from hcclcheck.record.stops import misuse


class Region(NamedTuple):
    """Memory that a rank offers on a channel, from this call on."""

    call: int
    start: int
    end: int
    source: Stack  # of its HcclCommMemReg


class Channel(NamedTuple):
    peer: int
    key: str  # the same at both ends
    label: str  # tells it from other channels to that peer, if there are any
    peers_notifies: int
    use: ChannelUse
    peers_regions: Sequence[Region]  # by their starts


def paired_channels(runs: Sequence[RankRun]) -> list[list[Channel]]:
    """The channels of each rank, by their numbers. Raises Stop if one has no twin."""
    ends: dict[tuple[int, int, str], ChannelAcquired] = {}
    for run in runs:
        for record in run.select(ChannelAcquired):
            ends.setdefault((run.rank, record.peer, record.key), record)
    per_pair = Counter((rank, peer) for rank, peer, _ in ends)
    regions = [_regions(run) for run in runs]
    channels: list[list[Channel]] = [[] for _ in runs]
    # A rank that stopped to wait for an offer has not got to its later channels, so their peers are not to blame.
    for (rank, peer, key), record in sorted(ends.items(), key=lambda end: isinstance(runs[end[0][1]].ending, Stall)):
        twin = ends.get((peer, rank, key))
        if twin is None:
            others = [other_key for one, other, other_key in ends if (one, other) == (peer, rank)]
            theirs = f"only ({'; '.join(others)})" if others else "none"
            message = f"this channel to rank {peer} ({key}) has no twin: rank {peer} acquires {theirs} to rank {rank}"
            raise misuse(rank, f"{message}, so the call would hang here", record.source)
        channel = Channel(
            peer=peer,
            key=key,
            label=f" ({key})" if per_pair[rank, peer] > 1 else "",
            peers_notifies=twin.notifies,
            use=ChannelUse(rank, peer, record.notifies, record.source),
            peers_regions=sorted(regions[peer][twin.channel], key=lambda region: region.start),
        )
        channels[rank].append(channel)
    return channels


def _regions(run: RankRun) -> dict[int, list[Region]]:
    """The memory that the rank offers, by the number of the channel."""
    regions: dict[int, list[Region]] = defaultdict(list)
    for call, record in run.with_calls():
        if isinstance(record, MemoryOffered):
            regions[record.channel].append(Region(call, record.address, record.address + record.size, record.source))
    return regions
