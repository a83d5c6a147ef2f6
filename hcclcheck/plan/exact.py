"""The optimum in whole numbers. It is quick on repeated layers, where ties defeat the solver.

A narrow pass finds a good plan. With that price to beat, a wider pass has few points left to keep.
"""

from itertools import combinations
from math import inf
from typing import NamedTuple

from hcclcheck.plan.choices import Choices, Plan
from hcclcheck.plan.floors import Problem
from hcclcheck.plan.fronts import OutOfTimeError, Pass

_WIDTHS = (16, 128, 4096, 65_536)
_MOST_CALLS = 20_000
# Each subset of the routines that share a weight is a search of its own.
_MOST_SHARED = 8


class Result(NamedTuple):
    """No plan has a price under `floor`."""

    best: Plan
    floor: int


def can_search(choices: Choices) -> bool:
    return choices.single and len(choices.tree) <= _MOST_CALLS and len(choices.shared) <= _MOST_SHARED


def exact_search(choices: Choices, bound: int, best: Plan, deadline: float) -> Result:
    """Improves on `best`, a plan that fits, until it is proven or the time is over."""
    floor, shared = 0, range(len(choices.shared))
    # The largest subset first, since it has the best plans and so gives the others a price to beat.
    unsettled = [paid for size in range(len(shared), -1, -1) for paid in combinations(shared, size)]
    try:
        for width in _WIDTHS:
            lost: dict[tuple[int, ...], float] = {}
            for paid in unsettled:
                weights = len(paid) * choices.shared_price
                if weights >= best.price:
                    continue
                search = Pass(_problem(choices, bound, paid), best.price - weights - 1, width, deadline)
                if marks := search.cheapest():
                    best = choices.plan_of(marks)
                lost[paid] = search.least_lost + weights
            floor = max(floor, int(min(best.price, min(lost.values(), default=inf))))
            unsettled = [paid for paid, least in lost.items() if least < best.price]
    except OutOfTimeError:
        pass
    return Result(best, floor)


def _problem(choices: Choices, bound: int, paid: tuple[int, ...]) -> Problem:
    """The problem in which, of the routines that share a weight, only those in `paid` may be checkpointed."""
    banned = {choice for number, members in enumerate(choices.shared) if number not in paid for choice in members}
    prices = [None, *(None if choice in banned else choices.prices[choice] for choice in choices.of_call[1:])]
    return Problem(choices.tree, prices, bound)
