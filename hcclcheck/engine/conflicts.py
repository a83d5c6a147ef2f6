"""Finds the accesses to the same bytes that no order separates.

The accesses to a range fall into rounds: one write, or any number of reads, or any number of reduces into it. If every
access is after all of the round before, then by transitivity no two conflict. So only those pairs are asked about.
A space in which even they are too many is left to `crowds`.
"""

from collections.abc import Mapping, Sequence
from operator import le
from typing import NamedTuple

from hcclcheck.engine.bursts import Burst, Bursts
from hcclcheck.engine.crowds import crowded_conflicts
from hcclcheck.engine.moves import Move, Touch
from hcclcheck.engine.order import Order, Question
from hcclcheck.engine.thinning import Side, thinned

# The steps that a scan may take for each access to a space, and for any space, before the space counts as crowded.
_STEPS_PER_ACCESS = 24
_FREE_STEPS = 2000
_READ, _REDUCE, _WRITE = Touch.READ, Touch.REDUCE, Touch.WRITE


class Conflict(NamedTuple):
    """`first` ran first in the schedule. In a `crowd`, each task may conflict with more tasks than are listed."""

    first: int
    second: int
    space: int
    crowd: bool


class _Scan(NamedTuple):
    conflicts: set[Conflict]
    crowded: dict[int, list[Move]]


def find_conflicts(firsts: Sequence[Move], bursts: Bursts, order: Order) -> list[Conflict]:
    """Pairs of unordered accesses, one of them a write. The list is empty only if there is no such pair.

    `firsts` are those of the bursts that run, in the schedule's order.
    """
    spaces = _by_written_space(firsts)
    conflicts, crowded = _scan(spaces, bursts.long, order)
    if bursts.long:
        # That tells only which bursts conflict. Their spaces are scanned again, move by move.
        suspects = sorted({conflict.space for conflict in conflicts} | crowded.keys())
        conflicts, crowded = _scan({space: bursts.members(spaces[space]) for space in suspects}, {}, order)
    conflicts.update(Conflict(*found, True) for found in crowded_conflicts(crowded, order))
    return sorted(conflict for conflict in conflicts if conflict.first != conflict.second)


def _scan(spaces: Mapping[int, list[Move]], bursts: Mapping[int, Burst], order: Order) -> _Scan:
    doubts: dict[int, list[Question]] = {}
    crowded: dict[int, list[Move]] = {}
    # Spaces are independent, and one at a time fits in the processor's cache.
    for space, moves in spaces.items():
        found = _doubtful_pairs(_sides(space, moves, bursts), order)
        if found is None:
            crowded[space] = moves
        elif found:
            doubts[space] = found
    failed = order.unordered(pair for pairs in doubts.values() for pair in pairs)
    conflicts = {Conflict(*pair, space, False) for space, pairs in doubts.items() for pair in pairs if pair in failed}
    return _Scan(conflicts, crowded)


def _by_written_space(timeline: Sequence[Move]) -> dict[int, list[Move]]:
    touching: dict[int, list[Move]] = {space: [] for space in sorted({move.dst for move in timeline})}
    for move in timeline:
        touching[move.dst].append(move)
        if move.src != move.dst and move.src in touching:
            touching[move.src].append(move)
    return touching


def _sides(space: int, moves: list[Move], bursts: Mapping[int, Burst]) -> list[Side]:
    sides: list[Side] = []
    for move in moves:
        if move.src == space:
            sides.append((move.task, _READ, move.src_start, move.src_end))
        if move.dst == space:
            sides.append((move.task, _REDUCE if move.reduces else _WRITE, move.start, move.end))
    return thinned(sides, bursts) if bursts and any(move.task in bursts for move in moves) else sides


def _doubtful_pairs(sides: list[Side], order: Order) -> list[Question] | None:
    """The pairs that need an order and that a short walk does not settle. None if the space is crowded."""
    starts, ends = sorted([start for _, _, start, _ in sides]), sorted([end for _, _, _, end in sides])
    if all(map(le, ends, starts[1:])):
        # No two share a byte, as in most outputs.
        return []
    # A cell is the bytes between two neighbouring ends of accesses.
    cell_at = {cut: cell for cell, cut in enumerate(sorted({*starts, *ends}))}
    # For each cell: what its current round does, the tasks of that round, and those of the round before.
    touches = [_WRITE] * len(cell_at)
    current: list[list[int]] = [[]] * len(cell_at)
    previous = current.copy()
    steps_left = _FREE_STEPS + _STEPS_PER_ACCESS * len(sides)
    lane, plainly_before = order.lane, order.plainly_before
    doubts: list[Question] = []
    # For each task, the last that it was compared with, so that the cells of one access share the answer.
    compared: dict[int, int] = {}
    for task, touch, start, end in sides:
        own_lane = lane[task]
        for cell in range(cell_at[start], cell_at[end]):
            steps_left -= 1
            if touch is not touches[cell] or touch is _WRITE:
                touches[cell], previous[cell], current[cell] = touch, current[cell], [task]
            elif touch is _READ:
                current[cell].append(task)
            elif lane[current[cell][-1]] == own_lane or order.surely_before(current[cell][-1], task):
                # This reduce can stand for the one before it, which has been checked.
                current[cell][-1] = task
                continue
            else:
                doubts.append((current[cell][-1], task))
                current[cell].append(task)
            for other in previous[cell]:
                steps_left -= 1
                if lane[other] != own_lane and compared.get(other) != task:
                    compared[other] = task
                    if not plainly_before(other, task):
                        doubts.append((other, task))
        if steps_left < 0:
            return None
    return doubts
