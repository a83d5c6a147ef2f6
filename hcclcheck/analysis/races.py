"""Finds the accesses to the same bytes that no order separates.

The accesses to a range fall into rounds: one write, or any number of reads, or any number of reduces into it. If every
access is after all of the round before, then by transitivity no two conflict. So only those pairs are asked about.
"""

from collections.abc import Sequence
from typing import NamedTuple, Optional

from hcclcheck.analysis.blocks import Blocks
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.moves import Move

_READ, _REDUCE, _WRITE = range(3)
# (latest task, the others, how many). Linked, so that the two halves of a range that splits share their past.
Round = tuple[int, Optional["Round"], int]
# (the kind of the current round, that round, the round before)
_State = tuple[int, Round | None, Round | None]
_UNTOUCHED: _State = (_WRITE, None, None)
_SMALL_ROUND = 8


class Conflict(NamedTuple):
    """`first` ran first in the schedule that was tried."""

    first: int
    second: int
    space: int


def find_conflicts(execution: Execution) -> list[Conflict]:
    """Pairs of unordered accesses, one of them a write. The list is empty only if there is no such pair."""
    return _Finder(execution).run()


class _Finder:
    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._surely_before = execution.order.surely_before
        self._claims: list[tuple[Sequence[int], int]] = []
        self._claimed_spaces: list[int] = []
        # Large rounds that have been asked about, by identity. Holding the round keeps its identity unique.
        self._large: dict[int, tuple[Round, list[int]]] = {}

    def run(self) -> list[Conflict]:
        touching: dict[int, list[Move]] = {space: [] for space in sorted(self._execution.moves.written)}
        for move in self._execution.timeline:
            touching[move[4]].append(move)
            if move[1] != move[4] and move[1] in touching:
                touching[move[1]].append(move)
        # Spaces are independent, and one at a time fits in the processor's cache.
        for space, moves in touching.items():
            self._scan(space, moves)
        failed = self._execution.order.unordered(self._claims)
        pairs = {Conflict(first, self._claims[index][1], self._claimed_spaces[index]) for index, first in failed}
        return sorted(pair for pair in pairs if pair.first != pair.second)

    def _scan(self, space: int, moves: list[Move]) -> None:
        blocks, follow, join = Blocks(_UNTOUCHED, merge=False), self._follow, self._join
        for task, src, src_start, src_end, dst, start, end, reduces in moves:
            if src == space and src_start < src_end:
                join(blocks, task, space, src_start, src_end, _READ)
            if dst != space or start == end:
                continue
            if reduces:
                join(blocks, task, space, start, end, _REDUCE)
                continue
            checked = None
            for _, _, (_, current, _) in blocks.get(start, end):
                if current is not checked and current is not None:
                    follow(current, task, space)
                    checked = current
            blocks.set(start, end, (_WRITE, (task, None, 1), None))

    def _join(self, blocks: Blocks[_State], task: int, space: int, start: int, end: int, kind: int) -> None:
        known: _State | None = None
        state = _UNTOUCHED
        for first, last, old in blocks.get(start, end):
            if old is not known:
                known = old
                old_kind, current, previous = old
                if old_kind != kind or current is None:
                    state = (kind, (task, None, 1), current)
                    previous = current
                elif kind == _READ:
                    state = (kind, (task, current, current[2] + 1), previous)
                elif self._surely_before(current[0], task):
                    # This reduce can stand for the one before it, which has been checked.
                    state = (kind, (task, current[1], current[2]), previous)
                    previous = None
                else:
                    state = (kind, (task, current, current[2] + 1), previous)
                    self._claim((current[0],), task, space)
                if previous is not None:
                    self._follow(previous, task, space)
            blocks.set(first, last, state)

    def _follow(self, earlier: Round, task: int, space: int) -> None:
        """`task` has to be after every task of the round."""
        if earlier[2] > _SMALL_ROUND:
            asked = self._large.get(id(earlier))
            if asked is not None:
                # Many tasks after many: one question for each task, not for each pair.
                if not asked[1]:
                    asked[1].extend(_members(earlier))
                self._claim(asked[1], task, space)
                return
            self._large[id(earlier)] = (earlier, [])
        rest: Round | None = earlier
        while rest is not None:
            other, rest, _ = rest
            if not self._surely_before(other, task):
                self._claim((other,), task, space)

    def _claim(self, earlier: Sequence[int], task: int, space: int) -> None:
        self._claims.append((earlier, task))
        self._claimed_spaces.append(space)


def _members(rest: Round | None) -> list[int]:
    members = []
    while rest is not None:
        task, rest, _ = rest
        members.append(task)
    return members
