"""Making a guess fit, and then cheaper. On large trees the solver's bounds are good and its own plans are not."""

from time import monotonic

import numpy as np

from hcclcheck.plan.choices import Choices, Taken
from hcclcheck.plan.profile import Floats, Profile

_ALMOST_FREE = 1e-9


class LocalSearch:
    def __init__(self, choices: Choices, bound: int) -> None:
        self._choices = choices
        self._bound = float(bound)
        self._profile = Profile(choices.tree, choices.tree.checkpoint)
        self._of_call = np.array(choices.of_call)
        self._prices = np.array(choices.prices, float)
        # The choices in no shared set are in one more, which is free.
        self._set_of = np.full(len(choices), len(choices.shared))
        for number, members in enumerate(choices.shared):
            self._set_of[members] = number
        self._set_prices = np.append(np.full(len(choices.shared), float(choices.shared_price)), 0)
        self._taken = np.zeros(len(choices), bool)

    def mend(self, guess: Taken, deadline: float) -> list[bool] | None:
        """Choices near the guess that fit and have no checkpoint to spare, if they are found in time."""
        self._reset(guess)
        if not self._repair([], deadline):
            return None
        self._prune(deadline)
        return self._result()

    def improve(self, fitting: Taken, deadline: float) -> list[bool]:
        """The cheapest choices found by doing without each checkpoint, and each shared routine, in turn."""
        self._reset(fitting)
        best, price, improved = self._taken.copy(), self._price(), True
        while improved and monotonic() < deadline:
            improved = False
            for banned in [*self._choices.shared, *([choice] for choice in self._dearest_first())]:
                dropped = [choice for choice in banned if best[choice]]
                if not dropped or monotonic() >= deadline:
                    continue
                for choice in dropped:
                    self._turn(choice)
                fits = self._repair(banned, deadline)
                if fits:
                    self._prune(deadline)
                if fits and self._price() < price:
                    best, price, improved = self._taken.copy(), self._price(), True
                else:
                    self._reset(best.tolist())
        return self._result()

    def _repair(self, banned: list[int], deadline: float) -> bool:
        """Whether the plan can be made to fit. It lowers the first height too great, by most memory for the price."""
        profile, free = self._profile, np.ones(len(self._taken), bool)
        free[banned] = False
        while (excess := profile.heights.max() - self._bound) > 0:
            calls = profile.bearing_on(int((profile.heights > self._bound).argmax()))
            savings = np.bincount(self._of_call[calls], profile.savings(calls), len(free))
            # A checkpoint can be larger than what it saves, and then it is dropping it that helps.
            gains = np.where(self._taken, -savings, savings)
            useful = np.flatnonzero(free & (gains > 0))
            if not len(useful) or monotonic() >= deadline:
                return False
            prices = np.where(self._taken[useful], 0, self._added_prices()[useful]) + _ALMOST_FREE
            choice = int(useful[(np.minimum(gains[useful], excess) / prices).argmax()])
            self._turn(choice)
            free[choice] = False
        return True

    def _prune(self, deadline: float) -> None:
        for choice in self._dearest_first():
            calls = self._choices.calls[choice]
            if monotonic() >= deadline:
                return
            if len(calls) > 1:
                self._turn(choice)
                if self._profile.heights.max() > self._bound:
                    self._turn(choice)
            elif self._profile.highest_if_turned(calls[0]) <= self._bound:
                self._turn(choice)

    def _dearest_first(self) -> list[int]:
        taken = np.flatnonzero(self._taken)
        ordered: list[int] = taken[np.argsort(-self._prices[taken], kind="stable")].tolist()
        return ordered

    def _added_prices(self) -> Floats:
        if not self._choices.shared:
            return self._prices
        unpaid = self._set_prices.copy()
        unpaid[self._set_of[self._taken]] = 0
        prices: Floats = self._prices + unpaid[self._set_of]
        return prices

    def _price(self) -> float:
        return float(self._prices[self._taken].sum() + self._set_prices[np.unique(self._set_of[self._taken])].sum())

    def _turn(self, choice: int) -> None:
        self._taken[choice] ^= True
        self._profile.turn(self._choices.calls[choice])

    def _reset(self, taken: Taken) -> None:
        self._taken = np.array(taken, bool)
        self._profile.reset(np.append(self._taken, False)[self._of_call])

    def _result(self) -> list[bool]:
        taken: list[bool] = self._taken.tolist()
        return taken
