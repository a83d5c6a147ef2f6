"""The way from traces to a result: the verdict first, then the baseline, the words and the fixes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.baseline.fingerprints import fingerprint
from hcclcheck.baseline.hidden import hidden_by
from hcclcheck.baseline.known import Sorted, sort_findings
from hcclcheck.cases.judging import judge_calls, other_meanings
from hcclcheck.diagnose import case_text
from hcclcheck.diagnose.diagnostics import Described, describe, diagnostic
from hcclcheck.diagnose.folding import fold
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.baseline import MAX_FINGERPRINTS
from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options
from hcclcheck.writers.params_file import guessed_keys, params_to_save

_MOST_NAMES_SHOWN = 3


class Checked(NamedTuple):
    """A result with what was worked out on the way, for commands that go on from there."""

    result: Result
    facts: Facts
    described: Sequence[Described]  # one for each diagnostic


class _Report(NamedTuple):
    diagnostics: Sequence[Diagnostic]
    described: Sequence[Described]  # what each was made from
    fixed: Sequence[Trace]  # the traces as the fixes leave them


def check_calls(traces: Sequence[Trace], options: Options) -> Checked:
    """The traces are consecutive calls, and their parameters are complete."""
    return check_and_fix(traces, options)[0]


def check_and_fix(traces: Sequence[Trace], options: Options) -> tuple[Checked, Sequence[Trace]]:
    """Also returns the traces as they were judged, with the fixes of the diagnostics made."""
    traces, facts, verdict = judge_calls(traces, options)
    first, name = traces[0], _name(traces)
    hidden = hidden_by(facts, options, verdict)
    known_case = options.baseline.get(name) or options.baseline.get(first.name)
    findings = sort_findings(facts, options, verdict, hidden, known_case)
    report = _with_fixes(facts, options, _worded(traces, facts, options, findings))
    saved = params_to_save(first) if len(traces) == 1 else {}
    result = Result(
        name=name,
        file=first.file,
        line=first.line,
        status=findings.status,
        collective=first.params.collective if len({trace.params.collective for trace in traces}) == 1 else None,
        ranks=max(facts.graph.call_ranks),
        tasks=sum(trace.task_count for trace in traces),
        diagnostics=tuple(report.diagnostics),
        inferred=tuple(dict.fromkeys(key for trace in traces for key in trace.inferred)),
        description=_description(traces, options),
        assumed=case_text.assumed(traces, facts, always=not options.infer),
        expect=tuple(dict.fromkeys(code for trace in traces for code in trace.params.expect or ())),
        reason=case_text.reason(verdict, report.diagnostics),
        gone=tuple(f"{fault.code}: {fault.message}" for fault in findings.gone),
        hidden=hidden.fingerprints,
        parameters=saved,
        guessed=guessed_keys(first, saved),
        warnings=tuple(_warnings(traces, facts)),
    )
    return Checked(result, facts, report.described), report.fixed


def _worded(traces: Sequence[Trace], facts: Facts, options: Options, findings: Sorted) -> _Report:
    # Folded apart, so that a new fault is not described by a known place.
    new, known = fold(facts, findings.new), fold(facts, findings.known)
    described = list(describe(facts, [*findings.new, *findings.known], [*new, *known]))
    errors = [account for fault, account in described if options.severity(fault.first) == "error"]
    if errors and findings.status == "failed" and len(traces) == 1:
        has_wrong_result = any(account.expected for account in errors)
        errors[0].notes[:0] = other_meanings(traces[0], options, has_wrong_result)
    names, diagnostics = Names(facts), []
    for position, entry in enumerate(described):
        marks = sorted(fingerprint(facts, finding) for finding in entry.fault.findings)
        diagnostics.append(
            replace(
                diagnostic(names, options, entry),
                known=position >= len(new),
                fingerprints=tuple(marks[:MAX_FINGERPRINTS]),
                unlisted=len(marks[MAX_FINGERPRINTS:]),
            )
        )
    return _Report(diagnostics, described, traces)


def _with_fixes(facts: Facts, options: Options, report: _Report) -> _Report:
    has_new_error = any(found.severity == "error" and not found.known for found in report.diagnostics)
    if not options.fixes or not has_new_error:
        return report
    # Imported late, so that a case that passes does not pay for it.
    from hcclcheck.fixes.bugs import find_patch
    from hcclcheck.fixes.causes import explain

    patch = find_patch(facts, len(report.fixed), options, [entry.fault for entry in report.described])
    explained = explain(facts, Names(facts), report.diagnostics, patch)
    return _Report(
        diagnostics=[entry.diagnostic for entry in explained],
        described=[report.described[entry.fault] for entry in explained],
        fixed=patch.traces or report.fixed,
    )


def _warnings(traces: Sequence[Trace], facts: Facts) -> Iterator[InputWarning]:
    for trace in traces:
        unused = (
            InputWarning(f"{trace.name}: {text}", line=trace.line) for text in case_text.unused_buffers(trace, facts)
        )
        yield from (warning._replace(file=warning.file or trace.file or None) for warning in (*trace.warnings, *unused))


def _name(traces: Sequence[Trace]) -> str:
    names = [trace.name for trace in traces]
    if len(names) > _MOST_NAMES_SHOWN:
        names[1:-1] = [f"{len(names) - 2} more"]
    return " + ".join(names)


def _description(traces: Sequence[Trace], options: Options) -> str:
    text = case_text.describe(traces[0]) if len(traces) == 1 else f"{len(traces)} calls in sequence"
    return f"{text}, {options.repeat} times" if options.repeat > 1 else text
