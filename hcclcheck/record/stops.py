"""What ends a recording early."""

from dataclasses import replace

from hcclcheck.base.errors import Unsupported
from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import Incident, Trace

INCOMPLETE = "incomplete-trace"


class Refusal(Unsupported):
    """Every rank returns NOT_SUPPORT or PARA before it issues a task."""


class Stop(Exception):
    call: int | None = None  # the place of the call in the list, if that is known

    def __init__(self, incident: Incident) -> None:
        super().__init__(incident.message)
        self.incident = incident

    def trace(self, empty: Trace) -> Trace:
        """The tasks are cut off, so the case has this diagnostic and no other."""
        incident = self.incident
        if incident.code != INCOMPLETE:
            return replace(empty, incidents=(incident,))
        # A file keeps only the reason, so that names the line too.
        reason = incident.message + "".join(f" ({frame.file}:{frame.line})" for frame in incident.stack[:1])
        return replace(empty, params=replace(empty.params, incomplete=reason), incomplete_at=incident.stack)


def misuse(rank: int, message: str, stack: Stack, *notes: str) -> Stop:
    return Stop(Incident("api-misuse", f"on rank {rank}, {message}", (rank,), stack, notes))


def crash(rank: int, what: str, stack: Stack, *notes: str) -> Stop:
    """`what` goes after "rank 0"."""
    return Stop(Incident("operator-crash", f"rank {rank} {what}", (rank,), stack, notes))


def cannot_judge(what: str, stack: Stack) -> Stop:
    """`what` goes after "the operator"."""
    return Stop(Incident(INCOMPLETE, f"the operator {what}", (), stack))
