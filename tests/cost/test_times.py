from math import ceil, log2

import pytest
from pytest import approx

from hcclcheck import build_trace
from hcclcheck.cost.estimate import estimate
from hcclcheck.cost.network import Speed, Speeds
from hcclcheck.generate.catalog import algorithms

LATENCY, BANDWIDTH, NOTIFY = 3e-6, 1e9, 0.7e-6
LINK, FREE = Speed(LATENCY, BANDWIDTH, NOTIFY), Speed(0, 1e21)
ONLY_LINKS = Speeds(LINK, LINK, LINK, FREE, FREE)
# A step is a READY, a transfer and a FIN.
STEP = 2 * NOTIFY + LATENCY
COUNT = 3 * 5 * 7 * 2**10
SIZE = 4 * COUNT


def estimated(algorithm, collective, speeds=ONLY_LINKS, **params):
    return estimate(build_trace(algorithm, collective, **{"count": COUNT} | params), speeds, waste=False).estimate


@pytest.mark.parametrize("ranks", [2, 5, 8])
def test_ring(ranks):
    assert estimated("ring", "allgather", ranks=ranks).seconds == approx((ranks - 1) * (STEP + SIZE / BANDWIDTH))
    found = estimated("ring", "allreduce", ranks=ranks)
    assert found.seconds == approx(2 * (ranks - 1) * (STEP + SIZE / ranks / BANDWIDTH))


@pytest.mark.parametrize("ranks", [2, 5, 8])
def test_mesh(ranks):
    assert estimated("mesh", "allgather", ranks=ranks).seconds == approx(STEP + SIZE / BANDWIDTH)
    assert estimated("mesh-two-shot", "allreduce", ranks=ranks).seconds == approx(2 * (STEP + SIZE / ranks / BANDWIDTH))


@pytest.mark.parametrize("ranks", [2, 8, 16])
def test_rhd(ranks):
    due = 2 * log2(ranks) * STEP + 2 * (ranks - 1) / ranks * SIZE / BANDWIDTH
    assert estimated("rhd", "allreduce", ranks=ranks).seconds == approx(due)


@pytest.mark.parametrize("ranks", [2, 5, 7, 16])
def test_nhr(ranks):
    # The blocks of a step do not lie together, so each is a transfer of its own.
    due = ceil(log2(ranks)) * 2 * NOTIFY + (ranks - 1) * (LATENCY + SIZE / BANDWIDTH)
    assert estimated("nhr", "allgather", ranks=ranks).seconds == approx(due)


def test_transfers_between_servers_share_a_port():
    assert estimated("mesh", "allgather", topology="5x1").seconds == approx(STEP + 4 * SIZE / BANDWIDTH)


@pytest.mark.parametrize(
    ("collective", "size", "factor"),
    [("allreduce", 1, 2 * 7 / 8), ("allgather", 8, 7 / 8), ("reducescatter", 8, 7 / 8), ("broadcast", 1, 1)],
)
def test_bandwidths_are_those_of_nccl_tests(collective, size, factor):
    found = estimated("ring", collective, ranks=8)
    assert found.algorithm_bandwidth == approx(size * SIZE / found.seconds)
    assert found.bus_bandwidth == approx(factor * found.algorithm_bandwidth)


def test_the_critical_path_adds_up_to_the_time():
    found = estimated("hierarchical", "allreduce", Speeds(), topology="2x4")
    assert sum(leg.seconds for leg in found.path) == approx(found.seconds)


def test_the_bound_of_an_allreduce_and_of_an_allgather_between_servers():
    assert estimated("ring", "allreduce", ranks=4).bound.seconds == approx(LATENCY + 2 * 3 * SIZE / (12 * BANDWIDTH))
    assert estimated("ring", "allgather", topology="2x4").bound.seconds == approx(LATENCY + 7 * SIZE / (4 * BANDWIDTH))


@pytest.mark.parametrize("collective", algorithms())
def test_no_algorithm_beats_the_lower_bound(collective):
    no_latency = Speeds(Speed(0, 9e9), Speed(0, 2e9), Speed(0, 5e9), FREE, FREE)
    for algorithm in algorithms()[collective]:
        for topology in ("1", "5", "3x1", "2x3", "2x2x2"):
            for speeds in (Speeds(), no_latency):
                found = estimated(algorithm, collective, speeds, topology=topology)
                assert found.seconds >= found.bound.seconds, (algorithm, topology)
                assert found.bound.seconds > 0 or topology == "1"
