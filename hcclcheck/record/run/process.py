"""Runs the recorder on a job, as often as it takes for the ranks to learn what their peers offer."""

import errno
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from hcclcheck.base.errors import InputError
from hcclcheck.model.call import Call
from hcclcheck.model.collectives import Collective
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.build.tools import kill_group
from hcclcheck.record.run.frames import frames_of
from hcclcheck.record.run.job import Job, Limits
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.run.offers import offers_of
from hcclcheck.record.run.records import Crash, Kinds, RankRun, Stall, read_runs, without_flood
from hcclcheck.record.stops import cannot_judge

MAX_RECORD_BYTES = 400 << 20
MAX_PASSES = 500
LIMITS = Limits()
# Once an operator has used up its time, the other combinations of a sweep need not wait so long for the same end.
_LIMITS_AFTER_A_TIMEOUT = LIMITS._replace(cpu_seconds=1, wall_seconds=4)
_POLL_SECONDS = 0.5
_TAIL_BYTES = 1 << 15
_CUT_OFF = (b'{"kind":"Crash"', b'{"kind":"Flood"')
_NO_ROOM_EXIT = 87  # as in runtime/report.h

_timed_out: set[Operator] = set()
_Runner = Callable[[Job, Kinds], list[RankRun]]
_other_runner: ContextVar[_Runner | None] = ContextVar("other_runner", default=None)


@contextmanager
def recorded_by(runner: _Runner) -> Iterator[None]:
    """Within this block, jobs go to that function in place of `run_once`, and their stacks are not looked up."""
    token = _other_runner.set(runner)
    try:
        yield
    finally:
        _other_runner.reset(token)


def first_job(operator: Operator, calls: Sequence[Call]) -> Job:
    """The job that makes these calls, with no offer known yet."""
    memory = Memory([Collective(call.params, call.params.stated_ranks or 1) for call in calls])
    limits = _LIMITS_AFTER_A_TIMEOUT if operator in _timed_out else LIMITS
    return Job(operator=operator, calls=calls, memory=memory, limits=limits, offers={})


def run_job(job: Job, kinds: Kinds) -> list[RankRun]:
    """The run of each rank, up to the first that meets a fault."""
    if runner := _other_runner.get():
        return _run_until_settled(job, kinds, runner)
    runs = _run_until_settled(job, kinds, run_once)
    if isinstance(runs[-1].ending, Crash) and runs[-1].ending.timed_out:
        _timed_out.add(job.operator)
    frames_of(job.operator).add_sources(runs)
    return runs


def _run_until_settled(job: Job, kinds: Kinds, runner: _Runner) -> list[RankRun]:
    for _ in range(MAX_PASSES):
        runs = runner(job, kinds)
        if runs[-1].has_fault:
            return runs
        stalled = any(isinstance(run.ending, Stall) for run in runs)
        offers = {run.rank: offers_of(run) for run in runs}
        if offers != job.offers and (stalled or job.offers_are_settled):
            job = job._replace(offers=offers)
        elif stalled and not job.offers_are_settled:
            job = job._replace(offers_are_settled=True)
        else:
            return runs
    raise InputError(f"what the ranks offer each other still changes after the limit of {MAX_PASSES} runs")


def run_once(job: Job, kinds: Kinds) -> list[RankRun]:
    try:
        with tempfile.TemporaryFile() as text, tempfile.TemporaryFile() as records:
            text.write(job.text())
            text.seek(0)
            _supervise(job, text.fileno(), records.fileno())
            records.seek(max(0, os.fstat(records.fileno()).st_size - _TAIL_BYTES))
            # The last line is the supervisor's, and the one before it tells how the last rank ended.
            crashed = any(line.startswith(_CUT_OFF) for line in records.readlines()[-2:])
            records.seek(0)
            return read_runs(without_flood(records) if crashed else records, kinds)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            message = "the temporary folder is full; make room there, or set TMPDIR to another folder"
            raise InputError(message, tempfile.gettempdir()) from None
        raise InputError(f"cannot run the recorder: {error.strerror}", error.filename) from None


def environment_of(operator: Operator) -> dict[str, str]:
    environment = {**os.environ, **dict(operator.environment), "ASCEND_HOME_PATH": str(operator.toolkit_home)}
    # The user's options for their own programs would undo ours.
    environment.pop("ASAN_OPTIONS", None)
    if operator.watch_folder:
        environment["HCCLCHECK_WATCH_FOLDER"] = str(operator.watch_folder)
        environment["HCCLCHECK_WATCH_NAMES"] = "=".join(["", *dict(operator.environment), ""])
    return environment


@contextmanager
def recorder_process(
    operator: Operator, mode: Sequence[str], stdin: int, stdout: int, stderr: int
) -> Iterator["subprocess.Popen[bytes]"]:
    """runtime/main.cc lists the modes. All that the recorder starts ends with this block."""
    command = [str(operator.recorder), str(os.getpid()), *mode]
    environment, folder = environment_of(operator), operator.toolkit_home if operator.opens_binaries else None
    with subprocess.Popen(
        command, stdin=stdin, stdout=stdout, stderr=stderr, env=environment, cwd=folder, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            kill_group(process.pid)


def _supervise(job: Job, text: int, records: int) -> None:
    with recorder_process(job.operator, [], stdin=text, stdout=records, stderr=subprocess.PIPE) as process:
        while process.returncode is None:
            try:
                complaint = process.communicate(timeout=_POLL_SECONDS)[1]
            except subprocess.TimeoutExpired:
                if os.fstat(records).st_size > MAX_RECORD_BYTES:
                    message = f"passes hcclcheck's limit of {MAX_RECORD_BYTES >> 20} MiB of records for all ranks"
                    raise cannot_judge(message, ()) from None
    if process.returncode == _NO_ROOM_EXIT:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if process.returncode:
        cause = complaint.decode(errors="replace").strip() or f"exit code {process.returncode}"
        if "Sanitizer" in cause:
            cause += "; where AddressSanitizer cannot run, as under `ulimit -v`, set CXXFLAGS=-fno-sanitize=address"
        raise InputError(f"the recorder failed: {cause}")
