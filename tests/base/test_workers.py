import multiprocessing
import os
import pty
import signal
import subprocess
from dataclasses import replace

import pytest

from hcclcheck import build_trace
from hcclcheck.base.workers import ordered_map
from tests.support import COMMAND, TRACES, log_text, rule_example, run_process


def test_jobs_give_the_same_report_in_the_same_order():
    one, three = (run_process("run", TRACES, "absent.log", "--jobs", jobs) for jobs in (1, 3))
    assert (three.returncode, three.stdout, three.stderr) == (2, one.stdout, one.stderr)


def test_sweep_gives_the_same_report_with_jobs():
    one, two = (run_process("sweep", "nhr", "--collective", "scatter", "--ranks", "3,5", "-v", "-j", n) for n in (1, 2))
    assert (two.returncode, two.stdout) == (0, one.stdout)


def test_shards_share_out_every_case_once(hccl):
    names = hccl("run", TRACES, "--list").stdout.split()
    shards = [hccl("run", TRACES, "--list", "--shard", f"{number}/3").stdout.split() for number in range(3)]
    assert shards == [names[number::3] for number in range(3)]


def test_an_empty_shard_passes(hccl):
    assert hccl("run", "-", "--shard", "1/2", stdin=rule_example("race")).exit_code == 0


@pytest.mark.parametrize("flags", [["--shard", "2/2"], ["--shard", "1"], ["--shard", "0/2", "--sequence"]])
def test_a_wrong_shard_is_refused(hccl, flags):
    assert hccl("run", TRACES, *flags).exit_code == 2


def square_or_die(number):
    if number == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return number * number


def test_a_dead_worker_loses_only_its_own_item():
    outcomes = list(ordered_map(square_or_die, range(6), 2, lambda _, cause: cause))
    assert outcomes == [0, 1, 4, "was killed, perhaps for lack of memory", 16, 25]
    assert not multiprocessing.active_children()


def log_of_cases(count):
    trace = build_trace("ring", "allgather", ranks=16)
    return log_text(*(replace(trace, name=f"AllGather.case{number}") for number in range(count))).encode()


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_prints_what_is_known_and_leaves_no_worker(jobs):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "run", "-", "-j", jobs], **pipes, start_new_session=True) as process:
        # The input stays open, so the command is still at work when the signal comes.
        process.stdin.write(log_of_cases(40))
        process.stdin.flush()
        assert b"case0" in process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        printed, errors = process.stdout.read(), process.stderr.read()
    assert process.returncode == 130
    assert b"[  PASSED  ]" in printed
    assert errors == b"error: interrupted; the report has only the cases that were finished\n"
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_long_work_shows_a_bar_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    with subprocess.Popen([*COMMAND, "run", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal) as it:
        os.close(terminal)
        shown = b""
        while b"checking" not in shown:
            shown += os.read(screen, 4096)
        printed = it.communicate(log_of_cases(1))[0]
    os.close(screen)
    assert it.returncode == 0
    assert b"\x1b" not in printed
