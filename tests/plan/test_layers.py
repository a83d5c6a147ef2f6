"""Models whose layers are alike: the exact search, `repeat`, parameter memory, and the folded report."""

import json
from math import inf
from random import Random

import pytest

from hcclcheck.plan.alike import grouped
from hcclcheck.plan.choices import Choices
from hcclcheck.plan.exact import exact_search
from hcclcheck.plan.model_file import read_model
from tests.plan.oracle import EXAMPLE, SIZES, Machine, every_plan, random_layers, written_out

TRANSFORMER = """\
batch_size: 8
call:
  name: transformer
  memory: [0, 0, 0, 0]
  calls:
    - {name: embed, checkpoint: 32KiB, memory: [32MiB], parameters: 131072000, cost: 16777216}
    - name: layer
      repeat: 32
      checkpoint: 32MiB
      cost: 1932869500928
      memory: [0, 0, 0, 0, 0]
      calls:
        - &norm {name: rmsnorm, checkpoint: 32MiB, memory: [64MiB], parameters: 4096, cost: 67108864}
        - {name: attn, checkpoint: 32MiB, memory: [160MiB], parameters: 67108864, cost: 824633720832}
        - *norm
        - {name: mlp, checkpoint: 32MiB, memory: [290MiB], parameters: 135266304, cost: 1108101562368}
    - {name: head, checkpoint: 32MiB, memory: [500MiB], parameters: 131072000, cost: 1073741824000}
"""
WITH_PARAMETERS = "batch_size: 2\n" + EXAMPLE.replace("memory: [1000]", "memory: [1000], parameters: 101")


@pytest.fixture
def tree_of(tmp_path):
    def read(root):
        (tmp_path / "model.json").write_text(json.dumps({"call": root}))
        return read_model(str(tmp_path / "model.json")).tree

    return read


def numbers(marks):
    return frozenset(call for call, mark in enumerate(marks) if mark)


@pytest.mark.parametrize("widths", [(1,), (1, 2, 4096)], ids=["cut-short", "whole"])
@pytest.mark.parametrize("sizes", SIZES)
def test_the_exact_search_equals_brute_force(tree_of, monkeypatch, sizes, widths):
    monkeypatch.setattr("hcclcheck.plan.exact._WIDTHS", widths)
    for seed in range(40):
        rng = Random(seed)
        root = random_layers(rng, SIZES[sizes], most_calls=10)
        weights = rng.choice([0, 0, 3]), rng.choice([0, 0, 40])
        plans = every_plan(written_out(root), False, *weights)
        choices = Choices(tree_of(root), False, *weights)
        leanest = choices.plan_of(choices.tree.leanest())
        peaks = sorted({peak for peak, _ in plans.values()})
        for bound in {peaks[0], *rng.choices(peaks, k=5)}:
            optimum = min(objective for peak, objective in plans.values() if peak <= bound)
            best, floor = exact_search(choices, bound, leanest, inf)
            peak, objective = plans[numbers(best.marks)]
            assert peak <= bound, seed
            assert floor * choices.unit <= optimum <= objective, seed
            assert floor == best.price or widths == (1,), seed


def test_the_exact_search_equals_the_solver_on_larger_models(planned, monkeypatch):
    for seed in range(12):
        rng = Random(seed)
        root = random_layers(rng, SIZES["small"], most_calls=28)
        bound = Machine(written_out(root), ()).peak * 2 // 3
        solved = planned(root, bound)
        with monkeypatch.context() as patch:
            patch.setattr("hcclcheck.plan.search._FEW_CALLS", 0)
            searched = planned(root, bound)
        assert (searched["objective"], searched["optimal"]) == (solved["objective"], solved["optimal"]), seed


def test_grouping_keeps_the_cost_and_never_raises_the_peak(tree_of):
    for seed in range(200):
        rng = Random(seed)
        root = written_out(random_layers(rng, SIZES["small"], most_calls=40))
        tree = tree_of(root)
        marks = [False, *(rng.random() < 0.5 for _ in range(len(tree) - 1))]
        before, after = Machine(root, numbers(marks)), Machine(root, numbers(grouped(tree, marks)))
        assert (after.cost, after.peak <= before.peak) == (before.cost, True), seed


