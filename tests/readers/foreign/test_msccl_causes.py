"""Reports on MSCCL files name the cause."""

import pytest

from hcclcheck import check, load
from tests.readers.foreign.xml_files import algo, step, swap, tb


@pytest.fixture
def result_of(tmp_path):
    def read(text, **params):
        (tmp_path / "a.xml").write_text(text)
        return check(load(tmp_path / "a.xml", **params)[0])

    return read


def exchange(*more, **attributes):
    """An alltoall but for each gpu's own block."""

    def blocks(gpu):
        steps = step("s", f"i{1 - gpu}"), step("r", dst=f"o{1 - gpu}"), *(it(gpu) for it in more)
        return [tb(*steps, send=1 - gpu, recv=1 - gpu)]

    return algo(blocks, **{"coll": "alltoall", "inplace": 0, "declared": (2, 2), **attributes})


def own_block(gpu):
    return step("cpy", f"i{gpu}", f"o{gpu}")


def test_a_copy_element_is_named(result_of):
    text = exchange().replace("<tb", '<copy i_off="0" o_off="0"/><tb', 1)
    assert result_of(text).diagnostics[0].notes[0].startswith("line 3 has a <copy>")


def test_a_wrong_label_is_named(result_of):
    assert "--collective alltoall" in result_of(exchange(own_block, coll="allreduce")).diagnostics[0].notes[0]


def test_a_fault_of_an_unstated_placement_says_so(result_of):
    assert "only out of place" in result_of(swap(inplace=None, outofplace=None)).diagnostics[0].notes[0]
    assert "only out of place" not in str(result_of(swap(inplace=0)).diagnostics)


def test_chunks_that_fit_no_collective_leave_hangs_to_judge(result_of):
    misfit = result_of(swap().replace('nchunksperloop="2"', 'nchunksperloop="3"'))
    assert (misfit.status, misfit.codes) == ("inconclusive", {"unknown-collective"})
    assert "cannot share out among 2 gpus" in misfit.diagnostics[0].notes[0]
    hanging = algo(lambda gpu: [tb(step("r", dst="o0"), step("s", "i0"), send=1 - gpu, recv=1 - gpu)], nchunksperloop=3)
    assert "deadlock" in result_of(hanging).codes


@pytest.mark.parametrize(
    ("declared", "words"), [((2, 2), None), ((2, 1), "starts at chunk 1"), ((4, 2), "does not agree")]
)
def test_chunk_counts_that_the_loader_refuses_are_warned_of(result_of, declared, words):
    result = result_of(exchange(own_block, declared=declared))
    assert result.passed
    assert [words in warning.message for warning in result.warnings] == [True] * bool(words)


@pytest.mark.parametrize(("collective", "hangs"), [("broadcast", True), ("custom", False)])
def test_a_broadcast_groups_chunks_by_512_kib(result_of, collective, hangs):
    def blocks(gpu):
        return [tb(step("s", "i0", cnt=4), step("r", dst="s0", cnt=4), send=1 - gpu, recv=1 - gpu)]

    text = algo(blocks, scratch=4, coll=collective, nchunksperloop=4, maxBytes=4 << 20)
    result = result_of(text)
    assert ("deadlock" in result.codes) == hangs


def test_a_fused_step_is_not_behind_itself(result_of):
    def blocks(gpu):
        return [
            tb(
                step("s", "i0"),
                step("s", "i1"),
                step("rrcs", "i2", "i2"),
                *[step("r", dst="i3")] * 2,
                send=1 - gpu,
                recv=1 - gpu,
            )
        ]

    hang = result_of(algo(blocks, coll="allreduce", nchunksperloop=4)).diagnostics[0]
    assert hang.code == "deadlock"
    assert not any("behind" in task.remark for task in hang.tasks)
