"""The search for the cheapest plan. The solver proposes and bounds; only exact simulation accepts."""

from collections.abc import Iterable
from itertools import takewhile
from math import inf
from time import monotonic

import numpy as np

from hcclcheck.plan.alike import grouped, mostly_alike
from hcclcheck.plan.choices import Choices, Plan, Taken
from hcclcheck.plan.exact import can_search, exact_search
from hcclcheck.plan.local_search import LocalSearch
from hcclcheck.plan.memory_rows import add_memory_rows
from hcclcheck.plan.profile import Floats
from hcclcheck.plan.program import Program

# Shares of the relaxation above which a choice is taken, for guesses to mend.
_ROUNDINGS = (0.5, 0.99, 0.1, 1e-6)
_MOST_SOLVES = 300
# Up to this size, ties do not slow the solver.
_FEW_CALLS = 30


class Search:
    """Afterwards `best` is the cheapest plan found, and none has a price under `floor`: inf if none fits."""

    def __init__(self, choices: Choices, bound: int, known: Iterable[Plan], deadline: float) -> None:
        self._choices, self._bound, self._deadline = choices, bound, deadline
        self._local = LocalSearch(choices, bound)
        self.best = min((plan for plan in known if plan.peak <= bound), key=_merit, default=None)
        self.floor: float = 0

    @property
    def proven(self) -> bool:
        return self.floor >= (self.best.price if self.best else inf)

    def run(self, any_plan: bool = False) -> None:
        """With `any_plan`, stop at the first that fits."""
        self._any_plan = any_plan
        choices = self._choices
        exact_first = len(choices.tree) > _FEW_CALLS and can_search(choices)
        self._mend([False] * len(choices), self._share_of_time(0.25))
        if exact_first and not self._done():
            # Where few calls are alike, the solver makes better use of the time.
            self._search_exactly(self._share_of_time(0.7 if mostly_alike(choices.tree) else 0.1))
        if not self._done():
            everything = sum(choices.prices) + choices.shared_price * len(choices.shared)
            self._program = Program(choices, self.best.price if self.best else everything)
            self._rows = add_memory_rows(self._program, choices, self._bound)
            self._relax()
        if self.best and not self._done():
            self._offer(self._local.improve(self.best.taken, self._share_of_time(0.4)))
        if not self._done():
            self._solve()
        if self.best and not any_plan:
            # A checkpoint that costs nothing is still not wanted where it is not needed.
            self._mend(self.best.taken, self._deadline)
            if exact_first:
                self.best = choices.plan_of(grouped(choices.tree, self.best.marks))

    def _relax(self) -> None:
        deadline, shares = self._share_of_time(0.4), np.zeros(len(self._choices))
        self._rows.tighten(shares)
        while (answer := self._program.relax(deadline)).shares is not None:
            shares, self.floor = answer.shares, max(self.floor, answer.floor)
            if self._done() or not self._rows.tighten(shares):
                break
        deadline = self._share_of_time(0.4)
        for threshold in _ROUNDINGS:
            if shares.any() and not self._done() and monotonic() < deadline:
                self._mend((shares > threshold).tolist(), deadline)

    def _solve(self) -> None:
        """Solve again for as long as the answer does not stand up to exact arithmetic."""
        excluded = False
        for _ in range(_MOST_SOLVES):
            start = None if excluded else self.best
            values = self._rows.values(start) if start else np.zeros(0)
            answer = self._program.solve(start.taken if start else None, values, self._share_of_time(0.97))
            # A floor above a plan that is still in the program can only be the solver's mistake.
            if not start or answer.floor <= start.price:
                self.floor = max(self.floor, answer.floor)
            plan = None if answer.shares is None else self._take(answer.shares)
            if self._done() or not answer.finished:
                return
            if answer.shares is not None and self._rows.tighten(answer.shares.round()):
                continue
            if not excluded:
                self._search_exactly(self._share_of_time(0.5))
            if self.proven or plan is None:
                return
            excluded = True
            self._program.exclude(plan.taken, self._to_blame(plan))

    def _take(self, shares: Floats) -> Plan:
        plan = self._offer((shares > 0.5).tolist())
        if plan.peak > self._bound:
            self._mend(plan.taken, self._deadline)
        return plan

    def _search_exactly(self, deadline: float) -> None:
        if self.best and can_search(self._choices):
            self.best, floor = exact_search(self._choices, self._bound, self.best, deadline)
            self.floor = max(self.floor, floor)

    def _to_blame(self, plan: Plan) -> list[int]:
        """Choices of which one must change for another plan to fit, or to be cheaper if this one fits."""
        choices, tree = self._choices, self._choices.tree
        if plan.peak <= self._bound:
            return [choice for choice, taken in enumerate(plan.taken) if taken]
        heights = tree.heights(plan.marks)
        earlier = takewhile(lambda call: heights[call] <= self._bound, tree.returns)
        least = tree.stored(tree.leanest())
        helpful = (call for call in earlier if not plan.marks[call] or tree.checkpoint[call] > least[call])
        return sorted({choices.of_call[call] for call in helpful})

    def _mend(self, guess: Taken, deadline: float) -> None:
        if monotonic() < deadline and (taken := self._local.mend(guess, deadline)) is not None:
            self._offer(taken)

    def _offer(self, taken: Taken) -> Plan:
        plan = self._choices.plan(taken)
        if plan.peak <= self._bound and (self.best is None or _merit(plan) < _merit(self.best)):
            self.best = plan
        return plan

    def _done(self) -> bool:
        return self.proven or (self._any_plan and self.best is not None) or monotonic() >= self._deadline

    def _share_of_time(self, share: float) -> float:
        now = monotonic()
        return now + share * (self._deadline - now)


def _merit(plan: Plan) -> tuple[int, int, int]:
    return plan.price, sum(plan.marks), plan.peak
