import re

import pytest

from hcclcheck.base.errors import InputError
from tests.readers.foreign.verdicts import INCOMPLETE, PASSED, UNKNOWN, failed, said, verdict
from tests.readers.foreign.vm_files import (
    LAUNCH,
    allgather,
    allreduce,
    ccu_kernel,
    dot_text,
    exchange,
    graph_text,
    handshake,
    move,
    record,
    through_ms,
    wait,
)

GATHER = {"collective": "allgather", "count": 4, "dtype": "fp32"}
REDUCE = {"collective": "allreduce", "count": 4, "dtype": "fp32"}
GRAPH = graph_text(allgather())


def test_a_graph_passes_only_with_given_parameters(judge):
    assert verdict(judge(GRAPH, **GATHER)) == PASSED
    result = judge(graph_text(allreduce()))
    assert (*verdict(result), result.collective) == (*UNKNOWN, "allreduce")


def test_only_edges_order_the_tasks(judge):
    streams = {
        (0, 0): [move((0, "INPUT", 0, 16), (0, "CCL", 0, 16)), record(0, 0, 1)],
        (0, 1): [wait(0, 0, 1), move((0, "CCL", 0, 16), (0, "OUTPUT", 0, 16)), record(0, 0, 2)],
    }
    streams[0, 0].append(wait(0, 0, 2))
    assert verdict(judge(graph_text(streams), **GATHER)) == PASSED
    assert "race" in judge(graph_text(streams, without=[(1, 3)]), **GATHER).codes


def test_stream_shape_and_left_over_records_do_not_count(judge):
    streams = allgather()
    streams[0, 1] = [move((0, "CCL", 0, 4), (0, "CCL", 8, 4)), record(0, 1, 9)]
    assert verdict(judge(graph_text(streams), **GATHER, allow=["race"])) == PASSED


def test_a_notify_that_is_set_twice_is_found_whatever_the_edges_say(judge):
    streams = allgather()
    streams[0, 0] += [record(0, 1, 5)] * 2
    streams[1, 0] += [wait(0, 1, 5)] * 2
    assert verdict(judge(graph_text(streams), **GATHER)) == failed("notify-reuse")


def test_two_streams_that_wait_at_once_are_found(judge):
    streams = allgather()
    streams[0, 0] += [record(0, 1, 5), wait(1, 0, 6), record(0, 1, 5)]
    streams[1, 0] += [wait(0, 1, 5), record(1, 0, 6)]
    streams[1, 2] = [wait(0, 1, 5)]
    # If stream 2 takes the first record, the second is never made.
    assert verdict(judge(graph_text(streams), **GATHER)) == failed("notify-reuse", "deadlock")


def test_a_wait_without_a_record_is_a_deadlock(judge):
    streams = allgather()
    streams[0, 0].append(wait(1, 0, 5))
    assert verdict(judge(graph_text(streams), **GATHER)) == failed("deadlock")


def test_a_kernel_is_judged_by_its_edges(judge):
    assert verdict(judge(ccu_kernel(through_ms).dot, **REDUCE)) == PASSED
    result = judge(ccu_kernel(through_ms, unawaited=2).dot, **REDUCE)
    assert verdict(result) == failed("race")
    assert "rank 0 stream 0 node 11: reduce ms_ccu[0x1000,0x1010) -> ms_ccu[0x0,0x10)" in said(result)


def test_only_a_reduction_in_ms_has_no_operator(judge):
    assert verdict(judge(ccu_kernel(through_ms).dot, **REDUCE, reduce="max")) == PASSED
    assert verdict(judge(graph_text(allreduce()), **REDUCE, reduce="max")) == failed("reduce-mismatch")


def test_each_die_has_its_own_ms_slots(judge):
    def body(rank, peer):
        return [move((rank, "INPUT", 0, 16), (rank, "MS_CCU", 0, 16)), *through_ms(rank, peer)]

    assert verdict(judge(ccu_kernel(body, unawaited=0, dies=[1, 0, 0, 0, 0]).dot, **REDUCE)) == PASSED
    assert verdict(judge(ccu_kernel(body, unawaited=0).dot, **REDUCE)) == failed("race")
    assert verdict(judge(ccu_kernel(through_ms, dies=[0, 1, 0, 0]).dot, **REDUCE)) == INCOMPLETE


