"""Faults that show only if an RDMA write is still running when its stream goes on."""

from collections.abc import Callable, Iterator

from hcclcheck.engine import Access, Facts, Touch
from hcclcheck.rules.findings import Finding, order_may_be_missing

# Gives the number in the trace itself of a task of the trace with queues.
_Numbering = Callable[[int], int]


class InFlight(Finding):
    running: Access  # may not have ended
    later: Access | None  # touches the same bytes; None where it is the call that can end too soon


def writes_in_flight(facts: Facts) -> Iterator[Finding]:
    judged = facts.schedule.finished and not any(trace.fenced for trace in facts.calls)
    reading = facts.with_rdma_queues() if judged else None
    if reading is None:
        return
    for running, later in (*_new_races(facts, *reading), *_new_late_accesses(facts, *reading)):
        yield InFlight(
            code="in-flight",
            ranks=(facts.layout.spaces[running.space].rank,),
            tasks=(running.task, later.task) if later else (running.task,),
            curable=order_may_be_missing(facts),
            running=running,
            later=later,
        )


def _new_races(facts: Facts, queued: Facts, number_here: _Numbering) -> Iterator[tuple[Access, Access]]:
    races = []
    for sides in map(queued.clashing_accesses, queued.conflicts):
        here = (_access_here(facts, number_here, access) for access in sides)
        first, second = sorted(here, key=lambda access: facts.schedule.position[access.task])
        if not first.touch is second.touch is Touch.REDUCE:
            races.append((first, second))
    racing_anyway = facts.order.unordered((first.task, second.task) for first, second in races)
    return ((first, second) for first, second in races if (first.task, second.task) not in racing_anyway)


def _new_late_accesses(facts: Facts, queued: Facts, number_here: _Numbering) -> Iterator[tuple[Access, None]]:
    """A queue only makes tasks later, so none becomes early."""
    late_anyway = {outside.access for outside in facts.outside_accesses if outside.late}
    late = (_access_here(facts, number_here, outside.access) for outside in queued.outside_accesses if outside.late)
    return ((access, None) for access in late if access not in late_anyway)


def _access_here(facts: Facts, number_here: _Numbering, access: Access) -> Access:
    move = facts.moves[number_here(access.task)]
    return move.reading if access.touch is Touch.READ else move.writing
