"""The choices as a mixed integer program on HiGHS: the objective, and the solver's answers with their tolerance.

Every rounding loosens the program, so that its lower bounds hold for the exact problem. Its solutions may not fit.
"""

from collections.abc import Sequence
from math import ceil, inf, isfinite
from time import monotonic
from typing import Any, NamedTuple

import highspy
import numpy as np

from hcclcheck.plan.choices import Choices, Taken
from hcclcheck.plan.profile import Floats, Indices

# The solver's tolerances are absolute, about 1e-6, so numbers are scaled to stay below this.
LARGEST = 2**20
_RELATIVE_DOUBT = 1e-7
_ABSOLUTE_DOUBT = 1e-3


class Answer(NamedTuple):
    """`shares` has a number from 0 to 1 for each choice. No solution has a price under `floor`."""

    shares: Floats | None
    floor: float
    finished: bool


def scale_for(largest: int) -> int:
    """A power of two, so that dividing by it is exact."""
    return 1 << (largest // LARGEST).bit_length()


class Program:
    """Its first columns are the choices. `ceiling` is a price that no useful solution passes."""

    def __init__(self, choices: Choices, ceiling: int) -> None:
        self._choices = choices
        self._scale = scale_for(ceiling)
        self._integer = False
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call, unused-ignore]
        self._highs.HandleUserInterrupt = True
        self._set(output_flag=False, mip_rel_gap=0.0, mip_abs_gap=0.0)
        prices = [*choices.prices, *[choices.shared_price] * len(choices.shared)]
        self._binaries = np.arange(len(prices))
        self.add_columns(np.ones(len(prices)))
        costs = np.array([min(price, ceiling + 1) / self._scale for price in prices])
        self._highs.changeColsCost(len(prices), self._binaries, costs)
        pairs = [(column, choice) for column, members in enumerate(choices.shared, len(choices)) for choice in members]
        if pairs:
            self.add_rows(np.array(pairs), np.tile([1.0, -1.0], (len(pairs), 1)), np.zeros(len(pairs)))

    def add_columns(self, most: Floats) -> int:
        """Adds variables from 0 to `most`, and returns the number of the first."""
        first: int = self._highs.getNumCol()
        self._highs.addVars(len(most), np.zeros(len(most)), most)
        return first

    def add_rows(self, columns: Indices, factors: Floats, least: Floats) -> None:
        """Adds `factors[i] . columns[i] >= least[i]` for each i."""
        count, width = columns.shape
        starts = np.arange(count) * width
        self._highs.addRows(count, least, np.full(count, inf), columns.size, starts, columns.ravel(), factors.ravel())

    def exclude(self, taken: Taken, among: Sequence[int]) -> None:
        """Rules out every solution that agrees with `taken` on these choices."""
        states = np.array(taken, bool)[list(among)]
        self.add_rows(np.array([among], np.intp), np.array([1.0 - 2 * states]), np.array([1.0 - states.sum()]))

    def relax(self, deadline: float) -> Answer:
        """Solves with choices that may be taken in part. It comes before any call of `solve`."""
        if self._run(deadline) != highspy.HighsModelStatus.kOptimal:
            return Answer(None, 0, False)
        return Answer(self._shares(), self._floor(self._highs.getInfo().objective_function_value), True)

    def solve(self, start: Taken | None, heights: Floats, deadline: float) -> Answer:
        """The best answer with whole choices. `heights` are the values of the added columns that go with `start`."""
        if not self._integer:
            self._integer = True
            count = len(self._binaries)
            self._highs.changeColsIntegrality(count, self._binaries, np.ones(count, np.uint8))
        self._highs.clearSolver()
        if start is not None:
            opened = [any(start[choice] for choice in members) for members in self._choices.shared]
            values = np.concatenate([np.array([*start, *opened], float), heights])
            self._highs.setSolution(len(values), np.arange(len(values)), values)
        status, statuses = self._run(deadline), highspy.HighsModelStatus
        if status == statuses.kInfeasible:
            return Answer(None, inf, True)
        if status not in (statuses.kOptimal, statuses.kTimeLimit):
            return Answer(None, 0, False)
        info = self._highs.getInfo()
        fits = info.primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible
        return Answer(self._shares() if fits else None, self._floor(info.mip_dual_bound), status == statuses.kOptimal)

    def _run(self, deadline: float) -> highspy.HighsModelStatus:
        left = deadline - monotonic()
        if left <= 0:
            return highspy.HighsModelStatus.kNotset
        # For a linear program the limit counts the time of earlier runs too.
        self._set(time_limit=left + (0 if self._integer else self._highs.getRunTime()))
        # In a thread, so that Ctrl-C is heard.
        thread = self._highs.startSolve()
        try:
            thread.join()
        except KeyboardInterrupt:
            self._highs.cancelSolve()
            self._highs.wait()
            raise
        status: highspy.HighsModelStatus = self._highs.getModelStatus()
        return status

    def _shares(self) -> Floats:
        return np.array(self._highs.getSolution().col_value[: len(self._choices)])

    def _floor(self, bound: float) -> int:
        if not isfinite(bound):
            return 0
        return max(0, ceil((bound * (1 - _RELATIVE_DOUBT) - _ABSOLUTE_DOUBT) * self._scale))

    def _set(self, **options: bool | float) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)
