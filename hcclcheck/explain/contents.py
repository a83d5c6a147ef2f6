"""What the buffers hold, at the end or after one task."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.analysis.chains import Frontier
from hcclcheck.analysis.check import find_faults
from hcclcheck.analysis.content import Content, sources_of
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.moves import Move
from hcclcheck.analysis.replay import Replay
from hcclcheck.analysis.rules.data_accounts import content_text
from hcclcheck.model.collectives import UNBOUNDED
from hcclcheck.model.errors import InputError
from hcclcheck.model.task import INPUT, OUTPUT

# The checker needs only a few of a garbled reduction's sources, and a listing should have them all.
_LISTED_LAYERS = 4096
_DOUBTS = {
    "deadlock": "the trace hangs, so some tasks never run",
    "notify-reuse": "a notify is reused too early, so other schedules can pair posts and waits differently",
    "race": "the trace has a race, so other schedules can leave other data",
}


class Block(NamedTuple):
    """Bytes that all come from the same inputs, in line."""

    rank: int
    buffer: str
    offset: int
    size: int
    content: Content
    text: str

    @property
    def sources(self) -> list[tuple[int, int]]:
        return sources_of(self.content, self.offset)


def semantic_blocks(execution: Execution, after: int | None = None) -> list[Block]:
    """The defined bytes. `after` a task means after it and all that are before it, as every schedule has run those."""
    replay = Replay(execution, most_layers=_LISTED_LAYERS).run(moves_up_to(execution, after))
    words = execution.graph.wording
    return [
        Block(rank, buffer, start, end - start, held, content_text(words, held, start, end))
        for space, (rank, buffer, _), size in buffers_in_use(execution)
        for start, end, held in replay.read(space, 0, size, 0)
        if held is not None
    ]


def buffers_in_use(execution: Execution) -> Iterator[tuple[int, tuple[int, str, int | None], int]]:
    """(space, whose it is, its size) by rank. A buffer of no stated size ends with the last byte that is touched."""
    layout, ranks = execution.layout, execution.graph.call_ranks[0]
    reach: dict[int, int] = {}
    for _, src, _, src_end, dst, _, end, _ in execution.moves.by_task.values():
        reach[src] = max(src_end, reach.get(src, 0))
        reach[dst] = max(end, reach.get(dst, 0))
    for call in range(len(layout.collectives)):
        for rank in range(ranks):
            for buffer in (INPUT, OUTPUT):
                space, base, size = layout.region(call, rank, buffer)
                reach[space] = max(0 if size >= UNBOUNDED else base + size, reach.get(space, 0))

    def place(space: int) -> tuple[int, bool, bool, str]:
        rank, buffer, _ = layout.spaces[space]
        return rank, buffer != INPUT, buffer != OUTPUT, buffer

    for space in sorted(reach, key=place):
        if reach[space] and layout.spaces[space].rank < ranks:
            yield space, layout.spaces[space], reach[space]


def moves_up_to(execution: Execution, task: int | None) -> list[Move]:
    """The task and all moves that are before it. With None, all that run."""
    if task is None:
        return execution.timeline
    if not execution.schedule.ran(task):
        graph = execution.graph
        problem = f"{graph.witness(task).place} never runs, as the trace hangs; `hcclcheck run` shows where"
        raise InputError(f"{graph.traces[0].name}: {problem}", graph.traces[0].file)
    past = Frontier(execution.schedule, task, forward=False)
    return [move for move in execution.timeline if past.covers(move[0])]


def doubts(execution: Execution, codes: tuple[str, ...] = tuple(_DOUBTS)) -> list[str]:
    """Why an answer that follows one schedule may not hold for all."""
    found = {fault.code for fault in find_faults(execution, brief=True)}
    notes = [_DOUBTS[code] for code in codes if code in found]
    incomplete = execution.graph.traces[0].params.incomplete
    return [f"tasks are missing: {incomplete}"] if incomplete is not None else notes
