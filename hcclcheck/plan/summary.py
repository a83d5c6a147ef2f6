"""An outcome in the words and JSON keys that both reports share."""

from itertools import compress
from math import ceil
from typing import Any

from hcclcheck.base.limits import check_limit
from hcclcheck.base.phrases import byte_size
from hcclcheck.mesh import Mesh
from hcclcheck.plan.binomial import Binomial
from hcclcheck.plan.choices import Plan
from hcclcheck.plan.planner import Outcome
from hcclcheck.plan.step import DTYPE, Exchange, Step
from hcclcheck.plan.tree import Cost

MAX_LISTED_COLLECTIVES = 1_000_000
MAX_LISTED_STEPS = 100_000
_PREFIXES = (("E", 10**18), ("P", 10**15), ("T", 10**12), ("G", 10**9), ("M", 10**6))


def number(amount: Cost) -> int | float:
    return int(amount) if amount.denominator == 1 else float(amount)


def exact_size(size: int) -> str:
    """`2 KiB (2048 bytes)`, so that it can be given to --memory."""
    return f"{byte_size(size)} ({size} bytes)" if size >= 1024 else byte_size(size)


def cost_text(amount: Cost, unit: str) -> str:
    """`240 KiB`, `1,200 ms`, `35.62 TFLOP`, or `35.62 T` with no unit."""
    if unit == "B" and amount.denominator == 1:
        return byte_size(int(amount))
    for prefix, factor in _PREFIXES:
        if amount >= factor:
            # TFLOP reads well, and Mms does not.
            return f"{float(amount / factor):.4g} {prefix}{'' if unit.isupper() else ' '}{unit}".rstrip()
    return f"{number(amount):,} {unit}".rstrip()


def verdict(outcome: Outcome) -> str:
    """What is known about a plan that fits."""
    if outcome.optimal:
        return "optimal"
    if outcome.gap is None:
        return "greedy"
    # Rounded up, so that it stays true and never reads as 0.
    percent = ceil(outcome.gap * 10_000) / 100
    cause = "the time limit came" if outcome.timed_out else "the solver could prove no more"
    return f"gap {percent:g}% when {'it was interrupted' if outcome.interrupted else cause}"


def why_no_plan(outcome: Outcome) -> str:
    bound = exact_size(outcome.on_device(outcome.bound))
    lowest, floor = (exact_size(outcome.on_device(size)) for size in (outcome.leanest.peak, outcome.memory_floor))
    if lowest == floor:
        least = f"the least memory that works is {lowest}"
    else:
        least = f"the least memory that works is between {floor} and {lowest}, which does"
    if outcome.bound < 0:
        return f"the parameters alone take {byte_size(outcome.parameter_memory)}, more than {bound}; {least}"
    if outcome.impossible:
        return f"no choice of checkpoints fits in {bound}; {least}"
    if outcome.method != "mip":
        return f"{outcome.method} finds no plan that fits in {bound}; {least}; try --method mip"
    return f"no plan that fits in {bound} was found, and none is ruled out; {least}; try a longer --time-limit"


def outcome_json(outcome: Outcome, mesh: Mesh, share: int | None) -> dict[str, Any]:
    choices, plan = outcome.choices, outcome.plan
    step = Step(choices.tree, plan.marks, mesh.devices) if plan else None
    check_limit("collectives to list", step.total if step else 0, MAX_LISTED_COLLECTIVES)
    baselines = {method: outcome.plans[method] for method in ("lmd", "lmi")}
    return {
        "version": 1,
        "method": outcome.method,
        "memory_bound": outcome.on_device(outcome.bound),
        "parameter_memory": outcome.parameter_memory,
        **_plan_json(outcome, plan),
        "checkpointed_calls": [call for call, mark in enumerate(plan.marks) if mark] if plan else [],
        "optimal": outcome.optimal,
        "gap": None if outcome.gap is None else float(outcome.gap),
        "least_memory": None if plan else outcome.on_device(outcome.leanest.peak),
        "error": None if plan else why_no_plan(outcome),
        "baselines": {method: baseline and _plan_json(outcome, baseline) for method, baseline in baselines.items()},
        "mesh": {"devices": mesh.devices, "origin": mesh.origin, "batch_per_device": share},
        "collectives": list(map(_exchange_json, step.exchanges())) if step else [],
    }


def binomial_json(binomial: Binomial) -> dict[str, Any]:
    states = binomial.first_states()
    return {
        "version": 1,
        "method": "binomial",
        "checkpoints": states,
        "peak_memory": len(states),
        "recompute_cost": binomial.extra_steps,
        "optimal": True,
        "collectives": [],
        "schedule": list(binomial.actions()) if binomial.steps <= MAX_LISTED_STEPS else None,
    }


def _exchange_json(exchange: Exchange) -> dict[str, Any]:
    what = {"name": exchange.name, "collective": exchange.collective, "count": exchange.elements, "dtype": DTYPE}
    return what | {"call": exchange.call, "phase": exchange.phase, "data": exchange.data}


def _plan_json(outcome: Outcome, plan: Plan | None) -> dict[str, Any]:
    if plan is None:
        return {"checkpoints": [], "peak_memory": None, "recompute_cost": None, "objective": None}
    choices = outcome.choices
    names = compress(choices.tree.names, plan.marks)
    return {
        "checkpoints": list(dict.fromkeys(names) if choices.per_routine else names),
        "peak_memory": outcome.on_device(plan.peak),
        "recompute_cost": number(choices.recompute_cost(plan)),
        "objective": number(choices.objective(plan)),
    }
