"""How the ranks' processes ended: well, refused, or with a fault."""

import re
import signal
from collections.abc import Sequence

from typing_extensions import assert_never

from hcclcheck.base.errors import InputError, Unsupported, UserCodeError
from hcclcheck.base.phrases import number_runs
from hcclcheck.model.collectives import Collective
from hcclcheck.record.build.errors import API_NAME
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.build.project import DEVICE_LIBRARY
from hcclcheck.record.build.tools import demangled
from hcclcheck.record.run import records
from hcclcheck.record.run.records import Call, EntryFailed, RankRun, Work
from hcclcheck.record.stops import cannot_judge, crash, misuse

_UNDEFINED = re.compile(r"undefined symbol: (\S+)")
_MOST_OUTPUT_LINES = 4
_MOST_OUTPUT_CHARS = 240


def need_success(operator: Operator, calls: Sequence[Collective], runs: Sequence[RankRun]) -> None:
    """Raises Stop, Unsupported or InputError unless every entry returned success."""
    _raise_fault(operator, runs[-1])
    errors = {run.rank: run.ending for run in runs if isinstance(run.ending, EntryFailed)}
    if not errors:
        return
    first = min((runs[rank] for rank in errors), key=_last_call)
    error, call = errors[first.rank], _last_call(first)
    output = _output(operator, first)
    callers = [run for run in runs if run.select(Call)]
    is_new_call = all(calls[call].params != earlier.params for earlier in calls[:call])
    if is_new_call and all(run.rank in errors and _last_call(run) == call and not _has_tasks(run) for run in callers):
        printed = f", and prints: {' | '.join(output)}" if output else ""
        raise Unsupported(f"the operator returns {error.result}{printed}")
    why = "after it has issued tasks" if is_new_call else "though the same call succeeded before"
    if succeeding := [run.rank for run in callers if run.rank not in errors]:
        ranks = "ranks" if len(succeeding) > 1 else "rank"
        why = f"but not on {ranks} {number_runs(succeeding)}, which would wait for it"
    in_call = f" in call {call + 1}" if call else ""
    notes = ["this was its last call of the API"] if error.source else []
    what = f"gets {error.result} from the entry{in_call}, {why}"
    raise crash(first.rank, what, error.source, *notes, *_printed(output))


def _raise_fault(operator: Operator, run: RankRun) -> None:
    """Returns only if the run has none."""
    ending, printed = run.ending, _printed(_output(operator, run))
    in_call = [f"this is in call {call + 1}"] if (call := _last_call(run)) else []
    match ending:
        case records.Done() | records.Stall() | EntryFailed():
            return
        case records.Misuse():
            raise misuse(run.rank, ending.message, ending.source, *in_call)
        case records.Crash():
            raise crash(run.rank, ending.message, ending.source, *in_call, *printed)
        case records.NotModelled():
            raise cannot_judge(ending.message, ending.source)
        case records.NoDeviceLibrary():
            no_sources = InputError("it loads an AICPU kernel, but has no sources in op_kernel_aicpu", operator.folder)
            raise operator.failures.get(DEVICE_LIBRARY, no_sources)
        case records.Unloadable():
            _raise_undefined(operator, ending.message)
            raise UserCodeError(f"it cannot be loaded: {ending.message}", operator.folder)
        case None:
            _raise_undefined(operator, run.output)
            cause = f"is killed by a signal ({signal.strsignal(run.signal)})" if run.signal else "ends its own process"
            raise crash(run.rank, cause, (), *in_call, *printed)
        case _:
            assert_never(ending)


def _raise_undefined(operator: Operator, complaint: str) -> None:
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
    lines = [line.strip() for line in operator.shown(run.output).splitlines() if line.strip()]
    return [line[:_MOST_OUTPUT_CHARS] for line in lines[-_MOST_OUTPUT_LINES:]]


def _printed(output: Sequence[str]) -> list[str]:
    return [f"it printed: {line}" for line in output]
