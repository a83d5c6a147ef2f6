"""A fault keeps a part of the result from being judged. A report notes that part, so that a change in it shows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from hcclcheck.baseline.fingerprints import digest_of_all, fingerprint, fingerprint_of_moves
from hcclcheck.engine import Blocks, Facts, Touch, analyse
from hcclcheck.model.baseline import MAX_FINGERPRINTS, KnownCase
from hcclcheck.model.trace import EdgeFromBefore
from hcclcheck.rules.codes import DATA_CODES
from hcclcheck.rules.data import WrongResult, wrong_results
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.hiding import without_corrupted_data
from hcclcheck.rules.notes import Incomplete, reasons_not_to_pass
from hcclcheck.rules.options import Options
from hcclcheck.rules.races import Race
from hcclcheck.rules.verdict import Verdict

# With at most so many races, every order of their tasks is tried.
_MOST_RACES = 4
_CHANGED = Incomplete(
    reason="a known fault keeps a part of the result from being judged, and that part has changed since the baseline",
    notes=("fix the known fault; or, if the change is meant, renew the baseline",),
)

# The tasks of a race, in the order in which they are to run.
_Pair = tuple[int, int]


class Hidden(NamedTuple):
    """What would be reported if the faults of a case hid nothing, by fingerprint."""

    notes: Mapping[str, Finding]
    # What is wrong in each order of the racing tasks that was tried.
    wrong: Mapping[str, WrongResult]
    # Only races keep data from being judged, and all their orders were tried.
    is_certain: bool = False

    @property
    def fingerprints(self) -> tuple[str, ...]:
        wrong = sorted(self.wrong) if len(self.wrong) <= MAX_FINGERPRINTS else [digest_of_all(self.wrong)]
        return (*self.notes, *wrong)


def hidden_by(facts: Facts, options: Options, verdict: Verdict) -> Hidden:
    if verdict.status == "passed" or not (options.lists_hidden or options.baseline):
        return Hidden({}, {})
    notes = {fingerprint(facts, note): note for note in reasons_not_to_pass(facts, verdict.findings)}
    if verdict.is_partial:
        return Hidden({**notes, fingerprint_of_moves(facts): _CHANGED}, {})
    ignored = options.ignored_in(facts.calls)
    reported = {fingerprint(facts, finding) for finding in verdict.findings if isinstance(finding, WrongResult)}
    racing = [finding for finding in verdict.findings if isinstance(finding, Race) and finding.code == "race"]
    wrong = {
        mark: finding
        for finding in _wrong_in_every_order(facts, racing)
        if finding.code not in ignored and (mark := fingerprint(facts, finding)) not in reported
    }
    errors = {finding.code for finding in verdict.findings if finding.severity == "error"}
    all_tried = len(racing) <= _MOST_RACES and not any(race.crowd for race in racing)
    return Hidden(
        notes, wrong, is_certain=all_tried and errors <= {"race", "notify-reuse", "outside-call", *DATA_CODES}
    )


def newly_hidden(facts: Facts, hidden: Hidden, case: KnownCase, faults_are_gone: bool) -> list[Finding]:
    """The findings to report for what the known faults hide now, and did not hide in the baseline."""
    listed = case.hidden or set()
    # A report without that list tells only whether the number of tasks has changed.
    looks_the_same = case.hidden is None and sum(trace.task_count for trace in facts.calls) in case.task_counts
    notes = [] if looks_the_same else [note for mark, note in hidden.notes.items() if mark not in listed]
    wrong: list[Finding] = [finding for mark, finding in hidden.wrong.items() if mark not in listed]
    if not wrong or digest_of_all(hidden.wrong) in listed:
        return notes
    if hidden.is_certain or (case.hidden is not None and not faults_are_gone):
        return wrong
    return notes if looks_the_same else [*notes, _CHANGED]


def _wrong_in_every_order(facts: Facts, racing: Sequence[Race]) -> list[WrongResult]:
    """The findings of the best order, as far as no other order gets their bytes right."""
    tried = [list(_wrong_in_one_schedule(facts))]
    for pairs in _orders(racing) if racing else ():
        if not tried[-1]:
            break
        ordered = _in_order(facts, pairs)
        if ordered.schedule.finished:
            tried.append(list(_wrong_in_one_schedule(ordered)))
    best = min(tried, key=_badness)
    for findings in tried:
        best = _overlapping(best, findings)
    return best


def _badness(findings: Sequence[WrongResult]) -> tuple[int, int]:
    """Undefined bytes are worse than wrong ones, since they hide what else is done to them."""
    ranges = [finding.wrong for finding in findings]
    return sum(wrong.size for wrong in ranges), sum(wrong.size for wrong in ranges if wrong.held is None)


def _wrong_in_one_schedule(facts: Facts) -> Iterator[WrongResult]:
    as_it_runs = without_corrupted_data(facts, [], frozenset({"reduce-undefined", "misaligned"}), trees=False)
    return (finding for finding in wrong_results(as_it_runs) if isinstance(finding, WrongResult))


def _orders(racing: Sequence[Race]) -> Iterator[Sequence[_Pair]]:
    """Every way to order a few races. For more: all writers first, and all readers first."""
    pairs = [(race.first.task, race.second.task) for race in racing]
    if len(racing) <= _MOST_RACES:
        yield from product(*((pair, (pair[1], pair[0])) for pair in pairs))
        return
    for reads_first in (False, True):
        yield [
            pair if (race.first.touch is Touch.READ) == reads_first else (pair[1], pair[0])
            for race, pair in zip(racing, pairs, strict=True)
        ]


def _in_order(facts: Facts, pairs: Sequence[_Pair]) -> Facts:
    graph = facts.graph
    calls = [replace(trace, edges_from_before=[*trace.edges_from_before]) for trace in facts.calls]
    for earlier, later in pairs:
        calls_back = graph.call_of(later) - graph.call_of(earlier)
        edge = EdgeFromBefore(calls_back, graph.task_id(earlier), graph.task_id(later))
        calls[graph.call_of(later)].edges_from_before.append(edge)
    return analyse(*calls)


def _overlapping(findings: Sequence[WrongResult], others: Sequence[WrongResult]) -> list[WrongResult]:
    """Those of the findings that share a byte with one of the others."""
    wrong_bytes: defaultdict[tuple[int, int], Blocks[bool]] = defaultdict(lambda: Blocks(False, merge=True))
    for other in (finding.wrong for finding in others):
        wrong_bytes[other.call, other.rank].set(other.start, other.end, True)

    def overlaps(finding: WrongResult) -> bool:
        wrong = finding.wrong
        return any(is_wrong for _, _, is_wrong in wrong_bytes[wrong.call, wrong.rank].get(wrong.start, wrong.end))

    return list(filter(overlaps, findings))
