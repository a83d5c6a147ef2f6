"""The ways in which a change to the moves can make one wrong byte right."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.engine import Origin, Source
from hcclcheck.fixes.edits import Change, Removal
from hcclcheck.fixes.move_changes import as_copy, as_reduce, resized, with_destination, with_source
from hcclcheck.fixes.proposal import Mistake
from hcclcheck.fixes.wrong_byte import Place, WrongByte


class Remedy(NamedTuple):
    mistake: Mistake
    edits: tuple[Change | Removal, ...]
    settles: int  # the bit mask of the ranks whose part it brings, or takes away
    doubt: int = 0  # how much it strains the evidence
    fills: Origin | None = None  # the place, which no other remedy may then fill


def remedies(byte: WrongByte) -> Iterator[Remedy]:
    for place in byte.places:
        for find in (_surplus_reduce, _lost_sum, _other_source, _other_destination, _stray_reduce, _longer):
            yield from find(byte, place)


def _surplus_reduce(byte: WrongByte, place: Place) -> Iterator[Remedy]:
    """One side of a reduce has no business in the sum."""
    if place.node.move and len(place.node.parts) == 2:
        task = place.node.move.task
        added, old = (byte.held[part] for part in place.node.parts)
        if added and added <= byte.surplus:
            yield Remedy(Mistake.SURPLUS_MOVE, (Removal(task),), _mask(added), doubt=int(not added <= old))
        if old and old <= byte.surplus:
            change = Change(task, as_copy(byte.facts.graph.tasks[task]))
            yield Remedy(Mistake.REDUCE_FOR_COPY, (change,), _mask(old), doubt=1)


def _lost_sum(byte: WrongByte, place: Place) -> Iterator[Remedy]:
    """Copies overwrite parts that the sum lacks."""
    if not byte.wrong.required.reduced or not byte.absent or byte.held[place.node] & byte.surplus:
        return
    changes, node = [], place.node
    while node.move and not node.move.reduces and (earlier := byte.overwritten(node)):
        changes.append(Change(node.move.task, as_reduce(byte.facts.graph.tasks[node.move.task])))
        node = earlier
    if changes:
        yield Remedy(Mistake.COPY_FOR_REDUCE, tuple(changes[::-1]), _mask(byte.absent))


def _other_source(byte: WrongByte, place: Place) -> Iterator[Remedy]:
    """The reader looks in the wrong place."""
    node, reader, is_src = place
    if not (reader and reader.move and is_src):
        return
    for turn, value in enumerate(byte.should_hold(node)):
        for seen in byte.sightings.holders(value):
            last_write = byte.facts.history.last_write(seen.space, seen.offset, reader.step)
            if seen.step == (-1 if last_write is None else last_write):
                start = seen.offset - (node.offset - reader.move.src_start)
                if change := with_source(byte.facts, reader.move, seen.space, start):
                    yield Remedy(Mistake.SOURCE, (change,), value.ranks, doubt=min(turn, 1), fills=node)


def _other_destination(byte: WrongByte, place: Place) -> Iterator[Remedy]:
    """The bytes are put in the wrong place: by one copy, or by a copy and the reduces into it."""
    node, reader, history = place.node, place.reader, byte.facts.history
    for turn, value in enumerate(byte.should_hold(node)):
        for seen in byte.sightings.holders(value):
            if seen.step < 0 or (reader and seen.step > reader.step):
                continue
            changes: list[Change | None] = []
            step: int | None = seen.step
            while step is not None:
                move = history.timeline[step]
                changes.append(with_destination(byte.facts, move, node.space, node.offset - seen.offset + move.start))
                step = history.last_write(seen.space, seen.offset, step) if move.reduces and changes[-1] else None
            if all(changes):
                doubt = min(turn, 1) + 2 * (seen.step < node.step)
                yield Remedy(Mistake.DESTINATION, tuple(filter(None, changes[::-1])), value.ranks, doubt, fills=node)


def _stray_reduce(byte: WrongByte, place: Place) -> Iterator[Remedy]:
    """A part that the sum lacks is reduced into another place."""
    node, reader = place.node, place.reader
    for turn, value in enumerate(byte.absent_parts if byte.wrong.required.reduced else ()):
        for seen in byte.sightings.reduced_from(value):
            move = byte.facts.timeline[seen.step]
            start = node.offset - (seen.offset - move.src_start)
            is_in_time = not reader or seen.step <= reader.step
            if is_in_time and (change := with_destination(byte.facts, move, node.space, start)):
                yield Remedy(Mistake.DESTINATION, (change,), value.ranks, min(turn, 1) + 2 * (seen.step < node.step))


def _longer(byte: WrongByte, place: Place) -> Iterator[Remedy]:
    """Moves stop just short of the byte, and so may those that feed them."""
    node, history = place.node, byte.facts.history
    if not byte.absent or not node.offset:
        return
    before = place.reader.step if place.reader else None
    writer = history.last_writer(node.space, node.offset - 1, before)
    if writer is None or (place.reader and writer.end != node.offset):
        return
    neighbours = history.origin(node.space, node.offset - 1, before).walk()
    in_tree = {other.node.move for other in byte.places}
    short = [other.move for other in neighbours if other.move and other.move.end == other.offset + 1]
    tasks, gap = byte.facts.graph.tasks, byte.wrong.size
    changes = [Change(move.task, resized(tasks[move.task], move.size + gap)) for move in short if move not in in_tree]
    if changes:
        yield Remedy(Mistake.TOO_SHORT, tuple(changes), _mask(byte.absent))


def _mask(sources: frozenset[Source]) -> int:
    return sum({1 << source.rank for source in sources})
