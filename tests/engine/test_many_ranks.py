"""A small file that claims very many ranks must not cost as much as their pairs."""

import pytest

from hcclcheck import build_trace, check
from tests.support import rule_example, verdict


def own_block_only(rank):
    rank.main.copy(rank.input, rank.output.at(rank.id * rank.input.size, rank.input.size))


def test_a_hole_is_one_place_however_many_blocks_it_spans():
    (found,) = check(build_trace(own_block_only, "allgather", ranks=4096, count=1)).diagnostics
    assert (found.code, found.offset, found.size) == ("missing-data", 4, 4)
    assert "the same in 8,190 places, on ranks 0-4095" in found.notes


def test_a_fault_right_after_a_hole_is_still_found():
    def algorithm(rank):
        if rank.id == 0:
            rank.main.copy(rank.input.at(0, 4), rank.output.at(28, 4))

    assert check(build_trace(algorithm, "gather", ranks=5, count=2)).codes == {"missing-data", "wrong-source"}


@pytest.mark.parametrize("ranks", [4096, 16_384])
def test_no_matrix_is_inferred_from_a_few_tasks(checked, ranks):
    (case,) = checked(rule_example("unknown-collective"), "--ranks", ranks)
    assert verdict(case) == ("inconclusive", {"unknown-collective"})


def test_a_result_with_too_many_blocks_is_refused(hccl):
    outcome = hccl("run", "-", stdin="{collective: alltoall, ranks: 4097, count: 1, streams: []}")
    assert (outcome.exit_code, "4,097 is past the limit of 4,096" in outcome.stderr) == (2, True)


def test_a_stray_move_does_not_excuse_the_ranks_that_it_never_carried():
    def algorithm(rank):
        if rank.id == 0:
            rank.main.write(rank.ranks, rank.input, rank.output)

    assert check(build_trace(algorithm, "allreduce", ranks=16_384, count=1)).codes == {"out-of-bounds", "missing-data"}
