"""Cases in YAML's flow style, each on one line."""

import pytest

from tests.support import cases_of

STREAMS = "streams: [{rank: 0, tasks: [{op: copy, src: [input, 0, 4], dst: [output, 0, 4]}]}]"


@pytest.mark.parametrize("first_key", ["version: 1", 'version: "1"', "in_place: false"])
@pytest.mark.parametrize(
    "layout", ["- {}\n- {}\n", "# two\n---\n- &a {}\n-\n  {}", "[{},\n {}]\n", "--- {}\n--- {}\n", "---\n[{}, {}]"]
)
def test_each_case_is_read(hccl, first_key, layout):
    cases = (f"{{{first_key}, name: {name}, collective: allgather, count: 1, {STREAMS}}}" for name in "ab")
    outcome = hccl("run", "-", "--format", "json", stdin=layout.format(*cases))
    assert [(case["name"], case["status"]) for case in cases_of(outcome)] == [("a", "passed"), ("b", "passed")]
