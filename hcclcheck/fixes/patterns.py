"""What the changes of one fix have in common. One wrong line of source shows on every rank and in every round."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hcclcheck.engine import Facts
from hcclcheck.fixes.edits import Change, Edit, Removal
from hcclcheck.fixes.proposal import Mistake
from hcclcheck.model.task import Slice, Task


class Shape(Enum):
    """Of wrong offsets."""

    TOO_SMALL = auto()  # by a factor
    TOO_LARGE = auto()
    STANDS_STILL = auto()  # from one task of a stream to the next
    SHARED = auto()  # by ranks or streams that each need their own
    OWN_RANK = auto()  # from this rank's number, where the peer's is due
    PEERS_RANK = auto()
    OFF_BY = auto()  # one distance
    NONE = auto()


class Pattern(NamedTuple):
    shape: Shape
    amount: int = 0  # the factor, the stride, or how much too high


class Shift(NamedTuple):
    """One slice that has to lie elsewhere."""

    task: int
    rank: int
    peer: int | None  # that the task or its stream talks to
    old: Slice
    new: Slice


def shifts_in(facts: Facts, edits: Sequence[Edit]) -> list[Shift]:
    """Empty unless the edits change nothing but offsets."""
    found = []
    for edit in edits:
        if not isinstance(edit, Change):
            return []
        old = facts.graph.tasks[edit.task]
        for before, after in ((old.src, edit.new.src), (old.dst, edit.new.dst)):
            if old.peer != edit.new.peer or before._replace(offset=after.offset) != after:
                return []
            if before != after:
                found.append(Shift(edit.task, facts.graph.rank_of(edit.task), _peer(facts, edit.task), before, after))
    return found


def pattern_of(facts: Facts, shifts: Sequence[Shift]) -> Pattern:
    if not shifts:
        return Pattern(Shape.NONE)
    unit = facts.calls[0].params.element_size
    for find in (_scaled, _other_ranks_number, _standing_still, _shared):
        if pattern := find(facts, shifts, unit):
            return pattern
    distances = {it.old.offset - it.new.offset for it in shifts}
    return Pattern(Shape.OFF_BY, distances.pop()) if len(distances) == 1 else Pattern(Shape.NONE)


def is_one_bug(facts: Facts, mistake: Mistake, edits: Sequence[Edit]) -> bool:
    """For edits of one kind. Two places alone, on some of the ranks, may be alike by chance."""
    tasks = [edit.task for edit in edits if isinstance(edit, Change | Removal)]
    ranks = set(map(facts.graph.rank_of, tasks))
    if len(tasks) > 2 or len(ranks) < 2 or any(facts.graph.tasks[task].source for task in tasks):
        return True
    if mistake not in (Mistake.SOURCE, Mistake.DESTINATION):
        return len(ranks) == facts.calls[0].ranks
    shape = pattern_of(facts, shifts_in(facts, edits)).shape
    return shape is not Shape.NONE and (shape is not Shape.OFF_BY or len(ranks) == facts.calls[0].ranks)


def _scaled(facts: Facts, shifts: Sequence[Shift], unit: int) -> Pattern | None:
    """A displacement in elements. Later rounds add their own offset in bytes, so they are off by the same distance."""
    firsts: dict[Hashable, Shift] = {}
    for shift in sorted(shifts, key=lambda it: it.old.offset):
        firsts.setdefault(shift.new.offset - shift.old.offset, shift)
    pairs = [(it.old.offset, it.new.offset) for it in firsts.values()]
    # One pair fits any factor, so only the element's size counts then.
    factors = [unit] if len(pairs) == 1 else [unit, max(pairs[0]) // max(1, min(pairs[0]))]
    for factor in factors if len(shifts) > 1 else ():
        if factor > 1 and all(old * factor == new for old, new in pairs):
            return Pattern(Shape.TOO_SMALL, factor)
        if factor > 1 and all(old == new * factor for old, new in pairs):
            return Pattern(Shape.TOO_LARGE, factor)
    return None


def _other_ranks_number(facts: Facts, shifts: Sequence[Shift], unit: int) -> Pattern | None:
    steps = [
        (it.new.offset - it.old.offset, it.peer - it.rank)
        for it in shifts
        if it.peer not in (None, it.rank) and it.peer is not None
    ]
    # With one distance to the peer, any constant error would fit.
    if len(steps) < len(shifts) or len({apart for _, apart in steps}) < 2:
        return None
    stride = steps[0][0] // steps[0][1]
    if stride and all(distance == stride * apart for distance, apart in steps):
        return Pattern(Shape.OWN_RANK if stride > 0 else Shape.PEERS_RANK, abs(stride))
    return None


def _standing_still(facts: Facts, shifts: Sequence[Shift], unit: int) -> Pattern | None:
    """Each wrong offset is one that an earlier task of the same kind has on that stream, and should be higher."""
    graph = facts.graph
    first_use: dict[Hashable, int] = {}
    for number in facts.moves:
        task = graph.tasks[number]
        for piece in (task.src, task.dst):
            first_use.setdefault(
                (graph.run_of(number).start, _role(task), task.peer, piece.buffer, piece.offset), number
            )

    def repeats(shift: Shift) -> bool:
        task = graph.tasks[shift.task]
        key = graph.run_of(shift.task).start, _role(task), task.peer, shift.old.buffer, shift.old.offset
        return first_use.get(key, shift.task) < shift.task and shift.new.offset > shift.old.offset

    return Pattern(Shape.STANDS_STILL) if all(map(repeats, shifts)) else None


def _shared(facts: Facts, shifts: Sequence[Shift], unit: int) -> Pattern | None:
    """Tasks of one kind have one offset, and need several."""
    targets: dict[int, set[int]] = defaultdict(set)
    for shift in shifts:
        targets[shift.old.offset].add(shift.new.offset)
    return Pattern(Shape.SHARED) if len(targets) == 1 and all(len(new) > 1 for new in targets.values()) else None


def _role(task: Task) -> Hashable:
    return task.op, task.src.buffer, task.dst.buffer, task.source


def _peer(facts: Facts, number: int) -> int | None:
    """Its own, or else that of the latest task on its stream that has one."""
    graph = facts.graph
    peers = (graph.tasks[task].peer for task in range(number, max(graph.run_of(number).start, number - 8) - 1, -1))
    return next((peer for peer in peers if peer is not None), None)
