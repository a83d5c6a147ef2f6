"""The virtual addresses that HCCL's error lines quote."""

from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.collectives import UNBOUNDED
from hcclcheck.model.result import Witness
from hcclcheck.model.task import CCL, INPUT, OUTPUT
from hcclcheck.queries.contents import buffers_in_use

# The analyzer lays these out rank by rank, from 2^40 up.
_MAPPED = (INPUT, OUTPUT, CCL)
_SPACING = 1 << 40
_DEFAULT_CCL_SIZE = 200 << 20


class MappedBuffer(NamedTuple):
    rank: int
    buffer: str
    address: int | None  # None for a buffer that the analyzer does not map
    size: int
    remark: str


class Located(NamedTuple):
    """An address as a byte of a buffer, with the tasks that touch it."""

    home: MappedBuffer
    offset: int
    tasks: list[Witness]


def memory_map(facts: Facts) -> list[MappedBuffer]:
    trace, layout = facts.calls[0], facts.layout
    used = {(owner.rank, owner.buffer): size for _, owner, size in buffers_in_use(facts)}
    scratch = sorted({buffer for _, buffer in used} - set(_MAPPED))
    buffers = []
    for rank in range(trace.ranks):
        for number, buffer in enumerate((*_MAPPED, *(name for name in scratch if (rank, name) in used))):
            address = (len(_MAPPED) * rank + number + 1) * _SPACING if buffer in _MAPPED else None
            region = layout.region(0, rank, buffer)
            remark, home, size = "", layout.spaces[region.space].buffer, region.size
            if home != buffer:
                remark = f"in place, at {home} + {region.base:#x}"
            if size >= UNBOUNDED and buffer == CCL:
                size, remark = _DEFAULT_CCL_SIZE, "HCCL's default size"
            elif size >= UNBOUNDED:
                size, remark = used.get((rank, home), 0), "as far as it is used"
            address = trace.addresses.get((rank, buffer)) if trace.addresses else address
            buffers.append(MappedBuffer(rank, buffer, address, size, remark))
    return buffers


def locate(facts: Facts, address: int) -> list[Located]:
    """Each buffer that holds the address. If none does, the one whose end it is past."""
    trace = facts.calls[0]
    mapped = [(home, home.address) for home in memory_map(facts) if home.address is not None]
    below = [(home, address - start) for home, start in mapped if 0 <= address - start < max(_SPACING, home.size)]
    if not below:
        first, last = min(start for _, start in mapped), max(start + home.size for home, start in mapped)
        problem = f"{address:#x} is in no buffer; they lie from {first:#x} to {last:#x}, as --memory shows"
        raise InputError(f"{trace.name}: {problem}", trace.file)
    inside = [(home, offset) for home, offset in below if offset < home.size]
    return [
        Located(home, offset, _touching(facts, home, offset))
        for home, offset in inside or [min(below, key=lambda pair: pair[1])]
    ]


def _touching(facts: Facts, home: MappedBuffer, offset: int) -> list[Witness]:
    region, names = facts.layout.region(0, home.rank, home.buffer), Names(facts)
    position, tasks = facts.schedule.position, []
    for move in sorted(facts.moves.values(), key=lambda move: position[move.task]):
        if move.writes(region.space, region.base + offset):
            tasks.append(names.witness(move.task, "reduces into it" if move.reduces else "writes it"))
        elif move.reads(region.space, region.base + offset):
            tasks.append(names.witness(move.task, "reads it"))
    return tasks
