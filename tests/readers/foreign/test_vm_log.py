import gzip

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.cases import api
from tests.readers.foreign.verdicts import INCOMPLETE, PASSED, UNKNOWN, failed, said, verdict
from tests.readers.foreign.vm_files import (
    GRAPH_NAME,
    LAUNCH,
    allgather,
    allreduce,
    ccu_kernel,
    exchange,
    handshake,
    log_text,
    move,
    record,
    through_ms,
    wait,
)

LOG = log_text(allgather())
LINES = LOG.splitlines(keepends=True)


def test_the_parameters_come_from_the_log(save):
    (trace,) = api.load(save(log_text(allreduce("max"), "AllReduce", reduceType="MAX")))
    params = trace.params
    assert (params.collective, params.ranks, params.count, params.dtype) == ("allreduce", 2, 4, "fp32")
    assert (params.reduce, params.in_place, params.buffers) == ("max", False, {"ccl": 64})
    assert trace.addresses[1, "output"] == 8192
    result = api.check(trace)
    assert (*verdict(result), result.inferred) == (*PASSED, ())


def test_given_parameters_win(judge):
    assert verdict(judge(log_text(allreduce(), "AllReduce"), count=8)) == failed("missing-data")


def test_a_fault_cites_its_line(judge):
    text = log_text(allreduce("max"), "AllReduce")
    result = judge(text)
    assert verdict(result) == failed("reduce-mismatch")
    assert "rankIdx:0, taskIdx:3, [TaskReduce]" in text.splitlines()[result.diagnostics[0].tasks[0].line - 1]


def test_rdma_in_the_log_excuses_no_reuse(judge):
    streams = allgather()
    streams[0, 0] += [record(0, 1, 5)] * 2
    streams[1, 0] += [wait(0, 1, 5)] * 2
    assert verdict(judge(log_text(streams))) == failed("notify-reuse")


def test_each_operator_is_a_case(judge_all):
    results = judge_all(LOG + log_text(allreduce(), "AllReduce", reduceType="MIN") + LOG)
    assert [(it.name, it.status) for it in results] == [("case", "passed"), ("case#2", "failed"), ("case#3", "passed")]


def test_the_first_pass_and_the_old_checker_are_skipped(judge):
    first_pass = "[HCCL-VM-CHECKER][Init MemLayout] rank0, bufType= 1, startAddr=4096, size=64, globalOffset= 0\n"
    old_list = "".join(line for line in LINES if "Idx" in line or "rankId is" in line).replace("0x10", "0x8")
    assert verdict(judge(first_pass + "".join(LINES[:-1]) + old_list + LINES[-1])) == PASSED


def test_two_checkers_may_write_at_once(judge_all):
    other = log_text(allgather(), pid=77, elementCount=2).splitlines(keepends=True)
    results = judge_all("".join(line for lines in zip(LINES, other, strict=True) for line in lines))
    assert [it.status for it in results] == ["passed", "failed"]


def test_a_failed_build_names_the_error_of_hccl_vm(judge):
    lines = log_text(None).splitlines(keepends=True)
    lines[-2:-2] = ["[warning][PID:40] [ErrorCode: 103] never consumed\n", "[error][PID:40] [ErrorCode: 102] stuck\n"]
    result = judge("".join(lines))
    assert verdict(result) == INCOMPLETE
    assert "error 102 (line 10)" in said(result)


@pytest.mark.parametrize("lost", [1, 2, 4, 9])
def test_lines_lost_anywhere_never_fail_and_lost_tasks_never_pass(judge_all, lost):
    for start in range(len(LINES) - lost):
        statuses = {it.status for it in judge_all("".join(LINES[:start] + LINES[start + lost :]))}
        assert "failed" not in statuses, start
        assert statuses == {"inconclusive"} or "taskIdx" not in "".join(LINES[start : start + lost]), start


def test_a_log_that_ends_between_operators_says_so(judge_all):
    announced = "[PID:40] [HCCL-VM-CHECKER]Loaded multi-operator data, syncIter=0, operatorCount=2, rankCount=2\n"
    assert [verdict(it) for it in judge_all(announced + LOG)] == [PASSED, INCOMPLETE]
    assert [verdict(it) for it in judge_all(announced + LOG + LOG)] == [PASSED, PASSED]
    assert [verdict(it) for it in judge_all(announced + LOG + "[CHECKER_RUN_SUMMARY] Failed\n")] == [PASSED]


