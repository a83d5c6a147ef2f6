import pytest

from tests.support import TRACES, cases_of

PATH = TRACES / "correct" / "05_reducescatter_scratch.yaml"


def blocks(hccl, *flags):
    (case,) = cases_of(hccl("show", PATH, "--blocks", "--format", "json", *flags))
    return {
        (it["rank"], it["buffer"], it["offset"], it["size"]): (it["reduce"], it["sources"]) for it in case["blocks"]
    }


def test_tasks_are_listed_by_rank_and_stream_with_their_lines(hccl):
    lines = hccl("show", PATH).stdout.splitlines()
    assert lines[1] == "rank 0 stream 0  (7 tasks)"
    assert lines[3] == "  16 | #1  wait free from rank 1  (after rank 1 stream 0 #0)"


def test_blocks_at_the_end(hccl):
    found = blocks(hccl)
    assert found[1, "output", 0, 40] == ("max", [[0, 40], [1, 40]])
    assert found[0, "ccl", 0, 40] == (None, [[1, 0]])
    assert len(found) == 6


def test_blocks_after_a_task_are_those_of_all_before_it(hccl):
    found = blocks(hccl, "--after", "0:0:4")
    assert found[0, "output", 0, 40] == (None, [[0, 0]])
    assert found[1, "ccl", 0, 40] == (None, [[0, 40]])
    assert (0, "ccl", 0, 40) not in found


def test_buffers_lie_where_the_analyzer_puts_them(hccl):
    assert f"rank 1 output  [{5 << 40:#x}," in hccl("show", PATH, "--memory").stdout
    answer = hccl("show", PATH, "--address", hex((3 << 40) + 16)).stdout
    assert "is rank 0 ccl + 0x10" in answer
    assert "26 | rank 1 stream 0 #2" in answer


@pytest.mark.parametrize("place", ["0:0:7", "2:0:0", "0:1:0", "0:0", "a:b:c"])
def test_a_task_that_is_not_there_is_refused(hccl, place):
    assert hccl("show", PATH, "--blocks", "--after", place).exit_code == 2
