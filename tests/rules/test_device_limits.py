"""Each limit passes at the figure that a call uses, and fails one below it."""

import pytest

from hcclcheck import InputError, build_trace, check, load
from tests.naive.limits import uses

CALLS = [("ring", "allreduce", "3"), ("mesh", "allgather", "4"), ("hierarchical", "reducescatter", "2x2")]


@pytest.fixture
def limited(tmp_path):
    def run(trace, text):
        (tmp_path / "limits.yaml").write_text(text)
        return check(trace, limits=tmp_path / "limits.yaml")

    return run


@pytest.mark.parametrize(("algorithm", "collective", "topology"), CALLS)
def test_each_bound_agrees_with_the_naive_model(limited, algorithm, collective, topology):
    trace = build_trace(algorithm, collective, topology=topology, count=96)
    for key, amount in uses(trace).items():
        assert limited(trace, f"{key}: {amount}").passed, key
        assert not amount or limited(trace, f"{key}: {amount - 1}").codes == {"device-limit"}, key


def test_two_limits_give_two_errors(limited):
    result = limited(build_trace("ring", "allreduce", ranks=2), "{Threads: 0, transfer-size: 1KiB}")
    messages = [it.message for it in result.diagnostics]
    assert messages == [
        "rank 0 uses 1 streams, and the limit is 0",
        "rank 0 moves 2 KiB in one transfer, and the limit is 1 KiB",
    ]


@pytest.mark.parametrize(
    ("algorithm", "params", "passes"),
    [
        ("ring", {"dtype": "uint16"}, True),
        ("mesh-one-shot", {"dtype": "uint16"}, False),
        ("ring", {"dtype": "int64"}, False),
        ("ring", {"reduce": "prod"}, False),
    ],
)
def test_the_reduces_of_ascend_950(algorithm, params, passes):
    assert check(build_trace(algorithm, "allreduce", ranks=2, **params), limits="Ascend950").passed == passes


@pytest.mark.parametrize(
    ("keys", "passes"),
    [
        ("name: core 0, ordered: false", False),
        ("name: AICPU core", False),
        ("core: vector", True),
        ("core: AICPU", True),
    ],
)
def test_only_the_key_core_frees_a_stream_from_the_limits_on_reduces(tmp_path, keys, passes):
    path = tmp_path / "reduce.yaml"
    path.write_text(
        "{collective: allreduce, ranks: 1, count: 1, dtype: int64, streams: [{rank: 0, " + keys + ", tasks: ["
        "{op: zero, dst: [output, 0, 8], id: cleared}, "
        "{op: reduce, src: [input, 0, 8], dst: [output, 0, 8], after: cleared}]}]}"
    )
    assert check(load(path), limits="ascend950").codes == (set() if passes else {"device-limit"})


def test_a_file_can_start_from_a_device(limited):
    trace = build_trace("ring", "allgatherv", ranks=2, in_place=True)
    assert "does not allow allgatherv in place" in limited(trace, "device: ascend950").diagnostics[0].message
    assert limited(trace, "{device: ascend950, never_in_place: [alltoall]}").passed


def test_ccu_resources_are_bounded_for_each_die(one_case, tmp_path):
    die = "{rank: 0, die: 1, variables: 9, addresses: 1, events: 1, buffers: 1, loops: 1, kernels: 1}"
    text = f"{{collective: allgather, ranks: 1, count: 0, ccu: [{die}], streams: []}}"
    (tmp_path / "limits.yaml").write_text("ccu: {variables: 8, events: 1}")
    (found,) = one_case(text, "--limits", tmp_path / "limits.yaml")["diagnostics"]
    assert found["message"] == "rank 0 uses 9 CCU variables on one die, and the limit is 8"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("\nstream: 4", 2, "did you mean 'streams'"),
        ("scratch: 1MB", 1, "MiB"),
        ("reduces:\n  local: {dtypes: [fp33]}", 1, "fp33"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(limited, text, line, words):
    with pytest.raises(InputError, match=words) as raised:
        limited(build_trace("ring", "allreduce", ranks=2), text)
    assert raised.value.line == line
