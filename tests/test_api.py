import gc

import pytest

import hcclcheck
from hcclcheck import InputError, build_trace, check, load
from hcclcheck.base.collector import collector_paused
from tests.support import TRACES, rule_example


def test_every_public_name_exists():
    assert all(getattr(hcclcheck, name) for name in hcclcheck.__all__)
    assert not hasattr(hcclcheck, "judge")


def test_a_result_is_data(tmp_path):
    path = tmp_path / "case.yaml"
    path.write_text(rule_example("race"))
    result = check(load(path)[0])
    assert (result.status, result.passed, result.codes, result.tasks) == ("failed", False, {"race"}, 10)
    (found,) = result.diagnostics
    assert (found.buffer, found.offset, found.size) == ("ccl", 0, 16)
    assert {(task.file, task.line) for task in found.tasks} == {(str(path), 15), (str(path), 21)}


def test_keywords_of_load_win_over_the_file():
    path = TRACES / "correct" / "01_sendrecv.yaml"
    assert check(load(path, count=257)[0]).codes == {"missing-data"}


def test_several_traces_are_consecutive_calls():
    calls = [build_trace("ring", collective, ranks=3) for collective in ("reducescatter", "allgather")]
    result = check(calls, strict=True)
    assert (result.status, result.tasks) == ("passed", sum(trace.task_count for trace in calls))


def test_mistakes_raise_input_error_with_file_and_line(tmp_path):
    path = tmp_path / "case.yaml"
    path.write_text("collective: allgather\nranks: two\nstreams: []\n")
    with pytest.raises(InputError) as raised:
        load(path)
    assert (raised.value.file, raised.value.line) == (str(path), 2)
    with pytest.raises(InputError, match="deadlock"):
        check(build_trace("ring", "allgather", ranks=2), ignore="dedlock")


def test_four_gibibytes_are_judged_like_four_bytes():
    small, large = (build_trace("ring", "allgather", ranks=4, count=count, ccl_size=2**40) for count in (1, 2**30))
    assert (check(large).status, check(large).tasks) == ("passed", check(small).tasks)


def test_a_check_leaves_nothing_for_the_cycle_collector():
    trace = hcclcheck.build_trace("ring", "allreduce", ranks=4)
    hcclcheck.check(trace)
    with collector_paused():
        gc.collect()
        assert hcclcheck.check(trace).status == "passed"
        assert gc.collect() == 0
