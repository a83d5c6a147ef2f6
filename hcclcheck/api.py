"""Load a file, check a trace, get the result as data."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.verdict import Verdict, decide, diagnostic
from hcclcheck.inference.complete import complete, without_inferred
from hcclcheck.model.codes import parse_code
from hcclcheck.model.collector import collector_paused
from hcclcheck.model.errors import InputError
from hcclcheck.model.limits import MAX_REPEAT, check_limit
from hcclcheck.model.options import Options
from hcclcheck.model.params import Params
from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import byte_size
from hcclcheck.readers.formats import read_cases
from hcclcheck.reports.case_text import assumptions, describe

_MOST_NAMES_SHOWN = 3


def load(path: str | os.PathLike[str], **params: Any) -> list[Trace]:
    """The cases of a file in any format. `params` are keys of the trace format, and win over the file's own.

    Raises InputError if the file cannot be read.
    """
    file, given = os.fspath(path), Params()
    if params:
        from hcclcheck.readers.params_file import parse_params

        given = parse_params(params)
    try:
        with collector_paused():
            return [complete(case.parse(given)) for case in read_cases(file)]
    except InputError as error:
        raise error.at(file) from None


def check(
    trace: Trace | Sequence[Trace],
    *,
    repeat: int = 1,
    strict: bool = False,
    deterministic: bool = False,
    ignore: Iterable[str] = (),
    infer: bool = True,
) -> Result:
    """Judges a trace for every schedule. Several traces are consecutive calls. The keywords are the flags of `run`."""
    codes = frozenset(map(parse_code, [ignore] if isinstance(ignore, str) else ignore))
    traces = [trace] if isinstance(trace, Trace) else list(trace)
    if not traces or repeat < 1:
        raise InputError("there must be at least one call to check")
    with collector_paused():
        return judge([complete(it) for it in traces], Options(repeat, strict, deterministic, codes, infer))


def judge(traces: Sequence[Trace], options: Options) -> Result:
    """As `check`, for traces whose parameters are complete."""
    return examine(traces, options)[0]


def examine(traces: Sequence[Trace], options: Options) -> tuple[Result, Verdict]:
    """As `judge`, with what the analysis has worked out, for commands that go on from there."""
    check_limit("repeat", options.repeat, MAX_REPEAT)
    inferred = tuple(dict.fromkeys(key for trace in traces for key in trace.inferred))
    if not options.infer:
        traces = [without_inferred(trace) if trace.inferred else trace for trace in traces]
    first = traces[0]
    if len(traces) > 1 and (isolated := next((trace for trace in traces if trace.isolated), None)):
        raise InputError(f"{isolated.name}: its run time keeps calls apart, so check it on its own", isolated.file)
    calls = list(traces) * (1 if first.isolated else options.repeat)
    verdict = decide(calls, options, () if options.infer else inferred)
    diagnostics = _diagnostics(traces, options, verdict)
    names = [trace.name for trace in traces]
    if len(names) > _MOST_NAMES_SHOWN:
        names[1:-1] = [f"{len(names) - 2} more"]
    description = describe(first) if len(traces) == 1 else f"{len(traces)} calls in sequence"
    result = Result(
        name=" + ".join(names),
        file=first.file,
        line=first.line,
        status=verdict.status,
        collective=first.params.collective if len({it.params.collective for it in traces}) == 1 else None,
        ranks=max(trace.ranks for trace in traces),
        tasks=sum(trace.task_count for trace in traces),
        diagnostics=diagnostics,
        inferred=inferred if options.infer else (),
        description=description + f", {options.repeat} times" * (options.repeat > 1),
        assumed=_assumed(traces, verdict.execution),
        expect=tuple(dict.fromkeys(code for trace in traces for code in trace.params.expect or ())),
        reason=verdict.reason,
    )
    return result, verdict


def _diagnostics(traces: Sequence[Trace], options: Options, verdict: Verdict) -> tuple[Diagnostic, ...]:
    if not options.fixes or all(fault.severity != "error" for fault in verdict.faults):
        return tuple(diagnostic(verdict.execution, fault) for fault in verdict.faults)
    from hcclcheck.explain.fixes import tested_fixes

    fixes = tested_fixes(traces, options, verdict)
    return tuple(diagnostic(verdict.execution, fault, fixes.get(at, ())) for at, fault in enumerate(verdict.faults))


def _assumed(traces: Sequence[Trace], execution: Execution) -> str:
    text = "; ".join(dict.fromkeys(assumptions(trace) for trace in traces if trace.inferred))
    if not text:
        return ""
    spaces = execution.layout.spaces
    ends = [0] * len(spaces)
    for move in execution.moves.by_task.values():
        if move[6] > ends[move[4]]:
            ends[move[4]] = move[6]
    peaks: dict[str, int] = {}
    for (_, buffer, call), end in zip(spaces, ends, strict=True):
        if call is None and end and not traces[0].wording.chunk_size and buffer not in traces[0].params.buffers:
            peaks[buffer] = max(end, peaks.get(buffer, 0))
    return text + "".join(f", {buffer} of at least {byte_size(size)}" for buffer, size in sorted(peaks.items()))
