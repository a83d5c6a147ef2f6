"""The kinds of record that runtime/tasks.cc and runtime/acl.cc send for a task."""

from dataclasses import dataclass

from hcclcheck.record.play.records import Movement, Signal
from hcclcheck.record.run.records import Work


@dataclass(eq=False, kw_only=True)
class Batchable(Work):
    """The base of the kinds that can be part of a batch transfer. An entry with a notify has two records."""

    batch_entry: int | None = None
    batch_size: int = 0


@dataclass(eq=False)
class Move(Batchable, Movement):
    dst: int
    src: int
    size: int


@dataclass(eq=False)
class ChannelSignal(Signal, Batchable):
    is_local = False

    channel: int

    @property
    def notify_name(self) -> str:
        return f"channel notify {self.index}"


@dataclass(eq=False)
class ThreadSignal(Signal):
    owner: str  # the name of the thread whose notify it is

    @property
    def notify_name(self) -> str:
        """By its owner, since several threads may post it."""
        return f"notify {self.index} of {self.owner}"


class AclSignal(Signal):
    """On a notify from aclrtCreateNotify."""

    @property
    def notify_name(self) -> str:
        return f"ACL notify {self.index}"


AicpuRecord = Move | ChannelSignal | ThreadSignal | AclSignal
