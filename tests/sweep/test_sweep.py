import json

import pytest

from hcclcheck.testing import assert_correct
from tests.support import ROOT, cases_of

SOURCE = """\
def halves(rank):
    half = rank.input.size // 8 * 4
    for start in (0, half):
        rank.main.copy(rank.input.at(start, half), rank.output.at(start, half))


def raises(rank):
    return [][rank.id]
"""


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(SOURCE)
    return path


def test_the_example_passes_the_default_sweep(hccl):
    outcome = hccl("sweep", f"{ROOT}/examples/ring_allgather.py:ring", "--collective", "allgather", "--strict")
    assert outcome.exit_code == 0


def test_equal_failures_are_shown_once_at_their_smallest(hccl, mine):
    outcome = hccl("sweep", f"{mine}:halves", "--collective", "allgather", "--ranks", 1, "--count", "9,2,3,4,5")
    assert outcome.exit_code == 1
    assert outcome.stdout.count("error[missing-data]") == 1
    assert "[ RUN      ] AllGather.halves_1/count3" in outcome.stdout
    assert "mine.py:4" in outcome.stdout


def test_every_combination_is_a_case_of_the_json_report(hccl):
    flags = "--collective", "scatter", "--topology", "2,1+2", "--count", 5, "--root", "all", "--format", "json"
    names = [case["name"] for case in cases_of(hccl("sweep", "star", *flags, "--filter", "-*root1"))]
    assert names == [f"Scatter.star_{it}" for it in ("2/count5_root0", "1+2/count5_root0", "1+2/count5_root2")]


def test_a_sweep_calls_twice_by_default(hccl, tmp_path):
    path = tmp_path / "hasty.py"
    path.write_text(
        "def send(rank):\n"
        "    slot, peer = rank.ccl.at(0, rank.input.size), 1 - rank.id\n"
        "    rank.main.write(peer, rank.input, slot)\n"
        "    rank.main.post('landed', peer)\n"
        "    rank.main.wait('landed', peer)\n"
        "    rank.main.copy(slot, rank.output)\n"
    )
    command = "sweep", f"{path}:send", "--collective", "sendrecv", "--ranks", 2, "--count", 4
    assert [hccl(*command, *flags).exit_code for flags in ([], ["--repeat", 1])] == [1, 0]


def test_an_exception_is_shown_as_the_users(hccl, mine):
    outcome = hccl("sweep", f"{mine}:raises", "--collective", "allgather")
    assert outcome.exit_code == 2
    assert outcome.output.count("IndexError") == 1
    assert "mine.py:8" in outcome.output
    assert "builder.py" not in outcome.output


def test_the_assertion_fails_with_the_diagnostic(mine):
    assert_correct(f"{mine}:halves", "allgather", ranks=1, count=[2, 4])
    with pytest.raises(AssertionError, match=r"as a result, rank 0 output\[0x8,0xc\) is undefined"):
        assert_correct(f"{mine}:halves", "allgather", ranks=1, count=[2, 3, 5])


def test_the_assertion_fails_if_every_shape_is_refused():
    with pytest.raises(AssertionError, match="nothing was checked"):
        assert_correct("hierarchical", "allreduce", topology="8+4")


def test_a_shard_times_every_algorithm_of_its_calls(hccl):
    flags = ("--collective", "allreduce", "--ranks", 4, "--count", "256,1024,4096", "--cost", "--format", "json")
    contests = json.loads(hccl("sweep", "ring", "mesh-one-shot", *flags, "--shard", "0/2").stdout)["cost"]
    assert [(it["count"], len(it["seconds"])) for it in contests] == [(256, 2), (4096, 2)]


def test_equal_failures_are_annotated_once(hccl, tmp_path):
    (tmp_path / "idle.py").write_text("def idle(rank):\n    pass\n")
    flags = ("--collective", "allgather", "--ranks", "2,3", "--count", "1,2", "--format", "github")
    assert hccl("sweep", f"{tmp_path}/idle.py:idle", *flags).stdout.count("\n") == 1


def test_json_lists_the_refused_combinations(hccl):
    flags = ("--collective", "allgather", "--topology", "3+2,2x2", "--count", 4, "--format", "json")
    report = json.loads(hccl("sweep", "hierarchical", *flags).stdout)
    assert (len(report["cases"]), len(report["skipped"])) == (1, 1)


def test_a_traceback_has_no_frame_of_our_plumbing(hccl, tmp_path):
    (tmp_path / "wrong.py").write_text("def wrong(rank):\n    rank.output_blocks[0]\n")
    told = hccl("gen", "allreduce", "--ranks", 2, "--algorithm", f"{tmp_path}/wrong.py:wrong").stderr
    assert "wrong.py" in told
    assert "functools" not in told


def test_the_assertion_takes_every_flag_of_the_sweep(tmp_path):
    def tiled(rank, tiles):
        for piece, place in list(zip(rank.input.split(tiles), rank.output.split(tiles), strict=True))[:2]:
            rank.main.copy(piece, place)

    call = {"collective": "allgather", "ranks": 1, "count": 8}
    assert_correct(tiled, **call, option={"tiles": [1, 2]}, jobs=2)
    with pytest.raises(AssertionError, match="tiles=4: missing-data"):
        assert_correct(tiled, **call, option="tiles=1,4")
    (tmp_path / "limits.yaml").write_text("streams: 2")
    with pytest.raises(AssertionError, match="device-limit"):
        assert_correct("mesh", "allgather", ranks=4, count=8, limits=tmp_path / "limits.yaml")
