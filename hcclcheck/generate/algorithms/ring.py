"""Ring and double ring: N-1 steps, each rank reading from the one before it."""

from collections.abc import Callable

from hcclcheck.generate.algorithms.family import Group, Parts, RootedFamily, SteppedFamily, position
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import Step, mirrored, play
from hcclcheck.generate.streams import StreamBuilder


class Ring(SteppedFamily):
    def reduce_scatter_steps(self, group: Group, me: int, parts: Parts) -> list[Step]:
        return _passing_on(group, me, parts, first=me - 1)

    def all_gather_steps(self, group: Group, me: int, parts: Parts) -> list[Step]:
        return _passing_on(group, me, parts, first=me)

    def scatter_steps(self, group: Group, me: int, parts: Parts, root: int) -> list[Step]:
        # The root sends the farthest part first. Each rank passes one on while it takes the next, and keeps the last.
        n = len(group)
        distance = (me - root) % n
        arriving = [[parts[(root + far) % n]] for far in range(n - 1, distance - 1, -1)]
        return [
            Step(group[(me + 1) % n], sent, group[me - 1], received if distance else [])
            for sent, received in zip([[], *arriving[:-1]], arriving, strict=True)
        ]

    def broadcast(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        play(stream, _chain(group, position(stream, group), data, root), channel=self.channel)

    def reduce(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        play(stream, mirrored(_chain(group, position(stream, group), data, root)), reduce=True, channel=self.channel)


def _passing_on(group: Group, me: int, parts: Parts, first: int) -> list[Step]:
    """Each step sends the part that the step before it received."""
    n = len(group)
    ahead, behind = group[(me + 1) % n], group[me - 1]
    return [Step(ahead, [parts[(first - t) % n]], behind, [parts[(first - t - 1) % n]]) for t in range(n - 1)]


def _chain(group: Group, me: int, data: Region, root: int) -> list[Step]:
    """The whole buffer goes from the root once around the ring."""
    ahead = (me + 1) % len(group)
    return [
        Step(source=group[me - 1], received=[data] if me != root else []),
        Step(to=group[ahead], sent=[data] if ahead != root else []),
    ]


class DoubleRing(RootedFamily):
    """Half of each part goes round one way, and half the other way, at the same time."""

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        _both_ways(Ring.reduce_scatter, stream, group, parts)

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        _both_ways(Ring.all_gather, stream, group, parts)

    def scatter(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        _both_ways(Ring.scatter, stream, group, parts, root)

    def gather(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        _both_ways(Ring.gather, stream, group, parts, root)


def _both_ways(stage: Callable[..., None], stream: StreamBuilder, group: Group, parts: Parts, *root: int) -> None:
    fronts, backs = zip(*(part.split(2) for part in parts), strict=True)
    # With two ranks both rings join the same pair, so the second needs its own notifies.
    with stream.fork(1) as (side,):
        stage(Ring(), stream, group, fronts, *root)
        stage(Ring(channel=1), side, group[::-1], backs[::-1], *(len(group) - 1 - at for at in root))
