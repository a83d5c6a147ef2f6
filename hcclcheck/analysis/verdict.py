"""From faults to a case's diagnostics and status."""

from collections.abc import Sequence
from dataclasses import dataclass

from hcclcheck.analysis.check import find_faults
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault
from hcclcheck.model.codes import NOTE_CODES
from hcclcheck.model.collectives import size_parameter
from hcclcheck.model.options import Options
from hcclcheck.model.result import Diagnostic, Status
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import plural

_UNJUDGED = frozenset({"deadlock", *NOTE_CODES})
_MOST_EDITS_SPELT_OUT = 2


@dataclass
class Verdict:
    execution: Execution
    faults: list[Fault]  # those to report, with their final severity
    status: Status
    reason: str


def decide(traces: Sequence[Trace], options: Options, withheld: Sequence[str] = ()) -> Verdict:
    """The traces are consecutive calls. `withheld` names parameters that are unknown because inference is off."""
    execution = Execution(*traces)
    allowed = frozenset.intersection(*(frozenset(trace.params.allow or ()) for trace in traces))
    ignored = options.ignore | allowed
    faults = _without_curable(traces, find_faults(execution, ignored, options.deterministic), ignored)
    if unknown := _unknown_collective(execution, withheld):
        faults.append(unknown)
    hidden = sorted({fault.code for fault in faults} & ignored & _UNJUDGED)
    faults = [fault for fault in faults if fault.code not in ignored and not _allowed_in_its_calls(traces, fault)]
    for fault in faults:
        if is_error(fault, options):
            fault.severity = "error"
    return Verdict(execution, faults, *_status(traces, faults, hidden))


def is_error(fault: Fault, options: Options) -> bool:
    promoted = options.strict or (options.deterministic and fault.code == "unordered-reduce")
    return fault.severity == "error" or (fault.severity == "warning" and promoted)


def diagnostic(execution: Execution, fault: Fault, edits: tuple[str, ...] = ()) -> Diagnostic:
    graph, notes = execution.graph, list(fault.notes)
    if len(fault.instances) > 1:
        notes.append(f"the same in {plural(len(fault.instances), 'place')}, on {graph.wording.ranks(fault.ranks)}")
    buffer, offset, size = fault.where or (None, None, None)
    return Diagnostic(
        code=fault.code,
        severity=fault.severity,
        message=fault.message,
        ranks=tuple(sorted(fault.ranks)),
        buffer=buffer,
        offset=offset,
        size=size,
        tasks=tuple(graph.witness(task, remark) for task, remark in fault.witness),
        expected=fault.expected,
        actual=fault.actual,
        notes=tuple(notes),
        help=_help(edits),
        edits=edits,
    )


def _help(edits: tuple[str, ...]) -> str | None:
    if len(edits) <= _MOST_EDITS_SPELT_OUT:
        return "; and ".join(edits) or None
    return f"{edits[0]}; and likewise in {plural(len(edits) - 1, 'more place')}, which -v lists"


def _without_curable(traces: Sequence[Trace], faults: list[Fault], ignored: frozenset[str]) -> list[Fault]:
    reason = next((trace.params.incomplete for trace in traces if trace.params.incomplete is not None), None)
    notes = []
    if reason is None:
        reason = next((trace.maybe_incomplete for trace in traces if trace.maybe_incomplete), None)
        counted = [it for it in faults if it.code not in ignored or it.code == "deadlock"]
        doubtful = [it for it in counted if it.curable and it.severity == "error"]
        if reason is None or not doubtful:
            return faults
        notes.append(f"if it is whole, it has a fault: {doubtful[0].code}: {doubtful[0].message}")
    note = Fault("incomplete-trace", "note", message=reason or "tasks are missing", notes=notes)
    return [*(fault for fault in faults if not fault.curable), note]


def _unknown_collective(execution: Execution, withheld: Sequence[str]) -> Fault | None:
    unknown = next((collective for collective in execution.layout.collectives if not collective.known), None)
    if withheld:
        message = f"inference is off, and these are not given: {', '.join(withheld)}"
    elif unknown is None or unknown.params.incomplete is not None:
        return None
    elif unknown.name in ("", "custom"):
        message = "the collective cannot be told, so its result is not checked"
    else:
        lacking = "pairs" if unknown.name == "sendrecv" else size_parameter(unknown.name)
        message = f"the {lacking} of this {unknown.name} cannot be told, so its result is not checked"
    how = "give the collective and its parameters with flags (--collective, --count, --root, ...) or with --params"
    return Fault("unknown-collective", "note", message=message, notes=[how])


def _allowed_in_its_calls(traces: Sequence[Trace], fault: Fault) -> bool:
    allowed = (fault.code in (traces[call].params.allow or ()) for call in fault.calls)
    return bool(fault.calls) and fault.code not in _UNJUDGED and all(allowed)


def _status(traces: Sequence[Trace], faults: list[Fault], hidden: list[str]) -> tuple[Status, str]:
    """A call's `expect` speaks for that call alone."""
    expected = [frozenset(trace.params.expect or ()) for trace in traces]
    absent = {(id(trace), code) for trace, codes in zip(traces, expected, strict=True) for code in codes}
    unexpected = []
    for fault in faults:
        calls = fault.calls or range(len(traces))
        absent -= {(id(traces[call]), fault.code) for call in calls}
        if any(fault.code not in expected[call] for call in calls):
            unexpected.append(fault)
    if absent:
        return "failed", f"expected {', '.join(sorted({code for _, code in absent}))}, which did not come"
    if surprises := {fault.code for fault in unexpected if fault.severity == "error"}:
        elsewhere = ", ".join(sorted(surprises & frozenset().union(*expected)))
        return "failed", f"{elsewhere} came in a call that does not expect it" if elsewhere else ""
    if hidden:
        return "inconclusive", f"{', '.join(hidden)} is ignored, and the result was not judged"
    if all(expected):
        return "passed", ""
    if any(fault.code == "deadlock" for fault in faults):
        return "inconclusive", "one call hangs, as expected, so the results of the others were not judged"
    return ("inconclusive" if any(fault.severity == "note" for fault in faults) else "passed"), ""
