"""The CPU time and the peak memory of a command."""

import os
import subprocess
from typing import NamedTuple


class Figure(NamedTuple):
    seconds: float
    megabytes: int
    tasks: int = 0
    exit_code: int = 0

    def __str__(self) -> str:
        each = f", {self.seconds / self.tasks * 1e6:.1f} us a task" if self.tasks > 10_000 else ""
        return f"{self.tasks:,} tasks, {self.seconds:.2f} s, {self.megabytes} MB{each}"


def measure(*command: str, runs: int = 3) -> Figure:
    figures = []
    for _ in range(runs):
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        figures.append(
            Figure(usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, 0, os.waitstatus_to_exitcode(status))
        )
    return min(figures)
