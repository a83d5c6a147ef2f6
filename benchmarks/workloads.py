"""The traces that `bench.py` times: built-in algorithms, shapes that stress the data structures, and faults."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from hcclcheck import Rank, Trace, build_trace
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL, INPUT, OUTPUT, Op, Slice, Stream, Task, TaskId

FAMILIES = {"ring": "allreduce", "mesh": "allgather", "pairwise": "alltoall"}


def family(name: str, ranks: int) -> Trace:
    return build_trace(name, FAMILIES[name], ranks=ranks, count=256 * (ranks if name == "ring" else 1))


def nhr(ranks: int) -> Trace:
    return build_trace("nhr", "allreduce", ranks=ranks, count=256 * ranks)


def hierarchical(servers: int) -> Trace:
    return build_trace("hierarchical", "allreduce", topology=f"{servers}x8", count=256 * 8 * servers)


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


def _trace(collective: str, count: int, ranks: list[list[Task]]) -> Trace:
    """With one stream for each rank, and elements of 4 bytes."""
    params = Params(collective, len(ranks), count=count, dtype="fp32", reduce="sum", root=0)
    return Trace("Bench.shape", params, [Stream(rank, 0, tasks) for rank, tasks in enumerate(ranks)])


def _move(op: Op, src: str, dst: str, first: int = 0, count: int = 1, peer: int | None = None) -> Task:
    return Task(op, peer, src=Slice(src, 4 * first, 4 * count), dst=Slice(dst, 4 * first, 4 * count))


def _each(op: Op, notify: str, peers: range) -> list[Task]:
    return [Task(op, peer, notify) for peer in peers]


def staged_broadcast(ranks: int) -> Trace:
    """The root stages one small block for each rank, and each rank reads them all at once."""
    root = [_move(Op.COPY, INPUT, CCL, block) for block in range(ranks)]
    root += _each(Op.POST, "go", range(1, ranks)) + _each(Op.WAIT, "fin", range(1, ranks))
    other = [Task(Op.WAIT, 0, "go"), _move(Op.READ, CCL, INPUT, count=ranks, peer=0), Task(Op.POST, 0, "fin")]
    return _trace("broadcast", ranks, [root, *[other] * (ranks - 1)])


def staged_reduce(ranks: int) -> Trace:
    """The root's own part arrives in small blocks, and the others whole."""
    root = [_move(Op.COPY, INPUT, OUTPUT, block) for block in range(ranks)]
    for peer in range(1, ranks):
        add = _move(Op.READ_REDUCE, INPUT, OUTPUT, count=ranks, peer=peer)
        root += [Task(Op.WAIT, peer, "go"), add, Task(Op.POST, peer, "fin")]
    return _trace("reduce", ranks, [root, *[[Task(Op.POST, 0, "go"), Task(Op.WAIT, 0, "fin")]] * (ranks - 1)])


def no_barrier(ranks: int) -> Trace:
    """All ranks read some bytes and then reduce into them, with no barrier between. It fails."""
    root = [_move(Op.COPY, INPUT, CCL), *_each(Op.POST, "go", range(1, ranks))]
    root += [*_each(Op.WAIT, "fin", range(1, ranks)), _move(Op.COPY, CCL, OUTPUT)]
    moves = [_move(Op.READ, CCL, CCL, peer=0), _move(Op.WRITE_REDUCE, INPUT, CCL, peer=0)]
    return _trace("reduce", 1, [root, *[[Task(Op.WAIT, 0, "go"), *moves, Task(Op.POST, 0, "fin")]] * (ranks - 1)])


def out_of_bounds(blocks: int) -> Trace:
    """Every second block lands past the end of the scratch buffer. It fails."""
    tasks = [_move(Op.COPY, INPUT, OUTPUT if block % 2 else CCL, block) for block in range(blocks)]
    trace = _trace("allgather", blocks, [tasks])
    return replace(trace, params=replace(trace.params, buffers={CCL: 4}))


def notifies(copies: int) -> Trace:
    """Copies beside the main stream, each started and awaited by a notify."""
    trace = _trace("allgather", copies, [[Task(Op.POST, None, "go"), Task(Op.WAIT, None, "done")] * copies])
    side = Stream(0, 1)
    for block in range(copies):
        side.tasks += [Task(Op.WAIT, None, "go"), _move(Op.COPY, INPUT, OUTPUT, block), Task(Op.POST, None, "done")]
    return replace(trace, streams=[*trace.streams, side])


def edges(copies: int) -> Trace:
    """As many tasks as `notifies` has, ordered by `after`."""
    trace = _trace("allgather", copies, [[Task(Op.NOP)] * 2 * copies])
    side = Stream(0, 1, ordered=False, beside=True)
    for block in range(copies):
        side.tasks += [Task(Op.NOP), _move(Op.COPY, INPUT, OUTPUT, block), Task(Op.NOP)]
        beside = (TaskId(0, 1, 3 * block + step) for step in range(3))
        trace.edges += pairwise([TaskId(0, 0, 2 * block), *beside, TaskId(0, 0, 2 * block + 1)])
    return replace(trace, streams=[*trace.streams, side])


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
