import gzip
from dataclasses import replace

import pytest

from hcclcheck import build_trace, load
from hcclcheck.model.task import Op, Slice
from tests.readers.logs.dialects import RING_FLAGS, hcomm_allreduce, hcomm_log, ring_log, signal
from tests.support import cases_of, log_text, verdict, without_tasks

UNCONFIRMED = ("inconclusive", {"unknown-collective"})
PASSED = ("passed", set())
CUT = ("inconclusive", {"incomplete-trace"})


def only_trace(tmp_path, text):
    path = tmp_path / "st.log"
    path.write_text(text)
    (trace,) = load(path)
    return trace


@pytest.mark.parametrize("algorithm", ["ring", "mesh-one-shot", "nhr"])
def test_the_hccl_dialect_gives_back_the_moves_that_were_written(tmp_path, algorithm):
    def moves(trace):
        return [[(it.op, it.peer, it.src, it.dst) for it in one.tasks if not it.notify] for one in trace.streams]

    written = build_trace(algorithm, "allreduce", ranks=3, count=100)
    assert moves(only_trace(tmp_path, log_text(written))) == moves(written)


def test_the_local_slice_of_a_read_is_its_destination(tmp_path):
    task = only_trace(tmp_path, hcomm_allreduce()).streams[0].tasks[4]
    assert (task.op, task.peer) == (Op.READ_REDUCE, 1)
    assert (task.src, task.dst) == (Slice("input_ccl", 0, 16), Slice("output", 0, 16))


def test_the_hcomm_dialect_pairs_notifies_without_their_tags(checked):
    (case,) = checked(hcomm_allreduce())
    assert (case["name"], case["collective"], case["tasks"]) == ("AllReduceTest.pair", "allreduce", 14)
    assert verdict(case) == PASSED


def test_the_dialects_number_the_eight_bit_floats_differently(tmp_path):
    assert only_trace(tmp_path, hcomm_allreduce(dtype=14)).params.dtype == "fp8e4m3"
    assert only_trace(tmp_path, ring_log().replace("dataType=4", "dataType=14")).params.dtype == "hif8"


def test_an_unknown_type_is_refused_with_its_line(hccl):
    text = hcomm_allreduce(dtype=99)
    line = 1 + text[: text.index("dataType=99")].count("\n")
    outcome = hccl("run", "-", stdin=text)
    assert outcome.exit_code == 2
    assert f":{line}: dataType=99" in outcome.stderr


@pytest.mark.parametrize(("tags", "status"), [(("POST", "WAIT"), "passed"), (("TxAck", "RxAck"), "failed")])
def test_reuse_is_only_a_warning_where_a_tag_hides_the_notify(checked, tags, status):
    ranks = [[[signal("Post", 1, "READY", tags[0])] * 2], [[signal("Wait", 0, "READY", tags[1])] * 2]]
    (case,) = checked(hcomm_log("AllGather.none", ranks), "--count", 0)
    assert verdict(case) == (status, {"notify-reuse"})


def test_a_witness_has_the_line_of_the_log(checked):
    lines = ring_log().splitlines()
    at = next(at for at, line in enumerate(lines) if "reduceOp=0" in line)
    lines[at] = lines[at].replace("reduceOp=0", "reduceOp=2")
    (case,) = checked("\n".join(lines) + "\n", *RING_FLAGS)
    assert verdict(case) == ("failed", {"reduce-mismatch"})
    assert case["diagnostics"][0]["tasks"][0]["line"] == at + 1


def test_each_test_with_a_dump_is_a_case(checked):
    empty = "[ RUN      ] Setup.only\n[       OK ] Setup.only (0 ms)\n"
    text = empty + ring_log().replace("AllReduce.ring_3", "Sizes/AllReduce.ring/2") + hcomm_allreduce() + empty
    assert [case["name"] for case in checked(text)] == ["Sizes/AllReduce.ring/2", "AllReduceTest.pair"]


