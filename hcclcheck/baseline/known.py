"""Sorts the findings of a case into those that its baseline has and new ones."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.baseline.fingerprints import fingerprint
from hcclcheck.baseline.hidden import Hidden, newly_hidden
from hcclcheck.engine import Facts
from hcclcheck.model.baseline import KnownCase, KnownFault
from hcclcheck.model.result import Status
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.options import Options
from hcclcheck.rules.verdict import Verdict


class Sorted(NamedTuple):
    status: Status  # with the known findings left aside
    new: Sequence[Finding]
    known: Sequence[Finding] = ()
    gone: Sequence[KnownFault] = ()


def sort_findings(facts: Facts, options: Options, verdict: Verdict, hidden: Hidden, case: KnownCase | None) -> Sorted:
    if case is None or not case.faults:
        return Sorted(verdict.status, verdict.findings)
    places = _Places(case.faults)
    new: list[Finding] = []
    known: list[Finding] = []
    for finding in verdict.findings:
        (known if places.take(finding.code, fingerprint(facts, finding)) else new).append(finding)
    gone = [] if verdict.is_partial else places.unseen_faults()
    if not known or verdict.absent:
        return Sorted(verdict.status, new, known, gone)
    counted = [finding for finding in new if finding.code in verdict.unexpected]
    if _status(options, verdict, counted) == "passed":
        counted = newly_hidden(facts, hidden, case, faults_are_gone=places.has_unused())
        new += counted
    return Sorted(_status(options, verdict, counted), new, known, gone)


def _status(options: Options, verdict: Verdict, findings: Sequence[Finding]) -> Status:
    severities = set(map(options.severity, findings))
    if "error" in severities:
        return "failed"
    return "inconclusive" if "note" in severities or verdict.ignored else "passed"


class _Places:
    """Each place of a known fault excuses one finding."""

    def __init__(self, faults: Sequence[KnownFault]) -> None:
        self._faults = faults
        self._left = Counter(mark for fault in faults for mark in fault.fingerprints)
        # For a code with more places than are listed: the last listed fingerprint, and how many come after it.
        self._last_listed: dict[str, str] = {}
        self._unlisted: Counter[str] = Counter()
        for fault in faults:
            if fault.unlisted > 0 and fault.fingerprints:
                last = fault.fingerprints[-1]
                self._last_listed[fault.code] = min(last, self._last_listed.get(fault.code, last))
                self._unlisted[fault.code] += fault.unlisted
        self._seen: set[str] = set()

    def take(self, code: str, mark: str) -> bool:
        """Whether a place was left for this finding."""
        self._seen.add(mark)
        if self._left[mark] > 0:
            self._left[mark] -= 1
            return True
        if self._unlisted[code] > 0 and mark >= self._last_listed[code]:
            self._unlisted[code] -= 1
            return True
        return False

    def has_unused(self) -> bool:
        return any(self._left.values())

    def unseen_faults(self) -> list[KnownFault]:
        """Those of which no place has been asked for."""
        return [fault for fault in self._faults if self._seen.isdisjoint(fault.fingerprints)]
