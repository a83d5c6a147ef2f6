"""How the ranks' processes ended: well, refused, or with a fault."""

import re
import signal
from collections.abc import Sequence
from typing import NoReturn

from hcclcheck.base.errors import InputError, Unsupported, UserCodeError
from hcclcheck.base.phrases import number_runs
from hcclcheck.model.collectives import Collective
from hcclcheck.record.build_errors import API_NAME
from hcclcheck.record.building import Operator
from hcclcheck.record.records import RankRun
from hcclcheck.record.stops import cannot_judge, crash, misuse

_TASKS = ("move", "post", "wait", "launch")
_UNDEFINED = re.compile(r"undefined symbol: (\S+)")
_MOST_OUTPUT_LINES = 4
_MOST_OUTPUT_CHARS = 240


def need_success(operator: Operator, calls: Sequence[Collective], runs: Sequence[RankRun]) -> None:
    """Raises Stop, Unsupported or InputError unless every entry returned success."""
    if not runs[-1].ended_well:
        _raise_fault(operator, runs[-1])
    errors = {run.rank: error for run in runs if (error := run.find("error"))}
    if not errors:
        return
    first = min((runs[rank] for rank in errors), key=_last_call)
    error, call = errors[first.rank], _last_call(first)
    output = _output(operator, first)
    callers = [run for run in runs if run.find("call")]
    is_new_call = all(calls[call].params != it.params for it in calls[:call])
    if is_new_call and all(run.rank in errors and _last_call(run) == call and not _has_tasks(run) for run in callers):
        raise Unsupported(f"the operator returns {error.text}" + f", and prints: {' | '.join(output)}" * bool(output))
    succeeding = [run.rank for run in callers if run.rank not in errors]
    why = "after it has issued tasks" if is_new_call else "though the same call succeeded before"
    if succeeding:
        why = f"but not on rank{'s' * (len(succeeding) > 1)} {number_runs(succeeding)}, which would wait for it"
    what = f"gets {error.text} from the entry{_in_call(first)}, {why}"
    notes = ["this was its last call of the API"] * bool(error.source) + _printed(output)
    raise crash(first.rank, what, error.source, *notes)


def _raise_fault(operator: Operator, run: RankRun) -> NoReturn:
    last, printed = run.last, _printed(_output(operator, run))
    call = [f"this is in call {_last_call(run) + 1}"] * (_last_call(run) > 0)
    if last.kind == "misuse":
        raise misuse(run.rank, last.text, last.source, *call)
    if last.kind == "crash":
        raise crash(run.rank, last.text, last.source, *call, *printed)
    if last.kind == "unsupported":
        raise cannot_judge(last.text, last.source)
    if last.kind == "no_device_library" and isinstance(operator.device_library, InputError):
        raise operator.device_library
    if found := _UNDEFINED.search(last.text if last.kind == "unloadable" else run.output):
        if re.fullmatch(API_NAME, found[1]):
            raise cannot_judge(f"calls {found[1]}, which neither it nor hcclcheck defines", ())
        message = f"it does not link: no source file defines {_unmangled(found[1])}"
        raise UserCodeError(f"{message}; is a file of the contest's template missing?", operator.folder)
    if last.kind == "unloadable":
        raise UserCodeError(f"it cannot be loaded: {last.text}", operator.folder)
    cause = f"is killed by a signal ({signal.strsignal(run.signal)})" if run.signal else "ends its own process"
    raise crash(run.rank, cause, (), *call, *printed)


def _last_call(run: RankRun) -> int:
    return next((it.id for it in reversed(run.records) if it.kind == "call"), 0)


def _in_call(run: RankRun) -> str:
    return f" in call {_last_call(run) + 1}" * (_last_call(run) > 0)


def _has_tasks(run: RankRun) -> bool:
    """In its last call."""
    call = _last_call(run)
    start = next(at for at, it in enumerate(run.records) if it.kind == "call" and it.id == call)
    return any(it.kind in _TASKS for it in run.records[start:])


def _output(operator: Operator, run: RankRun) -> list[str]:
    lines = [it.strip() for it in operator.shown(run.output).splitlines() if it.strip()]
    return [it[:_MOST_OUTPUT_CHARS] for it in lines[-_MOST_OUTPUT_LINES:]]


def _printed(output: Sequence[str]) -> list[str]:
    return [f"it printed: {line}" for line in output]


def _unmangled(symbol: str) -> str:
    """`ops::Push` for `_ZN3ops4PushEi`."""
    names: list[str] = []
    rest = re.sub(r"^_ZN?[rVK]*", "", symbol) if symbol.startswith("_Z") else ""
    while (length := re.match(r"[0-9]+", rest)) and (not names or symbol.startswith("_ZN")):
        end = length.end() + int(length[0])
        names.append(rest[length.end() : end])
        rest = rest[end:]
    return "::".join(names) or symbol
