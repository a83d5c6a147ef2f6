"""The steps that the built-in algorithms share.

They all keep one rule: a rank's scratch is touched by a peer only inside a handshake that the rank itself opens and
closes. So a stage leaves nothing in flight, and any stage, round or call may follow any other.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hcclcheck.generate.regions import Region
from hcclcheck.generate.streams import StreamBuilder

# (src, dst)
Move = tuple[Region, Region]


class Step(NamedTuple):
    """`to` reads `sent` from this rank, while this rank reads `received` from `source` into the same place."""

    to: int = 0
    sent: Sequence[Region] = ()
    source: int = 0
    received: Sequence[Region] = ()


def play(stream: StreamBuilder, steps: Iterable[Step], *, reduce: bool = False, channel: int = 0) -> None:
    """Runs the steps in turn. A side with no bytes gets no handshake."""
    read = stream.read_reduce if reduce else stream.read
    for to, sent, source, received in steps:
        moves = merged((region, region) for region in received)
        lend_to = to if any(region.size for region in sent) else None
        with stream.handshake(lend_to=lend_to, borrow_from=source if moves else None, channel=channel):
            for src, dst in moves:
                read(source, src, dst)


def mirrored(steps: Iterable[Step]) -> list[Step]:
    """The steps backwards in time: a scatter becomes a gather, and a reduce-scatter an allgather."""
    return [Step(step.source, step.received, step.to, step.sent) for step in steps][::-1]


class Trade(NamedTuple):
    """What this rank does with one peer: its own moves, and whether the peer has any."""

    peer: int
    moves: Sequence[Move]
    lends: bool


def pull_from_all(stream: StreamBuilder, trades: Iterable[Trade]) -> None:
    """Reads from all the peers at once, on one stream each."""
    _trade_with_all(stream, trades, StreamBuilder.read)


def push_to_all(stream: StreamBuilder, trades: Iterable[Trade]) -> None:
    """Writes to all the peers at once, on one stream each."""
    _trade_with_all(stream, trades, StreamBuilder.write)


def _trade_with_all(
    stream: StreamBuilder, trades: Iterable[Trade], move: Callable[[StreamBuilder, int, Region, Region], None]
) -> None:
    busy = [trade for peer, moves, lends in trades if (trade := Trade(peer, merged(moves), lends)).moves or lends]
    with stream.fork(len(busy)) as sides:
        for side, (peer, moves, lends) in zip(sides, busy, strict=True):
            with side.handshake(lend_to=peer if lends else None, borrow_from=peer if moves else None):
                for src, dst in moves:
                    move(side, peer, src, dst)


def copy_all(stream: StreamBuilder, moves: Iterable[Move]) -> None:
    for src, dst in merged(moves):
        stream.copy(src, dst)


def reduce_in_order(stream: StreamBuilder, slots: Iterable[Region], dst: Region) -> None:
    """One after another on one stream, so that the sum has the same bits in every run."""
    if dst.size:
        for slot in slots:
            stream.reduce(slot, dst)


def merged(moves: Iterable[Move]) -> list[Move]:
    """The moves without the empty ones, and with neighbours joined into one."""
    joined: list[Move] = []
    for src, dst in moves:
        if not src.size:
            continue
        if joined:
            last_src, last_dst = joined[-1]
            if last_src.end == src.offset and last_dst.end == dst.offset:
                joined[-1] = span([last_src, src]), span([last_dst, dst])
                continue
        joined.append((src, dst))
    return joined


def span(parts: Sequence[Region]) -> Region:
    """Parts that lie back to back, as one region."""
    return parts[0].at(0, parts[-1].end - parts[0].offset)


def others(group: Sequence[int], me: int) -> list[int]:
    """The rest of the group, from the one after `me`, so that not all ranks turn to the same peer first."""
    at = group.index(me)
    return [*group[at + 1 :], *group[:at]]
