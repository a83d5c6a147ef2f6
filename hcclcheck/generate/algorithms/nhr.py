"""NHR (nonuniform hierarchical ring) and NB (nonuniform Bruck): ceil(log2 N) steps for any N."""

from hcclcheck.generate.algorithms.family import Group, Parts, SteppedFamily, position
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import Step, mirrored, play
from hcclcheck.generate.streams import StreamBuilder


class Nhr(SteppedFamily):
    # Step k of a reduce-scatter sends to the rank 2^k places away in this direction.
    direction = -1

    def reduce_scatter_steps(self, group: Group, me: int, parts: Parts) -> list[Step]:
        n, way, steps = len(group), self.direction, []
        for hop in _hops(n):
            # Of the parts still held, every second one leaves.
            leaving = range(hop, n, 2 * hop)
            sent = [parts[(me + way * far) % n] for far in leaving]
            received = [parts[(me + way * (far - hop)) % n] for far in leaving]
            steps.append(Step(group[(me + way * hop) % n], sent, group[(me - way * hop) % n], received))
        return steps

    def scatter_steps(self, group: Group, me: int, parts: Parts, root: int) -> list[Step]:
        n, way, steps = len(group), self.direction, []
        distance = way * (me - root) % n
        for hop in _hops(n):
            if distance < hop:
                sent = [parts[(root + way * far) % n] for far in range(distance + hop, n, 2 * hop)]
                steps.append(Step(to=group[(me + way * hop) % n], sent=sent))
            elif distance < 2 * hop:
                received = [parts[(root + way * far) % n] for far in range(distance, n, 2 * hop)]
                steps.append(Step(source=group[(me - way * hop) % n], received=received))
        return steps


class Nb(Nhr):
    """Sends the other way round. Its allgather has growing hops too, and moves runs of neighbouring parts."""

    direction = 1

    def all_gather_steps(self, group: Group, me: int, parts: Parts) -> list[Step]:
        n, steps = len(group), []
        for hop in _hops(n):
            held = range(me - min(hop, n - hop) + 1, me + 1)
            sent, received = [parts[at % n] for at in held], [parts[(at - hop) % n] for at in held]
            steps.append(Step(group[(me + hop) % n], sent, group[(me - hop) % n], received))
        return steps


class NhrTree(Nhr):
    """For small data: the whole buffer moves along one binomial tree."""

    def broadcast(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        play(stream, _down_the_tree(group, position(stream, group), data, root))

    def reduce(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        play(stream, mirrored(_down_the_tree(group, position(stream, group), data, root)), reduce=True)

    def all_reduce(self, stream: StreamBuilder, group: Group, data: Region) -> None:
        self.reduce(stream, group, data, root=0)
        self.broadcast(stream, group, data, root=0)


def _down_the_tree(group: Group, me: int, data: Region, root: int) -> list[Step]:
    n, steps = len(group), []
    distance = (me - root) % n
    for hop in reversed(_hops(n)):
        if distance % (2 * hop) == 0 and distance + hop < n:
            steps.append(Step(to=group[(me + hop) % n], sent=[data]))
        elif distance % (2 * hop) == hop:
            steps.append(Step(source=group[(me - hop) % n], received=[data]))
    return steps


def _hops(n: int) -> list[int]:
    """1, 2, 4, ... below n."""
    return [1 << k for k in range((n - 1).bit_length())]
