"""Faults that were seen while the tasks were being recorded."""

from dataclasses import dataclass

from hcclcheck.engine import Facts
from hcclcheck.model.trace import Incident
from hcclcheck.rules.findings import Finding


@dataclass(frozen=True, slots=True, kw_only=True)
class Recorded(Finding):
    incident: Incident


def incidents(facts: Facts) -> list[Finding]:
    """Those of the first call that has any. Later calls start from a broken state."""
    call, trace = next((entry for entry in enumerate(facts.calls) if entry[1].incidents), (0, facts.calls[0]))
    return [Recorded(code=it.code, ranks=it.ranks, tasks=(), call=call, incident=it) for it in trace.incidents]
