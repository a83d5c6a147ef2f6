"""Faults that show only if an RDMA write is still running when its stream goes on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from hcclcheck.engine import Access, Facts, Touch
from hcclcheck.rules.findings import Finding, order_may_be_missing
from hcclcheck.rules.outside_call import Outside, accesses_outside_calls
from hcclcheck.rules.races import Race, races


@dataclass(frozen=True, slots=True, kw_only=True)
class InFlight(Finding):
    """`shown` is what that reading gives, with tasks and spaces numbered as in the trace itself."""

    shown: Race | Outside


def writes_in_flight(facts: Facts) -> Iterator[Finding]:
    judged = facts.schedule.finished and not any(trace.fenced for trace in facts.calls)
    reading = facts.with_rdma_queues() if judged else None
    if reading is None:
        return
    queued, number_here = reading
    found: list[Race | Outside] = [*_new_races(facts, queued, number_here)]
    found += _new_late_accesses(facts, queued, number_here)
    for shown in found:
        curable = order_may_be_missing(facts)
        yield InFlight(code="in-flight", ranks=shown.ranks, tasks=shown.tasks, curable=curable, shown=shown)


def _new_races(facts: Facts, queued: Facts, number_here: Callable[[int], int]) -> Iterator[Race]:
    found = []
    for race in races(queued):
        sides = (_access_here(facts, number_here(it.task), it.touch) for it in (race.first, race.second))
        first, second = sorted(sides, key=lambda access: facts.schedule.position[access.task])
        if race.code == "race":
            found.append(replace(race, tasks=(first.task, second.task), first=first, second=second))
    racing_anyway = facts.order.unordered((race.first.task, race.second.task) for race in found)
    return (race for race in found if race.tasks not in racing_anyway)


def _new_late_accesses(facts: Facts, queued: Facts, number_here: Callable[[int], int]) -> Iterator[Outside]:
    """A queue only makes tasks later."""
    late_anyway = {it.access for it in accesses_outside_calls(facts) if it.late}
    for outside in accesses_outside_calls(queued):
        access = _access_here(facts, number_here(outside.access.task), outside.access.touch)
        if outside.late and access not in late_anyway:
            yield replace(outside, tasks=(access.task,), access=access, early=False)


def _access_here(facts: Facts, task: int, touch: Touch) -> Access:
    return facts.moves[task].reading if touch is Touch.READ else facts.moves[task].writing
