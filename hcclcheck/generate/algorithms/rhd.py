"""Recursive halving and doubling.

It needs a power of two, B. With e ranks more than that, each odd rank below 2e hands its data to the rank before it,
sits out, and gets its result from there at the end.
"""

from hcclcheck.generate.algorithms.family import Group, Parts, SteppedFamily, position
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import Step, mirrored, play, span
from hcclcheck.generate.streams import StreamBuilder


class Rhd(SteppedFamily):
    """The parts must lie back to back."""

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        super().reduce_scatter(stream, group, parts)
        play(stream, _hand_back(group, position(stream, group), parts))

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        play(stream, mirrored(_hand_back(group, position(stream, group), parts)))
        super().all_gather(stream, group, parts)

    def all_reduce(self, stream: StreamBuilder, group: Group, data: Region) -> None:
        # Those that sit out own no part, so the data is cut into B.
        extra = _extra(group)
        shares = data.split(len(group) - extra)
        parts = [part for share in shares[:extra] for part in (share, share.at(share.size))] + list(shares[extra:])
        super().reduce_scatter(stream, group, parts)
        super().all_gather(stream, group, parts)

    def reduce_scatter_steps(self, group: Group, me: int, parts: Parts) -> list[Step]:
        extra, steps = _extra(group), []
        if me < 2 * extra:
            if me % 2:
                return [Step(to=group[me - 1], sent=[span(parts)])]
            steps.append(Step(source=group[me + 1], received=[span(parts)]))

        def place(number: int) -> int:
            """From a number among the B ranks that take part to a position in the group."""
            return number + min(number, extra)

        def run_of(number: int, length: int) -> Region:
            first = number - number % length
            return span([parts[place(first)], parts[place(first + length) - 1]])

        number = me // 2 if me < 2 * extra else me - extra
        length = (len(group) - extra) // 2
        while length:
            peer = group[place(number ^ length)]
            steps.append(Step(peer, [run_of(number ^ length, length)], peer, [run_of(number, length)]))
            length //= 2
        return steps

    def scatter_steps(self, group: Group, me: int, parts: Parts, root: int) -> list[Step]:
        # Whoever holds a run of parts hands the half that it is not in to the first rank of that half.
        run, holder, steps = range(len(group)), root, []
        while len(run) > 1:
            low, high = run[: len(run) // 2], run[len(run) // 2 :]
            kept, given = (low, high) if holder in low else (high, low)
            half = [span([parts[given[0]], parts[given[-1]]])]
            if me == holder:
                steps.append(Step(to=group[given[0]], sent=half))
            elif me == given[0]:
                steps.append(Step(source=group[holder], received=half))
            run, holder = (kept, holder) if me in kept else (given, given[0])
        return steps


def _extra(group: Group) -> int:
    return len(group) - (1 << len(group).bit_length() - 1)


def _hand_back(group: Group, me: int, parts: Parts) -> list[Step]:
    """A rank that sat out gets its own part."""
    if me >= 2 * _extra(group):
        return []
    if me % 2:
        return [Step(source=group[me - 1], received=[parts[me]])]
    return [Step(to=group[me + 1], sent=[parts[me + 1]])]
