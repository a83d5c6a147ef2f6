"""Faults of CCU kernels whose tasks are known all the same, so that the play goes on."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from hcclcheck.base.phrases import number_runs
from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import Doubt, Incident
from hcclcheck.record.play.world import Cursor
from hcclcheck.record.stops import Stop


@dataclass
class _Cause:
    """The first instance of a fault, and all the ranks that show it."""

    call: int
    rank: int
    message: str
    stack: Stack
    notes: tuple[str, ...]
    ranks: set[int] = field(default_factory=set)

    def incident(self) -> Incident:
        notes = list(self.notes)
        if self.call:
            notes.append(f"this is in call {self.call + 1}")
        if len(self.ranks) > 1:
            notes.append(f"the same on ranks {number_runs(sorted(self.ranks))}")
        message = f"on rank {self.rank}, {self.message}"
        return Incident("api-misuse", message, tuple(sorted(self.ranks)), self.stack, tuple(notes), stops=False)


class Faults:
    """The faults of all ranks and calls of one play. Each cause is kept once, for the first call that shows it."""

    def __init__(self) -> None:
        # Past a wait that no post ends, values are missing because of it. The hang is the fault.
        self.is_past_hang = False
        self._causes: dict[Hashable, _Cause] = {}
        self._doubts: dict[Hashable, tuple[int, Doubt]] = {}

    def misuse(self, cause: Hashable, message: str, *notes: str, at: Cursor, stack: Stack) -> None:
        if not self.is_past_hang:
            rank = at.lane.rank
            self._causes.setdefault(cause, _Cause(at.call, rank, message, stack, notes)).ranks.add(rank)

    def raise_unless_past_hang(self, stop: Stop) -> None:
        """Past a hang, only the one step is left out. The posts behind it show who waits for whom."""
        if not self.is_past_hang:
            raise stop

    def doubt(self, cause: Hashable, doubt: Doubt, *, call: int) -> None:
        self._doubts.setdefault(cause, (call, doubt))

    def incidents_of(self, call: int) -> tuple[Incident, ...]:
        return tuple(cause.incident() for cause in self._causes.values() if cause.call == call)

    def doubts_of(self, call: int) -> tuple[Doubt, ...]:
        return tuple(doubt for first_call, doubt in self._doubts.values() if first_call == call)
