"""A full disk, a closed output, no memory and SIGTERM."""

import os
import signal
import subprocess
import time

import pytest

from hcclcheck.cli import main
from tests.support import COMMAND, TRACES

TRACE = str(TRACES / "rules" / "race.good.yaml")
COMMANDS = [["run", TRACE], ["gen", "allgather", "--ranks", "2"], ["explain", "race"], ["schema"], ["--help"]]


def one_line_and_exit_2(process):
    return (process.returncode, process.stderr.count("\n"), process.stderr[:7]) == (2, 1, "error: ")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("args", COMMANDS, ids=lambda args: args[0])
def test_a_full_output(args):
    with open("/dev/full", "w") as full:
        assert one_line_and_exit_2(subprocess.run([*COMMAND, *args], stdout=full, stderr=subprocess.PIPE, text=True))


def test_a_closed_output():
    command = [*COMMAND, "run", TRACE]
    assert one_line_and_exit_2(
        subprocess.run(command, preexec_fn=lambda: os.close(1), stderr=subprocess.PIPE, text=True)
    )


def test_no_memory():
    script = f"import {main.__name__} as m; m.cli = lambda **_: bytearray(1 << 60); m.main()"
    assert one_line_and_exit_2(subprocess.run([COMMAND[0], "-c", script], capture_output=True, text=True))


def test_sigterm_leaves_no_draft(tmp_path):
    with subprocess.Popen([*COMMAND, "convert", "-", "-o", tmp_path / "a.yaml"], stdin=subprocess.PIPE) as process:
        while not os.listdir(tmp_path):
            assert process.poll() is None
            time.sleep(0.02)
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert not os.listdir(tmp_path)
