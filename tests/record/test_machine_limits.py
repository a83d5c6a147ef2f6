"""An operator is held to its machine's limits, and the user's lie over them."""

import pytest

from hcclcheck import check
from hcclcheck.model.device import machine_limits
from hcclcheck.writers.native import write_yaml


@pytest.fixture
def passed_limits(recorded, tmp_path):
    def run(scene, text=None, **params):
        limits = None
        if text is not None:
            limits = tmp_path / "limits.yaml"
            limits.write_text(text)
        diagnostics = check(recorded(scene, **params), limits=limits).diagnostics
        return [diagnostic for diagnostic in diagnostics if diagnostic.code == "device-limit"]

    return run


def test_the_fifth_slot_names_the_toolkit_that_has_it(passed_limits, recorded):
    (limit,) = passed_limits("fifth_slot", ranks=2)
    assert limit.message == "rank 0 needs 5 slots on a CCU channel, and the limit is 4"
    assert "--limits toolkit-9.1.0" in limit.notes[1]
    assert "KERNEL(fifth_slot)" in limit.stack[0].text
    assert "device-limit" not in check(recorded("fifth_slot", ranks=2), limits="toolkit-9.1.0").codes


@pytest.mark.parametrize(
    ("text", "is_lifted"),
    [
        (None, False),
        ("streams: 9", False),
        ("ccu: {variables: 900}", False),
        ("{device: ascend950, ccu_round: {variables: 900}}", False),
        ("ccu: {events: 49}", True),
        ("ccu_round: {events: 49}", True),
        ("{device: ascend950, ccu: {events: 49}}", True),
        ("device: ascend950-ccu-ms", True),
    ],
)
def test_a_file_lifts_only_what_it_states(passed_limits, text, is_lifted):
    assert len(passed_limits("many_events", text)) == (0 if is_lifted else 1)


def test_the_mode_ccu_ms_has_more_events(passed_limits, monkeypatch):
    monkeypatch.setenv("HCCL_OP_EXPANSION_MODE", "CCU_MS")
    assert not passed_limits("many_events")


def test_only_the_key_ccu_adds_up_the_rounds(passed_limits):
    assert "3 CCU kernels on one die, in one round" in passed_limits("three_kernels")[0].message
    assert not passed_limits("three_rounds")
    assert "5 CCU kernels on one die," in passed_limits("three_rounds", "ccu: {kernels: 4}")[0].message


def test_a_trace_file_is_held_to_limits_only_on_request(recorded, one_case, tmp_path):
    with (tmp_path / "recorded.yaml").open("w") as file:
        write_yaml(recorded("many_events"), file)
    text = (tmp_path / "recorded.yaml").read_text()
    assert one_case(text)["status"] == "passed"
    (limit,) = one_case(text, "--limits", "ascend950")["diagnostics"]
    assert "49 CCU events" in limit["message"]


def test_an_older_chip_has_only_the_limit_on_local_reduces():
    limits = machine_limits("Ascend910B", {})
    assert (list(limits.reduces), limits.ccu_slots) == (["local"], None)


def test_a_library_may_reduce_int8_on_the_ccu():
    assert "int8" not in machine_limits("Ascend950", {}).reduces["ccu"].dtypes
    assert "int8" in machine_limits("Ascend950", {}, is_library=True).reduces["ccu"].dtypes
