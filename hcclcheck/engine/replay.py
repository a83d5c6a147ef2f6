"""Replays the moves on semantic blocks. The cost follows the number of blocks, never of bytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import sub
from typing import NamedTuple

from hcclcheck.engine.blocks import Blocks
from hcclcheck.engine.bursts import Burst
from hcclcheck.engine.content import Content
from hcclcheck.engine.graph import Graph
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Move
from hcclcheck.engine.tiles import Tiles

# (start, end, what those bytes hold), as `Blocks` gives them.
Piece = tuple[int, int, Content | None]


@dataclass(frozen=True)
class ReplaySettings:
    # By task, the (start, end) of bytes that it writes but that mean nothing. They hold `Content.unknown`.
    unknown: Mapping[int, Sequence[tuple[int, int]]] = field(default_factory=dict)
    # Whether a reduce of undefined bytes, and one of parts of elements, gives unknown bytes too.
    undefined_gives_unknown: bool = False
    split_gives_unknown: bool = False
    # Or whether it gives the other side, as if the undefined bytes were zeros.
    undefined_is_skipped: bool = False
    # Whether to number the order of combination of each reduction.
    trees: bool = False
    # Enough to tell every fault of the standard collectives. `custom` gets as many as it needs.
    most_layers: int = 8


class Sum(NamedTuple):
    """Two trees, with `~rank` for a leaf. `other` starts `apart` bytes further into the inputs."""

    one: int
    other: int
    apart: int


class BadOperand(NamedTuple):
    """Bytes that a reduce must not combine."""

    task: int
    space: int
    start: int
    end: int
    input_offset: int | None  # None if they are undefined; else they are not whole elements


class Memory(dict[int, Blocks[Content | None] | Tiles[Content | None]]):
    """The blocks of each space."""

    def __init__(self, layout: Layout, trees: bool) -> None:
        self._layout = layout
        self._trees = trees

    def __missing__(self, space: int) -> Blocks[Content | None]:
        owner = self._layout.spaces[space]
        blocks = self[space] = Blocks(Content.zeros(0) if owner.holds_zeros else None, merge=True)
        if region := self._layout.input_region(space):
            tree = ~owner.rank if self._trees else 0
            blocks.set(
                region.base, region.end, Content(-region.base, 1 << owner.rank, None, tree, owner.call or 0, False)
            )
        return blocks

    def tiles(self, space: int) -> Tiles[Content | None]:
        """Only a space that a burst uses pays for them."""
        held = self[space]
        tiles = self[space] = held if isinstance(held, Tiles) else Tiles(held)
        return tiles


class Replay:
    def __init__(self, graph: Graph, layout: Layout, settings: ReplaySettings) -> None:
        self.memory = Memory(layout, settings.trees)
        self.bad_operands: list[BadOperand] = []
        # Equal trees get one number, and a+b is b+a.
        self.trees: dict[Sum, int] = {}
        self._graph, self._layout, self._settings = graph, layout, settings
        self._several_calls = len(graph.calls) > 1
        self._units = [trace.params.element_size for trace in graph.calls]
        custom = (len(output.sources) for trace in graph.calls for output in trace.params.outputs or ())
        self._most_layers = max([settings.most_layers, *custom])

    def run(self, moves: Iterable[Move], bursts: Mapping[int, Burst] | None = None) -> "Replay":
        """With `bursts`, each move stands for its burst."""
        memory, unknown, call = self.memory, self._settings.unknown, 0
        for move in moves:
            if self._several_calls:
                call = self._graph.run_of(move.task).call
            if bursts and move.task in bursts:
                self._run_burst(move, bursts[move.task], call)
                continue
            start, end, target, result = move.start, move.end, memory[move.dst], None
            if move.task not in unknown and move.src_end - move.src_start == end - start:
                added = memory[move.src].only(move.src_start, move.src_end)
                result = self._plain_result(move, added, target.only(start, end) if move.reduces else None, call)
            if result:
                target.set(start, end, result)
            else:
                self._run_pieces(move, call)
        return self

    def afresh(self) -> "Replay":
        """The buffers at the start, with the same settings."""
        return Replay(self._graph, self._layout, self._settings)

    def call_of(self, move: Move) -> int:
        return self._graph.call_of(move.task)

    def read(self, space: int, start: int, end: int, call: int) -> list[Piece]:
        """What an earlier call left counts as undefined."""
        pieces = self.memory[space].get(start, end)
        if not self._several_calls:
            return pieces
        if self._layout.spaces[space].holds_zeros:
            return [(start, end, Content.zeros(call))]
        return [(first, last, held if held and held.call == call else None) for first, last, held in pieces]

    def _meaningful_parts(self, move: Move) -> Iterator[tuple[int, int]]:
        start, end = move.start, min(move.end, move.src_end + move.delta)
        for first, last in [*sorted(self._settings.unknown.get(move.task, ())), (end, end)]:
            if start < min(first, end):
                yield start, min(first, end)
            start = max(start, last)

    def _run_burst(self, first: Move, burst: Burst, call: int) -> None:
        """All at once, if no move reads what another writes and each has a plain result. Else one by one."""
        by_size, tasks = burst.by_size(first.size), range(first.task, first.task + len(burst.distances))
        independent = first.src != first.dst and not (first.reduces and _may_overlap(burst.distances, max(by_size)))
        if independent and self._settings.unknown.keys().isdisjoint(tasks):
            starts = {size: [first.start + far for far in distances] for size, distances in by_size.items()}
            results = {size: self._plain_results(first, starts[size], size, call) for size in starts}
            if all(map(all, results.values())):
                for size in starts:
                    self.memory.tiles(first.dst).set_each(starts[size], size, results[size])
                return
        self.run(burst.moves(first))

    def _plain_results(self, first: Move, starts: list[int], size: int, call: int) -> list[Content | None]:
        """Of moves like this one. Neighbours mostly meet the same contents, and then share their result."""
        delta = first.delta
        added = self.memory.tiles(first.src).only_each([start - delta for start in starts] if delta else starts, size)
        old = self.memory.tiles(first.dst).only_each(starts, size) if first.reduces else [None] * len(starts)
        results: list[Content | None] = []
        for sides, alike in groupby(zip(added, old, strict=True)):
            results += [self._plain_result(first, *sides, call)] * len([*alike])
        return results

    def _plain_result(self, move: Move, added: Content | None, old: Content | None, call: int) -> Content | None:
        """Nearly always, each side is one block, and a reduce adds whole elements from one offset of the inputs.

        None if that is not so.
        """
        if not added or added.call != call:
            return None
        if delta := move.start - move.src_start:
            added = added.moved(delta)
        if not move.reduces:
            return added
        is_plain = (
            old and old.call == call
            and old.ranks and added.ranks
            and not (old.mixture or added.mixture)
            and old.shift == added.shift
            and not (move.start + old.shift) % self._units[call]
        )  # fmt: skip
        return self._sum(old, added) if old and is_plain else None

    def _run_pieces(self, move: Move, call: int) -> None:
        step, unknown = self._reduce_pieces if move.reduces else self._copy_pieces, self._settings.unknown
        if move.task not in unknown and move.size == move.src_size:
            step(move, move.start, move.end, move.delta, call)
            return
        for start, end in self._meaningful_parts(move):
            step(move, start, end, move.delta, call)
        for start, end in unknown.get(move.task, ()):
            self.memory[move.dst].set(start, end, Content.unknown(call))

    def _copy_pieces(self, move: Move, start: int, end: int, delta: int, call: int) -> None:
        put = self.memory[move.dst].set
        for first, last, held in self.read(move.src, start - delta, end - delta, call):
            put(first + delta, last + delta, held.moved(delta) if held and delta else held)

    def _reduce_pieces(self, move: Move, start: int, end: int, delta: int, call: int) -> None:
        put, src_start = self.memory[move.dst].set, start - delta
        pieces = self.read(move.src, src_start, end - delta, call)
        for first, last, held in pieces:
            begin, stop = (start, end) if len(pieces) == 1 else (first + delta, last + delta)
            src_is_sound = self._is_sound(move, move.src, (first, last, held), call, src_start)
            added = held.moved(delta) if held and delta else held
            for piece in self.read(move.dst, begin, stop, call):
                low, high, old = piece
                sound = self._is_sound(move, move.dst, piece, call, start, cut=begin) and src_is_sound
                if sound and old and added and old.ranks and added.ranks:
                    put(low, high, self._sum(old, added))
                else:
                    put(low, high, self._odd_sum(move, old, added, sound, call))

    def _sum(self, old: Content, added: Content) -> Content:
        tree = 0
        if self._settings.trees:
            apart = added.shift - old.shift
            sides = min(Sum(old.tree, added.tree, apart), Sum(added.tree, old.tree, -apart))
            tree = self.trees.setdefault(sides, len(self.trees))
        return old.plus(added, tree, self._most_layers)

    def _odd_sum(
        self, move: Move, old: Content | None, added: Content | None, sound: bool, call: int
    ) -> Content | None:
        """Of two sides that are not both plain data."""
        if any(side and side.is_unknown for side in (old, added)):
            return Content.unknown(call)
        if old is None or added is None or ((old.is_zero or added.is_zero) and not self._adds(move, call)):
            if self._settings.undefined_is_skipped:
                return old if old and old.ranks else added
            return Content.unknown(call) if self._settings.undefined_gives_unknown else None
        if not sound and self._settings.split_gives_unknown:
            return Content.unknown(call)
        if old.is_zero or added.is_zero:
            return added if old.is_zero else old
        return self._sum(old, added)

    def _adds(self, move: Move, call: int) -> bool:
        """Zero is the identity of a sum, and of no other operator."""
        return (self._graph.tasks[move.task].reduce or self._graph.calls[call].params.reduce or "sum") == "sum"

    def _is_sound(self, move: Move, space: int, piece: Piece, call: int, origin: int, cut: int = -1) -> bool:
        """`origin` is where the reduce starts. At `cut`, the other side's blocks split, and these may not."""
        start, end, held = piece
        if held is None or (held.is_zero and not self._adds(move, call)):
            self.bad_operands.append(BadOperand(move.task, space, start, end, None))
            return False
        unit = self._units[call]
        into_element = (start - origin) % unit
        if held.mixture is None and not into_element and not (held.ranks and (start + held.shift) % unit):
            return True
        if held.is_unknown:
            return True
        split = into_element and start != cut
        shifts = [layer.shift for layer in held.layers]
        odd = [shift for shift in shifts if split or (start - into_element + shift) % unit]
        if odd or split:
            self.bad_operands.append(BadOperand(move.task, space, start, end, start + (odd[0] if odd else 0)))
        return not (odd or split)


def _may_overlap(starts: Sequence[int], longest: int) -> bool:
    ordered = sorted(starts)
    least_gap: int = min(map(sub, ordered[1:], ordered))
    return least_gap < longest
