"""All that a matching leaves different. There is nothing only if the matching is a renaming."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from hcclcheck.compare.matching import Matching
from hcclcheck.compare.shape import Link, Shape
from hcclcheck.engine import NONE


class Kind(str, Enum):
    CHANGED = "changed"
    REMOVED = "removed"
    ADDED = "added"
    PLACE = "place"
    PAIRING = "pairing"
    NOTIFY = "notify"
    ORDER = "order"


class Change(NamedTuple):
    """A task, as it is on each side or NONE, and the tasks that it is linked to on one side only."""

    kind: Kind
    a: int
    b: int
    linked_in_a: Sequence[int] = ()
    linked_in_b: Sequence[int] = ()


def find_changes(matching: Matching) -> list[Change]:
    """All changes. Those of tasks come first, as changes of links often follow from them."""
    of_tasks = list(_task_changes(matching))
    return _with_moved_tasks(matching, of_tasks) + list(_link_changes(matching, of_tasks))


def _task_changes(matching: Matching) -> Iterator[Change]:
    a, b = matching.a, matching.b
    for task in range(a.trace.task_count):
        twin = matching.in_b[task]
        if twin == NONE:
            yield Change(Kind.REMOVED, task, NONE)
        elif a.labels[task] != b.labels[twin]:
            yield Change(Kind.CHANGED, task, twin)
    yield from (Change(Kind.ADDED, NONE, task) for task in range(b.trace.task_count) if matching.in_a[task] == NONE)


def _with_moved_tasks(matching: Matching, changes: Sequence[Change]) -> list[Change]:
    """The changes, with one in place of two for a task that is removed and added again on its rank."""
    a, b = matching.a, matching.b
    added: dict[tuple[int, int], list[int]] = {}
    for change in reversed(changes):
        if change.kind is Kind.ADDED:
            added.setdefault((b.chain(change.b).rank, b.labels[change.b]), []).append(change.b)
    merged, taken = [], set()
    for change in changes:
        if change.kind is Kind.REMOVED and (twins := added.get((a.chain(change.a).rank, a.labels[change.a]))):
            taken.add(twins[-1])
            merged.append(Change(Kind.PLACE, change.a, twins.pop()))
        elif change.b not in taken:
            merged.append(change)
    return merged


def _link_changes(matching: Matching, of_tasks: Sequence[Change]) -> Iterator[Change]:
    a, b, in_b, in_a = matching.a, matching.b, matching.in_b, matching.in_a
    signal_a, signal_b = a.facts.schedule.pairing.signal, b.facts.schedule.pairing.signal
    # One lost post shifts the pairing of all later waits on its notify. That is no news.
    upset_a = {abs(signal_a[change.a]) for change in of_tasks if change.a != NONE}
    upset_b = {abs(signal_b[change.b]) for change in of_tasks if change.b != NONE}
    for task in range(a.trace.task_count):
        twin = in_b[task]
        if twin == NONE:
            continue
        has_more = task in a.more_links or twin in b.more_links
        if signal_a[task] and abs(signal_a[task]) not in upset_a and abs(signal_b[twin]) not in upset_b:
            ours, theirs = a.partner[task], b.partner[twin]
            if signal_a[task] < 0 and not _are_twins(matching, ours, theirs):
                yield Change(Kind.PAIRING, task, twin, a.linked(task, Link.PARTNER), b.linked(twin, Link.PARTNER))
            elif has_more and not _are_twins(matching, _notify(a, task), _notify(b, twin)):
                yield Change(Kind.NOTIFY, task, twin)
        if has_more:
            before_a, before_b = a.linked(task, Link.EARLIER), b.linked(twin, Link.EARLIER)
            only_a, only_b = _only_here(before_a, in_b, before_b), _only_here(before_b, in_a, before_a)
            if only_a or only_b:
                yield Change(Kind.ORDER, task, twin, only_a, only_b)


def _notify(shape: Shape, task: int) -> int:
    return next(iter(shape.linked(task, Link.NOTIFY)), NONE)


def _are_twins(matching: Matching, ours: int, theirs: int) -> bool:
    if NONE in (ours, theirs):
        return ours == theirs
    return matching.in_b[ours] == theirs and matching.a.labels[ours] == matching.b.labels[theirs]


def _only_here(tasks: Sequence[int], twins: Sequence[int], there: Sequence[int]) -> list[int]:
    """The tasks whose twins are not `there`. A task with no twin is a change already."""
    known = {NONE, *there}
    return [task for task in tasks if twins[task] not in known]
