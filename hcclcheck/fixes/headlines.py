"""What the author did wrong, in one sentence."""

from typing import NamedTuple

from hcclcheck.base.phrases import plural
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.fixes.bugs import Bug, task_of
from hcclcheck.fixes.edits import Change, Insertion
from hcclcheck.fixes.patterns import Shape, pattern_of, shifts_in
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
    match bug.mistake:
        case Mistake.SOURCE | Mistake.DESTINATION:
            found = _wrong_place(facts, names, bug, old, new)
        case Mistake.TOO_SHORT:
            found = Headline(f"this {old.op} is {_size_gap(old, new)} too short, so the tail is dropped")
        case Mistake.TOO_LONG:
            found = Headline(f"this {old.op} is {_size_gap(old, new)} too long")
        case Mistake.COPY_FOR_REDUCE:
            found = Headline(f"this {old.op} overwrites data that it has to reduce into")
        case Mistake.REDUCE_FOR_COPY:
            found = Headline(f"this {old.op} adds to bytes that it has to overwrite")
        case Mistake.SURPLUS_MOVE:
            found = Headline(f"this {old.op} is one too many")
        case Mistake.MISSING_MOVE:
            found = Headline(f"{names.actor(bug.task)} lacks a {new.op} into {names.words.span(*new.dst)}")
        case _:
            return None
    if len(bug.edits) == 1:
        return found
    ranks = names.words.ranks(facts.graph.rank_of(task_of(it)) for it in bug.edits)
    return found._replace(notes=(*found.notes, f"{plural(len(bug.edits), 'task')} on {ranks} have this mistake"))


def _size_gap(old: Task, new: Task) -> str:
    return plural(max(abs(new.src.size - old.src.size), abs(new.dst.size - old.dst.size)), "byte")


def _wrong_place(facts: Facts, names: Names, bug: Bug, old: Task, new: Task) -> Headline:
    reads = bug.mistake is Mistake.SOURCE
    before, after = (old.src, new.src) if reads else (old.dst, new.dst)
    verb, rank, one_rank = "reads from" if reads else "writes to", facts.graph.rank_of(bug.task), names.words.one_rank
    used, due = (it.src_rank(rank) if reads else it.dst_rank(rank) for it in (old, new))
    if used != due:
        return Headline(f"this task {verb} {one_rank(used)}, where {one_rank(due)} is right")
    if before.buffer != after.buffer:
        return Headline(f"this task {verb} {before.buffer}, where {after.buffer} is right")
    shape, amount = pattern_of(facts, shifts_in(facts, bug.edits))
    side = f"{'source' if reads else 'destination'} offset"
    offsets, in_elements = f"the {side}s in {before.buffer}", amount == facts.calls[0].params.element_size
    match shape:
        case Shape.TOO_SMALL:
            note = f"an element is {amount} bytes, so these offsets may be in elements"
            return Headline(f"{offsets} are {amount} times too small", (note,) * in_elements)
        case Shape.TOO_LARGE:
            note = f"an element is {amount} bytes, so these offsets may have been scaled twice"
            return Headline(f"{offsets} are {amount} times too large", (note,) * in_elements)
        case Shape.STANDS_STILL:
            return Headline(f"the {side} in {before.buffer} does not advance from one round to the next")
        case Shape.SHARED:
            return Headline(f"{offsets} are all the same, but each task needs its own")
        case Shape.OWN_RANK:
            return Headline(f"{offsets} use this rank's number, where the peer's is right")
        case Shape.PEERS_RANK:
            return Headline(f"{offsets} use the peer's number, where this rank's is right")
        case Shape.OFF_BY:
            way = "high" if amount > 0 else "low"
            return Headline(f"the {side} in {before.buffer} is {plural(abs(amount), 'byte')} too {way}")
    return Headline(f"{offsets} are wrong")
