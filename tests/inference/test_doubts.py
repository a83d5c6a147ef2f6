"""Inference that proves nothing is no pass, and a wrong guess is no fault."""

import pytest

from hcclcheck import build_trace
from tests.support import log_text, verdict, without_tasks

UNKNOWN = ("inconclusive", {"unknown-collective"})


def named(name, collective, **params):
    trace = build_trace("mesh", collective, ranks=3, **params or {"count": 6})
    return log_text(trace).replace(trace.name, name)


@pytest.mark.parametrize("collective", ["allreduce", "allgatherv", "alltoallv", "broadcast"])
def test_a_trace_with_no_tasks_has_no_size(one_case, collective):
    assert verdict(one_case(f"{{collective: {collective}, ranks: 2, streams: []}}")) == UNKNOWN


def test_a_log_of_signals_alone_has_no_size(one_case):
    trace = without_tasks(build_trace("ring", "allgather", ranks=3, count=2), lambda _, task: not task.notify)
    assert verdict(one_case(log_text(trace))) == UNKNOWN


@pytest.mark.parametrize(
    ("name", "collective"),
    [("Scatter.reduce_scatter", "reducescatter"), ("Reduce.all_reduce", "allreduce"), ("AllGather.scatter", "scatter")],
)
def test_the_result_settles_which_of_two_names_is_meant(one_case, name, collective):
    case = one_case(named(name, collective))
    assert (case["status"], case["collective"]) == ("passed", collective)


@pytest.mark.parametrize("name", ["ReduceOps.all_reduce", "AllReduce.reduce"])
def test_a_reduce_may_be_a_broken_allreduce(one_case, name):
    case = one_case(named(name, "reduce"))
    assert verdict(case) == UNKNOWN
    assert "does not settle it" in case["diagnostics"][0]["notes"][0]


@pytest.mark.parametrize("collective", ["allgatherv", "reducescatterv", "alltoallv"])
def test_count_on_a_v_form_means_equal_counts(one_case, collective):
    text = named("A.b", collective.removesuffix("v"))
    flags = ("--collective", collective, "--dtype", "fp32", "--reduce", "sum", "--no-infer", "--count")
    assert one_case(text, *flags, 6)["status"] == "passed"
    assert one_case(text, *flags, 7)["status"] == "failed"


@pytest.mark.parametrize("collective", ["allgatherv", "reducescatterv"])
def test_a_v_form_in_place_is_not_judged_on_a_guessed_layout(one_case, collective):
    text = named(f"{collective}.a", collective, counts=[1, 4, 2], in_place=True)
    assert verdict(one_case(text, "--in-place")) == UNKNOWN
