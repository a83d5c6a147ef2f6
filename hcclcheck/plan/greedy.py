"""The two greedy baselines. Both look at memory alone."""

from bisect import bisect_left
from functools import partial

from hcclcheck.plan.choices import Choices, Plan

# Ranking the choices takes a pass over the tree. Past this many visits to calls, one ranking serves several steps.
_RANKING_VISITS = 250_000
_LEAST_RANKINGS = 3
_SIMULATION_VISITS = 2_000_000


def largest_memory_decrease(choices: Choices, bound: int) -> Plan | None:
    """Start with no checkpoint, and add the one that lowers the peak most until the bound holds."""
    taken = [False] * len(choices)
    if not _fits(choices, bound, taken):
        choice = _walk(choices, bound, taken, adding=True)
        if choice is None:
            return None
        taken[choice] = True
    return choices.plan(taken)


def largest_memory_increase(choices: Choices, bound: int) -> Plan | None:
    """Start with every checkpoint, and remove the one that raises the peak most until that would break the bound."""
    taken = [True] * len(choices)
    if not _fits(choices, bound, taken):
        return None
    _walk(choices, bound, taken, adding=False)
    return choices.plan(taken)


def _walk(choices: Choices, bound: int, taken: list[bool], adding: bool) -> int | None:
    """Turn choices over in `taken`, and stop before the one that would cross the bound, which is returned."""
    rankings = max(_LEAST_RANKINGS, _RANKING_VISITS // len(choices.tree))
    stride = -(-len(choices) // rankings)

    def crosses(steps: list[int], last: int) -> bool:
        trial = taken.copy()
        for choice in steps[: last + 1]:
            trial[choice] = adding
        return _fits(choices, bound, trial) == adding

    while left := [choice for choice, state in enumerate(taken) if state != adding]:
        effects = _effects(choices, taken, left)
        steps = sorted(left, key=effects.__getitem__, reverse=not adding)[:stride]
        stop = len(steps)
        if crosses(steps, stop - 1):
            stop = bisect_left(range(stop - 1), True, key=partial(crosses, steps))
        for choice in steps[:stop]:
            taken[choice] = adding
        if stop < len(steps):
            return steps[stop]
    return None


def _effects(choices: Choices, taken: list[bool], left: list[int]) -> dict[int, tuple[int, int]]:
    """What turning each choice over does to the peak and, for ties, to the memory that its calls leave stored."""
    tree, marks = choices.tree, choices.marks(taken)
    on_peak, on_stored = tree.effects(marks)
    # The effects of a routine's calls need not add up, so they are simulated together where that is cheap.
    simulate = not choices.single and len(choices) ** 2 * len(tree) <= _SIMULATION_VISITS
    peak = tree.peak(marks) if simulate else 0
    effects = {}
    for choice in left:
        calls = choices.calls[choice]
        if simulate and len(calls) > 1:
            trial = taken.copy()
            trial[choice] = not trial[choice]
            change = tree.peak(choices.marks(trial)) - peak
        else:
            change = sum(map(on_peak.__getitem__, calls))
        effects[choice] = change, sum(map(on_stored.__getitem__, calls))
    return effects


def _fits(choices: Choices, bound: int, taken: list[bool]) -> bool:
    return choices.tree.peak(choices.marks(taken)) <= bound
