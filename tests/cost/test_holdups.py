import inspect

import pytest
from pytest import approx

from hcclcheck import build_trace
from hcclcheck.cost.estimate import estimate
from hcclcheck.cost.network import Speeds
from hcclcheck.generate.catalog import algorithms
from tests.support import ROOT, cases_of, need_compiler, yaml_text

COUNT = 1 << 20
SIZE = 4 * COUNT


def estimated(algorithm, collective, topology, count=COUNT):
    return estimate(build_trace(algorithm, collective, topology=topology, count=count), Speeds(), waste=False).estimate


def all_turn_to_one_rank_at_a_time(rank):
    slots = rank.ccl.slots(rank.ranks, rank.largest_block)
    for receiver in range(rank.ranks):
        if receiver == rank.id:
            with rank.main.handshake(lend_to=[peer for peer in range(rank.ranks) if peer != rank.id]):
                rank.main.copy(rank.input_blocks[receiver], slots[rank.id])
        else:
            with rank.main.handshake(borrow_from=receiver):
                rank.main.write(receiver, rank.input_blocks[receiver], slots[rank.id])
    rank.main.copy(rank.ccl.at(0, rank.output.size), rank.output)


def test_an_incast_is_named_with_its_senders_and_its_port():
    worst = estimated("star", "gather", "2x4").holdups[0]
    assert worst.message == "incast: 4 senders (ranks 4-7) share the port between servers into rank 0"
    assert worst.seconds == approx(4 * SIZE / 25e9)
    assert "through other ranks" in worst.help


def test_an_incast_is_found_where_all_ports_carry_the_same_bytes():
    worst = estimated(all_turn_to_one_rank_at_a_time, "alltoall", "6x1").holdups[0]
    assert worst.message.startswith("incast: 5 senders")
    assert worst.help.startswith("change the order")


@pytest.mark.parametrize(
    ("algorithm", "collective", "topology", "count", "message"),
    [
        ("star", "scatter", "2x4", COUNT, "fan-out: 4 receivers (ranks 4-7) share the port between servers out of"),
        ("star", "gather", [[[0]], [[0, 1]]], COUNT, "incast: 2 senders (ranks 1-2) share the port between pods"),
        ("mesh", "allgather", "2x4", COUNT, "incast: 4 senders"),
        ("ring", "allgather", "2x8", COUNT, "transfers between servers, on only 4 of 16 ports"),
        ("ring", "allgather", "8", COUNT, "transfers inside a server, on only 8 of 28 links"),
        ("pairwise", "alltoall", "6x1", COUNT, "transfers between servers, on 6 of 6 ports"),
        ("double-ring", "allgather", "6x1", COUNT, "transfers between servers, on 6 of 6 ports"),
        ("star", "gather", "8", COUNT, "transfers inside a server, on only 7 of 28 links"),
        ("ring", "allgather", "4", 1, "latency: the fixed time of 5 moves and 6 waits"),
        ("mesh", "reducescatter", "16", COUNT, "local reduces of 60 MiB"),
    ],
)
def test_the_largest_cause_comes_first(algorithm, collective, topology, count, message):
    assert estimated(algorithm, collective, topology, count).holdups[0].message.startswith(message)


@pytest.mark.parametrize("collective", algorithms())
def test_the_causes_add_up_to_the_time(collective):
    for algorithm in algorithms()[collective]:
        found = estimated(algorithm, collective, "2x2x2")
        assert sum(holdup.seconds for holdup in found.holdups) == approx(found.seconds), algorithm


def test_the_text_and_the_table_name_the_cause(hccl):
    text = yaml_text(build_trace("star", "gather", topology="2x4", count=COUNT))
    assert "97%  incast: 4 senders" in hccl("cost", "-", stdin=text).stdout
    assert hccl("cost", "-", "-q", stdin=text).stdout.splitlines()[1].endswith("incast")


def test_the_path_is_grouped_by_the_line_that_calls_a_shared_helper(hccl):
    def move(rank, src, dst):
        rank.main.copy(src, dst)

    def algorithm(rank):
        for part in rank.input.split(4):
            move(rank, part, rank.ccl.at(part.offset, part.size))
        move(rank, rank.ccl.at(0, rank.output.size), rank.output)

    text = yaml_text(build_trace(algorithm, "allgather", ranks=1, count=COUNT))
    groups = cases_of(hccl("cost", "-", "--format", "json", stdin=text))[0]["critical_path_groups"]
    first = inspect.getsourcelines(algorithm)[1]
    assert [(it["source"]["line"] - first, it["tasks"], it["steps"]) for it in groups] == [
        (2, 4, ["copy input -> ccl"]),
        (3, 1, ["copy ccl -> output"]),
    ]
    assert groups[0]["seconds"] == approx(4e-6 + SIZE / 600e9)
    assert f"test_holdups.py:{first + 2}" in hccl("cost", "-", stdin=text).stdout


def test_without_sources_the_path_is_grouped_by_kind_of_step(hccl):
    text = hccl("gen", "allreduce", "--topology", "4x1").stdout
    groups = cases_of(hccl("cost", "-", "--format", "json", stdin=text))[0]["critical_path_groups"]
    assert {it["steps"][0]: it["tasks"] for it in groups} == {
        "read_reduce between servers": 3,
        "read between servers": 3,
        "wait between servers": 12,
        "copy input -> ccl": 1,
        "copy ccl -> output": 1,
    }
    assert "task by task" in hccl("cost", "-", "-v", stdin=text).stdout


def test_each_turn_of_a_ccu_loop_counts_as_latency(hccl):
    need_compiler()
    operator = ROOT / "examples/my_ccu_broadcast"
    text = hccl("gen", "broadcast", "--algorithm", operator, "--ranks", 2, "--count", 1 << 20).stdout
    (case,) = cases_of(hccl("cost", "-", "--format", "json", stdin=text))
    seconds = {holdup["kind"]: holdup["seconds"] for holdup in case["holdups"]}
    assert seconds["mesh-links"] == approx((4 << 20) / 49e9, rel=1e-3)
