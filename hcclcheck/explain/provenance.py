"""How some bytes came to hold what they hold."""

from typing import NamedTuple

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.history import History, Origin, walk
from hcclcheck.analysis.moves import Move
from hcclcheck.analysis.replay import Replay
from hcclcheck.analysis.rules.data_accounts import content_text, sources_text
from hcclcheck.explain.contents import buffers_in_use, doubts, moves_up_to
from hcclcheck.model.errors import InputError
from hcclcheck.model.result import Witness
from hcclcheck.model.spelling import near_spelling
from hcclcheck.model.task import INPUT, OUTPUT


class Node(NamedTuple):
    """Bytes at one time. With no `task` they are as the call found them: the input `source`, or undefined."""

    rank: int
    buffer: str
    offset: int
    text: str
    task: Witness | None
    source: tuple[int, int] | None
    parts: list[int]  # the nodes of the task's src and, for a reduce, of what its dst held


class Write(NamedTuple):
    task: Witness
    result: str
    overwrites: Witness | None  # the write whose data it destroys


class Provenance(NamedTuple):
    """The range is the largest around the byte in question that has one story."""

    rank: int
    buffer: str
    offset: int
    size: int
    text: str
    actual: str
    expected: str | None
    nodes: list[Node]  # the first is the root, and each comes before its parts
    writes: list[Write]
    notes: list[str]


def provenance(execution: Execution, rank: int, buffer: str, offset: int, after: int | None = None) -> Provenance:
    graph, words = execution.graph, execution.graph.wording
    buffer = _known_buffer(execution, rank, buffer, offset)
    space, base, size = execution.layout.region(0, rank, buffer)
    notes, moves = doubts(execution), moves_up_to(execution, after)
    history = History(execution, moves)
    root = history.origin(space, base + offset)
    required = next(
        (
            it
            for it in execution.layout.collectives[0].required(rank)
            if it[0] == buffer and 0 <= offset - it[1] < it[2]
        ),
        None,
    )
    low, high = (required.offset, required.offset + required.size) if required else (0, size)
    back, on = _shared_extent(execution, history, root, len(moves), offset - low, high - offset)
    origins = walk(root)[::-1]
    numbers = {origin: number for number, origin in enumerate(origins)}
    nodes = [
        Node(
            *execution.layout.spaces[it.space][:2],
            it.offset - back,
            execution.owned_span(it.space, it.offset - back, it.offset + on),
            graph.witness(it.move[0]) if it.move else None,
            it.source and (it.source[0], it.source[1] - back),
            [numbers[part] for part in it.parts],
        )
        for it in origins
    ]
    start, size = offset - back, back + on
    actual, writes = _writes(execution, moves, space, base + offset, back, on)
    if after is None and not execution.schedule.finished:
        for task, _, _, _, dst, first, last, _ in execution.moves.by_task.values():
            if dst == space and first <= base + offset < last and not execution.schedule.ran(task):
                notes.append(f"{graph.cite(task)} would write these bytes, but never runs")
                break
    expected = None
    if required and after is None:
        expected = sources_text(words, [(mask, at + start - required.offset) for mask, at in required.sources], size)
    text = f"{words.one_rank(rank)} {words.span(buffer, start, size)}"
    return Provenance(rank, buffer, start, size, text, actual, expected, nodes, writes, notes)


def _known_buffer(execution: Execution, rank: int, name: str, offset: int) -> str:
    trace = execution.graph.traces[0]
    used = {buffer for _, (_, buffer, _), _ in buffers_in_use(execution)}
    known = sorted({INPUT, OUTPUT, *used, *trace.params.buffers})
    buffer = name.strip().lower().removeprefix("buffertype::")
    if rank >= trace.ranks:
        problem = f"there is no {trace.wording.one_rank(rank)} among {trace.ranks}"
    elif buffer not in known:
        problem = f"no task uses a buffer '{name[:80]}'" + (
            near_spelling(name, known) or f"; it has {', '.join(known)}"
        )
    elif offset >= (size := execution.layout.region(0, rank, buffer)[2]):
        problem = f"the offset {offset:#x} is past the end of {trace.wording.span(buffer, 0, size)}"
    else:
        return buffer
    raise InputError(f"{trace.name}: {problem}", trace.file)


def _shared_extent(
    execution: Execution, history: History, root: Origin, steps: int, back: int, on: int
) -> tuple[int, int]:
    """How far before and after the root's byte the same tree holds."""
    reads = [(root, steps), *((part, node.step) for node in walk(root) for part in node.parts)]
    for node, before in reads:
        edges = [it for move in history.writes_to(node.space, max(node.step, 0), before) for it in move[5:7]]
        if node.move is None:
            edges += execution.layout.input_region(node.space) or ()
        else:
            edges.append(node.move[5] + node.move[3] - node.move[2])
        back = min([back, node.offset, *(node.offset - edge for edge in edges if edge <= node.offset)])
        on = min([on, *(edge - node.offset for edge in edges if edge > node.offset)])
    return back, on


def _writes(
    execution: Execution, moves: list[Move], space: int, offset: int, back: int, on: int
) -> tuple[str, list[Write]]:
    """What the byte holds at last, and every write to it."""
    graph, replay = execution.graph, Replay(execution)

    def held() -> str:
        return content_text(graph.wording, replay.read(space, offset, offset + 1, 0)[0][2], offset - back, offset + on)

    writes: list[Write] = []
    done = 0
    for step, (task, _, _, _, dst, start, end, reduces) in enumerate(moves):
        if dst == space and start <= offset < end:
            replay.run(moves[done : step + 1])
            done = step + 1
            writes.append(Write(graph.witness(task), held(), writes[-1].task if writes and not reduces else None))
    return held(), writes