@pytest.mark.parametrize("flags", [(), ("--routine-weight", "1e11")])
def test_a_transformer_is_proven_without_the_solver(planned, monkeypatch, flags):
    monkeypatch.delattr("hcclcheck.plan.search.Program")
    plan = planned(TRANSFORMER, "8GiB", "--devices", 8, *flags)
    assert plan["optimal"]
    assert flags or plan["recompute_cost"] == 35618113454080


def test_repeat_equals_writing_the_calls_out(tree_of):
    for seed in range(100):
        root = random_layers(Random(seed), SIZES["small"], most_calls=60)
        assert tree_of(root) == tree_of(written_out(root)), seed


def test_memory_may_have_a_size_for_every_copy(tree_of):
    callee = {"name": "g", "checkpoint": 1, "memory": [5], "repeat": 3}
    tree = tree_of({"name": "f", "memory": [1, 2, 3, 4], "calls": [callee]})
    assert (tree.lead[1:], tree.tail[0]) == ([1, 2, 3], 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeat: 32", "repeat: 0", ":8: repeat: it must be at least 1"),
        ("repeat: 32", "repeat: 2.5", ":8: repeat: '2.5' is not a whole number"),
        ("repeat: 32", "repeat: 1e18", ":8: with 'repeat', the model is past the limit of 1,000,000 calls"),
        ("name: attn,", "name: attn, repeat: 40000,", ":14: with 'repeat', the model is past the limit"),
        ("repeat: 32", "times: 32", ":8: unknown key 'times' in a call; did you mean 'repeat'?"),
        ("name: transformer", "name: transformer\n  repeat: 2", ":4: repeat: the root runs once"),
        ("[0, 0, 0, 0]", "[0, 0]", ":4: memory: 'transformer' lists 3 calls, so it needs 4 sizes"),
        ("batch_size: 8", "bytes_per_parameter: -2", ":1: bytes_per_parameter: "),
        (
            "repeat: 32",
            "bytes_per_parameter: 2",
            ":8: unknown key 'bytes_per_parameter' in a call; it belongs at the top",
        ),
        ("batch_size: 8", "cost_unit: [ms]", ":1: cost_unit: "),
    ],
)
def test_a_mistake_has_its_line(hccl, old, new, message):
    outcome = hccl("plan", "-", "--memory", "8GiB", stdin=TRANSFORMER.replace(old, new))
    assert (outcome.exit_code, message in outcome.stderr) == (2, True), outcome.stderr


def test_parameters_count_against_the_bound_once_for_the_whole_batch(planned):
    model = "bytes_per_parameter: 5.5\n" + WITH_PARAMETERS
    due = {"parameter_memory": 556, "memory_bound": 2996, "peak_memory": 2 * 1220 + 556, "checkpoints": []}
    assert planned(model, 2996).items() >= due.items()
    assert planned(model, 2995)["checkpoints"] == ["h"]
    assert planned(model, 2995)["baselines"]["lmd"]["peak_memory"] == 2 * 1110 + 556
    assert planned(WITH_PARAMETERS, 2440).items() >= {"parameter_memory": 0, "peak_memory": 2440}.items()


@pytest.mark.parametrize("per", ["call", "routine"])
@pytest.mark.parametrize(("bound", "cause"), [(2775, "no choice of checkpoints"), (500, "the parameters alone")])
def test_the_least_memory_includes_the_parameters(planned, bound, cause, per):
    plan = planned("bytes_per_parameter: 5.5\n" + WITH_PARAMETERS, bound, "--per", per)
    assert (plan["exit"], plan["least_memory"]) == (1, 2776)
    assert plan["error"].startswith(cause)
    assert "2776 bytes" in plan["error"]


def test_the_report_has_units_and_folds_equal_rows(hccl):
    text = hccl("plan", "-", "--memory", "8GiB", "--devices", 8, stdin="cost_unit: FLOP\n" + TRANSFORMER).stdout
    assert "35.62 TFLOP" in text
    assert "layer x 18  checkpointed: keeps 32 MiB, and its rerun stores 578 MiB" in text
    assert "more calls" not in text
