"""AHC (asymmetric hierarchical concatenate): two levels over servers of any sizes.

A server of g cards gives each card 1/g of the data. Cutting wherever any server cuts leaves shares that have one owner
in each server. Those owners work on the share together, and a card that owns several works on them at once.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from hcclcheck.generate.algorithms.family import Family, Group, Parts
from hcclcheck.generate.algorithms.nhr import Nhr
from hcclcheck.generate.algorithms.ring import Ring
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import span
from hcclcheck.generate.streams import StreamBuilder


class _Share(NamedTuple):
    start: Fraction
    end: Fraction
    owners: Group
    between: Nhr

    def of(self, data: Region) -> Region:
        """This share of the data. It rounds as `Region.split` does, so it never straddles two cards' parts."""
        unit = data.element_size
        start, end = (data.size // unit * cut.numerator // cut.denominator * unit for cut in (self.start, self.end))
        return data.at(start, end - start)


class Ahc(Family):
    """A ring inside each server and NHR between them. The group is all ranks, and their parts are of one size."""

    def all_reduce(self, stream: StreamBuilder, group: Group, data: Region) -> None:
        server = stream.rank.server
        Ring().reduce_scatter(stream, server, data.split(len(server)))
        for side, share in _own_shares(stream):
            share.between.all_reduce(side, share.owners, share.of(data))
        Ring().all_gather(stream, server, data.split(len(server)))

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        server, runs = stream.rank.server, _by_server(stream, parts)
        for run in runs:
            Ring().reduce_scatter(stream, server, run.split(len(server)))
        for side, share in _own_shares(stream):
            share.between.reduce_scatter(side, share.owners, [share.of(run) for run in runs])

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        server, runs = stream.rank.server, _by_server(stream, parts)
        for side, share in _own_shares(stream):
            share.between.all_gather(side, share.owners, [share.of(run) for run in runs])
        for run in runs:
            Ring().all_gather(stream, server, run.split(len(server)))


def _by_server(stream: StreamBuilder, parts: Parts) -> Parts:
    return [span(parts[server.start : server.stop]) for server in stream.rank.topology.servers]


def _own_shares(stream: StreamBuilder) -> Iterator[tuple[StreamBuilder, _Share]]:
    """Each share of this rank with a stream to work on. The streams are joined when the loop ends."""
    shares = _shares_by_owner(stream.rank.topology.servers)[stream.rank.id]
    with stream.fork(len(shares) - 1) as sides:
        yield from zip([stream, *sides], shares, strict=True)


@lru_cache(maxsize=1)
def _shares_by_owner(servers: Sequence[range]) -> dict[int, list[_Share]]:
    cuts = sorted({Fraction(card, cards) for cards in set(map(len, servers)) for card in range(cards + 1)})
    shares: dict[int, list[_Share]] = {}
    for number, (start, end) in enumerate(pairwise(cuts)):
        owners = [server[int(start * len(server))] for server in servers]
        # Two cards may own several shares together, so each share has its own notifies.
        share = _Share(start, end, owners, Nhr(channel=number))
        for owner in owners:
            shares.setdefault(owner, []).append(share)
    return shares
