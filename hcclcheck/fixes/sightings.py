"""Which input bytes each move carries, and each place holds. A fix for wrong data is derived from that."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.engine import Facts, Piece, Source
from hcclcheck.fixes.budget import Budget
from hcclcheck.model.task import INPUT


class Value(NamedTuple):
    """The byte at one offset of the inputs of some ranks, reduced if they are several."""

    call: int
    ranks: int  # a bit mask
    offset: int


class Sighting(NamedTuple):
    """A value at a byte of a space: where the move of that step reads it, or leaves it. Step -1 is the call's start."""

    space: int
    offset: int
    step: int
    room: int  # how many bytes from there on go on alike


class _Stretch(NamedTuple):
    space: int
    start: int
    end: int
    shift: int
    step: int


def value_of(call: int, sources: frozenset[Source]) -> Value | None:
    """None if there are none, or if their offsets differ."""
    offsets = {source.offset for source in sources}
    return Value(call, sum(1 << source.rank for source in sources), offsets.pop()) if len(offsets) == 1 else None


class Sightings:
    def __init__(self, facts: Facts, budget: Budget) -> None:
        self._facts, self._budget = facts, budget
        # By call and ranks: what the reduces read, and what all moves leave.
        self._read: dict[tuple[int, int], list[_Stretch]] = defaultdict(list)
        self._left: dict[tuple[int, int], list[_Stretch]] = defaultdict(list)
        replay = facts.new_replay(facts.settings)
        for step, move in enumerate(facts.timeline):
            call = facts.graph.call_of(move.task)
            if move.src_size and move.size:
                if move.reduces:
                    self._note(self._read, replay.read(move.src, move.src_start, move.src_end, call), move.src, step)
                replay.run((move,))
                self._note(self._left, replay.read(move.dst, move.start, move.end, call), move.dst, step)

    def reduced_from(self, value: Value) -> Iterator[Sighting]:
        """Where reduces read it."""
        return self._sightings(self._read, value)

    def holders(self, value: Value) -> Iterator[Sighting]:
        """Where it comes to lie, the earliest first."""
        if value.ranks.bit_count() == 1:
            region = self._facts.layout.region(value.call, value.ranks.bit_length() - 1, INPUT)
            if self._facts.layout.input_region(region.space) and 0 <= value.offset < region.size:
                yield Sighting(region.space, region.base + value.offset, -1, region.size - value.offset)
        yield from self._sightings(self._left, value)

    def parts_of(self, whole: Value) -> list[Value]:
        """The values that exist somewhere and are a part of this one, the largest first. Single ranks always do."""
        self._budget.spend(len(self._left) / 20)
        masks = {ranks for call, ranks in self._left if call == whole.call and not ranks & ~whole.ranks}
        masks.update(1 << rank for rank in range(whole.ranks.bit_length()) if whole.ranks >> rank & 1)
        parts = (whole._replace(ranks=ranks) for ranks in sorted(masks, key=lambda mask: (-mask.bit_count(), mask)))
        return [part for part in parts if any(self.holders(part))]

    def _note(self, index: dict[tuple[int, int], list[_Stretch]], pieces: list[Piece], space: int, step: int) -> None:
        self._budget.spend(len(pieces) / 2)
        for start, end, held in pieces:
            if held and held.ranks and held.mixture is None:
                index[held.call, held.ranks].append(_Stretch(space, start, end, held.shift, step))

    def _sightings(self, index: dict[tuple[int, int], list[_Stretch]], value: Value) -> Iterator[Sighting]:
        stretches = index.get((value.call, value.ranks), ())
        self._budget.spend(0.3 + len(stretches) / 100)
        for space, start, end, shift, step in stretches:
            if start <= value.offset - shift < end:
                yield Sighting(space, value.offset - shift, step, end - value.offset + shift)
