"""The kinds of record that runtime/tasks.cc and runtime/acl.cc send for a task."""

from dataclasses import dataclass

from hcclcheck.record.play.records import Movement, Signal
from hcclcheck.record.run.records import Work


@dataclass(eq=False)
class Move(Work, Movement):
    dst: int
    src: int
    size: int
    batch_entry: int | None = None


@dataclass(eq=False)
class ChannelSignal(Signal):
    channel: int
    batch_entry: int | None = None


@dataclass(eq=False)
class ThreadSignal(Signal):
    owner: str  # the name of the thread whose notify it is


class AclSignal(Signal):
    """On a notify from aclrtCreateNotify."""


AicpuRecord = Move | ChannelSignal | ThreadSignal | AclSignal
