"""A recorder that stays and takes one job after another, for a search that records thousands of edits."""

import math
import re
import subprocess
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from hashlib import blake2b

from hcclcheck.base.errors import InputError
from hcclcheck.record.run.job import Job
from hcclcheck.record.run.process import recorded_by, recorder_process
from hcclcheck.record.run.records import Kinds, RankRun, read_runs, without_flood

# The steps end an edit that loops, and do so alike on every machine. These are for code that counts no steps.
_CPU_SECONDS, _WALL_SECONDS = 1, 8
# One process runs all vector cores of all ranks, so it gets the steps of so many ranks.
_SHARES_OF_VECTOR_CORES = 32
_END = re.compile(rb'\{"kind":"end","steps":([0-9]+)\}\n')
_END_BYTES = 64
# What differs between two edits that issue the same tasks.
_INCIDENTAL = re.compile(rb'\{"kind":"(?:stack|exit|Site)".*\n|,"stack":[0-9]+')
_TIMED_OUT = b'"timed_out":1'
_STALL, _CRASH = b'{"kind":"Stall"', b'{"kind":"Crash"'

# A CCU loop gives many tasks from few records, so the playback needs a limit too. It holds while a Resident records.
most_tasks: ContextVar[float] = ContextVar("most_tasks", default=math.inf)


class Repeated(Exception):
    """The records are those of an earlier run."""


@dataclass
class Run:
    """One case with one edit, which may take several jobs."""

    edit: int
    most_steps: int  # blocks of the user's code that a rank may run
    most_tasks: int
    known: Container[bytes]  # the digests for which it raises Repeated
    digest: bytes = b""  # of its first job and the records
    steps: int = 0  # the most that a rank ran
    ranks: int = 0  # the processes that were started
    timeouts: int = 0
    records: int = 0  # those that were sent


class Resident:
    """Its traces have no call stacks. Close it to end the recorder."""

    def __init__(self) -> None:
        self._key: object = None
        self._stack = ExitStack()

    def close(self) -> None:
        self._key = None
        self._stack.close()

    @contextmanager
    def recording(self, run: Run) -> Iterator[None]:
        """It records all calls within this block, and keeps count in `run`."""
        token = most_tasks.set(run.most_tasks)
        try:
            with recorded_by(lambda job, kinds: self._runs(job, kinds, run)):
                yield
        finally:
            most_tasks.reset(token)

    def _runs(self, job: Job, kinds: Kinds, run: Run) -> list[RankRun]:
        text = job._replace(limits=job.limits._replace(cpu_seconds=_CPU_SECONDS, wall_seconds=_WALL_SECONDS)).text()
        shares = _SHARES_OF_VECTOR_CORES if job.vector_plan else 1
        records, steps = self._ask(job, b"%d %d %d\n%b" % (run.edit, run.most_steps * shares, len(text), text))
        run.steps = max(run.steps, -(-steps // shares))
        run.ranks += records.count(b'{"kind":"rank"')
        run.timeouts += records.count(_TIMED_OUT)
        run.records += records.count(b"\n")
        # What AIV kernels do shows only in their own job, which comes last.
        is_last = bool(job.vector_plan) or b'{"kind":"VectorLaunch"' not in records
        if not run.digest and _STALL not in records and is_last:
            run.digest = blake2b(
                f"{job.calls}{job.vector_plan}".encode() + _INCIDENTAL.sub(b"", records), digest_size=16
            ).digest()
            if run.digest in run.known:
                raise Repeated
        lines = records.splitlines(keepends=True)
        return read_runs(without_flood(lines) if _CRASH in records else lines, kinds)

    def _ask(self, job: Job, request: bytes) -> tuple[bytes, int]:
        operator = job.operator
        if self._key != (key := (operator.libraries, operator.environment, operator.watch_folder)):
            self.close()
            pipe = subprocess.PIPE
            self._process = self._stack.enter_context(
                recorder_process(operator, ["stay"], pipe, pipe, subprocess.DEVNULL)
            )
            self._key = key
        requests, answers = self._process.stdin, self._process.stdout
        assert requests
        assert answers
        answer = bytearray()
        try:
            requests.write(request)
            requests.flush()
            while not (end := _END.search(answer[-_END_BYTES:])):
                if not (piece := answers.read1()):  # type: ignore[attr-defined]
                    raise BrokenPipeError
                answer += piece
        except BrokenPipeError:
            self.close()
            raise InputError("the recorder has ended") from None
        return bytes(answer[: -len(end[0])]), int(end[1])
