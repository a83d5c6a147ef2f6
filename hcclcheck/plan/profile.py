"""The heights of the stack as arrays that follow a change of marks quickly.

These are floats, which guide the search. What the search finds is simulated exactly before it counts.
"""

import numpy as np
from numpy.typing import NDArray

from hcclcheck.plan.tree import CallTree

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

# With more calls than this, turning each over takes longer than starting afresh.
_MOST_SINGLE_TURNS = 48


class Profile:
    """`heights` has the stack at two moments for each call: as it starts, and at the finish of its own code."""

    def __init__(self, tree: CallTree, checkpoint: list[int]) -> None:
        count = len(tree)
        self._parent = np.array([0, *tree.parent[1:]])
        self._end = np.array(tree.end)
        calls = np.arange(count)
        self.start = calls + np.sort(self._end).searchsorted(calls, "right")
        self.finish = self.start + 2 * (self._end - calls) - 1
        self._pieces = np.zeros(2 * count)
        self._pieces[self.start] = np.array(tree.lead, float)
        self._pieces[self.finish] = np.array(tree.tail, float)
        self._checkpoint = np.array(checkpoint, float)
        plain = self._pieces.cumsum()
        self._plain_saving = plain[self.finish] - plain[self.start] - self._checkpoint
        self.reset(np.zeros(count, bool))

    def reset(self, marks: Flags) -> None:
        self.marks = marks.copy()
        stops = marks.copy()
        stops[0] = True
        around = np.where(stops, np.arange(len(marks)), self._parent)
        while not stops[around].all():
            around = around[around]
        around = around[self._parent]
        # The last moment that each call's mark bears on: the return of the nearest checkpointed call around it.
        self._reach = self.finish[around]
        marked = np.flatnonzero(marks)
        saving = self._plain_saving[marked]
        saved_inside = np.bincount(around[marked], saving, len(marks))
        pieces = self._pieces.copy()
        pieces[self.finish[marked] + 1] -= saving - saved_inside[marked]
        self.heights = pieces.cumsum()

    def turn(self, calls: list[int]) -> None:
        """Turn the marks of these calls over."""
        if len(calls) > _MOST_SINGLE_TURNS:
            self.marks[calls] ^= True
            self.reset(self.marks)
            return
        for call in calls:
            finish, inside = self.finish[call], self._reach[call + 1 : self._end[call]]
            self.heights[finish + 1 : self._reach[call] + 1] += self._change(call)
            if self.marks[call]:
                inside[inside == finish] = self._reach[call]
            else:
                np.minimum(inside, finish, out=inside)
            self.marks[call] ^= True

    def highest_if_turned(self, call: int) -> float:
        """The greatest of the heights that the call's mark bears on."""
        return float(self.heights[self.finish[call] + 1 : self._reach[call] + 1].max()) + self._change(call)

    def bearing_on(self, moment: int) -> Indices:
        """The calls whose marks bear on the height at a moment."""
        started = self.start.searchsorted(moment)
        return np.flatnonzero((self.finish[:started] < moment) & (self._reach[:started] >= moment))

    def sums_bearing(self, amounts: Floats) -> Floats:
        """For each moment, the sum of the amounts of the calls that bear on it."""
        moments = len(self.heights)
        steps = np.bincount(self.finish[1:] + 1, amounts[1:], moments + 1)
        steps -= np.bincount(self._reach[1:] + 1, amounts[1:], moments + 1)
        return steps[:moments].cumsum(dtype=np.float64)

    def savings(self, calls: Indices) -> Floats:
        """How much less each call leaves stored when it is checkpointed."""
        savings: Floats = self.heights[self.finish[calls]] - self.heights[self.start[calls]] - self._checkpoint[calls]
        return savings

    def _change(self, call: int) -> float:
        saving = float(self.heights[self.finish[call]] - self.heights[self.start[call]] - self._checkpoint[call])
        return saving if self.marks[call] else -saving
