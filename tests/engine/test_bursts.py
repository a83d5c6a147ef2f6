"""A move that could have a fault of its own must not hide behind the first of a burst."""

import pytest

from hcclcheck import build_trace, load
from hcclcheck.cases.checking import check_calls
from hcclcheck.engine import analyse
from hcclcheck.engine.bursts import Burst
from hcclcheck.rules.options import Options
from tests.support import verdict
from tests.traces import trace_text


@pytest.fixture
def bursts_of(tmp_path, monkeypatch):
    monkeypatch.setattr("hcclcheck.engine.bursts._LEAST_MOVES", 2)

    def find(tasks, calls=1):
        path = tmp_path / "trace.yaml"
        path.write_text(trace_text(f"0 {tasks}", collective="allreduce", ranks=1, count=4, dtype="fp32"))
        return analyse(*list(load(path)) * calls)._bursts

    return find


def test_a_burst_holds_its_moves_in_the_order_of_their_tasks(bursts_of):
    bursts = bursts_of("copy input[8,4] ccl[40,4]; copy input[0,4] ccl[32,4]; copy input[12,4] ccl[44,4]")
    assert bursts.long == {0: Burst([0, -8, 4], {})}
    assert [(it.task, it.src_start, it.end) for it in bursts.moves.values()] == [(0, 8, 44), (1, 0, 36), (2, 12, 48)]


@pytest.mark.parametrize(
    "tasks",
    [
        "copy input[16,4] output[16,4]; copy input[0,4] output[0,4]",
        "copy input[0,4] output[0,4]; copy input[16,4] output[16,4]",
        "reduce input[0,4] output[0,4]; reduce input[5,4] output[5,4]",
        "copy input[0,4] output[0,4]; copy input[4,4] output[8,4]",
        "copy input[0,4] output[0,4]; copy input[12,8] output[12,8]",
        "reduce input[0,4] output[0,4]; reduce input[4,6] output[4,6]",
        "copy ccl[0,4] ccl[4,4]; copy ccl[16,8] ccl[20,8]",
    ],
)
def test_moves_that_differ_in_more_than_their_place_stay_apart(bursts_of, tasks):
    assert list(bursts_of(tasks).firsts) == [0, 1]


def test_a_move_whose_sides_differ_in_size_ends_the_burst(bursts_of):
    bursts = bursts_of("copy input[0,4] ccl[0,4]; copy input[4,4] ccl[4,4]; copy input[8,4] ccl[8,8]")
    assert bursts.long == {0: Burst([0, 4], {})}


def test_a_move_of_no_bytes_is_in_no_burst(bursts_of):
    assert list(bursts_of("copy input[0,4] output[0,4]; copy input[4,0] output[4,0]").moves) == [0]


def test_a_burst_ends_with_its_call(bursts_of):
    bursts = bursts_of("copy input[0,8] output[0,8]; copy input[8,8] output[8,8]", calls=2)
    assert bursts.long == {0: Burst([0, 8], {}), 2: Burst([0, 8], {})}


def test_moves_of_a_stream_with_no_order_are_no_burst(one_case):
    text = trace_text("0 " + "; ".join(["copy input[0,4] output[0,4]"] * 4), collective="allgather", ranks=1, count=1)
    assert verdict(one_case(text.replace("    tasks:", "    ordered: false\n    tasks:"))) == ("failed", {"race"})


@pytest.mark.parametrize("tasks", ["{read}; wait 0 go; {read}; post 0 fin", "wait 0 go; {read}; post 0 fin; {read}"])
def test_an_access_outside_the_call_is_found_beside_one_inside_it(one_case, tasks):
    streams = "0 post 1 go; wait 1 fin\n1 " + tasks.format(read="read 0 input[0,4] input[0,4]")
    case = one_case(trace_text(streams, collective="broadcast", ranks=2, count=1))
    assert verdict(case) == ("failed", {"outside-call"})


@pytest.mark.parametrize("count", [256, 261])
@pytest.mark.parametrize("algorithm", ["nhr", "hierarchical"])
def test_a_check_that_passes_builds_no_move_for_each_slice(algorithm, count):
    trace = build_trace(algorithm, "allreduce", topology="8x2", count=count)
    result, facts, _ = check_calls([trace], Options())
    assert (result.status, bool(facts._bursts.long)) == ("passed", True)
    assert "moves" not in vars(facts._bursts)


def test_the_peak_of_a_scratch_buffer_counts_every_move_of_a_burst(hccl):
    staging = "; ".join(f"copy input[{at}] ccl[{at}]" for at in ("0,4", "4,4", "8,8", "8,4"))
    text = trace_text(
        f"0 {staging}; copy ccl[0,16] output[0,16]", collective="allreduce", ranks=1, count=4, dtype="fp32"
    )
    assert "ccl of at least 16 B" in hccl("run", "-", "--no-infer", "-v", stdin=text).stdout
