"""How some bytes came to hold what they hold."""

from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import near_spelling
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, History, Layer, Move, Origin, Source
from hcclcheck.model.result import Witness
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.queries.contents import buffers_in_use, doubts, moves_up_to


class Node(NamedTuple):
    """Bytes at one time. With no `task` they are as the call found them: the input `source`, or undefined."""

    rank: int
    buffer: str
    offset: int
    text: str
    task: Witness | None
    source: Source | None
    parts: list[int]  # the nodes of the task's src and, for a reduce, of what its dst held
    is_zeros: bool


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


def provenance(facts: Facts, rank: int, buffer: str, offset: int, after: int | None = None) -> Provenance:
    names, buffer = Names(facts), _known_buffer(facts, rank, buffer, offset)
    region, moves = facts.layout.region(0, rank, buffer), moves_up_to(facts, after)
    history = facts.history_of(moves)
    root = history.origin(region.space, region.base + offset)
    parts = facts.layout.collectives[0].required(rank)
    required = next((part for part in parts if part.buffer == buffer and 0 <= offset - part.offset < part.size), None)
    low, high = (required.offset, required.offset + required.size) if required else (0, region.size)
    back, on = _shared_extent(facts, history, root, offset - low, high - offset)
    start, size = offset - back, back + on
    actual, writes = _writes(facts, moves, root, back, on)
    notes = doubts(facts)
    if after is None and not facts.schedule.finished:
        unrun = (move for move in facts.moves.values() if not facts.schedule.ran(move.task))
        if writer := next((move for move in unrun if move.writes(root.space, root.offset)), None):
            notes.append(f"{names.cite(writer.task)} would write these bytes, but never runs")
    expected = None
    if required and after is None:
        wanted = [Layer(at - required.offset, mask) for mask, at in required.sources]
        expected = names.layers(wanted, start, start + size)
    text = f"{names.words.one_rank(rank)} {names.words.span(buffer, start, size)}"
    return Provenance(rank, buffer, start, size, text, actual, expected, _nodes(facts, root, back, on), writes, notes)


def _nodes(facts: Facts, root: Origin, back: int, on: int) -> list[Node]:
    names, origins = Names(facts), root.walk()[::-1]
    numbers = {origin: number for number, origin in enumerate(origins)}
    return [
        Node(
            rank=facts.layout.spaces[origin.space].rank,
            buffer=facts.layout.spaces[origin.space].buffer,
            offset=origin.offset - back,
            text=names.span(origin.space, origin.offset - back, origin.offset + on),
            task=names.witness(origin.move.task) if origin.move else None,
            source=origin.source and Source(origin.source.rank, origin.source.offset - back),
            parts=[numbers[part] for part in origin.parts],
            is_zeros=facts.layout.spaces[origin.space].holds_zeros,
        )
        for origin in origins
    ]


def _known_buffer(facts: Facts, rank: int, name: str, offset: int) -> str:
    trace = facts.calls[0]
    used = {owner.buffer for _, owner, _ in buffers_in_use(facts)}
    known = sorted({INPUT, OUTPUT, *used, *trace.params.buffers})
    buffer = name.strip().lower().removeprefix("buffertype::")
    if rank >= trace.ranks:
        problem = f"there is no {trace.wording.one_rank(rank)} among {trace.ranks}"
    elif buffer not in known:
        hint = near_spelling(name, known) or f"; it has {', '.join(known)}"
        problem = f"no task uses a buffer '{name[:80]}'{hint}"
    elif offset >= (size := facts.layout.region(0, rank, buffer).size):
        problem = f"the offset {offset:#x} is past the end of {trace.wording.span(buffer, 0, size)}"
    else:
        return buffer
    raise InputError(f"{trace.name}: {problem}", trace.file)


def _shared_extent(facts: Facts, history: History, root: Origin, back: int, on: int) -> tuple[int, int]:
    """How far before and after the root's byte the same tree holds."""
    reads = [(root, len(history.timeline)), *((part, node.step) for node in root.walk() for part in node.parts)]
    for node, before in reads:
        later_writes = history.writes_to(node.space, max(node.step, 0), before)
        edges = [edge for move in later_writes for edge in (move.start, move.end)]
        if node.move:
            edges.append(node.move.start + node.move.src_size)
        elif region := facts.layout.input_region(node.space):
            edges += (region.base, region.end)
        back = min([back, node.offset, *(node.offset - edge for edge in edges if edge <= node.offset)])
        on = min([on, *(edge - node.offset for edge in edges if edge > node.offset)])
    return back, on


def _writes(facts: Facts, moves: list[Move], byte: Origin, back: int, on: int) -> tuple[str, list[Write]]:
    """What the byte holds at last, and every write to it."""
    names, replay = Names(facts), facts.new_replay()

    def held() -> str:
        ((_, _, content),) = replay.read(byte.space, byte.offset, byte.offset + 1, 0)
        return names.content(content, byte.offset - back, byte.offset + on)

    writes: list[Write] = []
    done = 0
    for step, move in enumerate(moves):
        if move.writes(byte.space, byte.offset):
            replay.run(moves[done : step + 1])
            done = step + 1
            overwritten = writes[-1].task if writes and not move.reduces else None
            writes.append(Write(names.witness(move.task), held(), overwritten))
    return held(), writes
