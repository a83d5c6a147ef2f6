"""Planning from start to end: the baselines, the search, and the least memory when nothing fits."""

from dataclasses import dataclass
from fractions import Fraction
from time import monotonic

from hcclcheck.plan.choices import Choices, Plan
from hcclcheck.plan.greedy import largest_memory_decrease, largest_memory_increase


@dataclass(frozen=True)
class Outcome:
    """`plans` has what each method that ran found, and None for one that found no plan.

    No plan has a price under `price_floor`. None has a peak under `memory_floor`, and `leanest` has the lowest found.
    `bound` and the peaks are those of the stack, which lies on top of `parameter_memory`.
    """

    choices: Choices
    bound: int
    method: str
    plans: dict[str, Plan | None]
    price_floor: int
    leanest: Plan
    memory_floor: int
    timed_out: bool
    interrupted: bool
    parameter_memory: int

    @property
    def plan(self) -> Plan | None:
        return self.plans[self.method]

    @property
    def optimal(self) -> bool:
        return self.plan is not None and self.plan.price <= self.price_floor

    @property
    def gap(self) -> Fraction | None:
        """The most that a better plan could save, as a share of this plan's objective."""
        if self.optimal:
            return Fraction(0)
        return 1 - Fraction(self.price_floor, self.plan.price) if self.plan and self.method == "mip" else None

    def on_device(self, height: int) -> int:
        """All that a device holds when the stack is this high."""
        return self.parameter_memory + height

    @property
    def impossible(self) -> bool:
        return self.bound < self.memory_floor


def make_plan(choices: Choices, memory: int, parameter_memory: int, method: str, time_limit: float) -> Outcome:
    """What each method finds. Only `mip` needs the solver. The baselines finish whatever the time limit."""
    deadline, bound = monotonic() + time_limit, memory - parameter_memory
    memory_floor, leanest = _lean_guess(choices)
    plans: dict[str, Plan | None] = dict.fromkeys(["mip", "lmd", "lmi"] if method == "mip" else ["lmd", "lmi"])
    price_floor, interrupted = 0, False
    if bound >= memory_floor:
        plans["lmd"] = largest_memory_decrease(choices, bound)
        plans["lmi"] = largest_memory_increase(choices, bound)
    if method == "mip" and bound >= memory_floor:
        from hcclcheck.plan.search import Search

        search = Search(choices, bound, [leanest, *filter(None, plans.values())], deadline)
        try:
            search.run()
        except KeyboardInterrupt:
            interrupted = True
        plans["mip"] = search.best
        if search.best:
            price_floor = int(min(search.floor, search.best.price))
        elif search.proven:
            memory_floor = bound + 1
    leanest = min([leanest, *filter(None, plans.values())], key=lambda plan: plan.peak)
    if method == "mip" and bound < memory_floor and not interrupted:
        memory_floor, leanest = _least_memory(choices, memory_floor, leanest, deadline)
    # The solver is stopped a little early, to leave time for checking its answer.
    timed_out = monotonic() >= deadline - 0.05 * time_limit
    return Outcome(
        choices, bound, method, plans, price_floor, leanest, memory_floor, timed_out, interrupted, parameter_memory
    )


def _lean_guess(choices: Choices) -> tuple[int, Plan]:
    """The least peak with a choice for each call, and a plan that reaches it unless a routine's calls disagree."""
    marks = choices.tree.leanest()
    guesses = {tuple(rule(marks[call] for call in calls) for calls in choices.calls) for rule in (any, all)}
    return choices.tree.peak(marks), min(map(choices.plan, sorted(guesses)), key=lambda plan: plan.peak)


def _least_memory(choices: Choices, floor: int, leanest: Plan, deadline: float) -> tuple[int, Plan]:
    """A floor under the least peak, and the leanest plan found. They close in, by searches under trial bounds."""
    from hcclcheck.plan.search import Search

    just_under = True
    while floor < leanest.peak and monotonic() < deadline:
        # Most often the leanest plan found is the leanest there is, which one trial shows.
        trial = leanest.peak - 1 if just_under else (floor + leanest.peak) // 2
        just_under = not just_under
        search = Search(choices, trial, [], deadline)
        search.run(any_plan=True)
        if search.best:
            leanest = search.best
        elif search.proven:
            floor = trial + 1
        else:
            break
    return floor, leanest
