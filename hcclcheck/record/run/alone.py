"""Runs one rank of a case by itself, so that its author can read what it prints, or follow it in gdb."""

import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.model.stack import Frame
from hcclcheck.model.trace import Trace
from hcclcheck.record.run.entries import invocations
from hcclcheck.record.run.frames import frames_of
from hcclcheck.record.run.job import Job
from hcclcheck.record.run.process import environment_of, recorded_by, recorder_process, run_once
from hcclcheck.record.run.records import Kinds, RankRun

# Where the recorder ends a rank for a fault. runtime/report.h has them.
_FAULTS = ("hcclcheck::Misuse", "hcclcheck::Crash")


class Recorded(NamedTuple):
    job: Job  # the one that makes all the calls, with what the ranks offer each other
    runs: Sequence[RankRun]
    traces: Sequence[Trace]  # none if the case is refused


def recorded(record: Callable[[], Sequence[Trace]]) -> Recorded:
    jobs: list[tuple[Job, list[RankRun]]] = []

    def noting(job: Job, kinds: Kinds) -> list[RankRun]:
        runs = run_once(job, kinds)
        frames_of(job.operator).add_sources(runs)
        jobs.append((job, runs))
        return runs

    traces: Sequence[Trace] = ()
    # What a rank prints may tell why it refuses.
    with recorded_by(noting), suppress(Unsupported):
        traces = record()
    return Recorded(*max(reversed(jobs), key=lambda pair: len(pair[0].calls)), traces)


def output_of(job: Job, rank: int) -> str:
    """All that the rank prints, over all its calls."""
    with _job_file(job, rank) as path, tempfile.TemporaryFile() as output:
        sink = output.fileno()
        started = recorder_process(job.operator, ["print", str(rank), path], subprocess.DEVNULL, sink, sink)
        with started as process, suppress(subprocess.TimeoutExpired):
            process.wait(job.limits.wall_seconds)
        output.seek(0)
        return job.operator.shown(output.read().decode(errors="replace"))


def debug(job: Job, rank: int, stops: Sequence[Frame]) -> None:
    """gdb gets the terminal. It stops at these lines, or at the entry if there are none, and at a fault."""
    if shutil.which("gdb") is None:
        raise InputError("--debug needs gdb, which is not found; install the package gdb")
    places = [f"-source '{frame.file}' -line {frame.line}" for frame in stops] or _entries(job, rank)
    commands = ["set breakpoint pending on", *(f"break {place}" for place in (*places, *_FAULTS)), "run"]
    with _job_file(job, rank) as path:
        words = [word for command in commands for word in ("-ex", command)]
        command = ["gdb", "-q", *words, "--args", str(job.operator.recorder), "0", "debug", str(rank), path]
        # Ctrl-C is meant for gdb.
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            subprocess.run(command, env=environment_of(job.operator), check=False)
        finally:
            signal.signal(signal.SIGINT, handler)


def _entries(job: Job, rank: int) -> list[str]:
    made = (invocations(job.operator, call, number, rank, job.memory) for number, call in enumerate(job.calls))
    return list(dict.fromkeys(invocation.symbol for of_call in made for invocation in of_call))


@contextmanager
def _job_file(job: Job, rank: int) -> Iterator[str]:
    ranks = job.memory.calls[0].ranks
    if rank >= ranks:
        raise InputError(f"there is no rank {rank}: the case has ranks 0 to {ranks - 1}")
    with tempfile.NamedTemporaryFile(prefix="hcclcheck-job-") as file:
        file.write(job.text())
        file.flush()
        yield file.name
