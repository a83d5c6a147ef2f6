"""Faults that were seen while the tasks were being recorded."""

from hcclcheck.engine import Facts
from hcclcheck.model.trace import Incident
from hcclcheck.rules.findings import Finding


class Recorded(Finding):
    incident: Incident


def incidents(facts: Facts) -> list[Finding]:
    """Each once, up to the first call that was stopped. Later calls start from a broken state."""
    first_calls: dict[Incident, int] = {}
    for call, trace in enumerate(facts.calls):
        for incident in trace.incidents:
            first_calls.setdefault(incident, call)
        if trace.was_stopped:
            break
    return [
        Recorded(
            code=incident.code,
            ranks=incident.ranks,
            tasks=tuple(facts.graph.number(task, call) for task in incident.tasks),
            call=call,
            incident=incident,
        )
        for incident, call in first_calls.items()
    ]
