"""What the author did wrong, in one sentence."""

from typing import NamedTuple

from hcclcheck.base.phrases import plural
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.fixes.bugs import Bug, task_of
from hcclcheck.fixes.edits import Change, Insertion
from hcclcheck.fixes.patterns import pattern_of, shifts_in
from hcclcheck.fixes.proposal import Mistake
from hcclcheck.model.task import Task


class Headline(NamedTuple):
    message: str
    notes: tuple[str, ...] = ()


def headline(facts: Facts, names: Names, bug: Bug) -> Headline | None:
    """None where the fault's own message says it best."""
    edit = bug.edits[0]
    old = facts.graph.tasks[bug.task]
    new = edit.new if isinstance(edit, Change | Insertion) else old
    gap = max(abs(new.src.size - old.src.size), abs(new.dst.size - old.dst.size))
    notes: tuple[str, ...] = ()
    match bug.mistake:
        case Mistake.SOURCE | Mistake.DESTINATION:
            message, notes = _wrong_place(facts, names, bug, old, new)
        case Mistake.TOO_SHORT if gap:
            message = f"this {old.op} is {plural(gap, 'byte')} too short, so the tail is dropped"
        case Mistake.TOO_LONG if gap:
            message = f"this {old.op} is {plural(gap, 'byte')} too long"
        case Mistake.COPY_FOR_REDUCE:
            message = f"this {old.op} overwrites data that it has to reduce into"
        case Mistake.REDUCE_FOR_COPY:
            message = f"this {old.op} adds to bytes that it has to overwrite"
        case Mistake.SURPLUS_MOVE:
            message = f"this {old.op} is one too many"
        case Mistake.MISSING_MOVE:
            message = f"{names.actor(bug.task)} lacks a {new.op} into {names.words.span(*new.dst)}"
        case _:
            return None
    if len(bug.edits) > 1:
        ranks = names.words.ranks(facts.graph.rank_of(task_of(edit)) for edit in bug.edits)
        notes += (f"{plural(len(bug.edits), 'task')} on {ranks} have this mistake",)
    return Headline(message, notes)


def _wrong_place(facts: Facts, names: Names, bug: Bug, old: Task, new: Task) -> Headline:
    rank, one_rank = facts.graph.rank_of(bug.task), names.words.one_rank
    if bug.mistake is Mistake.SOURCE:
        verb, side, before, after = "reads from", "source", old.src, new.src
        used, due = old.src_rank(rank), new.src_rank(rank)
    else:
        verb, side, before, after = "writes to", "destination", old.dst, new.dst
        used, due = old.dst_rank(rank), new.dst_rank(rank)
    if used != due:
        return Headline(f"this task {verb} {one_rank(used)}, where {one_rank(due)} is right")
    if before.buffer != after.buffer:
        return Headline(f"this task {verb} {before.buffer}, where {after.buffer} is right")
    shifts = shifts_in(facts, bug.edits)
    if pattern := pattern_of(facts, shifts):
        return Headline(f"the {side} offsets in {before.buffer} {pattern.words}", pattern.notes)
    excess = before.offset - after.offset
    if {shift.old - shift.new for shift in shifts} == {excess}:
        way = "high" if excess > 0 else "low"
        return Headline(f"the {side} offset in {before.buffer} is {plural(abs(excess), 'byte')} too {way}")
    return Headline(f"the {side} offsets in {before.buffer} are wrong")
