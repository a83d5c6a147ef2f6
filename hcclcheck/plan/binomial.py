"""Binomial checkpointing (Griewank and Walther's revolve): reversing equal steps with a few slots for states.

State i is the input of step i. State 0 takes a slot too.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile
from math import comb
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit

MAX_STEPS = 10**18
MAX_SLOTS = 1_000_000


class Action(NamedTuple):
    """`store` or `restore` the state, `advance` to it, or `reverse` the step that it is the input of."""

    kind: str
    state: int


class Binomial:
    def __init__(self, steps: int, slots: int) -> None:
        if steps < 1 or slots < 1:
            raise InputError("there must be at least 1 step, and at least 1 slot for the first state")
        check_limit("steps", steps, MAX_STEPS)
        self.steps, self.slots = steps, slots
        # The last step is reversed as soon as it is reached.
        self._useful = max(1, min(slots, steps - 1))
        check_limit("slots", self._useful, MAX_SLOTS)
        self.repeats = _repeats(steps, self._useful)

    @property
    def extra_steps(self) -> int:
        """Forward steps besides the one that each reversal includes."""
        return self.repeats * self.steps - _reach(self._useful + 1, self.repeats - 1)

    def first_states(self) -> list[int]:
        """The states stored on the first way forward. The slots are never fuller than then."""
        forward = takewhile(lambda action: action.kind != "reverse", self.actions())
        return [action.state for action in forward if action.kind == "store"]

    def actions(self) -> Iterator[Action]:
        stored: list[int] = []
        state = 0
        for last in reversed(range(self.steps)):
            if stored:
                state = stored[-1]
                yield Action("restore", state)
            while state < last:
                if not stored or stored[-1] != state:
                    stored.append(state)
                    yield Action("store", state)
                state += _stride(last + 1 - state, self._useful - len(stored) + 1)
                yield Action("advance", state)
            yield Action("reverse", last)
            if stored and stored[-1] == last:
                stored.pop()


def _reach(slots: int, repeats: int) -> int:
    """The most steps that can be reversed if none is advanced over more than `repeats` times."""
    return comb(slots + repeats, repeats) if repeats >= 0 else 0


def _repeats(steps: int, slots: int) -> int:
    enough = 1
    while _reach(slots, enough) < steps:
        enough *= 2
    return bisect_left(range(enough), steps, key=lambda repeats: _reach(slots, repeats))


def _stride(steps: int, slots: int) -> int:
    """How far to go from a stored state, which has one of the slots, before the next is stored."""
    repeats = _repeats(steps, slots)
    return max(1, _reach(slots, repeats - 2), steps - _reach(slots - 1, repeats))
