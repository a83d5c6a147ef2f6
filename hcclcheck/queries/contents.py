"""What the buffers hold, at the end or after one task."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Content, Facts, Move, ReplaySettings, Source, Space
from hcclcheck.model.collectives import UNBOUNDED
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.rules.deadlock import deadlocks
from hcclcheck.rules.notifies import reused_notifies
from hcclcheck.rules.races import races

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
    def sources(self) -> list[Source]:
        return self.content.sources(self.offset)


class UsedBuffer(NamedTuple):
    space: int
    owner: Space
    size: int


def semantic_blocks(facts: Facts, after: int | None = None) -> list[Block]:
    """The defined bytes. `after` a task means after it and all that are before it, as every schedule has run those."""
    replay = facts.new_replay(ReplaySettings(most_layers=_LISTED_LAYERS)).run(moves_up_to(facts, after))
    names = Names(facts)
    return [
        Block(used.owner.rank, used.owner.buffer, start, end - start, held, names.content(held, start, end))
        for used in buffers_in_use(facts)
        for start, end, held in replay.read(used.space, 0, used.size, 0)
        if held is not None
    ]


def buffers_in_use(facts: Facts) -> Iterator[UsedBuffer]:
    """The buffers that have bytes, by rank. One of no stated size ends with the last byte that is touched."""
    layout, ranks = facts.layout, facts.graph.call_ranks[0]
    reach: dict[int, int] = {}
    for move in facts.moves.values():
        reach[move.src] = max(move.src_end, reach.get(move.src, 0))
        reach[move.dst] = max(move.end, reach.get(move.dst, 0))
    for call in range(len(layout.collectives)):
        for rank in range(ranks):
            for buffer in (INPUT, OUTPUT):
                region = layout.region(call, rank, buffer)
                reach[region.space] = max(0 if region.size >= UNBOUNDED else region.end, reach.get(region.space, 0))

    def place(space: int) -> tuple[int, bool, bool, str]:
        owner = layout.spaces[space]
        return owner.rank, owner.buffer != INPUT, owner.buffer != OUTPUT, owner.buffer

    for space in sorted(reach, key=place):
        owner = layout.spaces[space]
        if reach[space] and owner.rank < ranks and not owner.holds_zeros:
            yield UsedBuffer(space, owner, reach[space])


def moves_up_to(facts: Facts, task: int | None) -> list[Move]:
    """The task and all moves that are before it. With None, all that run."""
    if task is None:
        return facts.timeline
    if not facts.schedule.ran(task):
        problem = f"{Names(facts).witness(task).place} never runs, as the trace hangs; `hcclcheck run` shows where"
        raise InputError(f"{facts.calls[0].name}: {problem}", facts.calls[0].file)
    past = facts.frontier(task, forward=False)
    return [move for move in facts.timeline if past.covers(move.task)]


def doubts(facts: Facts, codes: tuple[str, ...] = tuple(_DOUBTS)) -> list[str]:
    """Why an answer that follows one schedule may not hold for all."""
    incomplete = facts.calls[0].params.incomplete
    if incomplete is not None:
        return [f"tasks are missing: {incomplete}"]
    faults = {finding.code for rule in (deadlocks, reused_notifies, races) for finding in rule(facts)}
    return [_DOUBTS[code] for code in codes if code in faults]
