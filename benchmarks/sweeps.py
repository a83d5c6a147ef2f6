"""Times `sweep` on C++ operators.

BENCH_OPERATORS names further folders, between colons. BENCH_RIVAL names a checkout of another version, which is then
timed beside this one.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measuring import Figure, measure

ROOT = Path(__file__).parents[1]
EXAMPLES = [ROOT / "examples" / name for name in ("my_allreduce", "my_ccu_broadcast")]
OPERATORS = [*EXAMPLES, *map(Path, filter(None, os.environ.get("BENCH_OPERATORS", "").split(":")))]
VERSIONS = [ROOT, *map(Path, filter(None, [os.environ.get("BENCH_RIVAL")]))]
# Such a call, up to the index of its notify, and then that index.
_WAIT_FOR_A_PEER = re.compile(r"((?:ChannelNotifyWaitOnThread\([^,]+,|ccu::NotifyWait\()[^,]+,)[^,]+")
WIDE_RANKS = 192  # a communicator has at most 200 threads, and the example takes one for each rank


def sweep_command(operator: Path, *flags: str, version: Path = ROOT) -> list[str]:
    return ["env", "-C", str(version), sys.executable, "-m", "hcclcheck", "sweep", str(operator.absolute()), *flags]


def warm(operator: Path, *flags: str, version: Path, runs: int = 3) -> Figure:
    measure(*sweep_command(operator, "--ranks=2", "--count=1", version=version), runs=1)
    figure = measure(*sweep_command(operator, *flags, version=version), runs=runs)
    if figure.exit_code:
        sys.exit(f"{operator.name} did not pass with {version}")
    return figure


@contextmanager
def copy_of(operator: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield shutil.copytree(operator, Path(folder, operator.name), copy_function=shutil.copyfile)


def operators() -> Iterator[str]:
    """The default sweep, with a warm cache."""
    for operator in OPERATORS:
        seconds = (f"{warm(operator, version=version).seconds:.1f} s with {version.name}" for version in VERSIONS)
        yield f"{operator.name}: {', '.join(seconds)}"


def edit_loop() -> Iterator[str]:
    """The time on the clock to a default sweep's first error, after an edit that spoils a kernel's waits."""
    for operator in OPERATORS:
        with copy_of(operator) as copy:
            warm(copy, "--ranks=2", "--count=1", version=ROOT, runs=1)
            kernel = max(copy.glob("op_kernel_*/*.cc"), key=lambda file: file.stat().st_size)
            text = kernel.read_text()
            seconds = []
            for turn in range(3):
                broken = _WAIT_FOR_A_PEER.sub(r"\1 1", text)
                kernel.write_text(f"{broken}\nint benchEdit{turn}_{os.getpid()};\n")
                seconds.append(_seconds_to_first_error(copy))
            yield f"{operator.name}: {min(seconds):.2f} s"


def _seconds_to_first_error(operator: Path) -> float:
    start = time.perf_counter()
    with subprocess.Popen(sweep_command(operator), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        has_error = any(line.startswith("error[") for line in process.stdout)
        seconds = time.perf_counter() - start
        process.terminate()
    if not has_error:
        sys.exit(f"the edit did not make {operator.name} fail")
    return seconds


def wide() -> Iterator[str]:
    """Two calls of the example's mesh on many ranks."""
    with copy_of(EXAMPLES[0]) as copy:
        header = copy / "include" / "common.h"
        header.write_text(re.sub(r"MAX_RANKS = \d+", f"MAX_RANKS = {WIDE_RANKS}", header.read_text()))
        for version in VERSIONS:
            figure = warm(copy, f"--topology={WIDE_RANKS // 8}x8", "--count=1024", version=version, runs=1)
            yield f"{WIDE_RANKS} ranks with {version.name}: {figure.seconds:.1f} s, {figure.megabytes} MB"
