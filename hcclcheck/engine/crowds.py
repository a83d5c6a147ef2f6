"""Conflicts in spaces where very many accesses each meet very many others.

Each access gets a bit, and the bits flow along all order. What a later access overlaps is a mask of bits too, so one
step compares it with thousands of earlier ones. The pairs can be too many to list. Each access that has a conflict is
in at least one pair.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter, or_

from hcclcheck.engine.moves import Access, Move, Touch
from hcclcheck.engine.order import Order


def crowded_conflicts(spaces: Mapping[int, Sequence[Move]], order: Order) -> Iterator[tuple[int, int, int]]:
    """(first task, second task, space). The moves of each space are in the schedule's order."""
    batch: list[_Group] = []
    used = 0
    for space, moves in spaces.items():
        sides = (access for move in moves for access in (move.reading, move.writing))
        accesses = [access for access in sides if access.space == space and access.start < access.end]
        for first in range(0, len(accesses), order.batch):
            batch.append(_Group(accesses, first, order.batch, used))
            used += len(batch[-1].members)
            if used >= order.batch:
                yield from _conflicts(batch, order)
                batch, used = [], 0
    yield from _conflicts(batch, order)


class _Group:
    """Consecutive accesses of one space. In the flow, their bits start at `first_bit`."""

    def __init__(self, accesses: list[Access], first: int, size: int, first_bit: int) -> None:
        self.members = accesses[first : first + size]
        self.followers = accesses[first:]
        self.first_bit = first_bit
        self._starts, self._starting = _masks_in_order(self.members, "start")
        self._ends, self._ending = _masks_in_order(self.members, "end")
        self._with = {touch: _mask_of(self.members, touch) for touch in Touch}
        # For each two kinds of access, the members that are in a pair already.
        self._listed = {(one, other): 0 for one in Touch for other in Touch}

    def conflicts(self, index: int, before: int) -> Iterator[int]:
        """Tasks that conflict with `followers[index]`, given the bits of all members that are before it."""
        access = self.followers[index]
        overlapping = self._starting[bisect_left(self._starts, access.end)]
        overlapping ^= self._ending[bisect_right(self._ends, access.start)]
        if index < len(self.members):
            overlapping &= (1 << index) - 1
        unordered = overlapping & ~(before >> self.first_bit)
        for touch in Touch if unordered else ():
            rivals = unordered & self._with[touch]
            if not rivals or (touch is Touch.READ and access.touch is Touch.READ):
                continue
            chosen = rivals & ~self._listed[touch, access.touch] or 1 << (rivals.bit_length() - 1)
            self._listed[touch, access.touch] |= chosen
            while chosen:
                bit = chosen.bit_length() - 1
                chosen ^= 1 << bit
                yield self.members[bit].task


def _conflicts(batch: list[_Group], order: Order) -> Iterator[tuple[int, int, int]]:
    seeds: dict[int, int] = {}
    probes: dict[int, list[tuple[_Group, int]]] = {}
    for group in batch:
        for bit, access in enumerate(group.members, group.first_bit):
            seeds[access.task] = seeds.get(access.task, 0) | 1 << bit
        for index, access in enumerate(group.followers):
            probes.setdefault(access.task, []).append((group, index))
    for task, before in order.seeds_before(seeds, probes) if batch else ():
        # The two sides of one move need no order.
        before |= seeds.get(task, 0)
        for group, index in probes[task]:
            for first in group.conflicts(index, before):
                yield first, task, group.members[0].space


def _masks_in_order(members: list[Access], edge: str) -> tuple[list[int], list[int]]:
    """That edge of each member, sorted, and for each k the mask of the members with the first k of them."""
    ordered = sorted((attrgetter(edge)(access), bit) for bit, access in enumerate(members))
    return [at for at, _ in ordered], list(accumulate((1 << bit for _, bit in ordered), or_, initial=0))


def _mask_of(members: list[Access], touch: Touch) -> int:
    return int("".join("01"[access.touch is touch] for access in reversed(members)), 2)
