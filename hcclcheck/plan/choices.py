"""What is to be chosen, what a choice costs, and a plan as a checked answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress
from math import gcd, lcm

from hcclcheck.plan.tree import CallTree, Cost, Marks

# For each choice, whether it is taken.
Taken = Sequence[bool]


@dataclass(frozen=True)
class Plan:
    """`peak` comes from the tree's own simulation, never from a solver. `price` is in the `unit` of its choices."""

    taken: Taken
    marks: Marks
    peak: int
    price: int


@dataclass(frozen=True)
class Choices:
    """The yes-or-no choices of a tree: one for each call below the root, or for each routine."""

    tree: CallTree
    per_routine: bool = False
    checkpoint_weight: Cost = 0
    routine_weight: Cost = 0

    def __len__(self) -> int:
        return len(self.calls)

    @cached_property
    def calls(self) -> list[list[int]]:
        """The calls that each choice checkpoints."""
        return self._by_routine if self.per_routine else [[call] for call in range(1, len(self.tree))]

    @cached_property
    def of_call(self) -> list[int]:
        """The choice of each call. The root has the number after the last."""
        choice_of = [len(self)] * len(self.tree)
        for choice, calls in enumerate(self.calls):
            for call in calls:
                choice_of[call] = choice
        return choice_of

    @cached_property
    def shared(self) -> list[list[int]]:
        """The sets of several choices that pay the routine weight once among them."""
        if self.per_routine or not self.routine_weight:
            return []
        return [[self.of_call[call] for call in calls] for calls in self._by_routine if len(calls) > 1]

    @cached_property
    def unit(self) -> Fraction:
        """The greatest number of which every objective is a whole multiple."""
        amounts = {*self._amounts, self.routine_weight if self.shared else 0}
        numerator = gcd(*(amount.numerator for amount in amounts))
        return Fraction(numerator or 1, lcm(*(amount.denominator for amount in amounts)))

    @cached_property
    def prices(self) -> list[int]:
        """What each choice adds to the objective by itself, in units."""
        above, below = self.unit.as_integer_ratio()
        return [amount * below // above for amount in self._amounts]

    @cached_property
    def shared_price(self) -> int:
        return self.routine_weight // self.unit if self.shared else 0

    @property
    def single(self) -> bool:
        """Whether every choice is about one call."""
        return len(self) == len(self.tree) - 1

    def marks(self, taken: Taken) -> list[bool]:
        return list(map([*taken, False].__getitem__, self.of_call))

    def plan(self, taken: Taken) -> Plan:
        marks = self.marks(taken)
        opened = sum(any(taken[choice] for choice in choices) for choices in self.shared)
        price = sum(compress(self.prices, taken)) + opened * self.shared_price
        return Plan(taken, marks, self.tree.peak(marks), price)

    def plan_of(self, marks: Marks) -> Plan:
        return self.plan([marks[calls[0]] for calls in self.calls])

    def checkpointed_routines(self, plan: Plan) -> Counter[str]:
        return Counter(compress(self.tree.names, plan.marks))

    def recompute_cost(self, plan: Plan) -> Cost:
        return sum(compress(self.tree.cost, plan.marks))

    def objective(self, plan: Plan) -> Cost:
        return plan.price * self.unit

    @cached_property
    def _by_routine(self) -> list[list[int]]:
        calls: dict[str, list[int]] = {}
        for call in range(1, len(self.tree)):
            calls.setdefault(self.tree.names[call], []).append(call)
        return list(calls.values())

    @cached_property
    def _amounts(self) -> list[Cost]:
        names, cost = self.tree.names, self.tree.cost
        uses = Counter(names[1:])
        return [
            sum(map(cost.__getitem__, calls))
            + len(calls) * self.checkpoint_weight
            + (self.routine_weight if uses[names[calls[0]]] == len(calls) else 0)
            for calls in self.calls
        ]
