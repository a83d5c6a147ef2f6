"""What the playback asks of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from hcclcheck.model.trace import Trace
from hcclcheck.record.play.scheduler import Routine
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.run.records import Record


class PlayAgain(Exception):
    """An engine has learnt that a shortcut of its own does not hold. It takes another way in the next play."""


class Engine(ABC):
    """An engine gets every record of its `kinds`, and no other. So an override puts those types in place of Any."""

    kinds: tuple[type[Record], ...]
    # Those of its kinds that are no Work, and that `begin` reads. Any other such kind raises.
    read_ahead: tuple[type[Record], ...] = ()

    @abstractmethod
    def begin(self, world: World, records: Sequence[Sequence[Any]]) -> None:
        """Starts a play. `records` has those of each rank."""

    @abstractmethod
    def lower(self, at: Cursor, work: Any) -> Routine:
        """Adds the tasks of a record of `Work`, when its thread has got to it. Raises Stop or PlayAgain."""

    def finish(self, call: int, trace: Trace) -> None:  # noqa: B027
        """Adds what the engine knows beside the tasks to the trace of a call. The calls come in their order."""
