import json
from collections import Counter
from hashlib import sha256

import pytest

from hcclcheck import Unsupported, build_trace, check
from hcclcheck.generate.catalog import algorithms
from hcclcheck.model.collectives import ROOTED
from hcclcheck.testing import assert_correct
from tests.naive.model import judge
from tests.support import cases_of, yaml_text

EVERY = [(name, collective) for collective, names in algorithms().items() for name in names]
UNEVEN = ["2x3", "2x2x2", "3+2", "8+4", "1+4+2", [[[0, 1], [0]], [[0, 1, 2]]]]
STRICTEST = {"strict": True, "deterministic": True}
every_algorithm = pytest.mark.parametrize(("algorithm", "collective"), EVERY)


@every_algorithm
def test_right_from_1_to_17_ranks(algorithm, collective):
    assert_correct(algorithm, collective, ranks=range(1, 18), count=19, root=0, **STRICTEST)


@every_algorithm
def test_right_at_edge_sizes_through_a_small_buffer(algorithm, collective):
    assert_correct(algorithm, collective, ranks=[1, 2, 5], ccl_size=256, in_place=[False, True], **STRICTEST)


@every_algorithm
def test_right_or_refused_on_uneven_topologies(algorithm, collective):
    assert_correct(algorithm, collective, topology=UNEVEN, count=[1, 29], root=1, ccl_size=1024, **STRICTEST)


@pytest.mark.parametrize(("algorithm", "collective"), [pair for pair in EVERY if pair[1] in ROOTED])
def test_right_for_every_root(algorithm, collective):
    assert_correct(algorithm, collective, topology=[6, 7, "2x3"], count=5, root="all", **STRICTEST)


@every_algorithm
def test_the_naive_model_passes_it_too_and_peers_touch_only_scratch(algorithm, collective):
    trace = build_trace(algorithm, collective, topology="2x2", count=3, dtype="fp16")
    assert judge(trace, repeat=2, deterministic=True)[:2] == ("passed", set())
    remote = [
        task.src if task.src_rank(stream.rank) != stream.rank else task.dst
        for stream in trace.streams
        for task in stream.tasks
        if task.peer is not None and not task.notify
    ]
    assert {piece.buffer for piece in remote} == {"ccl"}


def test_a_shape_that_a_family_cannot_serve_is_refused(hccl):
    with pytest.raises(Unsupported, match="hierarchical cannot serve this allreduce"):
        build_trace("hierarchical", "allreduce", topology="8+4")
    outcome = hccl("gen", "allgather", "--ranks", 8, "--ccl-size", 2)
    assert (outcome.exit_code, outcome.stdout, "too small" in outcome.stderr) == (2, "", True)


def test_ahc_serves_uneven_servers():
    assert check(build_trace("ahc", "allreduce", topology="8+4"), repeat=2, **STRICTEST).passed


@pytest.mark.parametrize("form", ["yaml", "json", "hccl-log"])
@pytest.mark.parametrize("collective", algorithms())
def test_what_gen_prints_passes_with_no_other_flag(hccl, checked, collective, form):
    (case,) = checked(hccl("gen", collective, "--ranks", 4, "--format", form).stdout)
    assert (case["collective"], case["status"], case["diagnostics"]) == (collective, "passed", [])


def test_the_list_names_the_algorithms_of_each_collective(hccl):
    listed = json.loads(hccl("gen", "--list", "--format", "json").stdout)
    assert len(listed) == 14
    assert {"ring", "double-ring", "mesh-one-shot", "mesh-two-shot", "rhd", "nhr", "nb", "ahc"} <= set(
        listed["allreduce"]
    )


LARGE = {"count": 8388608, "ccl_size": "400MiB"}


@pytest.mark.parametrize("collective", ["reducescatter", "allgather", "scatter", "gather"])
def test_hierarchical_is_near_its_bound(hccl, collective):
    text = yaml_text(build_trace("hierarchical", collective, topology="2x8", **LARGE))
    (case,) = cases_of(hccl("cost", "-", "--format", "json", "--no-waste", stdin=text))
    assert case["seconds"] <= 3.5 * case["lower_bound_seconds"]


@pytest.mark.parametrize("topology", ["2x8", "3x4", "2x2x4", "2x3x2"])
@pytest.mark.parametrize("collective", ["reducescatter", "allgather", "scatter", "gather"])
def test_hierarchical_spreads_the_least_traffic_between_pods_or_servers_over_all_ports(collective, topology):
    trace = build_trace("hierarchical", collective, topology=topology, count=1, dtype="int8")
    shape = trace.params.topology
    groups = shape.pods if len(shape.pods) > 1 else shape.servers
    crossing = Counter()
    for stream in trace.streams:
        for task in stream.tasks:
            ends = task.src_rank(stream.rank), task.dst_rank(stream.rank)
            if not any(ends[0] in group and ends[1] in group for group in groups):
                crossing[ends[collective == "gather"]] += task.src.size
    # Each rank has one block for, or from, each other group.
    users = groups[0] if collective in ROOTED else range(shape.ranks)
    assert {rank: crossing[rank] for rank in users} == dict.fromkeys(users, len(groups) - 1)


@pytest.mark.parametrize("collective", ["allgatherv", "reducescatterv", "scatter", "gather"])
def test_hierarchical_is_right_with_several_pods_in_rounds(collective):
    shapes = ["2x3x2", "3x2x2", "3x2x1", "2x1x3"]
    assert_correct("hierarchical", collective, topology=shapes, count=[1, 29], ccl_size=256, **STRICTEST)


def test_the_hierarchical_allreduce_keeps_its_tasks(hccl):
    # People cite its lines and its fault seeds.
    text = hccl("gen", "allreduce", "--algorithm", "hierarchical", "--topology", "2x8").stdout
    assert sha256(text.encode()).hexdigest()[:16] == "329842a962bdd57c"
