"""How the ranks' processes ended: well, refused, or with a fault."""

import re
import signal
from collections.abc import Mapping, Sequence
from typing import NoReturn

from typing_extensions import assert_never

from hcclcheck.base.errors import InputError, UserCodeError
from hcclcheck.base.phrases import number_runs
from hcclcheck.model.collectives import Collective
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.record.build.errors import API_NAME
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.build.project import DEVICE_LIBRARY
from hcclcheck.record.build.tools import demangled
from hcclcheck.record.run import records
from hcclcheck.record.run.job import Job
from hcclcheck.record.run.records import Call, EntryFailed, RankRun, Work
from hcclcheck.record.stops import Refusal, Stop, cannot_judge, crash, misuse

_UNDEFINED = re.compile(r"undefined symbol: (\S+)")
_THREAD_NUMBER = re.compile(r"(?<=\] )\[[0-9]+\] ?")
REFUSALS = ("HCCL_E_NOT_SUPPORT", "HCCL_E_PARA")
# No operator that gets on with its work has more tasks for each byte and rank.
_MOST_TASKS_PER_BYTE = 4
_MOST_OUTPUT_LINES = 4
_MOST_OUTPUT_CHARS = 240


def need_success(job: Job, runs: Sequence[RankRun]) -> None:
    """Raises Stop, Refusal or InputError unless every entry returned success."""
    run = runs[-1]
    try:
        _raise_fault(job, run)
        if errors := {run.rank: run.ending for run in runs if isinstance(run.ending, EntryFailed)}:
            run = min(
                (runs[rank] for rank in errors), key=lambda run: (_last_call(run), errors[run.rank].result in REFUSALS)
            )
            _raise_error(job, runs, errors, first=run)
    except Stop as stop:
        stop.call = _last_call(run)
        raise


def _raise_error(job: Job, runs: Sequence[RankRun], errors: Mapping[int, EntryFailed], first: RankRun) -> NoReturn:
    error, call = errors[first.rank], _last_call(first)
    output = _output(job.operator, first)
    callers = [run for run in runs if run.select(Call)]
    # Another stream is no reason to refuse a call.
    is_new_call = all(
        job.calls[call] != earlier._replace(stream=job.calls[call].stream) for earlier in job.calls[:call]
    )
    failing = [run for run in callers if run.rank in errors and _last_call(run) == call]
    has_tasks = any(map(_has_tasks, failing))
    if is_new_call and len(failing) == len(callers) and not has_tasks and error.result in REFUSALS:
        cause = output[:1] if first.first_error else output
        prints = f", and prints: {' | '.join(cause)}" if cause else ""
        raise Refusal(f"the operator returns {error.result}{prints}")
    if not is_new_call:
        why = "though the same call succeeded before"
    elif has_tasks:
        why = "after it has issued tasks"
    else:
        why = f"and only {' and '.join(REFUSALS)} refuse a call"
    if succeeding := sorted({run.rank for run in callers} - {run.rank for run in failing}):
        ranks = "ranks" if len(succeeding) > 1 else "rank"
        why = f"but not on {ranks} {number_runs(succeeding)}, which would wait for it"
    in_call = f" in call {call + 1}" if call else ""
    notes = ["this was its last call of the API"] if error.source else []
    what = f"gets {error.result} from the entry{in_call}, {why}"
    raise crash(first.rank, what, error.source, *notes, *_printed(output))


def _raise_fault(job: Job, run: RankRun) -> None:
    """Returns only if the run has none."""
    operator, ending = job.operator, run.ending
    printed = _printed(_output(operator, run))
    in_call = [f"this is in call {call + 1}"] if (call := _last_call(run)) else []
    match ending:
        case records.Done() | records.Stall() | EntryFailed():
            return
        case records.Misuse():
            raise misuse(run.rank, ending.message, ending.source, *in_call)
        case records.Crash():
            raise crash(run.rank, ending.message, ending.source, *in_call, *printed)
        case records.Flood():
            limit = f"limit of {ending.limit} tasks and instructions"
            if _is_endless(ending, job.memory.calls, run.rank):
                what = f"passes the {limit}, and does not end; look for a loop that never ends"
                raise crash(run.rank, what, ending.source, *in_call, *printed)
            raise cannot_judge(f"passes hcclcheck's {limit} on rank {run.rank}", ending.source)
        case records.NotModelled():
            raise cannot_judge(ending.message, ending.source)
        case records.NoDeviceLibrary():
            no_sources = InputError("it loads an AICPU kernel, but has no sources in op_kernel_aicpu", operator.folder)
            raise operator.failures.get(DEVICE_LIBRARY, no_sources)
        case records.Unloadable():
            raise_undefined(operator, ending.message)
            raise UserCodeError(f"it cannot be loaded: {ending.message}", operator.folder)
        case None:
            raise_undefined(operator, run.output)
            cause = f"is killed by a signal ({signal.strsignal(run.signal)})" if run.signal else "ends its own process"
            raise crash(run.rank, cause, (), *in_call, *printed)
        case _:
            assert_never(ending)


def _is_endless(flood: records.Flood, calls: Sequence[Collective], rank: int) -> bool:
    """Whether it goes round in circles, or has far more tasks than its data could need."""
    data_bytes = sum(call.size(rank, buffer) for call in calls for buffer in (INPUT, OUTPUT))
    return not flood.ends and (flood.repeats or flood.records > _MOST_TASKS_PER_BYTE * calls[0].ranks * data_bytes)


def raise_undefined(operator: Operator, complaint: str) -> None:
    """Returns only if the loader does not complain of an undefined symbol."""
    if undefined := _UNDEFINED.search(complaint):
        symbol = undefined[1]
        if re.fullmatch(API_NAME, symbol):
            raise cannot_judge(f"calls {symbol}, which neither it nor hcclcheck defines", ())
        message = f"it does not link: no source file defines {demangled([symbol], '--no-params')[0]}"
        raise UserCodeError(f"{message}; is a file of the contest's template missing?", operator.folder)


def _last_call(run: RankRun) -> int:
    return next((record.number for record in reversed(run.records) if isinstance(record, Call)), 0)


def _has_tasks(run: RankRun) -> bool:
    """Whether the rank issued a task in its last call."""
    last = _last_call(run)
    return any(call == last and isinstance(record, Work) for call, record in run.with_calls())


def _output(operator: Operator, run: RankRun) -> list[str]:
    """The first error line, which gives the cause, and the last lines."""
    lines = [line.strip() for line in operator.shown(run.output).splitlines() if line.strip()][-_MOST_OUTPUT_LINES:]
    if first_error := operator.shown(run.first_error).strip():
        lines = [first_error, *(line for line in lines if line != first_error)]
        if operator.has_registry:
            # A library logs the same error again at each level of its calls.
            lines = [_THREAD_NUMBER.sub("", first_error, count=1)]
    return [line[:_MOST_OUTPUT_CHARS] for line in lines]


def _printed(output: Sequence[str]) -> list[str]:
    return [f"it printed: {line}" for line in output]