def test_an_exact_repeat_is_checked_once_and_another_dump_gets_a_number(checked):
    def dump(count):
        return "".join(log_text(build_trace("ring", "allgather", ranks=2, count=count)).splitlines(True)[1:-1])

    text = f"[ RUN      ] AllGather.a\n{dump(4)}{dump(4)}{dump(8)}[       OK ] AllGather.a (1 ms)\n"
    assert [case["name"] for case in checked(text, "--filter", "AllGather.a")] == ["AllGather.a", "AllGather.a#2"]


def test_with_no_run_line_a_case_has_the_name_of_its_file(hccl, tmp_path):
    path = tmp_path / "night.log.gz"
    path.write_bytes(gzip.compress("".join(ring_log().splitlines(True)[1:-1]).encode()))
    (case,) = cases_of(hccl("run", path, "--format", "json"))
    assert (case["name"], case["collective"], verdict(case)) == ("night", "allreduce", UNCONFIRMED)


def test_a_task_that_an_error_line_quotes_is_no_task(checked):
    lines = hcomm_allreduce().splitlines(keepends=True)
    quote = "[ERROR] conflict at node [rankId:1, queueId:0, index:7] " + lines[5].partition("] ")[2]
    (case,) = checked("".join([*lines[:-1], quote, lines[-1]]))
    assert (case["tasks"], verdict(case)) == (14, UNCONFIRMED)


@pytest.mark.parametrize("kernel", ["AivTaskStub[blockNum=2]", "[CCU GRAPH]: 40 instructions"])
def test_a_kernel_makes_a_case_inconclusive(checked, kernel):
    (case,) = checked(hcomm_log("AllGather.kernel", [[[kernel]], [[kernel]]]), "--count", 4, "--dtype", "int8")
    assert verdict(case) == CUT


@pytest.mark.parametrize("text", [ring_log(), hcomm_allreduce()], ids=["hccl", "hcomm"])
def test_a_lost_line_is_no_fault_of_the_algorithm(checked, text):
    lines = text.splitlines(keepends=True)
    del lines[next(at for at, line in enumerate(lines) if "Post" in line)]
    assert verdict(checked("".join(lines))[0]) == CUT


def test_ranks_are_recovered_when_an_idle_one_shifts_the_numbers(checked):
    trace = build_trace("direct", "sendrecv", ranks=3, count=4, pairs=[[0, 2]])
    before, _, rest = log_text(trace).partition("rankId is : 1 ")
    after = rest[rest.index("rankId is : 2 ") :]
    shifted = before + after.replace("rankId is : 2", "rankId is : 1").replace("rankIdx:2", "rankIdx:1")
    (case,) = checked(shifted)
    assert (case["ranks"], verdict(case)) == (3, PASSED)


def test_a_stated_rank_that_is_absent_did_nothing(checked):
    trace = build_trace("ring", "allgather", ranks=2, count=4)
    (case,) = checked(log_text(trace), "--ranks", 3, "--count", 4, "--dtype", "fp32")
    assert case["status"] == "failed"
    assert "missing-data" in verdict(case)[1]


def test_a_fault_that_more_tasks_could_cure_needs_the_closing_line(checked):
    trace = build_trace("ring", "allgather", ranks=2, count=4)
    text = log_text(without_tasks(trace, lambda stream, task: stream.rank == 1 and task.dst.buffer == "output"))
    assert verdict(checked(text)[0]) == ("failed", {"missing-data"})
    assert verdict(checked(text[: text.index("[       OK ]")])[0]) == CUT


def test_a_case_that_the_filter_drops_is_not_parsed(checked):
    broken = log_text(replace(build_trace("ring", "allreduce", ranks=2), name="Old.case"))
    text = broken.replace("dataType=4", "dataType=99") + ring_log()
    assert [verdict(case) for case in checked(text, "--filter", "-Old.*")] == [PASSED]
