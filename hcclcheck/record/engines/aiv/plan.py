"""What the hosts have asked of the vector cores. runtime/aiv/plan.h reads its text."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from hcclcheck.model.task import CCL, INPUT, OUTPUT
from hcclcheck.record.engines.aiv.records import HostWrite, VectorContext, VectorLaunch
from hcclcheck.record.play.channels import Channel
from hcclcheck.record.play.records import Signal, Synchronize
from hcclcheck.record.run.job import as_text
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.run.offers import ChannelAcquired, MemoryOffered
from hcclcheck.record.run.records import RankRun, Work
from hcclcheck.record.settings import SOCS, Settings
from hcclcheck.record.stops import cannot_judge

_NO_CALL = -1
_PATTERN_BYTES = 8


class RegionKind(IntEnum):
    CCL = 0
    CALLERS = 1
    CONTEXT = 2


class Region(NamedTuple):
    """A buffer in device memory."""

    start: int
    size: int
    reach: int  # an address up to so far from the start counts as an overrun of it
    rank: int
    call: int
    kind: RegionKind
    name: str


class OfferedBytes(NamedTuple):
    """Memory that a rank offers to a peer, from this call on."""

    call: int
    start: int
    end: int


class Launch(NamedTuple):
    rank: int
    call: int
    record: VectorLaunch


class Write(NamedTuple):
    rank: int
    call: int
    record: HostWrite
    launches_before: int
    launches_awaited: int
    is_first: bool  # no kernel can reach the bytes yet


class Plan:
    def __init__(self, runs: Sequence[RankRun], memory: Memory, channels: Sequence[Sequence[Channel]]) -> None:
        """Raises Stop if a rank launches kernels on two streams."""
        self.launches: list[Launch] = []
        self.writes: list[Write] = []
        self.regions = sorted(region for run in runs for region in _regions(run, memory))
        self._starts = [region.start for region in self.regions]
        self._ranks = len(runs)
        self._offers = [_offers_by_owner(of_rank, self._ranks) for of_rank in channels]
        self._ccl_holds_data = other_engines_move_data(runs)
        for run in runs:
            self._add_rank(run)

    def region_at(self, address: int) -> Region:
        """The buffer that holds the address. The cores have checked that there is one."""
        return self.regions[bisect_right(self._starts, address) - 1]

    def text(self, settings: Settings) -> str:
        writes = [
            (write.rank, write.call, number, write.record.address, write.launches_before, write.launches_awaited,
             write.is_first, _stretches(write.record))
            for number, write in enumerate(self.writes)
        ]  # fmt: skip
        launches = [
            (rank, call, record.kernel, record.cores, list(bytes.fromhex(record.arguments)))
            for rank, call, record in self.launches
        ]
        most_cores = max(launch.record.cores for launch in self.launches)
        ub_bytes = (256 if settings.soc == SOCS[0] else 192) << 10
        machine = (self._ranks, most_cores, ub_bytes, settings.auto_sync, self._ccl_holds_data)
        return as_text((machine, self.regions, writes, launches, self._offers))

    def _add_rank(self, run: RankRun) -> None:
        launches: list[Launch] = []
        awaited = 0
        # What the host writes before it offers a buffer is presumed to be ahead of the peers' kernels.
        unreached = {region for region in self.regions if region.rank == run.rank and region.kind is RegionKind.CCL}
        for call, record in run.with_calls():
            match record:
                case VectorContext():
                    unreached.add(self.region_at(record.address))
                case MemoryOffered():
                    unreached.discard(self.region_at(record.address))
                case ChannelAcquired():
                    unreached = {region for region in unreached if region.kind is not RegionKind.CCL}
                case HostWrite():
                    is_first = self.region_at(record.address) in unreached
                    self.writes.append(Write(run.rank, call, record, len(launches), awaited, is_first))
                case VectorLaunch():
                    if launches and record.thread != launches[0].record.thread:
                        raise cannot_judge("launches AIV kernels on two streams, which is not modelled", record.source)
                    launches.append(Launch(run.rank, call, record))
                    unreached.clear()
                case Synchronize() if launches and record.thread == launches[0].record.thread:
                    last_call = call if record.earlier_call is None else record.earlier_call
                    awaited = max(awaited, sum(launch.call <= last_call for launch in launches))
        self.launches += launches


def other_engines_move_data(runs: Sequence[RankRun]) -> bool:
    """Whether any rank has a copy or a CCU launch. Any byte of a ccl may then be data."""
    return any(not isinstance(work, VectorLaunch | Signal) for run in runs for work in run.select(Work))


def _regions(run: RankRun, memory: Memory) -> Iterator[Region]:
    rank = run.rank
    yield Region(
        memory.address(rank, CCL), memory.size(0, rank, CCL), memory.reach, rank, _NO_CALL, RegionKind.CCL, CCL
    )
    for call in range(len(memory.calls)):
        for name in (INPUT, OUTPUT):
            start, size = memory.address(rank, name, call), memory.size(call, rank, name)
            yield Region(start, size, memory.reach, rank, call, RegionKind.CALLERS, name)
    for number, context in enumerate(run.select(VectorContext), 1):
        name = "context" if number == 1 else f"context{number}"
        yield Region(context.address, context.size, context.reach, rank, _NO_CALL, RegionKind.CONTEXT, name)


def _offers_by_owner(channels: Sequence[Channel], ranks: int) -> list[list[OfferedBytes]]:
    """What each rank offers on any of these channels, by address."""
    offers: list[set[OfferedBytes]] = [set() for _ in range(ranks)]
    for channel in channels:
        offers[channel.peer].update(OfferedBytes(offer.call, offer.start, offer.end) for offer in channel.peers_regions)
    return [sorted(of_owner, key=attrgetter("start")) for of_owner in offers]


def _stretches(write: HostWrite) -> list[tuple[int, int]]:
    """The bytes of the write, as runs of (size, repeated 8-byte pattern)."""
    data = bytes.fromhex(write.pattern)
    if len(data) == 1:
        return [(write.size, int.from_bytes(data * _PATTERN_BYTES, "little"))]
    words = (data[at : at + _PATTERN_BYTES] for at in range(0, len(data), _PATTERN_BYTES))
    return [(sum(map(len, equal)), int.from_bytes(word, "little")) for word, equal in groupby(words)]