def test_a_rank_that_never_called_or_issued_nothing(judge):
    never_called = judge(log_text(allgather(), rankCount=3))
    assert verdict(never_called) == INCOMPLETE
    assert "only 2 of 3 ranks called" in said(never_called)
    assert verdict(judge(log_text(allgather(), rankCount=3, opGroupSize=3))) == INCOMPLETE


@pytest.mark.parametrize(("target", "status"), [(1, "passed"), (2, "failed")])
def test_send_needs_only_its_pair(judge, target, status):
    streams = exchange(lambda rank, peer: [move((0, "INPUT", 0, 16), (1, "OUTPUT", 0, 16))] * rank)
    assert judge(log_text(streams, "Send", rankCount=4, sourceRank=0, targetRank=target)).status == status


def test_an_8_bit_float_has_no_name_and_a_v_form_no_counts(judge):
    unnamed = log_text(allgather(), dataType="Unknown", elementCount=16)
    assert (verdict(judge(unnamed)), verdict(judge(unnamed, dtype="hif8"))) == (UNKNOWN, PASSED)
    result = judge(log_text(allgather(), "AllGatherV", elementCount=0))
    assert (*verdict(result), result.inferred[0]) == (*UNKNOWN, "counts")


def test_a_move_between_other_ranks_or_in_no_buffer_is_not_judged(judge):
    for item in (
        move((1, "INPUT", 0, 16), (1, "CCL", 0, 16)),
        move((0, "INPUT", 0, 16), (2**32 - 1, "invalid", 0, 16)),
    ):
        streams = allgather()
        streams[0, 0].append(item)
        assert verdict(judge(log_text(streams))) == INCOMPLETE


def in_place_layout(shifts, sizes):
    return [
        row
        for rank, shift in enumerate(shifts)
        for row in ((rank, 0, 4096, sizes[0]), (rank, 1, 4096 + shift, sizes[1]))
    ]


def test_equal_addresses_mean_in_place(judge):
    streams = exchange(
        lambda rank, peer: [
            move((peer, "INPUT", 0, 16), (rank, "CCL", 0, 16)),
            *handshake(rank, 3),
            move((rank, "CCL", 0, 16), (rank, "INPUT", 0, 16), "sum"),
        ]
    )
    assert verdict(judge(log_text(streams, "AllReduce", layout=in_place_layout((0, 0), (16, 16))))) == PASSED
    assert verdict(judge(log_text(streams, "AllReduce"))) == failed("missing-data", "input-modified")
    assert judge(log_text(streams, "AllReduce", layout=in_place_layout((0, 99), (16, 16)))).status == "inconclusive"


def test_an_output_slice_that_starts_in_the_input_is_called_input(judge):
    streams = exchange(lambda rank, peer: [move((peer, "INPUT", 0, 16), (rank, "OUTPUT", 16 * peer, 16))])
    streams[0, 0].append(move((0, "INPUT", 0, 32), (0, "CCL", 0, 32)))
    assert verdict(judge(log_text(streams, layout=in_place_layout((0, -16), (16, 32))))) == PASSED


def test_only_the_root_of_a_reduce_may_be_in_place(judge):
    streams = {
        (0, 0): [wait(1, 0, 1), move((1, "OUTPUT", 0, 16), (0, "INPUT", 0, 16), "sum"), record(0, 1, 2)],
        (1, 0): [
            *(move((1, "INPUT", at, 8), (1, "OUTPUT", to, 8)) for at, to in ((0, 8), (0, 0), (8, 8))),
            record(1, 0, 1),
            wait(0, 1, 2),
        ],
    }
    assert verdict(judge(log_text(streams, "Reduce", rootRank=0, layout=in_place_layout((0, 99), (16, 16))))) == PASSED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rankCount=2", "rankCount=1000000000", "past the limit of 16,384"),
        ("waitRank=1", "waitRank=4000000000", "past the limit of 16,383"),
        ("[0x0,0x10)", "[0x20,0x10)", "ends before it starts"),
        ("[0x0,0x10)", "[0x0,0x10000000000000000)", "past the limit"),
    ],
)
def test_a_refusal_names_the_line(judge, old, new, message):
    with pytest.raises(InputError, match=message) as caught:
        judge(LOG.replace(old, new, 1))
    assert old in LINES[caught.value.line - 1]


