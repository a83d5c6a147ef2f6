"""The memory bound as rows of the program.

With r for its mark and F for what its forward run stores, a call leaves (1 - r) F + r checkpoint on the stack. If F
lies between `least` and `most`, that product is the greater of two linear terms:

    F - r (most - checkpoint)        least - r (least - checkpoint)
"""

from math import gcd

import numpy as np

from hcclcheck.plan.choices import Choices, Plan
from hcclcheck.plan.profile import Floats, Profile
from hcclcheck.plan.program import Program, scale_for
from hcclcheck.plan.tree import CallTree

# Past this, the solver cannot finish even the relaxation of a program with a column for each call.
_MOST_CALLS_WITH_COLUMNS = 30_000
# Scaled sizes are rounded down to multiples of 1 / _GRAIN, and the bound gets _SLACK, both well over the tolerances.
_GRAIN = 2**6
_SLACK = 2**-4
_CUTS_A_ROUND = 64
_CUT_GRAIN = 2**20
_CUT_SLACK = 1e-5
# Of sums of floats, as a share of all that the tree stores.
_ROUND_OFF = 1e-12


def add_memory_rows(program: Program, choices: Choices, bound: int) -> "EveryHeight | BrokenHeights":
    """Adds the rows in the form that suits the tree, and returns that. The leanest marks must fit in `bound`."""
    form = EveryHeight if len(choices.tree) <= _MOST_CALLS_WITH_COLUMNS else BrokenHeights
    return form(program, choices, bound)


def _stored_range(tree: CallTree, bound: int) -> tuple[list[int], list[int]]:
    """The least and the most that each call stores in a plan that fits. The closer they are, the better the bounds."""
    leanest = tree.leanest()
    least = tree.stored(leanest)
    heights = tree.heights(leanest, least)
    most = tree.tail.copy()
    for call in range(len(tree) - 1, 0, -1):
        most[call] = min(most[call], bound - heights[call] + least[call])
        most[tree.parent[call]] += tree.lead[call] + max(most[call], tree.checkpoint[call])
    return least, most


class EveryHeight:
    """A column for each call: the height of the stack once it has returned. The root's stands for 0."""

    def __init__(self, program: Program, choices: Choices, bound: int) -> None:
        tree = choices.tree
        # A checkpoint past the bound never fits, by whatever amount.
        checkpoint = [0, *(min(size, 2 * bound + 1) for size in tree.checkpoint[1:])]
        common = gcd(*tree.lead, *tree.tail, *checkpoint) or 1
        scale = scale_for(bound // common)
        self._grain = min(scale, _GRAIN)
        step = common * scale // self._grain
        lead, tail, checkpoint = ([size // step for size in sizes] for sizes in (tree.lead, tree.tail, checkpoint))
        self._tree = tree = CallTree(tree.names, tree.parent, lead, tail, checkpoint)
        room = bound // step + (int(_SLACK * _GRAIN) if scale > 1 else 0)
        least, most = _stored_range(tree, room)

        # Where each call starts and ends: so much above the height in some column.
        count = len(tree)
        starts, ends = [(0, 0)] * count, [(0, 0)] * count
        for call in range(1, count):
            column, above = ends[tree.parent[call]]
            starts[call] = ends[call] = column, above + lead[call]
            ends[tree.parent[call]] = call, 0
        limits = [0] + [room] * (count - 1)
        rows = []
        for call, (column, above) in enumerate(ends):
            limits[column] = min(limits[column], room - above - tail[call])
            if call:
                rows.append((call, column, most[call] - checkpoint[call], above + tail[call]))
            if call and column > call:
                column, above = starts[call]
                rows.append((call, column, least[call] - checkpoint[call], above + least[call]))

        first = program.add_columns(np.array(limits) / self._grain)
        calls, earlier, savings, rises = np.array(rows).T
        columns = np.column_stack([first + calls, first + earlier, np.array(choices.of_call)[calls]])
        ones = np.ones(len(rows))
        program.add_rows(columns, np.column_stack([ones, -ones, savings / self._grain]), rises / self._grain)

    def values(self, plan: Plan) -> Floats:
        """The values that a plan gives to the columns that these rows brought."""
        stored = np.array(self._tree.stored(plan.marks))
        heights = np.array(self._tree.heights(plan.marks))
        left: Floats = np.where(plan.marks, heights - stored + self._tree.checkpoint, heights) / self._grain
        left[0] = 0
        return left

    def tighten(self, shares: Floats) -> bool:
        return False


class BrokenHeights:
    """No columns. A row bounds one height by one of the two terms of each call, and is added once it is broken."""

    def __init__(self, program: Program, choices: Choices, bound: int) -> None:
        self._program, self._tree, self._bound = program, choices.tree, float(bound)
        least, most = _stored_range(choices.tree, bound)
        self._least, self._most = np.array(least, float), np.array(most, float)
        self._checkpoint = np.array(choices.tree.checkpoint, float)
        self._of_call = np.array(choices.of_call)
        self._round_off = _ROUND_OFF * (sum(choices.tree.lead) + sum(choices.tree.tail) + self._checkpoint.sum())
        # A mark in this profile selects the second term.
        self._terms = Profile(choices.tree, least)

    def values(self, plan: Plan) -> Floats:
        return np.zeros(0)

    def tighten(self, shares: Floats) -> bool:
        """Adds rows that a solution breaks, and says whether there were any."""
        terms = self._terms
        share = np.append(shares, 0)[self._of_call]
        terms.reset(np.array(self._second_is_greater(share)))
        savings = np.where(terms.marks, self._least, self._most) - self._checkpoint
        heights = terms.heights - terms.sums_bearing(savings * share)
        added, moment = False, 0
        for part in np.array_split(heights, min(_CUTS_A_ROUND, len(heights))):
            if part.max() > self._bound:
                added |= self._add_row(moment + int(part.argmax()), savings, shares)
            moment += len(part)
        return added

    def _second_is_greater(self, share: Floats) -> list[bool]:
        tree = self._tree
        relief = (share * (self._most - self._checkpoint)).tolist()
        second = (self._least - share * (self._least - self._checkpoint)).tolist()
        stored, greater, parent, lead = list(map(float, tree.tail)), [False] * len(tree), tree.parent, tree.lead
        for call in range(len(tree) - 1, 0, -1):
            left = stored[call] - relief[call]
            if second[call] >= left:
                left, greater[call] = second[call], True
            stored[parent[call]] += lead[call] + left
        return greater

    def _add_row(self, moment: int, savings: Floats, shares: Floats) -> bool:
        calls = self._terms.bearing_on(moment)
        factors = np.bincount(self._of_call[calls], savings[calls], len(shares))
        excess = self._terms.heights[moment] - self._bound - self._round_off
        if excess <= 0:
            return False
        # A choice is whole, so saving more than could ever be needed counts for no more.
        size = excess - factors[factors < 0].sum()
        factors = np.ceil(np.minimum(factors / size, 1) * _CUT_GRAIN) / _CUT_GRAIN
        kept, least = factors != 0, excess / size - _CUT_SLACK
        if factors @ shares >= least - _CUT_SLACK:
            return False
        self._program.add_rows(np.array([np.flatnonzero(kept)]), np.array([factors[kept]]), np.array([least]))
        return True
