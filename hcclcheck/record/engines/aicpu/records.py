"""The kinds of record that runtime/tasks.cc and runtime/acl.cc send for a task."""

from collections.abc import Hashable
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
    channel: int


@dataclass(eq=False)
class ThreadSignal(Signal):
    owner: str  # the name of the thread whose notify it is

    @property
    def local_notify(self) -> Hashable:
        return self.owner, self.index


class AclSignal(Signal):
    """On a notify from aclrtCreateNotify."""

    @property
    def local_notify(self) -> Hashable:
        return self.index


AicpuRecord = Move | ChannelSignal | ThreadSignal | AclSignal
