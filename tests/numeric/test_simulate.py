import sys

import pytest

from hcclcheck import build_trace, check
from hcclcheck.generate.catalog import algorithms
from hcclcheck.generate.faults import inject
from tests.support import cases_of, rule_example, yaml_text

DATA_FAULTS = ["drop-move", "shift-offset", "wrong-peer", "shorten-copy", "reduce-twice", "copy-for-reduce"]


@pytest.fixture
def simulated(hccl):
    def run(trace, *flags):
        text = trace if isinstance(trace, str) else yaml_text(trace)
        return cases_of(hccl("simulate", "-", "--format", "json", *flags, stdin=text))[0]

    return run


@pytest.mark.parametrize("collective", algorithms())
def test_every_algorithm_gives_the_numbers_of_one_device(simulated, collective):
    for algorithm in algorithms()[collective]:
        trace = build_trace(algorithm, collective, topology="2x3", count=11, ccl_size=512)
        case = simulated(trace, "--schedules", 3, "--deterministic")
        assert (case["status"], case["schedules_agree"]) == ("passed", True), algorithm


@pytest.mark.parametrize("operator", ["sum", "prod", "max", "min"])
@pytest.mark.parametrize("dtype", ["int8", "uint64", "int128", "fp16", "bfp16", "fp64", "fp8e4m3", "fp8e5m2"])
def test_each_type_and_operator(simulated, dtype, operator):
    case = simulated(
        build_trace("ring", "allreduce", ranks=3, count=50, dtype=dtype, reduce=operator), "--schedules", 1
    )
    assert case["status"] == "passed"
    assert (case["max_error"] == 0) == ("int" in dtype or operator in ("max", "min"))


@pytest.mark.parametrize("kind", [*DATA_FAULTS, "wrong-operator"])
@pytest.mark.parametrize("dtype", ["int32", "fp32"])
def test_a_data_fault_becomes_a_wrong_number(simulated, kind, dtype):
    for algorithm in ("ring", "mesh-two-shot", "nhr"):
        for seed in range(3):
            mutant = inject(build_trace(algorithm, "allreduce", ranks=4, count=40, dtype=dtype), kind, seed)
            # A mutant that only opens a race may get the right numbers in every schedule that is tried.
            due = {"failed", "inconclusive"} if "race" in check(mutant.trace, repeat=2).codes else {"failed"}
            assert simulated(mutant.trace, "--repeat", mutant.calls)["status"] in due, mutant.change


def test_a_race_has_a_seed_that_replays_it(simulated):
    case = simulated(rule_example("race"), "--schedules", 20)
    assert (case["status"], case["schedules_agree"]) == ("failed", False)
    assert simulated(rule_example("race"), "--seed", case["failing_seed"], "--schedules", 1)["status"] == "failed"
    lucky = min(set(range(20)) - set(case["wrong_seeds"]))
    assert simulated(rule_example("race"), "--seed", lucky, "--schedules", 1)["status"] == "inconclusive"


def test_a_ring_rounds_worse_than_a_tree_in_bfp16(simulated):
    ring, tree = (build_trace(name, "allreduce", ranks=32, dtype="bfp16") for name in ("ring", "rhd"))
    assert simulated(ring, "--schedules", 1)["max_error"] > 1.5 * simulated(tree, "--schedules", 1)["max_error"]


def test_ranks_that_add_in_their_own_order_differ_in_bits(simulated):
    def own_order(rank):
        shared, others = rank.ccl.at(0, rank.input.size), [(rank.id + step) % 3 for step in (1, 2)]
        rank.main.copy(rank.input, shared)
        rank.main.copy(rank.input, rank.output)
        with rank.main.handshake(lend_to=others, borrow_from=others):
            for peer in others:
                rank.main.read_reduce(peer, shared, rank.output)

    trace = build_trace(own_order, "allreduce", ranks=3)
    assert simulated(trace).items() >= {"status": "passed", "ranks_agree": False}.items()
    assert simulated(trace, "--deterministic")["status"] == "failed"


def test_a_tebibyte_needs_only_a_few_elements(simulated):
    trace = build_trace("ring", "allreduce", ranks=4, count=2**38, ccl_size=2**40)
    assert simulated(trace, "--schedules", 1)["status"] == "passed"


@pytest.mark.parametrize(
    ("command", "module", "extra"),
    [(["simulate", "--step"], "numpy", "numeric"), (["plan", "-", "--memory", 9], "highspy", "plan")],
)
def test_a_missing_extra_is_named(hccl, monkeypatch, command, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    outcome = hccl(*command, stdin="call: {name: f, memory: [1]}")
    assert (outcome.exit_code, f"hcclcheck[{extra}]" in outcome.stderr) == (2, True)
