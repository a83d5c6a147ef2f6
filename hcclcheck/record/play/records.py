"""The kinds of record that make threads and order them, and the bases that engines share."""

from dataclasses import dataclass, field
from typing import ClassVar

from hcclcheck.record.run.offers import ChannelAcquired, MemoryOffered
from hcclcheck.record.run.records import Call, Record, Work


@dataclass(eq=False)
class NewThread(Record):
    """A rank's threads are numbered in this order. The first stands for the caller's stream of each call."""

    recurs = True

    name: str
    is_stream: bool
    is_core: bool  # it stands for plain C++ on the AICPU core


class Return(Record):
    """An entry returns success."""


@dataclass(eq=False)
class Reached(Record):
    """The base of the kinds that stand for all that a thread holds so far."""

    thread: int
    # For a stream of the caller's that is not this call's: the last call that was made on it.
    earlier_call: int | None = field(default=None, kw_only=True)


@dataclass(eq=False)
class RecordEvent(Reached):
    event: int


@dataclass(eq=False)
class WaitEvent(Record):
    thread: int
    event: int


class Synchronize(Reached):
    """The host, or the kernel that is running, waits for what the thread holds so far."""


@dataclass(eq=False)
class KernelStart(Record):
    """An AICPU kernel is launched on this thread. The records up to KernelEnd are the kernel's."""

    thread: int


class KernelEnd(Record):
    """The kernel returns success."""


@dataclass(eq=False)
class KnownMisuse(Record):
    """The operator breaks a rule of the API, and goes on."""

    message: str


@dataclass(eq=False)
class Signal(Work):
    """The base of the kinds that post a notify, or wait for one."""

    recurs = True
    is_local: ClassVar[bool] = True  # no peer shares the notify

    posts: bool
    index: int

    @property
    def notify_name(self) -> str:
        """Tells a local notify from the rank's others, and a channel's from the others of that channel."""
        raise NotImplementedError


@dataclass(eq=False, kw_only=True)
class Movement(Record):
    """The base of the kinds that move bytes."""

    function: str  # of the API, for messages
    op: str  # as the trace format spells it
    channel: int | None = None
    dtype: int | None = None  # this and `reduce` are HCCL's numbers
    reduce: int | None = None


# The kinds that belong to no engine.
Common = (
    Call
    | Return
    | NewThread
    | RecordEvent
    | WaitEvent
    | Synchronize
    | KernelStart
    | KernelEnd
    | KnownMisuse
    | ChannelAcquired
    | MemoryOffered
)
