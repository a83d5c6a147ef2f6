"""From findings to a case's status."""

from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.engine import Facts
from hcclcheck.model.device import DeviceLimits
from hcclcheck.model.result import Status
from hcclcheck.rules.codes import NOTE_CODES
from hcclcheck.rules.device_limits import passed_limits
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.incidents import Recorded, incidents
from hcclcheck.rules.notes import reasons_not_to_pass, unknown_results, without_curable, without_guessed
from hcclcheck.rules.options import Options
from hcclcheck.rules.table import apply_rules

# With one of these, the result is not judged.
_UNJUDGED = frozenset({"deadlock", *NOTE_CODES})


class Verdict(NamedTuple):
    """The sets of codes say why the status is what it is, where the findings do not show that."""

    findings: list[Finding]  # those to report
    status: Status
    absent: frozenset[str] = frozenset()  # expected, and did not come
    misplaced: frozenset[str] = frozenset()  # expected of one call, and came in another
    ignored: frozenset[str] = frozenset()  # ignored, though they keep the result from being judged
    others_unjudged: bool = False  # one call hangs, as expected
    unexpected: frozenset[str] = frozenset()  # came, and no call expects them

    @property
    def is_partial(self) -> bool:
        """Whether some faults could not have been seen."""
        return bool(self.ignored) or any(finding.code in _UNJUDGED or _stops(finding) for finding in self.findings)


def _stops(finding: Finding) -> bool:
    return isinstance(finding, Recorded) and finding.incident.stops


def judge(facts: Facts, options: Options, withheld: Sequence[str] = ()) -> Verdict:
    """`withheld` names parameters that are unknown because inference is off."""
    findings = incidents(facts)
    if not facts.calls[0].was_stopped:
        certain = without_guessed(facts, apply_rules(facts, options))
        for limits in _limits_in_force(facts.calls[0].machine, options.limits):
            certain += passed_limits(facts, limits)
        findings += without_curable(facts, certain, options.ignored_in(facts.calls)) + unknown_results(facts, withheld)
    verdict = _weighed(facts, options, findings)
    if verdict.status != "failed" and (notes := reasons_not_to_pass(facts, findings)):
        return _weighed(facts, options, findings + notes)
    return verdict


def _limits_in_force(machine: DeviceLimits | None, stated: DeviceLimits | None) -> list[DeviceLimits]:
    """The user's limits lie over those of an operator's machine. They stay apart, so a report names the right one."""
    if machine and stated:
        return [stated, machine.without(stated)]
    return [limits for limits in (machine, stated) if limits]


def _weighed(facts: Facts, options: Options, findings: list[Finding]) -> Verdict:
    """The verdict, once what the user ignores, allows and expects is taken into account."""
    ignored = options.ignored_in(facts.calls)
    unjudged = _UNJUDGED | {finding.code for finding in findings if _stops(finding)}
    hidden = frozenset(finding.code for finding in findings) & ignored & unjudged
    findings = [finding for finding in findings if finding.code not in ignored]
    if len(facts.calls) > 1 and any(trace.params.allow for trace in facts.calls):
        findings = [
            finding for finding in findings if finding.code in unjudged or not _allowed_in_its_calls(facts, finding)
        ]
    verdict = _verdict(facts, options, findings, hidden)
    expected = {code for trace in facts.calls for code in trace.params.expect or ()} - verdict.misplaced
    return verdict._replace(unexpected=frozenset(finding.code for finding in findings) - expected)


def _allowed_in_its_calls(facts: Facts, finding: Finding) -> bool:
    calls = finding.calls(facts)
    return bool(calls) and all(finding.code in (facts.calls[call].params.allow or ()) for call in calls)


def _verdict(facts: Facts, options: Options, findings: list[Finding], hidden: frozenset[str]) -> Verdict:
    """A call's `expect` speaks for that call alone."""
    traces = facts.calls
    expected = [frozenset(trace.params.expect or ()) for trace in traces]
    expected_anywhere = frozenset().union(*expected)
    absent = {(id(trace), code) for trace, codes in zip(traces, expected, strict=True) for code in codes}
    surprises = set()
    for finding in findings:
        as_expected = finding.code in expected_anywhere
        for call in (finding.calls(facts) or range(len(traces))) if as_expected else ():
            absent.discard((id(traces[call]), finding.code))
            as_expected &= finding.code in expected[call]
        if not as_expected and options.severity(finding) == "error":
            surprises.add(finding.code)
    if absent:
        return Verdict(findings, "failed", absent=frozenset(code for _, code in absent))
    if surprises:
        return Verdict(findings, "failed", misplaced=expected_anywhere & surprises)
    if hidden:
        return Verdict(findings, "inconclusive", ignored=hidden)
    if all(expected):
        return Verdict(findings, "passed")
    if any(finding.code == "deadlock" for finding in findings):
        return Verdict(findings, "inconclusive", others_unjudged=True)
    has_note = any(finding.severity == "note" for finding in findings)
    return Verdict(findings, "inconclusive" if has_note else "passed")
