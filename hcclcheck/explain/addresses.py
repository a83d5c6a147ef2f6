"""The virtual addresses that HCCL's error lines quote."""

from typing import NamedTuple

from hcclcheck.analysis.execution import Execution
from hcclcheck.explain.contents import buffers_in_use
from hcclcheck.model.collectives import UNBOUNDED
from hcclcheck.model.errors import InputError
from hcclcheck.model.result import Witness
from hcclcheck.model.task import CCL, INPUT, OUTPUT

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


def memory_map(execution: Execution) -> list[MappedBuffer]:
    trace, layout = execution.graph.traces[0], execution.layout
    used = {(rank, buffer): size for _, (rank, buffer, _), size in buffers_in_use(execution)}
    scratch = sorted({buffer for _, buffer in used} - set(_MAPPED))
    found = []
    for rank in range(trace.ranks):
        for number, buffer in enumerate((*_MAPPED, *(name for name in scratch if (rank, name) in used))):
            address = (len(_MAPPED) * rank + number + 1) * _SPACING if buffer in _MAPPED else None
            space, base, size = layout.region(0, rank, buffer)
            remark, home = "", layout.spaces[space].buffer
            if home != buffer:
                remark = f"in place, at {home} + {base:#x}"
            if size >= UNBOUNDED and buffer == CCL:
                size, remark = _DEFAULT_CCL_SIZE, "HCCL's default size"
            elif size >= UNBOUNDED:
                size, remark = used.get((rank, home), 0), "as far as it is used"
            address = trace.addresses.get((rank, buffer)) if trace.addresses else address
            found.append(MappedBuffer(rank, buffer, address, size, remark))
    return found


def locate(execution: Execution, address: int) -> list[Located]:
    """Each buffer that holds the address. If none does, the one whose end it is past."""
    trace = execution.graph.traces[0]
    mapped = [(it, address - it.address) for it in memory_map(execution) if it.address is not None]
    below = [(home, offset) for home, offset in mapped if 0 <= offset < max(_SPACING, home.size)]
    if not below:
        first, last = min(it.address or 0 for it, _ in mapped), max((it.address or 0) + it.size for it, _ in mapped)
        problem = f"{address:#x} is in no buffer; they lie from {first:#x} to {last:#x}, as --memory shows"
        raise InputError(f"{trace.name}: {problem}", trace.file)
    inside = [(home, offset) for home, offset in below if offset < home.size]
    return [
        Located(home, offset, _touching(execution, home, offset))
        for home, offset in inside or [min(below, key=lambda pair: pair[1])]
    ]


def _touching(execution: Execution, home: MappedBuffer, offset: int) -> list[Witness]:
    space, base, _ = execution.layout.region(0, home.rank, home.buffer)
    position, found = execution.schedule.position, []
    for task, src, src_start, src_end, dst, start, end, reduces in sorted(
        execution.moves.by_task.values(), key=lambda move: position[move[0]]
    ):
        if dst == space and start <= base + offset < end:
            found.append(execution.graph.witness(task, "reduces into it" if reduces else "writes it"))
        elif src == space and src_start <= base + offset < src_end:
            found.append(execution.graph.witness(task, "reads it"))
    return found
