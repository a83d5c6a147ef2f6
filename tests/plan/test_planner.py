import json
from functools import cache
from math import comb
from random import Random

import pytest
import yaml

from tests.plan.oracle import EXAMPLE, SIZES, Machine, all_calls, every_plan, random_tree
from tests.support import ROOT, cases_of

NETWORK = """\
batch_size: 8
call:
  name: net
  memory: [0, 50, 0]
  calls:
    - {name: norm, checkpoint: 1, memory: [100], batchnorm: 16, parameters: 32}
    - {name: dense, checkpoint: 1, memory: [60], parameters: 1000}
"""


def test_the_oracle_gives_the_published_table():
    plans = every_plan(yaml.safe_load(EXAMPLE)["call"])
    table = {(): (1220, 0), (2,): (1110, 1000), (1,): (1210, 1200), (1, 2): (1110, 2200)}
    assert plans == {frozenset(calls): figures for calls, figures in table.items()}


@pytest.mark.parametrize(
    ("bound", "method", "due"),
    [
        (1220, "mip", ([], 1220, 0, True)),
        (1219, "mip", (["h"], 1110, 1000, True)),
        (1110, "mip", (["h"], 1110, 1000, True)),
        (1110, "lmi", (["g", "h"], 1110, 2200, False)),
        (1110, "lmd", (["h"], 1110, 1000, False)),
    ],
)
def test_the_example(planned, bound, method, due):
    plan = planned(EXAMPLE, bound, "--method", method)
    assert (plan["checkpoints"], plan["peak_memory"], plan["recompute_cost"], plan["optimal"]) == due


def test_an_impossible_bound_gives_the_least_that_works(planned):
    assert planned(EXAMPLE, 1109).items() >= {"exit": 1, "least_memory": 1110}.items()


@pytest.mark.parametrize("per", ["call", "routine"])
@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("as_if_huge", [False, True])
def test_the_solver_equals_brute_force(planned, monkeypatch, sizes, per, as_if_huge):
    if as_if_huge:
        monkeypatch.setattr("hcclcheck.plan.memory_rows._MOST_CALLS_WITH_COLUMNS", 0)
    for seed in range(25):
        rng = Random(seed)
        root = random_tree(rng, rng.randint(1, 8), SIZES[sizes])
        weights = rng.choice([0, 0, 3]), rng.choice([0, 0, 40])
        plans = every_plan(root, per == "routine", *weights)
        peaks = sorted({peak for peak, _ in plans.values()})
        for bound in {max(peaks[0] - 1, 0), peaks[0], rng.choice(peaks)}:
            plan = planned(root, bound, "--per", per, "--checkpoint-weight", weights[0], "--routine-weight", weights[1])
            if bound < peaks[0]:
                assert (plan["exit"], plan["least_memory"]) == (1, peaks[0]), seed
                continue
            best = min(objective for peak, objective in plans.values() if peak <= bound)
            assert plans[frozenset(plan["checkpointed_calls"])] == (plan["peak_memory"], best), seed
            assert (plan["peak_memory"] <= bound, plan["optimal"]) == (True, True), seed


def test_a_larger_tree_is_never_worse_than_a_baseline(planned):
    root = random_tree(Random(1), 300, SIZES["small"], routines=40)
    bound = Machine(root, ()).peak // 3
    plan = planned(root, bound, "--time-limit", 2)
    machine = Machine(root, plan["checkpointed_calls"])
    assert (machine.peak, machine.cost) == (plan["peak_memory"], plan["recompute_cost"])
    assert machine.peak <= bound
    assert all(plan["objective"] <= baseline["objective"] for baseline in plan["baselines"].values())
    assert plan["checkpoints"] == [all_calls(root)[number]["name"] for number in plan["checkpointed_calls"]]


@cache
def fewest_extra_steps(steps, slots):
    if steps == 1 or slots == 1:
        return steps * (steps - 1) // 2
    cuts = range(1, steps)
    return min(cut + fewest_extra_steps(steps - cut, slots - 1) + fewest_extra_steps(cut, slots) for cut in cuts)


@pytest.mark.parametrize("slots", [1, 2, 3, 5])
@pytest.mark.parametrize("steps", [1, 2, 10, 11, 37])
def test_the_binomial_schedule_is_legal_and_optimal(hccl, steps, slots):
    plan = json.loads(hccl("plan", "--steps", steps, "--slots", slots, "--format", "json").stdout)
    sweeps = next(it for it in range(1, 99) if comb(slots + it, slots) >= steps)
    assert (
        plan["recompute_cost"] == sweeps * steps - comb(slots + sweeps, sweeps - 1) == fewest_extra_steps(steps, slots)
    )
    state, stored, advanced, reversed_steps = 0, set(), 0, []
    for action, number in plan["schedule"]:
        if action == "advance":
            advanced += number - state
        else:
            assert number in stored if action == "restore" else number == state
        state = number
        if action == "store":
            stored.add(number)
        if action == "reverse":
            stored.discard(number)
            reversed_steps.append(number)
        assert len(stored) <= slots
    assert (advanced, reversed_steps) == (plan["recompute_cost"], list(range(steps))[::-1])


def test_a_device_holds_its_share_of_the_batch(planned):
    assert [planned(NETWORK, 10**6, "--devices", devices)["peak_memory"] for devices in (1, 4)] == [8 * 210, 2 * 210]
    assert planned(NETWORK, 10**6)["collectives"] == []


def test_a_rerun_repeats_the_statistics(planned):
    def collectives(bound):
        return [(it["phase"], it["call"], it["count"]) for it in planned(NETWORK, bound, "--devices", 4)["collectives"]]

    plain = [("start", "net", 1032), ("forward", "norm", 32), ("backward", "dense", 1000)]
    back = [("backward", "norm", 32), ("backward", "norm", 32)]
    assert collectives(420) == plain + back
    assert collectives(230) == [*plain, ("rerun", "norm", 32), *back]


def test_the_written_step_is_checked_in_sequence_and_timed(planned, hccl, tmp_path):
    path = tmp_path / "step.yaml"
    names = [it["name"] for it in planned(NETWORK, 230, "--devices", 4, "-o", path)["collectives"]]
    assert hccl("run", path, "--sequence", "--strict", "--no-infer").exit_code == 0
    timed = cases_of(hccl("cost", path, "--format", "json"))
    assert [case["name"] for case in timed if case["seconds"] > 0] == names


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[100, 100]", "[100]", ":7: memory: 'g' makes 1 call, so it needs 2 sizes"),
        ("      checkpoint: 1\n", "      chekpoint: 1\n", ":6: unknown key 'chekpoint'"),
        ("[1000]", "[-5]", ":9: memory"),
    ],
)
def test_a_mistake_in_the_model_has_its_line(hccl, old, new, message):
    outcome = hccl("plan", "-", "--memory", 2000, stdin=EXAMPLE.replace(old, new))
    assert (outcome.exit_code, message in outcome.stderr) == (2, True), outcome.stderr


def test_ctrl_c_gives_the_best_plan_so_far_and_writes_no_file(hccl, monkeypatch, tmp_path):
    def interrupt(_search):
        raise KeyboardInterrupt

    monkeypatch.setattr("hcclcheck.plan.search.Search.run", interrupt)
    outcome = hccl("plan", ROOT / "examples/model.yaml", "--memory", "3MiB", "-o", tmp_path / "step.yaml")
    assert (outcome.exit_code, list(tmp_path.iterdir())) == (130, [])
    assert "when it was interrupted" in outcome.stdout
