"""What the notes of a diagnostic say about its cause."""

from hcclcheck import build_trace
from tests.support import yaml_text


def test_the_next_call_is_not_blamed_for_data_that_never_left_the_scratch(one_case):
    def keeps_it(rank):
        rank.main.copy(rank.input, rank.ccl.at(0, 4))

    case = one_case(yaml_text(build_trace(keeps_it, "allgather", ranks=1, count=1)), "--repeat", 2, "--no-fixes")
    (missing,) = case["diagnostics"]
    assert "input[0x0,0x4) of rank 0 gets as far as rank 0 ccl[0x0,0x4)" in missing["notes"]


def test_a_note_follows_only_the_bytes_that_went_that_way(one_case):
    def first_half(rank):
        rank.main.copy(rank.input.at(0, 4), rank.ccl.at(0, 4))

    case = one_case(yaml_text(build_trace(first_half, "allgather", ranks=1, count=2)), "--no-fixes")
    assert "input[0x0,0x4) of rank 0 gets as far as rank 0 ccl[0x0,0x4)" in case["diagnostics"][0]["notes"]
