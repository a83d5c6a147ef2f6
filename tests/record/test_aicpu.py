"""The API as operators use it, and every way in which one can go wrong."""

import os
import signal
import subprocess
import time

import pytest

from hcclcheck import InputError, Unsupported, build_trace, check
from hcclcheck.record.run import process as running
from tests.record.conftest import OPERATORS
from tests.support import COMMAND, verdict

EVERY_ENTRY = OPERATORS / "every_entry"
# There the host itself can queue work on a channel, so a scene needs no kernel.
OLDER_CHIP = "Ascend910_93"


def test_every_standard_entry_is_found_and_driven(swept):
    report = swept(EVERY_ENTRY, "--ranks", 3, "--count", 5, "--dtype", "int8,fp16", "--reduce", "max", "--strict")
    assert len({case["collective"] for case in report["cases"]}) == 13
    assert [verdict(case) for case in report["cases"]] == [("passed", set())] * len(report["cases"])


def test_in_place_the_buffers_overlap(swept):
    names = "allgather,reducescatter,allreduce,scatter,broadcast"
    report = swept(EVERY_ENTRY, "--collective", names, "--ranks", 3, "--count", 4, "--in-place")
    assert {case["status"] for case in report["cases"]} == {"passed"}
    trace = build_trace(EVERY_ENTRY, "allgather", ranks=2, count=4, in_place=True)
    assert next(task for task in trace.streams[-1].tasks if task.src.size).src == ("output", 16, 16)


def test_a_ring_of_blocking_sends_does_not_hang():
    assert check(build_trace(EVERY_ENTRY, "sendrecv", ranks=3, pairs=[[0, 1], [1, 2], [2, 0]])).passed


def test_an_entry_of_another_name(swept):
    flags = ("--ranks", 2, "--count", 1, "--entry", "MyExchange")
    assert swept(EVERY_ENTRY, *flags, "--collective", "allgather")["cases"][0]["status"] == "passed"
    assert "say which collective" in swept(EVERY_ENTRY, *flags)["errors"][0]["message"]


def test_the_devices_limits_are_checked(swept, tmp_path):
    call = (EVERY_ENTRY, "--collective", "allreduce", "--ranks", 2, "--count", 1)
    assert verdict(swept(*call)["cases"][0]) == ("passed", set())
    assert verdict(swept(*call, "--reduce", "prod", "--limits", "ascend950")["cases"][0]) == (
        "failed",
        {"device-limit"},
    )
    (tmp_path / "limits.yaml").write_text("channel_notifies: 1")
    (found,) = swept(*call, "--limits", tmp_path / "limits.yaml")["cases"][0]["diagnostics"]
    assert (found["stack"][0]["function"], found["ranks"]) == ("Connect", [0, 1])


def test_an_option_is_an_environment_variable(swept):
    cases = swept(OPERATORS / "probe", "--ranks", 1, "--count", 1, "--option", "SCENE=events,exits")["cases"]
    assert [(it["name"].partition("/")[2], it["status"]) for it in cases] == [
        ("count1_SCENE=events", "passed"),
        ("count1_SCENE=exits", "failed"),
    ]


@pytest.mark.parametrize(
    ("scene", "ranks", "codes"),
    [
        ("offered_memory", 2, set()),
        ("events", 1, set()),
        ("events_without_join", 1, {"outside-call"}),
        ("host_waits", 1, set()),
        ("host_waits_last", 1, set()),
        ("sets_a_global", 1, set()),
        ("host_does_not_wait", 1, {"race"}),
        ("acl_notify", 1, set()),
    ],
)
def test_order_and_memory_over_three_calls(recorded, scene, ranks, codes):
    assert check(recorded(scene, calls=3, ranks=ranks, soc=OLDER_CHIP)).codes == codes


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("events_without_fork", "stream 1 waits for no other stream"),
        ("events_without_join", "waits for stream 1 after"),
    ],
)
def test_a_missing_event_is_named(recorded, scene, words):
    assert words in check(recorded(scene)).diagnostics[0].notes[0]


def test_a_transfer_stays_in_what_the_peer_offers(recorded):
    (found,) = check(recorded("past_the_offer", ranks=2, soc=OLDER_CHIP)).diagnostics
    assert (found.code, "writes output[0x10,0x20) of rank 0" in found.message) == ("api-misuse", True)
    assert "offers output[0x0,0x10) in call 1, registered at" in found.notes[1]
    assert "out-of-bounds" in check(recorded("past_the_offered_buffer", ranks=2, soc=OLDER_CHIP)).codes


def test_the_tasks_of_a_batch_name_their_entries(recorded):
    contexts = recorded("offered_memory", ranks=2, soc=OLDER_CHIP)[0].streams[0].contexts
    assert list(contexts.values()) == ["entry 0 of the batch", "entry 1 of the batch"]


def test_a_handled_error_is_not_blamed_for_a_later_refusal(recorded):
    with pytest.raises(Unsupported, match="returns HCCL_E_NOT_SUPPORT"):
        recorded("refuses_after_a_handled_error")


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        ((), "Ascend950 servers 2+1 layer 0: 1-1 layer 1: 0-0"),
        (("--dies", "mixed"), "layer 0: 1-1 layer 1: 0-0 1-1"),
        (("--soc", "910_93"), "Ascend910_93 servers 2+1 layer 0: 1-1 layer 1:"),
    ],
)
def test_the_machine_is_as_stated(swept, monkeypatch, flags, printed):
    monkeypatch.setenv("SCENE", "machine")
    report = swept(OPERATORS / "probe", "--topology", "2+1", "--count", 1, *flags)
    assert report["skipped"][0]["reason"].endswith(printed)
    assert "a full mesh" in report["machine"]


