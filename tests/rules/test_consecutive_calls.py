"""What one call expects, allows or leaves behind must not change the verdict on another."""

from dataclasses import replace

import pytest

from hcclcheck import build_trace, check, load
from hcclcheck.model.task import Op
from tests.support import without_tasks

HOLE = ("missing-data",)
GOOD = build_trace("ring", "allgather", ranks=2, count=4)
BAD = without_tasks(GOOD, lambda _, task: task.op is Op.COPY and task.dst.buffer == "output")
IN_SCRATCH = """
collective: custom
buffers: {input: 4, output: 4}
outputs: [{rank: 0, dst: [ccl, 0, 4], sources: [[0, 0]]}]
streams: [{rank: 0, tasks: [{op: copy, src: [input, 0, 4], dst: [ccl, OFFSET, 4]}]}]
"""


def stating(trace, **keys):
    return replace(trace, params=replace(trace.params, **keys))


@pytest.mark.parametrize("key", ["expect", "allow"])
def test_a_call_excuses_its_own_fault_and_no_other(key):
    excused = stating(BAD, **{key: HOLE})
    assert check([excused, GOOD]).status == check([GOOD, excused], repeat=2).status == "passed"
    assert check([excused, BAD]).status == check([BAD, excused]).status == "failed"


def test_an_expected_fault_must_come_in_its_own_call():
    result = check([stating(GOOD, expect=HOLE), stating(BAD, expect=HOLE)])
    assert (result.status, result.reason) == ("failed", "expected missing-data, which did not come")


def test_a_call_after_an_expected_hang_is_not_passed():
    hanging = without_tasks(GOOD, lambda _, task: task.op is Op.POST)
    silent = build_trace(lambda rank: None, "allgather", ranks=2, count=4)
    assert check([stating(hanging, expect=("deadlock",)), silent]).status == "inconclusive"


@pytest.mark.parametrize(("offset", "status"), [("0", "passed"), ("4", "failed")])
def test_a_result_in_scratch_is_judged_before_the_next_call(tmp_path, offset, status):
    path = tmp_path / "scratch.yaml"
    path.write_text(IN_SCRATCH.replace("OFFSET", offset))
    assert check(load(path), repeat=2).status == status
