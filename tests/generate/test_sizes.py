"""`--size`, the bytes of the whole buffer."""

import pytest
import yaml


@pytest.mark.parametrize(
    ("collective", "size", "count", "rounded"),
    [
        ("reducescatter", "400MiB+4", 6_553_600, True),
        ("allreduce", "400MiB+4", 104_857_601, False),
        ("allgather", "4", 0, True),
    ],
)
def test_gen_rounds_down_and_says_so(hccl, collective, size, count, rounded):
    outcome = hccl("gen", collective, "--topology", "2x8", "--size", size, "--ccl-size", "1GiB")
    assert f"\ncount: {count}\n" in outcome.stdout
    assert ("rounded down" in outcome.stderr) == rounded


def test_on_a_v_form_the_blocks_are_equal(hccl):
    assert yaml.safe_load(hccl("gen", "allgatherv", "--ranks", 2, "--size", 64).stdout)["counts"] == [8, 8]


def test_sweep_rounds_both_ways(hccl):
    names = hccl(
        "sweep", "ring", "--collective", "allgather", "--ranks", 12, "--size", "512KiB", "--list"
    ).stdout.split()
    assert names == ["AllGather.ring_12/count10922", "AllGather.ring_12/count10923"]


def test_a_size_and_a_count_together_are_refused(hccl):
    assert hccl("gen", "allgather", "--ranks", 2, "--size", 8, "--count", 1).exit_code == 2
