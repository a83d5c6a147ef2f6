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
    with pytest.raises(AssertionError, match=r"error\[missing-data\]: rank 0 output\[0x8,0xc\) is undefined"):
        assert_correct(f"{mine}:halves", "allgather", ranks=1, count=[2, 3, 5])


def test_the_assertion_fails_if_every_shape_is_refused():
    with pytest.raises(AssertionError, match="nothing was checked"):
        assert_correct("hierarchical", "allreduce", topology="8+4")
