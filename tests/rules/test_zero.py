import pytest

from hcclcheck import build_trace, check
from tests.support import verdict, yaml_text
from tests.traces import trace_text

SUM = "0 zero output[0,8]; reduce input[0,8] output[0,8]"


@pytest.mark.parametrize(
    ("streams", "operator", "codes"),
    [
        (SUM, "sum", set()),
        (SUM, "max", {"reduce-undefined"}),
        ("0 zero output[0,8]", "sum", {"missing-data"}),
        ("0 zero ccl[0,8]; copy input[0,8] output[0,8]; reduce ccl[0,8] output[0,8]", "sum", set()),
        ("0 copy input[0,8] output[0,8]; zero output[4,8]", "sum", {"out-of-bounds", "missing-data"}),
        ("0 zero input[0,4]; copy input[0,8] output[0,8]", "sum", {"input-modified", "missing-data"}),
    ],
)
@pytest.mark.parametrize("repeat", [1, 2])
def test_zeros_are_the_start_of_a_sum_and_nothing_else(checked, streams, operator, codes, repeat):
    (case,) = checked(trace_text(streams, collective="allreduce", count=2, reduce=operator), "--repeat", repeat)
    assert verdict(case)[1] == codes


def test_the_builder_and_every_command_take_zeros(hccl, tmp_path):
    def accumulate(rank):
        rank.main.zero(rank.output)
        rank.main.reduce(rank.input, rank.output)

    trace = build_trace(accumulate, "allreduce", ranks=1, count=2)
    assert check(trace).passed
    for command in (["simulate"], ["cost"], ["view", "-o", tmp_path / "page.html"], ["show", "--blocks"]):
        assert hccl(*command, "-", stdin=yaml_text(trace)).exit_code == 0
    assert "zero output[0x0,0x8)" in hccl("why", "-", "--rank", 0, stdin=yaml_text(trace)).stdout