def batched(rank, peer):
    return through_ms(rank, peer, batch=True)


def test_a_batch_is_neither_correct_nor_missing_data(judge):
    for kernel in (ccu_kernel(batched), ccu_kernel(batched, unawaited=2), ccu_kernel(lambda *it: batched(*it)[:3])):
        result = judge(kernel.dot, **REDUCE)
        assert verdict(result) == INCOMPLETE
        assert "BATCH_REDUCE" in said(result)


@pytest.mark.parametrize(("memory", "batch"), [("MS_CCU", True), ("AIV_UB", False)])
def test_races_on_plain_buffers_count_beside_opaque_nodes(judge, memory, batch):
    def body(rank, _):
        return [move((rank, memory, 0, 16), (rank, "OUTPUT", 0, 16), batch=batch)] * 2

    assert verdict(judge(ccu_kernel(body).dot, **REDUCE)) == INCOMPLETE
    assert verdict(judge(ccu_kernel(body, unawaited=0).dot, **REDUCE)) == failed("race", "incomplete-trace")


@pytest.mark.parametrize("kind", ["AIV_SET_FLAG", "SOMETHING_NEW"])
def test_a_node_of_another_type_is_not_a_pass(judge, kind):
    assert verdict(judge(ccu_kernel(through_ms).dot.replace("type=END", f"type={kind}"), **REDUCE)) == INCOMPLETE


def test_a_launch_without_its_kernel_is_not_a_fault(judge):
    assert verdict(judge(dot_text([(0, 0, 0, LAUNCH)], []), **REDUCE)) == INCOMPLETE


def test_a_graph_that_writes_only_its_input_is_taken_to_be_in_place(judge):
    text = graph_text(
        exchange(
            lambda rank, peer: [
                move((peer, "INPUT", 0, 16), (rank, "CCL", 0, 16)),
                *handshake(rank, 3),
                move((rank, "CCL", 0, 16), (rank, "INPUT", 0, 16), "sum"),
            ]
        )
    )
    for params in ({}, REDUCE):
        result = judge(text, **params)
        assert (*verdict(result), result.collective) == (*UNKNOWN, "allreduce")
        assert "in_place" in result.inferred
    assert verdict(judge(text, **REDUCE, in_place=True)) == PASSED
    assert judge(text, **REDUCE, in_place=False).status == "failed"


def test_an_allgather_without_local_copies_may_be_in_place(judge):
    text = graph_text(exchange(lambda rank, peer: [move((peer, "INPUT", 0, 16), (rank, "OUTPUT", 16 * peer, 16))]))
    assert judge(text, collective="allgather").status == "inconclusive"
    assert verdict(judge(text, **GATHER, in_place=True)) == PASSED
    assert verdict(judge(text, **GATHER)) == failed("missing-data")


def test_two_graphs_in_one_file(judge_all):
    results = judge_all(GRAPH.rstrip() + GRAPH, **GATHER)
    assert [(it.name, *verdict(it)) for it in results] == [("case", *PASSED), ("case#2", *PASSED)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("len=0x10", "len=sixteen", "label is not as HCCL-VM writes it"),
        (" -> v3_5", " -> v3_500", "names v3_500"),
        (" -> v3_5", " -> other output v3_5", "neither a node nor an edge"),
        ("  v3_2 [", "  v3_1 [", "defined twice"),
        ("rank=1, stream=1", "rank=1000000000, stream=1", "past the limit"),
    ],
)
def test_a_damaged_line_is_named(judge, old, new, message):
    with pytest.raises(InputError, match=message) as caught:
        judge(GRAPH.replace(old, new, 1))
    assert old in GRAPH.splitlines()[caught.value.line - 1]


def test_a_reserved_operator_is_no_pass(judge):
    assert verdict(judge(graph_text(allreduce()).replace("op=sum", "op=reserved"), **REDUCE)) == INCOMPLETE


def test_output_that_breaks_into_a_chain_of_edges_is_named(judge):
    text = re.sub(r"(v3_\d+ -> v3_\d+)( -> )", r"\1[INFO] timer\n\2", GRAPH, count=1)
    with pytest.raises(InputError, match="the line is damaged"):
        judge(text, **GATHER)
