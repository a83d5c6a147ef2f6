from dataclasses import replace
from pathlib import Path

import pytest

from hcclcheck.cases.api import check, load
from hcclcheck.rules.codes import CODES

TRACES = Path(__file__).parents[2] / "traces"


def only_trace(path):
    (trace,) = load(path)
    return trace


def test_the_whole_tour_passes(hccl):
    assert hccl("run", TRACES).exit_code == 0


@pytest.mark.parametrize("code", CODES)
def test_each_code_has_a_trace_that_gives_it_and_a_clean_twin(code):
    bad, good = (only_trace(TRACES / "rules" / f"{code}.{kind}.yaml") for kind in ("bad", "good"))
    # Only a flag shows these two, so their traces cannot expect them.
    assert tuple(bad.params.expect or ()) == (() if code in ("reduce-order", "device-limit") else (code,))
    assert check(
        replace(bad, params=replace(bad.params, expect=None)), deterministic=True, limits="ascend950"
    ).codes == {code}
    assert not good.params.expect
    result = check(good, deterministic=True, limits="ascend950", infer=False)
    assert (result.status, result.codes) == ("passed", set())


@pytest.mark.parametrize("path", sorted((TRACES / "correct").iterdir()), ids=lambda path: path.stem)
def test_the_correct_traces_pass_every_check_twice_over(path):
    result = check(only_trace(path), repeat=2, deterministic=True, infer=False)
    assert (result.status, result.codes) == ("passed", set())


def test_dropping_the_free_handshake_harms_only_the_next_call(tmp_path):
    lines = (TRACES / "correct" / "05_reducescatter_scratch.yaml").read_text().splitlines(keepends=True)
    path = tmp_path / "edited.yaml"
    path.write_text("".join(line for line in lines if "notify: free" not in line))
    assert check(only_trace(path)).passed
    assert "race" in check(only_trace(path), repeat=2).codes