def test_a_refusal_names_the_code_and_the_output(recorded):
    with pytest.raises(Unsupported, match="returns HCCL_E_PARA, and prints: -1 1 2 1 0 12x"):
        recorded("safe_strings")


FAULTS = {
    "unknown_thread": ("api-misuse", "a thread handle that this rank did not get"),
    "notify_past_count": ("api-misuse", "uses notify 1, but stream 0 was acquired with 1 notify"),
    "peer_has_fewer_notifies": ("api-misuse", "rank 1 acquired its end of the channel with only 1"),
    "no_twin": ("api-misuse", "has no twin"),
    "host_pointer": ("api-misuse", "lies in no buffer"),
    "before_the_buffer": ("api-misuse", "4 B before the start of output"),
    "write_to_own_rank": ("api-misuse", "has to be on rank 1"),
    "returned_refusal": ("api-misuse", "has no context"),
    "open_batch": ("api-misuse", "has no HcommBatchModeEnd"),
    "no_such_kernel": ("api-misuse", "asks for 'Absent'"),
    "null_pointer": ("operator-crash", "null or wild pointer"),
    "device_memory": ("operator-crash", "touches device memory"),
    "exception": ("operator-crash", "throws std::runtime_error, which nothing catches: no tile fits"),
    "exits": ("operator-crash", "calls exit()"),
    "recursion": ("operator-crash", "overflows its stack"),
    "huge_allocation": ("operator-crash", "limit of 4096 MiB"),
    "failing_kernel": ("operator-crash", "kernel that returns HCCL_E_INTERNAL"),
    "endless_loop": ("operator-crash", "limit of 1 s of CPU time"),
    "flood_of_tasks": ("operator-crash", "limit of 1000 tasks"),
    "flood_of_output": ("operator-crash", "limit of 1 MiB of output"),
    "non_blocking": ("incomplete-trace", "calls HcommReadNbiOnThread"),
    "reads_data": ("incomplete-trace", "calls aclrtMemcpy on input"),
}


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(running, "_timed_out", set())
    monkeypatch.setattr(running, "LIMITS", running.LIMITS._replace(cpu_seconds=1, records=1000, output_bytes=1 << 20))


@pytest.mark.parametrize("scene", FAULTS)
def test_a_fault_is_the_only_diagnostic_and_names_its_line(recorded, low_limits, scene):
    (found,) = check(recorded(scene, ranks=2)).diagnostics
    assert found.code == FAULTS[scene][0]
    assert FAULTS[scene][1] in found.message
    assert any(f"SCENE({scene})" in frame.text for frame in found.stack)


@pytest.mark.parametrize(
    ("scene", "code", "words"),
    [
        ("one_rank_fails", "operator-crash", "rank 1 gets HCCL_E_PARA from the entry, but not on rank 0"),
        ("second_call_fails", "operator-crash", "in call 2, though the same call succeeded before"),
        ("exits_at_once", "operator-crash", "ends its own process"),
        ("undeclared_call", "incomplete-trace", "calls HcclOfTheFuture"),
    ],
)
def test_a_fault_with_no_line(recorded, scene, code, words):
    diagnostics = check(recorded(scene, calls=2, ranks=2)).diagnostics
    assert [diagnostic.code for diagnostic in diagnostics if words in diagnostic.message] == [code]


def test_a_rank_that_waits_for_ever_is_stopped(recorded, monkeypatch):
    monkeypatch.setattr(running, "_timed_out", set())
    monkeypatch.setattr(running, "LIMITS", running.LIMITS._replace(wall_seconds=1))
    assert "waits for something that never comes" in check(recorded("sleeps")).diagnostics[0].message


def test_a_function_that_nothing_defines_does_not_link(recorded):
    with pytest.raises(InputError, match="does not link: no source file defines tiles::Choose"):
        recorded("missing_function")


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_the_recorder_starts_no_rank_if_the_command_has_died_already(probe):
    done = subprocess.run([probe.recorder, str(os.getpid() + 1)], input="", text=True, capture_output=True)
    assert (done.returncode, done.stderr) == (1, "hcclcheck has ended\n")


def block_sigterm():
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})


@pytest.mark.parametrize(
    ("number", "jobs", "at_start"),
    [
        (signal.SIGINT, 1, None),
        (signal.SIGINT, 2, None),
        (signal.SIGKILL, 1, None),
        (signal.SIGKILL, 2, None),
        (signal.SIGKILL, 1, block_sigterm),
    ],
)
def test_no_process_is_left_behind(probe, tmp_path, number, jobs, at_start):
    pid_file = tmp_path / "pid"
    environment = os.environ | {"SCENE": "leaves_a_child", "PID_FILE": str(pid_file)}
    command = [*COMMAND, "sweep", probe.folder, "--ranks", "1", "--count", "1,2", "--jobs", str(jobs)]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, preexec_fn=at_start) as process:
        while not (pid := pid_file.read_text().strip() if pid_file.exists() else ""):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(number)
    for _ in range(200):
        time.sleep(0.05 * is_running(pid))
    assert not is_running(pid)
