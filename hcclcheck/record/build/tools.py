"""Runs the compiler and binutils, and leaves no process behind."""

import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hcclcheck.base.errors import InputError

MAX_TOOL_SECONDS = 300
_MACHINES = ("x86_64", "aarch64")
# In English, since the messages are searched. With a fixed __TIME__, since files are cached by their preprocessed text.
_SETTINGS = {"LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"}

Word = str | Path


class Tools:
    """Its methods may be called from several threads. `stop` ends all that runs."""

    def __init__(self, **variables: str) -> None:
        self._environment = os.environ | _SETTINGS | variables
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def run(self, command: Sequence[Word], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=self._environment, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
        with process:
            self._running.add(process)
            try:
                if self._stopped:
                    raise KeyboardInterrupt
                output, errors = process.communicate(stdin, timeout=MAX_TOOL_SECONDS)
            except subprocess.TimeoutExpired:
                raise InputError(f"{command[0]} passes the limit of {MAX_TOOL_SECONDS} s on one file") from None
            finally:
                self._running.discard(process)
                if process.returncode is None:
                    kill_group(process.pid)
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def stop(self) -> None:
        self._stopped = True
        for process in list(self._running):
            # This signal lets the compiler remove its own temporary files.
            kill_group(process.pid, signal.SIGTERM)


def demangled(symbols: Sequence[str], *flags: str) -> list[str]:
    lines = "".join(f"{symbol}\n" for symbol in symbols)
    return Tools().run(["c++filt", *flags], lines.encode()).stdout.decode(errors="replace").splitlines()


def kill_group(leader: int, number: int = signal.SIGKILL) -> None:
    with suppress(OSError):
        os.killpg(leader, number)


def find_compiler() -> list[str]:
    """Raises InputError, with the package to install, if a tool is missing."""
    if sys.platform != "linux" or platform.machine() not in _MACHINES:
        raise InputError(f"C++ operators can be checked only on Linux, on {' or '.join(_MACHINES)}")
    compiler = words_of("CXX") or ["g++"]
    if shutil.which(compiler[0]) is None:
        raise InputError(
            f"checking a C++ operator needs {compiler[0]}, which is not found; "
            "install the package g++ (Debian, Ubuntu) or gcc-c++ (openEuler, Fedora), or set CXX"
        )
    for tool in ("addr2line", "nm", "c++filt", "ar"):
        if shutil.which(tool) is None:
            raise InputError(f"checking a C++ operator needs {tool}, which is not found; install the package binutils")
    return compiler


def words_of(variable: str) -> list[str]:
    """With the flags of each `@file` in its place, so that the cache sees an edit of that file."""
    try:
        return [word for given in shlex.split(os.environ.get(variable, "")) for word in _expanded(given)]
    except ValueError as error:
        raise InputError(f"{variable}: {str(error).lower()}") from None


def _expanded(word: str) -> list[str]:
    if word.startswith("@"):
        # The compiler will complain of a file that cannot be read.
        with suppress(OSError):
            return shlex.split(os.fsdecode(Path(word[1:]).read_bytes()))
    return [word]
