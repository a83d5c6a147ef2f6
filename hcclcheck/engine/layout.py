"""Where each buffer of each rank and call lies. A space is storage of its own; aliased buffers share one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hcclcheck.model.collectives import Collective, Required
from hcclcheck.model.task import INPUT, NO_SLICE, OUTPUT
from hcclcheck.model.trace import Trace


class Space(NamedTuple):
    rank: int
    buffer: str
    call: int | None  # None for scratch, which the calls share

    @property
    def is_scratch(self) -> bool:
        return self.call is None

    @property
    def holds_zeros(self) -> bool:
        """A `zero` task is a copy from such a space. It is no buffer of the trace, and nothing writes it."""
        return self.buffer == NO_SLICE.buffer


class Region(NamedTuple):
    """A buffer, as the bytes of a space from `base` up to `end`."""

    space: int
    base: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.base


class RequiredRange(NamedTuple):
    """`required` lies in `space`, from `start`."""

    call: int
    rank: int
    required: Required
    space: int
    start: int


class Layout:
    def __init__(self, calls: Sequence[Trace], call_ranks: Sequence[int]) -> None:
        self.collectives = [Collective(trace.params, ranks) for trace, ranks in zip(calls, call_ranks, strict=True)]
        self._real_sizes = [trace.sizes for trace in calls]
        self.spaces: list[Space] = []
        # Those that `region` has worked out so far, for each call by (rank, buffer).
        self.regions: list[dict[tuple[int, str], Region]] = [{} for _ in calls]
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
        if alias is not None and alias.buffer == buffer:
            home, base = (OUTPUT if buffer == INPUT else INPUT), alias.offset
        space = Space(rank, home, call if buffer in (INPUT, OUTPUT) else None)
        if space not in self._numbers:
            self._numbers[space] = len(self.spaces)
            self.spaces.append(space)
        size = collective.size(rank, buffer) if exists else 0
        size = min(size, self._real_sizes[call].get((rank, buffer), size))
        region = self.regions[call][rank, buffer] = Region(self._numbers[space], base, base + size)
        return region

    def required_ranges(self) -> Iterator[RequiredRange]:
        for call, collective in enumerate(self.collectives):
            for rank in range(collective.ranks):
                for required in collective.required(rank):
                    region = self.region(call, rank, required.buffer)
                    yield RequiredRange(call, rank, required, region.space, region.base + required.offset)

    def input_region(self, space: int) -> Region | None:
        """The defined input that this space holds at the start."""
        rank, _, call = self.spaces[space]
        if call is None or not self.collectives[call].input_is_defined(rank):
            return None
        region = self.region(call, rank, INPUT)
        return region if region.space == space and region.size else None
