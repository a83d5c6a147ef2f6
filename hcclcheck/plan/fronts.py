"""One pass of the exact search: go backwards through a call, and keep each trade of memory for price that can win.

Layers that are alike make this quick. Plans that differ only in which layers they pick become one point, and the
rerun of a shape is worked out once.
"""

from collections.abc import Generator
from math import inf
from time import monotonic
from typing import NamedTuple

from hcclcheck.plan.floors import Floor, Problem

# (memory needed from here on, price, bit mask of checkpointed calls). Plain tuples, since a pass makes millions.
Point = tuple[int, int, int]
# By rising memory and falling price.
Front = list[Point]


class OutOfTimeError(Exception):
    pass


class _Run(NamedTuple):
    """A forward run of `top` that stores. The rest of the plan pays at least `spent` for it and after it."""

    top: int
    spent: int


class _Rerun(NamedTuple):
    """The front of a shape. It serves wherever the rest of the plan pays `spent` or more."""

    spent: int
    front: Front


class _Open(NamedTuple):
    """A call that the walk is inside."""

    call: int
    callees_left: list[int]
    following: Front


class Pass:
    """Looks for plans with a price up to `ceiling`, and keeps at most `width` points in a front.

    A plan that was lost for lack of width has a price of at least `least_lost`.
    """

    def __init__(self, problem: Problem, ceiling: int, width: int, deadline: float) -> None:
        self._problem, self._ceiling, self._width, self._deadline = problem, ceiling, width, deadline
        self._reruns: dict[int, _Rerun] = {}
        self.least_lost: float = inf

    def cheapest(self) -> list[bool] | None:
        """The marks of the cheapest plan found."""
        # A walk pauses for each rerun that it needs. Recursion would not reach the depth that a tree may have.
        walks = [self._walk(_Run(0, 0))]
        while walks:
            if (rerun := next(walks[-1], None)) is None:
                walks.pop()
            else:
                walks.append(self._walk(rerun))
        front = self._reruns[self._problem.shape[0]].front
        if not front:
            return None
        _, _, mask = front[-1]
        return [bool(mask >> call & 1) for call in range(len(self._problem.tree))]

    def _walk(self, run: _Run) -> Generator[_Run, None, None]:
        """Puts the run's front in `_reruns`. Its masks count from the top call."""
        tree, shape = self._problem.tree, self._problem.shape
        front = [(tree.tail[run.top], 0, 0)]
        inside = [_Open(run.top, list(tree.callees(run.top)), front)]
        while len(inside) > 1 or inside[0].callees_left:
            if monotonic() >= self._deadline:
                raise OutOfTimeError
            if front and inside[-1].callees_left:
                callee = inside[-1].callees_left.pop()
                inside.append(_Open(callee, list(tree.callees(callee)), front))
                front = _shifted(front, tree.tail[callee], 0)
                continue
            if len(inside) == 1:
                break
            call, _, following = inside.pop()
            floor = self._problem.floor_before(call, run.top)
            checkpointed = yield from self._checkpointed(call, following, floor, run)
            front = _shifted(front + checkpointed, tree.lead[call], 0)
            # A front that has not grown can wait to be pruned, until the walk is back in the top call.
            if checkpointed or len(inside) == 1:
                front = self._narrowed(self._promising(sorted(front), floor, run.spent))
        self._reruns[shape[run.top]] = _Rerun(run.spent, front)

    def _checkpointed(self, call: int, following: Front, floor: Floor, run: _Run) -> Generator[_Run, None, Front]:
        tree, own_price, shape = self._problem.tree, self._problem.prices[call], self._problem.shape[call]
        if own_price is None:
            return []
        lead = tree.lead[call]
        kept = self._promising(_shifted(following, lead + tree.checkpoint[call], own_price), floor, run.spent)
        if not kept:
            return []
        rest = [(need - lead, price, mask) for _, (need, price, mask) in kept]
        _, least_price, _ = rest[-1]
        spent = run.spent + least_price
        if shape not in self._reruns:
            yield _Run(call, spent)
        elif self._reruns[shape].spent > spent:
            # That front left out points that can win here. This one serves every call of the shape.
            yield _Run(call, own_price)
        return _combined(self._reruns[shape].front, rest, call - run.top)

    def _promising(self, points: Front, floor: Floor, spent: int) -> list[tuple[int, Point]]:
        """The sorted points that no other beats and that can stay under the ceiling, each with its least price."""
        bound, rates, scale = self._problem.bound, self._problem.rates, self._problem.scale
        totals, last = floor.totals, len(rates) - 1
        kept, best_rate, to_beat = [], 0, self._ceiling + 1
        for point in points:
            need, price, _ = point
            if price >= to_beat:
                continue
            to_beat, room = price, bound - need
            if room < floor.stored:
                break
            earlier = totals[best_rate] - rates[best_rate] * room
            # With less room, the best rate can only be higher.
            while best_rate < last and (higher := totals[best_rate + 1] - rates[best_rate + 1] * room) >= earlier:
                best_rate, earlier = best_rate + 1, higher
            least = spent + price - (-earlier // scale)
            if least <= self._ceiling:
                kept.append((least, point))
        return kept

    def _narrowed(self, rated: list[tuple[int, Point]]) -> Front:
        if len(rated) <= self._width:
            return [point for _, point in rated]
        rated.sort()
        least, _ = rated[self._width]
        self.least_lost = min(self.least_lost, least)
        return sorted(point for _, point in rated[: self._width])


def _shifted(front: Front, size: int, added_price: int) -> Front:
    return [(need + size, price + added_price, mask) for need, price, mask in front] if size or added_price else front


def _combined(rerun: Front, rest: Front, place: int) -> Front:
    """The front of a rerun with what follows it. They are never on the stack together, so each may fill it."""
    front, first, second = [], len(rerun) - 1, len(rest) - 1
    while first >= 0 and second >= 0:
        own_need, own_price, own_mask = rerun[first]
        need, price, mask = rest[second]
        front.append((max(own_need, need), own_price + price, (own_mask | 1) << place | mask))
        if own_need >= need:
            first -= 1
        else:
            second -= 1
    return front
