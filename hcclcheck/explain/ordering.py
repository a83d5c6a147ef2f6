"""Whether one task is before another, and by which posts and waits."""

from typing import Literal, NamedTuple

from hcclcheck.analysis.chains import Frontier
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.rules.missing_order import missing_order_notes
from hcclcheck.explain.contents import doubts
from hcclcheck.model.errors import InputError
from hcclcheck.model.result import Witness


class Ordering(NamedTuple):
    """`chain` runs from the earlier task to the later, both included. It is empty if they are concurrent."""

    order: Literal["before", "after", "concurrent"]
    first: Witness
    second: Witness
    chain: list[Witness]
    notes: list[str]


def order_of(execution: Execution, first: int, second: int) -> Ordering:
    graph, schedule = execution.graph, execution.schedule
    if first == second:
        raise InputError("both name the same task")
    ends = graph.witness(first), graph.witness(second)
    notes = doubts(execution, ("notify-reuse",))
    stuck = [task for task in (first, second) if not schedule.ran(task)]
    notes += [f"{graph.witness(task).place} never runs, as the trace hangs" for task in stuck]
    for earlier, later in ((first, second), (second, first)):
        ahead = Frontier(schedule, earlier)
        if ahead.covers(later):
            links = ahead.chain(later)
            receivers = set(links[1::2])
            chain = [
                graph.witness(task, _link_remark(execution, task) if task in receivers else "")
                for task in dict.fromkeys([earlier, *links, later])
            ]
            return Ordering("before" if earlier == first else "after", *ends, chain, notes)
    if not stuck:
        notes += missing_order_notes(execution, first, second)
    return Ordering("concurrent", *ends, [], notes)


def _link_remark(execution: Execution, task: int) -> str:
    return f"takes that {execution.graph.wording.post}" if execution.schedule.signal[task] < 0 else "depends on it"
