"""Moves that a correct trace could do without."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from hcclcheck.base.phrases import byte_size
from hcclcheck.cost.values import carried_values
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Blocks, Facts
from hcclcheck.model.result import Witness


@dataclass(frozen=True)
class Waste:
    """One place. Those with the same `kind` and `likeness` are shown together."""

    kind: str  # unused-move, duplicate-transfer or needless-handshake
    message: str  # what to remove, and why
    tasks: tuple[Witness, ...]
    likeness: Hashable
    move: int | None = None  # the number of the task that can lose `size` bytes
    size: int = 0


def unused_moves(facts: Facts) -> Iterator[Waste]:
    """The moves that write bytes that are not live."""
    names, layout, values = Names(facts), facts.layout, carried_values(facts)
    ranges = list(layout.required_ranges())  # first, since it may add spaces
    # Going backwards, a byte is live if the result needs it, a later live move reads it, or it holds a value.
    live = [Blocks(False, merge=True) for _ in layout.spaces]
    for needed in ranges:
        live[needed.space].set(needed.start, needed.start + needed.required.size, True)
    wasteful = []
    for move in reversed(facts.timeline):
        for first, last in values.get(move.task, ()):
            live[move.dst].set(first, last, True)
        used = [(first, last) for first, last, alive in live[move.dst].get(move.start, move.end) if alive]
        if not move.reduces:
            live[move.dst].set(move.start, move.end, False)
        for first, last in used:
            live[move.src].set(first - move.delta, last - move.delta, True)
        if unused := move.size - sum(last - first for first, last in used):
            wasteful.append((move.task, unused, bool(used)))
    for task, unused, partly in sorted(wasteful):
        op = facts.graph.tasks[task].op
        if partly:
            message = f"remove {byte_size(unused)} from this {op}: the result does not need those bytes"
        else:
            message = f"remove this {op}: the result does not need what it writes"
        yield Waste("unused-move", message, (names.witness(task),), (partly, _role(facts, task)), task, unused)


def duplicate_transfers(facts: Facts) -> Iterator[Waste]:
    names, spaces, replay = Names(facts), facts.layout.spaces, facts.new_replay()
    # For each link and set of sources: by input offset, the first task to carry those bytes over it.
    carried: dict[Hashable, Blocks[int | None]] = {}
    for move in facts.timeline:
        task, sender, receiver = move.task, spaces[move.src].rank, spaces[move.dst].rank
        size, earlier = 0, task
        for start, end, held in replay.memory[move.src].get(move.src_start, move.src_end) if sender != receiver else ():
            if held is None or not held.ranks:
                continue
            key = sender, receiver, held.ranks, held.mixture
            firsts = carried.get(key) or carried.setdefault(key, Blocks(None, merge=False))
            for low, high, first in firsts.get(start + held.shift, end + held.shift):
                if first is None:
                    firsts.set(low, high, task)
                else:
                    size, earlier = size + high - low, first
        replay.run((move,))
        if size:
            what = "this transfer" if size == move.src_size else f"{byte_size(size)} from this transfer"
            way = f"from {names.words.one_rank(sender)} to {names.words.one_rank(receiver)}"
            message = f"remove {what}, and use the first copy: the same data already went {way}"
            tasks = names.witness(task, "again"), names.witness(earlier, "first")
            yield Waste("duplicate-transfer", message, tasks, _role(facts, task), task, size)


def grouped(places: Iterable[Waste]) -> list[list[Waste]]:
    groups: dict[Hashable, list[Waste]] = {}
    for waste in places:
        groups.setdefault((waste.kind, waste.likeness), []).append(waste)
    return list(groups.values())


def _role(facts: Facts, number: int) -> Hashable:
    task = facts.graph.tasks[number]
    return task.op, task.src.buffer, task.dst.buffer, task.source