GOOD = ccu_kernel(through_ms)
RACY = ccu_kernel(through_ms, unawaited=2)
SHORT = ccu_kernel(
    lambda rank, peer: [*through_ms(rank, peer)[:3], move((rank, "MS_CCU", 0, 8), (rank, "OUTPUT", 0, 8))]
)


def test_a_kernel_without_its_graph_says_which_file_it_needs(judge):
    result = judge(GOOD.log())
    assert verdict(result) == INCOMPLETE
    assert f"put {GRAPH_NAME}" in said(result)
    aiv = LAUNCH._replace(kind="AivGraph")
    assert verdict(judge(log_text({(0, 0): [aiv], (1, 0): [aiv]}))) == INCOMPLETE


@pytest.mark.parametrize("listed", [True, False])
def test_the_graph_beside_the_log_is_joined(judge, save, listed):
    save(gzip.compress(GOOD.dot.encode()), GRAPH_NAME + ".gz")
    result = judge(GOOD.log(listed, reduceType="MAX"))
    assert (*verdict(result), result.inferred) == (*PASSED, ())
    assert verdict(judge(GOOD.log(listed, elementCount=8))) == failed("missing-data")


def test_a_fault_in_a_joined_graph_is_folded_and_cites_the_graph(judge, save):
    graph = save(RACY.dot, GRAPH_NAME)
    result = judge(RACY.log())
    (race,) = result.diagnostics
    assert (race.code, race.ranks, result.file[-8:]) == ("race", (0, 1), "case.txt")
    for task in race.tasks:
        assert task.file == str(graph)
        assert f"nodeId={task.index}\\n" in RACY.dot.splitlines()[task.line - 1]


@pytest.mark.parametrize(
    ("log", "dot", "words"),
    [
        (RACY.log(listed=False), GOOD.dot, "nodes, not"),
        (SHORT.log(), GOOD.dot, "is not the task of line"),
        (GOOD.log(), SHORT.dot, "is not the task of line"),
        (GOOD.log(), GOOD.dot[:-200], "cut off"),
        (GOOD.log(), GOOD.dot.replace("len=", "size=", 1), "cannot be read"),
    ],
    ids=["size", "passing graph", "failing graph", "cut", "damaged"],
)
def test_another_graph_of_that_name_is_not_joined(judge, save, log, dot, words):
    save(dot, GRAPH_NAME)
    result = judge(log)
    assert verdict(result) == INCOMPLETE
    assert words in said(result)


def test_a_graph_of_the_same_second_belongs_to_the_last_operator(judge_all, save):
    save(GOOD.dot, GRAPH_NAME)
    unlisted = SHORT.log(listed=False) + log_text(None) + GOOD.log(listed=False)
    assert [verdict(it) for it in judge_all(unlisted)] == [INCOMPLETE, INCOMPLETE, PASSED]
    assert [verdict(it) for it in judge_all(GOOD.log() + GOOD.log())] == [PASSED, PASSED]


@pytest.mark.parametrize(("old", "new"), [("reduceOp=0", "reduceOp=4"), ("dataType=4", "dataType=255")])
def test_a_reserved_operator_or_type_is_no_pass(judge, old, new):
    assert verdict(judge(log_text(allreduce(), "AllReduce").replace(old, new))) == INCOMPLETE


def test_each_rank_has_the_buffer_sizes_that_the_log_prints(judge):
    layout = [(rank, kind, 4096 * (kind + 1), 16 if rank else 64) for rank in range(2) for kind in range(3)]
    result = judge(log_text(allgather(), layout=layout))
    assert verdict(result) == failed("out-of-bounds")
    assert result.diagnostics[0].ranks == (1,)
