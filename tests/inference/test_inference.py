from dataclasses import replace

import pytest

from hcclcheck import build_trace, check, load
from hcclcheck.generate.catalog import algorithms
from hcclcheck.inference.names import collectives_named
from tests.readers.logs.dialects import RING_FLAGS, ring_log
from tests.support import ROOT, log_text, verdict, without_tasks

ROOTED = ("broadcast", "gather", "reduce", "scatter")


@pytest.fixture
def through_log(tmp_path):
    def read_back(trace, **params):
        path = tmp_path / "st.log"
        path.write_text(log_text(trace))
        return load(path, **params)[0]

    return read_back


@pytest.mark.parametrize(
    ("name", "collective"),
    [
        ("ST_ALL_REDUCE_TEST.one_shot", "allreduce"),
        ("ReduceScatterVTest.allgather_inside", "reducescatterv"),
        ("Sizes/AllToAllVC.big/3", "alltoallvc"),
        ("Nightly.all_gather_8p", "allgather"),
        ("Reduced.case", None),
    ],
)
def test_the_suite_names_the_collective_before_the_case_does(name, collective):
    assert next(iter(collectives_named(name)), None) == collective


@pytest.mark.parametrize("collective", algorithms())
def test_the_parameters_of_every_collective_are_recovered(through_log, collective):
    root = {"root": 2} if collective in ROOTED else {}
    written = build_trace(algorithms()[collective][0], collective, ranks=4, count=10, dtype="int8", **root)
    found = through_log(written)
    assert check(found).passed
    for key in ("collective", "counts", "send_counts", *root):
        assert getattr(found.params, key) == getattr(written.params, key)
    assert found.params.count in (None, 10)


@pytest.mark.parametrize("collective", ["allgather", "allreduce", "reducescatter", "alltoall", *ROOTED, "allgatherv"])
def test_a_nameless_case_is_told_by_its_result(through_log, collective):
    written = build_trace(algorithms()[collective][0], collective, ranks=4, count=10)
    assert through_log(replace(written, name="Suite.case")).params.collective == collective


def test_a_nameless_case_whose_result_fits_nothing_is_not_passed(through_log):
    whole = replace(build_trace("ring", "allgather", ranks=3, count=4), name="Suite.case")
    broken = without_tasks(whole, lambda stream, task: stream.rank == 1 and task.dst[:2] == ("output", 0))
    result = check(through_log(broken))
    assert (result.status, result.codes) == ("inconclusive", {"unknown-collective"})


def test_inference_does_not_shrink_the_count_to_fit_one_short_rank(through_log):
    whole = build_trace(str(ROOT / "examples/ring_allgather.py:ring"), "allgather", ranks=3, count=4)
    broken = without_tasks(whole, lambda stream, task: stream.rank == 1 and task.dst[:2] == ("output", 32))
    (found,) = check(through_log(broken)).diagnostics
    assert (found.code, found.ranks, found.offset, found.size) == ("missing-data", (1,), 32, 16)


def test_a_tail_dropped_on_every_rank_shows_only_with_the_true_count(through_log):
    short = build_trace("ring", "allreduce", ranks=3, count=6)
    assert check(through_log(short)).passed
    assert check(through_log(short, count=7)).codes == {"missing-data"}


def test_a_pass_says_what_it_assumed(hccl):
    closing, _, _, advice = hccl("run", "-", stdin=ring_log()).stdout.splitlines()[1:]
    assert closing == "[       OK ] AllReduce.ring_3 (assuming allreduce, count 6, fp32, sum, ccl of at least 24 B)"
    assert "--no-infer" in advice


def test_no_infer_needs_every_parameter(checked):
    assert verdict(checked(ring_log(), "--no-infer")[0]) == ("inconclusive", {"unknown-collective"})
    (case,) = checked(ring_log(), "--no-infer", *RING_FLAGS)
    assert (case["status"], case["inferred"]) == ("passed", [])


def test_the_first_matching_glob_applies_and_flags_win(checked, tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text("'AllGather.*': {count: 1}\n'*.ring_3': {count: 7, dtype: fp32}\n'*': {count: 6}\n")
    assert checked(ring_log(), "--params", path)[0]["status"] == "failed"
    assert checked(ring_log(), "--params", path, "--count", 6)[0]["status"] == "passed"


def test_a_stated_ccl_size_bounds_the_scratch(checked):
    assert verdict(checked(ring_log(), "--ccl-size", 16)[0]) == ("failed", {"out-of-bounds"})


@pytest.mark.parametrize("suite", ["AllGatherV2Test", "ST_ALL_GATHER_V2_TEST"])
def test_a_version_in_a_name_is_not_taken_for_the_v_form(suite):
    assert collectives_named(f"{suite}.mesh") == []
    assert collectives_named(f"{suite.replace('V2', 'V_2')}.mesh") == ["allgatherv"]
