"""Cases on which the checker was once wrong."""

from pathlib import Path

from hcclcheck.cases.api import check, load
from hcclcheck.rulebook.lookup import find_rules


def test_trees_that_differ_only_in_input_offsets_are_told_apart(tmp_path):
    path = tmp_path / "case.yaml"
    path.write_text(find_rules("reduce-order")[0].example)
    (found,) = check(load(path)[0], deterministic=True).diagnostics
    assert found.code == "reduce-order"
    assert found.notes == ("rank 0 computes r0 + r0[+0x4] + r0[+0x8]", "rank 1 computes r0[+0x4] + r0[+0x8] + r0")


def test_a_reduce_into_undefined_bytes_is_not_said_to_fill_them():
    (trace,) = load(Path(__file__).parents[2] / "traces" / "rules" / "reduce-undefined.bad.yaml")
    (found,) = check(trace).diagnostics
    assert [task.index for task in found.tasks] == [0]
    assert found.message == "this reduce adds to bytes that it has to overwrite"
    assert found.notes == ("as a result, rank 0 reduces into output[0x0,0x20), which is undefined",)
