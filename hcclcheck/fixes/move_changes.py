"""A move with one thing about it changed."""

from dataclasses import replace

from typing_extensions import assert_never

from hcclcheck.engine import Facts, Move
from hcclcheck.fixes.edits import Change, Edit, Removal
from hcclcheck.model.task import INPUT, MOVES, OUTPUT, READS, WRITES, Op, Slice, Task


def _plain_and_reducing(op: Op) -> tuple[Op, Op]:
    match op:
        case Op.COPY | Op.REDUCE:
            return Op.COPY, Op.REDUCE
        case Op.READ | Op.READ_REDUCE:
            return Op.READ, Op.READ_REDUCE
        case Op.WRITE | Op.WRITE_REDUCE:
            return Op.WRITE, Op.WRITE_REDUCE
        case Op.ZERO | Op.POST | Op.WAIT | Op.NOP:
            return op, op
    assert_never(op)


def as_reduce(task: Task) -> Task:
    _, reducing = _plain_and_reducing(task.op)
    return replace(task, op=reducing)


def as_copy(task: Task) -> Task:
    plain, _ = _plain_and_reducing(task.op)
    return replace(task, op=plain, reduce=None, dtype=None)


def resized(task: Task, size: int) -> Task:
    src = task.src._replace(size=size) if task.src.buffer else task.src
    return replace(task, src=src, dst=task.dst._replace(size=size))


def drops_data(facts: Facts, edit: Edit) -> bool:
    """Whether the edit takes away some of what a move does: it removes, shortens or redirects it, or ends a reduce."""
    if not isinstance(edit, Change | Removal) or edit.task not in facts.moves:
        return False
    if isinstance(edit, Removal):
        return True
    old, new = facts.graph.tasks[edit.task], edit.new
    keeps_its_bytes = all(
        (before.buffer, before.offset) == (after.buffer, after.offset) and before.size <= after.size
        for before, after in ((old.src, new.src), (old.dst, new.dst))
    )
    return not keeps_its_bytes or (old.op, old.peer) != (new.op, new.peer)


def with_source(facts: Facts, move: Move, space: int, start: int) -> Change | None:
    """None if the task cannot reach those bytes, or reads them already."""
    task, rank = facts.graph.tasks[move.task], facts.graph.rank_of(move.task)
    owner, piece = facts.layout.spaces[space].rank, slice_at(facts, move.task, space, start, task.src)
    if piece is None or task.op not in MOVES or (space, start) == (move.src, move.src_start):
        return None
    if task.op in READS:
        return Change(move.task, replace(task, peer=owner, src=piece)) if owner != rank else None
    return Change(move.task, replace(task, src=piece)) if owner == rank else None


def with_destination(facts: Facts, move: Move, space: int, start: int) -> Change | None:
    """None if the task cannot reach those bytes, or writes them already."""
    task, rank = facts.graph.tasks[move.task], facts.graph.rank_of(move.task)
    owner, piece = facts.layout.spaces[space].rank, slice_at(facts, move.task, space, start, task.dst)
    if piece is None or (space, start) == (move.dst, move.start):
        return None
    if task.op in WRITES:
        return Change(move.task, replace(task, peer=owner, dst=piece)) if owner != rank else None
    return Change(move.task, replace(task, dst=piece)) if owner == rank else None


def slice_at(facts: Facts, task: int, space: int, start: int, like: Slice) -> Slice | None:
    """Bytes of a space in that task's call, if possible under the name that `like` has. None if they do not fit."""
    owner, call = facts.layout.spaces[space], facts.graph.call_of(task)
    aliases = (like.buffer,) if like.buffer in (INPUT, OUTPUT) else ()
    for buffer in (*aliases, owner.buffer):
        region = facts.layout.region(call, owner.rank, buffer)
        if region.space == space and region.base <= start <= region.end - like.size:
            return Slice(buffer, start - region.base, like.size)
    return None
