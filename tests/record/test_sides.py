"""Host and device have their own memory and handles, and a kernel runs later than its launch."""

import pytest

from hcclcheck import InputError, Unsupported, build_trace, check
from hcclcheck.record.settings import default_ccl_size
from tests.support import ROOT


@pytest.mark.parametrize(
    "scene",
    [
        "launch_is_the_start_signal",
        "kernel_ignores_a_host_pointer",
        "uses_a_slot_for_each_call",
        "rewrites_after_a_wait",
    ],
)
def test_a_right_operator_passes(recorded, scene):
    assert check(recorded(scene, calls=3)).passed


FAULTS = {
    "kernel_reads_the_stack": ("operator-crash", "follows a pointer to the host's memory"),
    "kernel_reads_the_heap": ("operator-crash", "follows a pointer to the host's memory"),
    "host_writes_a_device_context": ("operator-crash", "device context from the host, which is presumed to fault"),
    "context_is_not_cleared": ("api-misuse", "lies in no buffer"),
    "thread_is_not_exported": ("api-misuse", "runs on the device, but gets the host's handle of stream 0"),
    "rewrites_its_context": ("api-misuse", "a kernel of call 1 reads those bytes, and is presumed to run later"),
    "destroys_its_context": ("api-misuse", "HcclEngineCtxDestroy changes a context at once"),
    "non_blocking_in_a_kernel": ("api-misuse", "is called in a kernel, so it returns HCCL_E_NOT_SUPPORT"),
    "too_many_threads": ("api-misuse", "only 200 threads"),
    "too_many_notifies": ("api-misuse", "only 65536 notifies"),
}


@pytest.mark.parametrize("scene", FAULTS)
def test_a_fault_names_its_cause_and_its_scene(recorded, scene):
    code, words = FAULTS[scene]
    (fault,) = check(recorded(scene, calls=2)).diagnostics
    assert (fault.code, words in fault.message) == (code, True), fault.message
    assert scene in [frame.function for frame in fault.stack]


def test_a_stream_that_waits_ahead_of_the_launch_hangs(recorded):
    assert "deadlock" in check(recorded("waits_ahead_of_the_launch")).codes


def test_in_a_batch_only_notify_1_waits_for_the_writes_ahead(recorded):
    assert check(recorded("batch_with_notify_1", ranks=2)).passed
    assert "race" in check(recorded("batch_with_notify_0", ranks=2)).codes


def test_ranks_that_acquire_channels_in_a_circle_hang(recorded):
    assert recorded("acquires_in_a_circle", ranks=2)[0].incidents == ()
    (hang,) = recorded("acquires_in_a_circle", ranks=3)[0].incidents
    assert (hang.ranks, hang.notes[2]) == ((0, 1, 2), "rank 2 waits for rank 0")
    (hang,) = recorded("acquires_in_a_circle", ranks=6)[0].incidents
    assert hang.notes[4] == "and so on, until rank 5 waits for rank 0"


def test_a_swallowed_error_is_reported_once_beside_the_other_faults(recorded):
    traces = recorded("swallows_an_error", ranks=2)
    assert [incident.ranks for incident in traces[0].incidents] == [(0, 1)]
    assert check(traces).codes == {"api-misuse", "missing-data"}


def test_only_older_chips_take_channel_work_from_the_host(recorded):
    assert recorded("channel_work_on_the_host", ranks=2, soc="Ascend910B")[0].incidents == ()
    assert "only a kernel can queue" in recorded("channel_work_on_the_host", ranks=2)[0].incidents[0].message


def test_older_chips_need_batch_mode(recorded):
    assert "outside batch mode" in recorded("launch_is_the_start_signal", soc="Ascend910B")[0].incidents[0].message


@pytest.mark.parametrize(("soc", "answer"), [("Ascend950", "pooled"), ("Ascend910_93", "new")])
def test_only_ascend_950_pools_its_threads(recorded, soc, answer):
    with pytest.raises(Unsupported, match=f"prints: {answer}"):
        recorded("tells_if_threads_are_pooled", soc=soc)


def test_the_ccl_buffer_is_twice_hccl_buffsize():
    sizes = [default_ccl_size(environment) for environment in ({}, {"HCCL_BUFFSIZE": ""}, {"HCCL_BUFFSIZE": "100"})]
    assert sizes == [400 << 20, 400 << 20, 200 << 20]


@pytest.mark.parametrize("value", ["0", "-1", "1.5", "200M", "9" * 30])
def test_a_bad_hccl_buffsize_is_named(value):
    with pytest.raises(InputError, match="HCCL_BUFFSIZE is"):
        default_ccl_size({"HCCL_BUFFSIZE": value})


def test_only_the_thread_that_the_host_starts_gets_an_edge_from_the_launch(operator_cache):
    trace = build_trace(ROOT / "examples" / "my_allreduce", "allreduce", ranks=3, count=4)
    assert sorted(later for _, later in trace.edges) == [(rank, 1, 0) for rank in range(3)]
