"""Replays the moves on semantic blocks. The cost follows the number of blocks, never of bytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hcclcheck.analysis.blocks import Blocks
from hcclcheck.analysis.content import Content, layers_of, mixed, spoilt
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.moves import Move

Piece = tuple[int, int, Content | None]
# The two sides of a tree, with `~rank` for a leaf, and how much further into the inputs the second one starts.
Sides = tuple[int, int, int]
# Enough to tell every fault of the standard collectives; `custom` may ask for more.
_LAYERS = 8


class BadOperand(NamedTuple):
    """Bytes that a reduce must not combine."""

    task: int
    space: int
    start: int
    end: int
    input_offset: int | None  # None if they are undefined; else it is no multiple of the element size


class Memory(dict[int, Blocks[Content | None]]):
    """The blocks of each space."""

    def __init__(self, execution: Execution, trees: bool) -> None:
        self._layout = execution.layout
        self._trees = trees

    def __missing__(self, space: int) -> Blocks[Content | None]:
        blocks: Blocks[Content | None]
        blocks = self[space] = Blocks(None, merge=True)
        rank, _, call = self._layout.spaces[space]
        if defined := self._layout.input_region(space):
            blocks.set(*defined, (-defined[0], 1 << rank, None, ~rank if self._trees else 0, call or 0))
        return blocks


class Replay:
    """`spoil` names the codes whose bad operands give a spoilt result, which raises no further fault."""

    def __init__(
        self,
        execution: Execution,
        spoilt_ranges: Mapping[int, Sequence[tuple[int, int]]] | None = None,
        spoil: frozenset[str] = frozenset(),
        trees: bool = False,
        most_layers: int = _LAYERS,
    ) -> None:
        self.memory = Memory(execution, trees)
        self.bad_operands: list[BadOperand] = []
        # Equal trees get one number, and a+b is b+a.
        self.trees: dict[Sides, int] | None = {} if trees else None
        self._execution, self._graph = execution, execution.graph
        self._spoilt = spoilt_ranges or {}
        self._spoil = spoil
        traces = execution.graph.traces
        self._units = [trace.params.element_size for trace in traces]
        custom = (len(output.sources) for trace in traces for output in trace.params.outputs or ())
        self._most_layers = max([most_layers, *custom])

    def run(self, moves: Iterable[Move]) -> "Replay":
        memory, spoilt_ranges, call = self.memory, self._spoilt, 0
        several_calls = len(self._graph.traces) > 1
        for task, src, src_start, src_end, dst, start, end, reduces in moves:
            if several_calls:
                call = self._graph.run_of(task).call
            delta = start - src_start
            if task in spoilt_ranges or src_end + delta != end:
                for part in self._sound_parts(task, start, min(end, src_end + delta)):
                    self._move(task, src, dst, *part, delta, reduces, call)
                for part in spoilt_ranges.get(task, ()):
                    memory[dst].set(*part, spoilt(call))
            elif reduces or several_calls:
                self._move(task, src, dst, start, end, delta, reduces, call)
            else:
                put = memory[dst].set
                for first, last, held in memory[src].get(src_start, src_end):
                    if held is not None and delta:
                        held = (held[0] - delta, held[1], held[2], held[3], 0)
                    put(start if first == src_start else first + delta, end if last == src_end else last + delta, held)
        return self

    def of_call(self, call: int) -> "Replay":
        """A replay of that call's moves alone."""
        return Replay(self._execution, self._spoilt, self._spoil).run(self._moves_by_call[call])

    @cached_property
    def _moves_by_call(self) -> list[list[Move]]:
        moves: list[list[Move]] = [[] for _ in self._units]
        for move in self._execution.timeline:
            moves[self._graph.run_of(move[0]).call].append(move)
        return moves

    def read(self, space: int, start: int, end: int, call: int) -> list[Piece]:
        """What an earlier call left counts as undefined."""
        pieces = self.memory[space].get(start, end)
        if len(self._units) == 1:
            return pieces
        return [(first, last, held if held and held[4] == call else None) for first, last, held in pieces]

    def _sound_parts(self, task: int, start: int, end: int) -> Iterator[tuple[int, int]]:
        for first, last in [*sorted(self._spoilt.get(task, ())), (end, end)]:
            if start < min(first, end):
                yield start, min(first, end)
            start = max(start, last)

    def _move(self, task: int, src: int, dst: int, start: int, end: int, delta: int, reduces: bool, call: int) -> None:
        put = self.memory[dst].set
        src_start, src_end = start - delta, end - delta
        for first, last, held in self.read(src, src_start, src_end, call):
            moved = held if held is None or not delta else (held[0] - delta, held[1], held[2], held[3], call)
            # The move's own numbers where they fit, since those objects are shared.
            begin, stop = start if first == src_start else first + delta, end if last == src_end else last + delta
            if not reduces:
                put(begin, stop, moved)
                continue
            unit = self._units[call]
            sound = self._operand_is_sound(task, src, first, last, held, unit, src_start)
            for low, high, old in self.read(dst, begin, stop, call):
                both_sound = self._operand_is_sound(task, dst, low, high, old, unit, start, begin) and sound
                if old is None or moved is None:
                    was_spoilt = any(side is not None and not side[1] for side in (old, moved))
                    result = spoilt(call) if was_spoilt or "reduce-undefined" in self._spoil else None
                elif not old[1] or not moved[1] or (not both_sound and "misaligned" in self._spoil):
                    result = spoilt(call)
                else:
                    tree = 0 if self.trees is None else self._tree(self.trees, old, moved)
                    if old[0] == moved[0] and not old[1] & moved[1] and old[2] is None and moved[2] is None:
                        result = (old[0], old[1] | moved[1], None, tree, call)
                    else:
                        result = mixed(old, moved, self._most_layers, tree)
                put(low, high, result)

    def _operand_is_sound(
        self, task: int, space: int, start: int, end: int, held: Content | None, unit: int, origin: int, cut: int = -1
    ) -> bool:
        """`origin` is where the reduce starts. At `cut`, the other side's blocks split, and these may not."""
        if held is None:
            self.bad_operands.append(BadOperand(task, space, start, end, None))
            return False
        if not held[1] or (held[2] is None and not (start + held[0]) % unit and not (start - origin) % unit):
            return True
        element = start - (start - origin) % unit
        for shift, _ in layers_of(held):
            if (element + shift) % unit or (start != element and start != cut):
                self.bad_operands.append(BadOperand(task, space, start, end, start + shift))
                return False
        return True

    @staticmethod
    def _tree(trees: dict[Sides, int], one: Content, other: Content) -> int:
        apart = other[0] - one[0]
        return trees.setdefault(min((one[3], other[3], apart), (other[3], one[3], -apart)), len(trees))
