"""Times `hcclcheck plan` on large seeded call trees: python benchmarks/plan_trees.py [NAME...]

The time is that of the whole command, from reading the file to printing JSON.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hcclcheck.plan.model_file import read_model

Call = dict[str, Any]


def random_calls(rng: random.Random, count: int = 10_000) -> Call:
    """Each call is a routine of its own, made by any earlier call."""
    calls: list[Call] = []
    for number in range(count):
        call = {"name": f"c{number}", "checkpoint": rng.randint(1, 20), "memory": [rng.randint(1, 100)]}
        if calls:
            attach(rng.choice(calls), call, rng.randint(1, 100))
        calls.append(call)
    return calls[0]


def program_run(rng: random.Random, count: int = 443_000, routines: int = 2_717) -> Call:
    """A run of a program with a fixed call graph. Sizes vary from call to call, so no two subtrees are alike."""
    first_caller = [0, *(rng.randrange(routine) for routine in range(1, routines))]
    callees: list[list[int]] = [[] for _ in range(routines)]
    for routine in range(1, routines):
        for caller in {first_caller[routine], *(rng.randrange(routine) for _ in range(rng.randrange(3)))}:
            callees[caller].append(routine)
    typical = [(rng.lognormvariate(4, 1.5), rng.lognormvariate(2, 1)) for _ in range(routines)]
    calls: list[tuple[int, Call]] = []

    def size(routine: int, kind: int) -> int:
        return 8 * round(typical[routine][kind] * rng.uniform(0.5, 1.5))

    def add(routine: int, caller: int | None) -> None:
        call = {"name": f"r{routine}", "checkpoint": size(routine, 1), "memory": [size(routine, 0)]}
        if caller is not None:
            attach(calls[caller][1], call, size(calls[caller][0], 0))
        calls.append((routine, call))

    for routine in range(routines):
        add(routine, first_caller[routine] if routine else None)
    while len(calls) < count:
        caller = rng.randrange(len(calls))
        if options := callees[calls[caller][0]]:
            add(rng.choice(options), caller)
    return calls[0][1]


def layers(rng: random.Random, count: int, parts: int = 12) -> Call:
    """One layer, repeated. It has two blocks of `parts / 2` calls, whose sizes have no common factor."""

    def call(name: str, callees: list[Call]) -> Call:
        cost = sum(callee["cost"] for callee in callees) or rng.randint(10**7, 10**12)
        memory = [0] * len(callees) + [rng.randint(10**7, 3 * 10**8)]
        return {
            "name": name,
            "checkpoint": rng.randint(10**7, 4 * 10**7),
            "cost": cost,
            "memory": memory,
            "calls": callees,
        }

    blocks = [call(name, [call(f"{name}{part}", []) for part in range(parts // 2)]) for name in ("attn", "mlp")]
    return call("net", [call("embed", []), call("layer", blocks) | {"repeat": count}, call("head", [])])


def attach(caller: Call, callee: Call, stored_after: int) -> None:
    caller.setdefault("calls", []).append(callee)
    caller["memory"].append(stored_after)


class Case(NamedTuple):
    make: Callable[[random.Random], Call]
    share: float  # of the memory that the step needs with no checkpoint
    flags: tuple[str, ...] = ()


CASES = {
    "calls": Case(random_calls, 0.3),
    "calls-tight": Case(random_calls, 0.02),
    "routines": Case(program_run, 0.3, ("--per", "routine")),
    "layers": Case(partial(layers, count=96), 0.3),
    "layers-tight": Case(partial(layers, count=96), 0.04),
    "layers-many": Case(partial(layers, count=500), 0.3),
}


def write_model(case: Case, path: Path) -> int:
    """Returns the bound."""
    path.write_text(json.dumps({"call": case.make(random.Random(1))}).replace('{"name"', '\n{"name"'))
    tree = read_model(str(path)).tree
    return int(case.share * tree.peak([False] * len(tree)))


def measure(name: str, path: Path) -> None:
    case = CASES[name]
    bound = write_model(case, path)
    command = [sys.executable, "-m", "hcclcheck", "plan", str(path), f"--memory={bound}", "--format=json", *case.flags]
    start, before = time.monotonic(), os.times()
    plan = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    wall, after = time.monotonic() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    baselines = ", ".join(f"{method} {it and it['recompute_cost']}" for method, it in plan["baselines"].items())
    print(f"{name}: {wall:.1f} s, {cpu:.1f} s CPU; cost {plan['recompute_cost']}, gap {plan['gap']:.2%}; {baselines}")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"unknown case {', '.join(sorted(unknown))}; the cases are {', '.join(CASES)}")
    with tempfile.TemporaryDirectory() as folder:
        for chosen in sys.argv[1:] or CASES:
            measure(chosen, Path(folder, "model.json"))
