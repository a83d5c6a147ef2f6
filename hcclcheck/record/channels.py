"""The channels that the ranks acquired, and the memory that they offered on them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import ChannelUse
from hcclcheck.record.records import RankRun, Record
from hcclcheck.record.stops import misuse


class Offer(NamedTuple):
    """All that a rank has offered on a channel by the time that it has acquired it so often."""

    channel: str
    peer: int
    acquisition: int
    memories: list[tuple[str, int, int]]  # tag, address, bytes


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


def offers_of(run: RankRun) -> list[Offer]:
    offers: list[Offer] = []
    latest: dict[int | None, Offer] = {}
    for record in run.records:
        if record.kind == "channel":
            before = latest.get(record.id) or Offer(record.text, record.peer, 0, [])
            latest[record.id] = before._replace(acquisition=before.acquisition + 1, memories=[*before.memories])
            offers.append(latest[record.id])
        elif record.kind == "offer" and (record.text, record.src, record.size) not in latest[record.channel].memories:
            latest[record.channel].memories.append((record.text, record.src, record.size))
    return offers


def paired_channels(runs: Sequence[RankRun]) -> list[list[Channel]]:
    """Those of each rank, by their ids. Raises Stop if one has no twin."""
    ends: dict[tuple[int, int, str], Record] = {}
    for run in runs:
        for record in run.records:
            if record.kind == "channel":
                ends.setdefault((run.rank, record.peer, record.text), record)
    per_pair = Counter((rank, peer) for rank, peer, _ in ends)
    regions = [_regions(run) for run in runs]
    channels: list[list[Channel]] = [[] for _ in runs]
    # A rank that stopped to wait for an offer has not got to its later channels, so their peers are not to blame.
    for (rank, peer, key), record in sorted(ends.items(), key=lambda end: runs[end[0][1]].last.kind == "stall"):
        twin = ends.get((peer, rank, key))
        if twin is None:
            others = [it for one, other, it in ends if (one, other) == (peer, rank)]
            theirs = f"only ({'; '.join(others)})" if others else "none"
            message = f"this channel to rank {peer} ({key}) has no twin: rank {peer} acquires {theirs} to rank {rank}"
            raise misuse(rank, f"{message}, so the call would hang here", record.source)
        label, use = f" ({key})" * (per_pair[rank, peer] > 1), ChannelUse(rank, peer, record.count, record.source)
        channels[rank].append(Channel(peer, key, label, twin.count, use, regions[peer][twin.id]))
    return channels


def _regions(run: RankRun) -> dict[int | None, list[Region]]:
    """By the id of the channel."""
    regions: dict[int | None, list[Region]] = defaultdict(list)
    call = 0
    for record in run.records:
        if record.kind == "call":
            call = record.id
        elif record.kind == "offer":
            regions[record.channel].append(Region(call, record.src, record.src + record.size, record.source))
    for own in regions.values():
        own.sort(key=lambda region: region.start)
    return regions
