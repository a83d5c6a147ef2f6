"""From one wrong byte to the changes that would make it right.

The byte has a tree of moves behind it. For each place that the tree reads, what is absent at the end tells what that
place should have held. The ledger tells where those bytes really are. So either the reader looks in the wrong place, or
a move that carries them delivers them to the wrong place, or no move brings them.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from hcclcheck.engine import Facts, Origin, Source, WrongRange
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.edits import Change, Edit, Removal
from hcclcheck.fixes.ledger import Ledger, Sighting, Value, value_of
from hcclcheck.fixes.move_changes import as_copy, as_reduce, resized, with_destination, with_source
from hcclcheck.fixes.proposal import Mistake

_NOTHING: frozenset[Source] = frozenset()
_MOST_PARTS = 32


class Remedy(NamedTuple):
    mistake: Mistake
    edits: tuple[Edit, ...]
    settles: int  # the bit mask of the ranks whose part it brings, or takes away
    doubt: int = 0  # how much it strains the evidence
    fills: Origin | None = None  # the hole, which no other remedy may then fill


class Delivery(NamedTuple):
    """A move that is missing.

    Step `after` has filled its source. Its destination is free from step `since`, and needed at step `before`.
    """

    src: int
    dst: int
    delta: int
    reduces: bool
    start: int
    end: int
    after: int
    since: int
    before: int


class _Place(NamedTuple):
    """A node of the tree, as the move of `reader` finds it. With no reader, as it is at the end."""

    node: Origin
    reader: Origin | None
    is_src: bool


class WrongByte:
    """The first byte of a wrong range. Holes count as adding nothing."""

    def __init__(self, facts: Facts, ledger: Ledger, wrong: WrongRange, budget: Budget) -> None:
        self._facts, self._ledger, self._wrong, self._budget = facts, ledger, wrong, budget
        self.call = wrong.call
        self._history, self._tasks = facts.history, facts.graph.tasks
        self._held: dict[Origin, frozenset[Source]] = {}
        self._twice: set[Source] = set()
        self._root = self._history.origin(wrong.space, wrong.start)
        self._places = [_Place(self._root, None, False)]
        for node in self._evaluate(self._root):
            self._places += (_Place(part, node, not side) for side, part in enumerate(node.parts))
        wanted = frozenset(wrong.wanted_sources)
        self._absent = wanted - self._held[self._root]
        self._surplus = self._held[self._root] - wanted | self._twice
        budget.spend(4 * len(self._places))

    @cached_property
    def extent(self) -> int:
        """How many bytes from this one on have the same tree, as far as its own moves tell."""
        nodes = [place.node for place in self._places]
        ends = (it.move.end if it.move else self._history.next_written(it.space, it.offset) for it in nodes)
        return min(self._wrong.size, *(end - it.offset for it, end in zip(nodes, ends, strict=True)))

    def remedies(self) -> Iterator[Remedy]:
        for place in self._places:
            yield from self._of_writer(place.node)
            for doubt, value in enumerate(self._should_hold(place.node)):
                yield from self._other_sources(place, value, min(doubt, 1))
                yield from self._other_destinations(place, value, min(doubt, 1), reduces=False)
            for doubt, value in enumerate(self._absent_parts if self._wrong.required.reduced else ()):
                yield from self._other_destinations(place, value, min(doubt, 1), reduces=True)
            yield from self._longer(place)

    def deliveries(self) -> Iterator[Delivery]:
        for place in self._places:
            is_hole = not self._held[place.node] and not place.node.parts
            is_copied = place.node.move and not place.node.move.reduces
            # A partial sum that is passed on as if it were whole was to be overwritten first.
            is_stale = self._wrong.required.reduced and self._is_passed_on(place)
            if is_hole or is_stale or (is_copied and self._held[place.node] & self._surplus):
                for value in self._should_hold(place.node)[:1]:
                    yield from self._deliveries(place, value, reduces=False)
            if self._held[place.node] and self._wrong.required.reduced:
                for value in self._absent_parts[:1]:
                    yield from self._deliveries(place, value, reduces=True)

    def _is_passed_on(self, place: _Place) -> bool:
        reader = place.reader.move if place.reader else None
        return self._held[place.node] == self._held[self._root] and not (reader and reader.reduces)

    @property
    def tree_size(self) -> int:
        return len(self._places)

    def _evaluate(self, root: Origin) -> list[Origin]:
        """Fills in what each node holds. Returns those of this call that a move has written."""
        written = []
        for node in root.walk():
            if node.move and self._facts.graph.call_of(node.move.task) != self._wrong.call:
                node.parts.clear()
            sides = [self._held[part] for part in node.parts]
            self._held[node] = _NOTHING.union(*sides, [node.source] if node.source else ())
            if len(sides) == 2 and root is self._root:
                self._twice |= sides[0] & sides[1]
            written += [node] * bool(node.parts)
        return written[::-1]

    @cached_property
    def _absent_parts(self) -> list[Value]:
        by_offset: dict[int, set[Source]] = {}
        for source in sorted(self._absent):
            by_offset.setdefault(source.offset, set()).add(source)
        wholes = (value_of(self._wrong.call, frozenset(sources)) for sources in by_offset.values())
        return [part for whole in wholes if whole for part in self._ledger.parts_of(whole)][:_MOST_PARTS]

    def _should_hold(self, node: Origin) -> list[Value]:
        """The likeliest first."""
        held, call = self._held[node], self._wrong.call
        wrong_ranks = {source.rank for source in held & self._surplus}
        same_ranks = frozenset(source for source in self._absent if source.rank in wrong_ranks)
        kept = held - self._surplus
        options = [value_of(call, kept | same_ranks)] if same_ranks else []
        options.append(value_of(call, kept | self._absent) if self._absent else None)
        if not kept:
            options += self._absent_parts
        return [value for value in dict.fromkeys(options) if value and value != value_of(call, held)]

    def _of_writer(self, node: Origin) -> Iterator[Remedy]:
        """A reduce for a copy, a copy for a reduce, or a move too many."""
        if node.move is None or not node.parts:
            return
        number, task = node.move.task, self._tasks[node.move.task]
        if node.move.reduces and len(node.parts) == 2:
            added, old = (self._held[part] for part in node.parts)
            if added and added <= self._surplus:
                yield Remedy(Mistake.SURPLUS_MOVE, (Removal(number),), _mask(added), doubt=not added <= old)
            if old and old <= self._surplus:
                yield Remedy(Mistake.REDUCE_FOR_COPY, (Change(number, as_copy(task)),), _mask(old), doubt=1)
            return
        chain: list[Edit] = []
        later: Origin | None = node
        while later and later.move and not later.move.reduces and (earlier := self._overwritten(later)):
            chain.append(Change(later.move.task, as_reduce(self._tasks[later.move.task])))
            later = earlier
        if chain and self._wrong.required.reduced and not self._held[node] & self._surplus:
            yield Remedy(Mistake.COPY_FOR_REDUCE, tuple(chain[::-1]), _mask(self._absent))
        elif chain:
            yield Remedy(Mistake.SURPLUS_MOVE, (Removal(number),), _mask(self._absent), doubt=2)

    def _overwritten(self, node: Origin) -> Origin | None:
        """What the node's move overwrites, if all of that is absent at the end."""
        if not self._absent:
            return None
        old = self._history.origin(node.space, node.offset, node.step)
        self._budget.spend(len(self._evaluate(old)))
        return old if self._held[old] and self._held[old] <= self._absent else None

    def _other_sources(self, place: _Place, value: Value, doubt: int) -> Iterator[Remedy]:
        move = place.reader.move if place.reader and place.is_src else None
        if move is None or place.reader is None:
            return
        for seen in self._ledger.holders(value):
            if seen.step < place.reader.step and self._still_there(seen, place.reader.step):
                start = seen.offset - (place.node.offset - move.src_start)
                if new := with_source(self._facts, move, seen.space, start):
                    yield Remedy(Mistake.SOURCE, (Change(move.task, new),), value.ranks, doubt, place.node)

    def _other_destinations(self, place: _Place, value: Value, doubt: int, reduces: bool) -> Iterator[Remedy]:
        node = place.node
        for move, seen in self._ledger.carriers(value, reduces):
            if place.reader is None or seen.step <= place.reader.step:
                start = node.offset - (seen.offset - move.src_start)
                if new := with_destination(self._facts, move, node.space, start):
                    too_early = seen.step < node.step
                    yield Remedy(
                        Mistake.DESTINATION,
                        (Change(move.task, new),),
                        value.ranks,
                        doubt + 2 * too_early,
                        None if reduces else node,
                    )

    def _longer(self, place: _Place) -> Iterator[Remedy]:
        """Moves that stop just short of the byte, with all that feed them and stop short too."""
        node, before = place.node, place.reader.step if place.reader else None
        if not self._absent or not node.offset:
            return
        neighbour = self._history.origin(node.space, node.offset - 1, before) if self._is_edge(place) else None
        short = [it.move for it in neighbour.walk() if it.move and it.move.end == it.offset + 1] if neighbour else []
        ours = {it.node.move for it in self._places}
        if short := [move for move in short if move not in ours]:
            edits = tuple(
                Change(move.task, resized(self._tasks[move.task], move.size + self._wrong.size)) for move in short
            )
            yield Remedy(Mistake.TOO_SHORT, edits, _mask(self._absent))

    def _is_edge(self, place: _Place) -> bool:
        node, before = place.node, place.reader.step if place.reader else None
        writer = self._history.last_writer(node.space, node.offset - 1, before)
        return place.reader is None or (writer is not None and writer.end == node.offset)

    def _deliveries(self, place: _Place, value: Value, reduces: bool) -> Iterator[Delivery]:
        node = place.node
        before = place.reader.step if place.reader else len(self._facts.timeline)
        end, since = node.offset + self.extent, node.step + 1
        for seen in self._ledger.holders(value):
            if seen.step < before and (seen.space, seen.offset) != (node.space, node.offset):
                delta, stop = node.offset - seen.offset, min(end, node.offset + seen.room)
                yield Delivery(seen.space, node.space, delta, reduces, node.offset, stop, seen.step, since, before)

    def _still_there(self, seen: Sighting, step: int) -> bool:
        last = self._history.last_write(seen.space, seen.offset, step)
        return seen.step == (-1 if last is None else last)


def _mask(sources: frozenset[Source]) -> int:
    return sum({1 << source.rank for source in sources})
