"""Runs the recorder on a job, as often as it takes for the ranks to learn what their peers offer."""

import os
import subprocess
import tempfile

from hcclcheck.base.errors import InputError
from hcclcheck.record.channels import offers_of
from hcclcheck.record.job import Job
from hcclcheck.record.records import RankRun, read_runs
from hcclcheck.record.tools import kill_group

MAX_RECORD_BYTES = 400 << 20
MAX_PASSES = 500
_POLL_SECONDS = 0.5
_TAIL_BYTES = 1 << 15


def run_ranks(job: Job) -> list[RankRun]:
    """The run of each rank, up to the first that meets a fault."""
    for _ in range(MAX_PASSES):
        runs = _run_once(job)
        if not runs[-1].ended_well:
            return runs
        stalled = any(run.last.kind == "stall" for run in runs)
        offers = {run.rank: offers_of(run) for run in runs}
        if offers != job.offers and (stalled or job.offers_are_settled):
            job = job._replace(offers=offers)
        elif stalled and not job.offers_are_settled:
            job = job._replace(offers_are_settled=True)
        else:
            return runs
    raise InputError(f"what the ranks offer each other still changes after the limit of {MAX_PASSES} runs")


def _run_once(job: Job) -> list[RankRun]:
    try:
        with tempfile.TemporaryFile() as text, tempfile.TemporaryFile() as records:
            text.write(job.text())
            text.seek(0)
            _supervise(job, text.fileno(), records.fileno())
            records.seek(max(0, os.fstat(records.fileno()).st_size - _TAIL_BYTES))
            crashed = b'{"kind":"crash"' in records.read()
            records.seek(0)
            return read_runs(records, with_tasks=not crashed)
    except OSError as error:
        raise InputError(f"cannot run the recorder: {error.strerror}", error.filename) from None


def _supervise(job: Job, text: int, records: int) -> None:
    operator = job.operator
    environment = {**os.environ, **dict(operator.environment), "ASCEND_HOME_PATH": str(operator.toolkit_home)}
    with subprocess.Popen(
        [operator.recorder], stdin=text, stdout=records, stderr=subprocess.PIPE, env=environment, start_new_session=True
    ) as process:
        try:
            while process.returncode is None:
                try:
                    complaint = process.communicate(timeout=_POLL_SECONDS)[1]
                except subprocess.TimeoutExpired:
                    if os.fstat(records).st_size > MAX_RECORD_BYTES:
                        message = f"the tasks of all ranks pass the limit of {MAX_RECORD_BYTES >> 20} MiB of records"
                        raise InputError(message) from None
        finally:
            kill_group(process.pid)
    if process.returncode:
        cause = complaint.decode(errors="replace").strip() or f"exit code {process.returncode}"
        raise InputError(f"the recorder failed: {cause}")
