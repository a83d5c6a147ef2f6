"""The traces that `bench.py` times: built-in algorithms, three shapes that stress the data structures, and faults."""

from collections.abc import Callable
from dataclasses import replace

from hcclcheck import Rank, Trace, build_trace
from hcclcheck.model.task import INPUT, OUTPUT, Op, Task

FAMILIES = {"ring": "allreduce", "mesh": "allgather", "pairwise": "alltoall"}


def family(name: str, ranks: int) -> Trace:
    return build_trace(name, FAMILIES[name], ranks=ranks, count=256 * (ranks if name == "ring" else 1))


def loops(turns: int) -> Trace:
    """The data is `turns` times the CCL buffer."""
    return build_trace("ring", "allreduce", ranks=16, count=1024 * turns, ccl_size=4096)


def fragments(pieces: int) -> Trace:
    """One buffer is filled backwards in pieces that cannot merge, and then put in order."""

    def algorithm(rank: Rank) -> None:
        given, wanted, slots = (buffer.slots(pieces, 4) for buffer in (rank.input, rank.output, rank.ccl))
        order = sorted(range(pieces), key=lambda piece: piece * 7919 % pieces)
        for piece in order:
            rank.main.copy(given[piece], slots[pieces - 1 - piece])
        for piece in order:
            rank.main.copy(slots[pieces - 1 - piece], wanted[piece])

    return build_trace(algorithm, "allgather", ranks=1, count=pieces)


def readers(streams: int) -> Trace:
    """One range is read by very many streams, and then written again."""

    def algorithm(rank: Rank) -> None:
        shared, *own = rank.ccl.slots(streams + 1, rank.input.size)
        for _ in range(2):
            rank.main.copy(rank.input, shared)
            with rank.main.fork(streams) as sides:
                for side, slot in zip(sides, own, strict=True):
                    side.copy(shared, slot)
        rank.main.copy(shared, rank.output)

    return build_trace(algorithm, "allgather", ranks=1, count=1)


def _ready(task: Task) -> bool:
    return task.notify == "ready"


def _shortened(task: Task) -> Task:
    src, dst = (piece._replace(size=piece.size - 4) for piece in (task.src, task.dst))
    return replace(task, src=src, dst=dst)


# What takes a task's place, on every rank.
FAULTS: dict[str, Callable[[Task], Task | None]] = {
    "no ready": lambda task: None if _ready(task) else task,
    "no fin": lambda task: None if task.notify == "fin" else task,
    "no wait": lambda task: None if _ready(task) and task.op is Op.WAIT else task,
    "no post": lambda task: None if _ready(task) and task.op is Op.POST else task,
    "short copy": lambda task: _shortened(task) if task.src.buffer == INPUT else task,
    "wrong slot": lambda task: replace(task, dst=task.dst._replace(offset=0)) if task.dst.buffer == OUTPUT else task,
}


def with_fault(trace: Trace, fault: str) -> Trace:
    streams = [
        replace(stream, tasks=list(filter(None, map(FAULTS[fault], stream.tasks))), lines=())
        for stream in trace.streams
    ]
    return replace(trace, streams=streams)
