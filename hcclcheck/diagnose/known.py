"""Tells the faults that a baseline has from new ones. A fault is known by what it is, and not by its line."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

from hcclcheck.engine import Facts
from hcclcheck.model.baseline import MAX_FINGERPRINTS, KnownFault
from hcclcheck.model.result import Diagnostic
from hcclcheck.rules.data import WrongResult
from hcclcheck.rules.device_limits import PastLimit
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.incidents import Recorded
from hcclcheck.rules.notes import Incomplete

_LINE = re.compile(r"(?<=line )[0-9]+|(?<=:)[0-9]+")


def fingerprint(facts: Facts, finding: Finding) -> str:
    """It leaves out lines, the numbers of streams and tasks, and the names of notifies, which all shift easily."""
    graph, what = facts.graph, list[object]()
    if isinstance(finding, WrongResult):
        wrong = finding.wrong
        what += (wrong.call, wrong.rank, wrong.start, wrong.size, wrong.held and wrong.held.layers)
    elif isinstance(finding, Recorded):
        what += (finding.incident.message, *(frame.function for frame in finding.incident.stack))
    elif isinstance(finding, PastLimit):
        what += (finding.key, finding.used)
    elif isinstance(finding, Incomplete):
        what.append(_LINE.sub("", finding.reason))
    else:
        tasks = ((graph.call_of(it), graph.rank_of(it), graph.tasks[it]) for it in finding.tasks)
        what += sorted(f"{call} {rank} {it.op} {it.peer} {(*it.src, *it.dst)}" for call, rank, it in tasks)
    return blake2b(repr((finding.code, what)).encode(errors="replace"), digest_size=5).hexdigest()


def fingerprints(facts: Facts, findings: Sequence[Finding]) -> tuple[str, ...]:
    """Past the limit, the last one is how many there are."""
    ordered = sorted(fingerprint(facts, it) for it in findings)
    return tuple(ordered) if len(ordered) <= MAX_FINGERPRINTS else (*ordered[:MAX_FINGERPRINTS], f"of {len(ordered)}")


class Known:
    """The baseline of one case. Each of its places excuses one finding."""

    def __init__(self, faults: Sequence[KnownFault]) -> None:
        self._faults = faults
        self._left = Counter(mark for fault in faults for mark in fault.fingerprints)
        # For a code with more places than are listed: the last listed fingerprint, and how many come after it.
        self._last_listed: dict[str, str] = {}
        self._unlisted: Counter[str] = Counter()
        for fault in faults:
            total = fault.fingerprints[-1].removeprefix("of ") if len(fault.fingerprints) > MAX_FINGERPRINTS else ""
            if total.isdecimal():
                last = fault.fingerprints[-2]
                self._last_listed[fault.code] = min(last, self._last_listed.get(fault.code, last))
                self._unlisted[fault.code] += int(total[:20]) - MAX_FINGERPRINTS
        self._seen: set[object] = set()

    def takes(self, facts: Facts, finding: Finding) -> bool:
        if not self._faults:
            return False
        mark = fingerprint(facts, finding)
        self._seen.add(mark)
        if self._left[mark] > 0:
            self._left[mark] -= 1
            return True
        if self._unlisted[finding.code] > 0 and mark >= self._last_listed[finding.code]:
            self._unlisted[finding.code] -= 1
            return True
        return False

    def has_outline_of(self, found: Diagnostic) -> bool:
        """For a report with no fingerprints."""
        tasks = tuple((it.rank, it.stream, it.index) for it in found.tasks)
        outline = (found.ranks, found.buffer, found.offset, found.size, tasks)
        matching = [it for it in self._faults if not it.fingerprints and (it.code, it.outline) == (found.code, outline)]
        self._seen.update(map(id, matching))
        return bool(matching)

    def gone(self) -> list[KnownFault]:
        """Once all findings and diagnostics have been asked about."""
        return [it for it in self._faults if id(it) not in self._seen and self._seen.isdisjoint(it.fingerprints)]
