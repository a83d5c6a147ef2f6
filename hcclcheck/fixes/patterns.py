"""What the changes of one fix have in common. One wrong line of source shows on every rank and in every round."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from hcclcheck.engine import Facts
from hcclcheck.fixes.edits import Change, Edit, Removal
from hcclcheck.model.task import Task

# How far back on its stream a local move looks for the peer that it serves.
_MOST_LOOKED_BACK = 8


class Shift(NamedTuple):
    """One offset that has to change."""

    task: int
    old: int
    new: int


class Pattern(NamedTuple):
    """`words` go on from "the offsets"."""

    words: str
    notes: tuple[str, ...] = ()


def statement_of(task: Task) -> Hashable:
    """Equal for the moves that one statement issues. In a log, which has no source, that is a guess."""
    return task.op, task.src.buffer, task.dst.buffer, task.source


def is_one_bug(facts: Facts, edits: Sequence[Edit]) -> bool:
    """For edits of one kind. Two places alone, on some of the ranks, may be alike by chance."""
    tasks = [edit.task for edit in edits if isinstance(edit, Change | Removal)]
    ranks = set(map(facts.graph.rank_of, tasks))
    if len(tasks) > 2 or len(ranks) < 2 or any(facts.graph.tasks[task].source for task in tasks):
        return True
    return len(ranks) == facts.calls[0].ranks or pattern_of(facts, shifts_in(facts, edits)) is not None


def shifts_in(facts: Facts, edits: Sequence[Edit]) -> list[Shift]:
    """Empty unless the edits change nothing but offsets."""
    shifts = []
    for edit in edits:
        if not isinstance(edit, Change):
            return []
        old = facts.graph.tasks[edit.task]
        for before, after in ((old.src, edit.new.src), (old.dst, edit.new.dst)):
            if old.peer != edit.new.peer or before._replace(offset=after.offset) != after:
                return []
            if before != after:
                shifts.append(Shift(edit.task, before.offset, after.offset))
    return shifts


def pattern_of(facts: Facts, shifts: Sequence[Shift]) -> Pattern | None:
    if len(shifts) < 2:
        return None
    return _scaled(facts, shifts) or _other_ranks_number(facts, shifts) or _repeated(facts, shifts)


def _scaled(facts: Facts, shifts: Sequence[Shift]) -> Pattern | None:
    """A displacement in elements. Later rounds add their own offset in bytes, so they are off by the same distance."""
    firsts = {shift.new - shift.old: shift for shift in sorted(shifts, key=lambda shift: -shift.old)}.values()
    unit = facts.calls[0].params.element_size
    note = f"an element is {unit} bytes, so these offsets may"
    if all(shift.old * unit == shift.new for shift in firsts):
        return Pattern(f"are {unit} times too small", (f"{note} be in elements",))
    if all(shift.old == shift.new * unit for shift in firsts):
        return Pattern(f"are {unit} times too large", (f"{note} have been scaled twice",))
    return None


def _other_ranks_number(facts: Facts, shifts: Sequence[Shift]) -> Pattern | None:
    graph, steps = facts.graph, set()
    for task, old, new in shifts:
        recent = graph.tasks[max(graph.run_of(task).start, task - _MOST_LOOKED_BACK) : task + 1]
        peer = next((other.peer for other in reversed(recent) if other.peer is not None), None)
        if peer is None or peer == graph.rank_of(task):
            return None
        steps.add(divmod(new - old, peer - graph.rank_of(task)))
    # With one distance, any constant error would fit.
    if len(steps) > 1 or len({shift.new - shift.old for shift in shifts}) < 2:
        return None
    stride, rest = steps.pop()
    used, due = ("this rank's", "the peer's") if stride > 0 else ("the peer's", "this rank's")
    return None if rest else Pattern(f"use {used} number, where {due} is right")


def _repeated(facts: Facts, shifts: Sequence[Shift]) -> Pattern | None:
    """Each wrong offset is that of an earlier task from the same statement, or all have one offset."""
    graph = facts.graph
    first_use: dict[Hashable, int] = {}

    def use(number: int, offset: int) -> Hashable:
        return graph.run_of(number).start, statement_of(graph.tasks[number]), graph.tasks[number].peer, offset

    for number in facts.moves:
        for piece in (graph.tasks[number].src, graph.tasks[number].dst):
            first_use.setdefault(use(number, piece.offset), number)
    if all(first_use.get(use(task, old), task) < task and new > old for task, old, new in shifts):
        return Pattern("do not advance from one round to the next")
    if len({shift.old for shift in shifts}) == 1 < len({shift.new for shift in shifts}):
        return Pattern("are all the same, but each task needs its own")
    return None
