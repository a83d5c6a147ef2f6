"""Compares two traces."""

from collections.abc import Iterator

from hcclcheck.base.phrases import plural
from hcclcheck.compare.changes import Change, Kind, find_changes
from hcclcheck.compare.differences import fold
from hcclcheck.compare.matching import Matching
from hcclcheck.compare.renaming import SearchTooLong, has_renaming
from hcclcheck.compare.result import Comparison, Difference, Outcome, Side
from hcclcheck.compare.shape import Labels, Shape, pairing_is_fixed
from hcclcheck.engine import Facts, analyse
from hcclcheck.model.trace import Trace

_NOTED_PARAMS = ("collective", "count", "dtype", "reduce", "root", "in_place")
_GAVE_UP = "too many streams are alike: no renaming was found in time, but there may be one"


def compare_traces(a: Trace, b: Trace) -> Comparison:
    """Whether they have the same tasks, and what differs. Their parameters have to be inferred already."""
    ours, theirs = analyse(a), analyse(b)
    gaps_a, gaps_b = list(_gaps("A", ours)), list(_gaps("B", theirs))
    doubts = gaps_a + gaps_b
    try:
        # A case that lost all its tasks would differ in every one.
        changes, differences = ([], ()) if doubts and not (a.task_count and b.task_count) else _compare(ours, theirs)
    except SearchTooLong:
        changes, differences = [], ()
        doubts.append(_GAVE_UP)
    if a.ranks != b.ranks and not doubts:
        differences = (_other_ranks(a, b), *differences)
    status: Outcome = "different" if differences else "same"
    if doubts and not any(_is_no_loss(change, ours, theirs, bool(gaps_a), bool(gaps_b)) for change in changes):
        status = "inconclusive"
    hangs = [f"{side} hangs" for side, facts in (("A", ours), ("B", theirs)) if not (doubts or facts.schedule.finished)]
    return Comparison(
        name=a.name if a.name == b.name else f"{a.name} and {b.name}",
        status=status,
        a=Side(a.name, a.file, a.task_count),
        b=Side(b.name, b.file, b.task_count),
        differences=differences,
        notes=(*doubts, *hangs, *_other_params(a, b)),
    )


def _compare(ours: Facts, theirs: Facts) -> tuple[list[Change], tuple[Difference, ...]]:
    labels, by_notify = Labels(), not (pairing_is_fixed(ours) and pairing_is_fixed(theirs))
    a, b = Shape(ours, labels, by_notify), Shape(theirs, labels, by_notify)
    changes = find_changes(Matching(a, b))
    return ([], ()) if not changes or has_renaming(a, b) else (changes, fold(a, b, changes))


def _other_ranks(a: Trace, b: Trace) -> Difference:
    extra = tuple(range(*sorted((a.ranks, b.ranks))))
    return Difference("ranks", f"A has {plural(a.ranks, 'rank')}, and B has {b.ranks:,}", extra, 1, (), ())


def _is_no_loss(change: Change, ours: Facts, theirs: Facts, a_has_gaps: bool, b_has_gaps: bool) -> bool:
    """Whether a move differs in a way that missing tasks do not explain."""
    if change.kind is Kind.ADDED:
        return not a_has_gaps and change.b in theirs.moves
    return change.a in ours.moves and (change.kind is Kind.CHANGED or (change.kind is Kind.REMOVED and not b_has_gaps))


def _gaps(side: str, facts: Facts) -> Iterator[str]:
    """Why the trace may not hold all tasks of its call."""
    trace, schedule = facts.calls[0], facts.schedule
    if trace.params.incomplete is not None:
        yield f"{side} is incomplete: {trace.params.incomplete}"
    elif trace.maybe_incomplete and (not schedule.finished or schedule.pairing.left_over or _lacks_data(facts)):
        yield f"{side} may be incomplete: {trace.maybe_incomplete}"
    for incident in trace.incidents:
        what = f"the recording of {side} stopped at" if incident.stops else f"the tasks of {side} do not show its"
        yield f"{what} {incident.code}: {incident.message}"


def _lacks_data(facts: Facts) -> bool:
    return facts.layout.collectives[0].known and bool(facts.wrong_ranges)


def _other_params(a: Trace, b: Trace) -> Iterator[str]:
    """A note for each parameter that differs. Equal tasks may be right for one call and wrong for the other."""
    for name in _NOTED_PARAMS:
        ours, theirs = getattr(a.params, name), getattr(b.params, name)
        if None not in (ours, theirs) and ours != theirs and name not in (*a.inferred, *b.inferred):
            yield f"{name} is {str(ours).lower()} in A and {str(theirs).lower()} in B"
