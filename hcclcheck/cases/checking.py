"""The whole way from traces to a result: facts, findings, faults, fixes and words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.base.limits import MAX_REPEAT, check_limit
from hcclcheck.diagnose import case_text
from hcclcheck.diagnose.diagnostics import Described, describe, diagnostic
from hcclcheck.diagnose.folding import fold
from hcclcheck.diagnose.known import Known, fingerprints
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, analyse
from hcclcheck.inference.complete import complete, exact_collective, without_inferred
from hcclcheck.model.result import Diagnostic, Result, Status
from hcclcheck.model.trace import Trace
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.options import Options
from hcclcheck.rules.verdict import Verdict, judge
from hcclcheck.writers.params_file import params_to_save

_MOST_NAMES_SHOWN = 3


class Checked(NamedTuple):
    """With what was worked out on the way, for commands that go on from there."""

    result: Result
    facts: Facts
    described: Sequence[Described]  # one for each diagnostic


def check_calls(traces: Sequence[Trace], options: Options) -> Checked:
    """The traces are consecutive calls, and their parameters are complete."""
    return check_and_fix(traces, options)[0]


def check_and_fix(traces: Sequence[Trace], options: Options) -> tuple[Checked, Sequence[Trace]]:
    """With the traces as the fixes of the diagnostics leave them."""
    inferred = tuple(dict.fromkeys(key for trace in traces for key in trace.inferred))
    if not options.infer:
        traces = [without_inferred(trace) if trace.inferred else trace for trace in traces]
    facts = analyse(*_calls(traces, options))
    verdict = judge(facts, options, () if options.infer else inferred)
    known = Known(options.baseline.get(_name(traces)) or options.baseline.get(traces[0].name, ()))
    old: list[Finding] = []
    new: list[Finding] = []
    for finding in verdict.findings:
        (old if known.takes(facts, finding) else new).append(finding)
    # Folded apart, so that a new fault is not described by a known place.
    described = list(describe(facts, verdict.findings, [*fold(facts, new), *fold(facts, old)]))
    first = traces[0]
    if verdict.status == "failed" and len(traces) == 1:
        _note_other_readings(first, options, described)
    diagnostics, described, fixed = _explained(traces, facts, options, described, known, set(map(id, old)))
    description = case_text.describe(first) if len(traces) == 1 else f"{len(traces)} calls in sequence"
    result = Result(
        name=_name(traces),
        file=first.file,
        line=first.line,
        status=_status(verdict, diagnostics),
        collective=first.params.collective if len({it.params.collective for it in traces}) == 1 else None,
        ranks=max(facts.graph.call_ranks),
        tasks=sum(trace.task_count for trace in traces),
        diagnostics=diagnostics,
        inferred=inferred if options.infer else (),
        description=description + f", {options.repeat} times" * (options.repeat > 1),
        assumed=case_text.assumed(traces, facts, always=not options.infer),
        expect=tuple(dict.fromkeys(code for trace in traces for code in trace.params.expect or ())),
        reason=case_text.reason(verdict, diagnostics),
        gone=() if verdict.is_partial else tuple(f"{it.code}: {it.message}" for it in known.gone()),
        parameters=params_to_save(first) if len(traces) == 1 else {},
        warnings=tuple(_warnings(traces, facts)),
    )
    return Checked(result, facts, described), fixed


def _status(verdict: Verdict, diagnostics: Sequence[Diagnostic]) -> Status:
    """With the known faults left aside."""
    if not any(it.known for it in diagnostics) or verdict.absent:
        return verdict.status
    severities = {it.severity for it in diagnostics if not it.known and it.code in verdict.unexpected}
    return (
        "failed" if "error" in severities else "inconclusive" if "note" in severities or verdict.ignored else "passed"
    )


def _note_other_readings(trace: Trace, options: Options, described: Sequence[Described]) -> None:
    """Tells the first error if the fault may be in what the trace is said to be, not in its tasks."""
    errors = [it for it in described if options.severity(it.fault.first) == "error"]
    if not errors:
        return
    notes = []
    if trace.other_reading:
        read, text = trace.other_reading
        with suppress(InputError):
            notes += [text] * (judge(analyse(complete(read())), options).status != "failed")
    is_only_labelled = trace.chunk_size or "collective" in trace.inferred
    if is_only_labelled and any(it.account.expected for it in errors):
        name = exact_collective(trace)
        if name not in (None, trace.params.collective):
            notes.append(f"the result is exactly that of {name}; if that is meant, give --collective {name}")
    errors[0].account.notes = [*notes, *errors[0].account.notes]


def _warnings(traces: Sequence[Trace], facts: Facts) -> Iterator[InputWarning]:
    for trace in traces:
        unused = (
            InputWarning(f"{trace.name}: {text}", line=trace.line) for text in case_text.unused_buffers(trace, facts)
        )
        yield from (warning._replace(file=warning.file or trace.file or None) for warning in (*trace.warnings, *unused))


def _calls(traces: Sequence[Trace], options: Options) -> list[Trace]:
    check_limit("repeat", options.repeat, MAX_REPEAT)
    isolated = next((trace for trace in traces if trace.isolated), None)
    if isolated and len(traces) > 1:
        raise InputError(f"{isolated.name}: its run time keeps calls apart, so check it on its own", isolated.file)
    return list(traces) * (1 if isolated else options.repeat)


def _name(traces: Sequence[Trace]) -> str:
    names = [trace.name for trace in traces]
    if len(names) > _MOST_NAMES_SHOWN:
        names[1:-1] = [f"{len(names) - 2} more"]
    return " + ".join(names)


def _explained(
    traces: Sequence[Trace], facts: Facts, options: Options, described: list[Described], known: Known, old: set[int]
) -> tuple[tuple[Diagnostic, ...], list[Described], Sequence[Trace]]:
    """The diagnostics in the order of the report, what each was made from, and the traces with the fixes made."""
    names = Names(facts)
    plain = (diagnostic(names, options, it) for it in described)
    diagnostics = tuple(
        replace(
            found,
            known=id(it.fault.first) in old or known.has_outline_of(found),
            fingerprints=fingerprints(facts, it.fault.findings),
        )
        for it, found in zip(described, plain, strict=True)
    )
    if not options.fixes or not any(it.severity == "error" and not it.known for it in diagnostics):
        return diagnostics, described, traces
    # Imported late, so that a case that passes does not pay for it.
    from hcclcheck.fixes.bugs import find_patch
    from hcclcheck.fixes.causes import explain

    patch = find_patch(facts, len(traces), options, [it.fault for it in described])
    explained = explain(facts, names, diagnostics, patch)
    return tuple(it.diagnostic for it in explained), [described[it.fault] for it in explained], patch.traces or traces
