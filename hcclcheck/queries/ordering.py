"""Whether one task is before another, and by which posts and waits."""

from typing import Literal, NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.diagnose.missing_order import missing_order_notes
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.result import Witness
from hcclcheck.queries.contents import doubts


class Ordering(NamedTuple):
    """`chain` runs from the earlier task to the later, both included. It is empty if they are concurrent."""

    order: Literal["before", "after", "concurrent"]
    first: Witness
    second: Witness
    chain: list[Witness]
    notes: list[str]


def order_of(facts: Facts, first: int, second: int) -> Ordering:
    names, schedule = Names(facts), facts.schedule
    if first == second:
        raise InputError("both name the same task")
    ends = names.witness(first), names.witness(second)
    notes = doubts(facts, ("notify-reuse",))
    stuck = [task for task in (first, second) if not schedule.ran(task)]
    notes += [f"{names.witness(task).place} never runs, as the trace hangs" for task in stuck]
    for earlier, later in ((first, second), (second, first)):
        ahead = facts.frontier(earlier)
        if ahead.covers(later):
            links = ahead.chain(later)
            receivers = set(links[1::2])
            chain = [
                names.witness(task, _link_remark(facts, task) if task in receivers else "")
                for task in dict.fromkeys([earlier, *links, later])
            ]
            return Ordering("before" if earlier == first else "after", *ends, chain, notes)
    if not stuck:
        notes += missing_order_notes(facts, names, first, second)
    return Ordering("concurrent", *ends, [], notes)


def _link_remark(facts: Facts, task: int) -> str:
    return f"takes that {facts.calls[0].wording.post}" if facts.schedule.pairing.signal[task] < 0 else "depends on it"
