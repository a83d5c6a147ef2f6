"""What the threads of all ranks share while their records are played, and how addresses become slices."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hcclcheck.base.phrases import byte_size
from hcclcheck.model.task import Op, Slice, Task
from hcclcheck.model.vocabulary import HCCL_DTYPES, OPERATORS
from hcclcheck.record.play.channels import Channel
from hcclcheck.record.play.records import Movement
from hcclcheck.record.play.scheduler import Scheduler
from hcclcheck.record.play.tracer import Lane, Tracer
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.stops import misuse

_NEW_BUFFERS = (
    "each call can have other buffers; look for an address that is kept in a static variable, a context, "
    "an offer or a CCU kernel"
)


class Cursor(NamedTuple):
    """Where the next task goes."""

    call: int
    lane: Lane
    context: str = ""  # as "kernel Gather, loop 0, clone 3, turn 2"


@dataclass
class World:
    memory: Memory
    channels: Sequence[Sequence[Channel]]
    tracer: Tracer
    scheduler: Scheduler = field(default_factory=Scheduler)
    threads: list[list[Lane]] = field(default_factory=list)  # of each rank, by their numbers

    def add(self, at: Cursor, task: Task) -> None:
        if at.context:
            self.tracer.add(at.call, at.lane, task, at.context)
        else:
            self.tracer.append(at.call, at.lane, task)

    def move(self, rank: int, record: Movement, *, dst: int | Slice, src: int | Slice, size: int) -> Task:
        """The task of a record, between these addresses or slices. Raises Stop for an address that cannot be used."""
        peer = None if record.channel is None else self.channels[rank][record.channel].peer
        task = Task(Op(record.op), peer, source=record.source)
        if record.dtype is not None and record.reduce is not None:
            task.dtype, task.reduce = HCCL_DTYPES[record.dtype], OPERATORS[record.reduce]
        task.dst = self._slice(rank, record, "destination", task.dst_rank(rank), dst, size)
        task.src = self._slice(rank, record, "source", task.src_rank(rank), src, size)
        return task

    def _slice(self, rank: int, record: Movement, role: str, owner: int, address: int | Slice, size: int) -> Slice:
        if isinstance(address, Slice):
            return address
        location = self.memory.locate(address)
        call = self.scheduler.call
        if location is not None and location.call is not None and location.call != call:
            whose = "the" if location.rank == rank else f"rank {location.rank}'s"
            message = f"the {role} of {record.function} in call {call + 1} lies in {whose} {location.buffer}"
            raise misuse(rank, f"{message} of call {location.call + 1}", record.source, _NEW_BUFFERS)
        if location is not None and location.rank == owner and location.offset >= 0:
            return Slice(location.buffer, location.offset, size)
        if location is None:
            problem = "is null" if address == 0 else "lies in no buffer: not in an input, an output or a ccl"
        elif location.rank == owner:
            problem = f"lies {byte_size(-location.offset)} before the start of {location.buffer}"
        else:
            due = "this rank" if owner == rank else f"rank {owner}, at the other end of the channel"
            problem = f"lies in the {location.buffer} of rank {location.rank}, but has to be on {due}"
        raise misuse(rank, f"the {role} of {record.function} {problem}", record.source)
