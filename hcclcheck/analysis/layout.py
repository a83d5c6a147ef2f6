"""Where each buffer of each rank and call lies. A space is storage of its own; aliased buffers share one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hcclcheck.model.collectives import Collective, Required
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.trace import Trace


class Space(NamedTuple):
    rank: int
    buffer: str
    call: int | None  # None for scratch, which the calls share


# (space, where in it the buffer starts, the buffer's size). A plain tuple, since it is unpacked for every move.
Region = tuple[int, int, int]


class Layout:
    def __init__(self, traces: Sequence[Trace]) -> None:
        self.collectives = [Collective(trace.params, trace.ranks) for trace in traces]
        self._real_sizes = [trace.sizes for trace in traces]
        self.spaces: list[Space] = []
        # Those that `region` has worked out so far, for each call by (rank, buffer).
        self.regions: list[dict[tuple[int, str], Region]] = [{} for _ in traces]
        self._numbers: dict[Space, int] = {}

    def region(self, call: int, rank: int, buffer: str) -> Region:
        """A rank that does not exist has buffers of size 0."""
        known = self.regions[call].get((rank, buffer))
        if known is not None:
            return known
        collective = self.collectives[call]
        exists = rank < collective.ranks
        home, base = buffer, 0
        alias = collective.alias(rank) if exists else None
        if alias is not None and alias[0] == buffer:
            home, base = (OUTPUT if buffer == INPUT else INPUT), alias[1]
        space = Space(rank, home, call if buffer in (INPUT, OUTPUT) else None)
        if space not in self._numbers:
            self._numbers[space] = len(self.spaces)
            self.spaces.append(space)
        size = collective.size(rank, buffer) if exists else 0
        region = (self._numbers[space], base, min(size, self._real_sizes[call].get((rank, buffer), size)))
        self.regions[call][rank, buffer] = region
        return region

    def required_ranges(self) -> Iterator[tuple[int, int, Required, int, int]]:
        """(call, rank, what is required, its space, its start there)."""
        for call, collective in enumerate(self.collectives):
            for rank in range(collective.ranks):
                for required in collective.required(rank):
                    space, base, _ = self.region(call, rank, required.buffer)
                    yield call, rank, required, space, base + required.offset

    def input_region(self, space: int) -> tuple[int, int] | None:
        """The (start, end) of the defined input that this space holds at the start."""
        rank, _, call = self.spaces[space]
        if call is None or not self.collectives[call].input_is_defined(rank):
            return None
        home, base, size = self.region(call, rank, INPUT)
        return (base, base + size) if home == space and size else None
