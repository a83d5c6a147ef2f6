"""What a rank tells its peers when it acquires a channel. The peers learn it in the next run of the job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hcclcheck.record.run.records import RankRun, Record


@dataclass(eq=False)
class ChannelAcquired(Record):
    channel: int
    peer: int
    key: str  # the same at both ends
    notifies: int
    acquire_call: int  # counts the rank's calls of HcclChannelAcquire
    exchange_info: list[int]  # bytes


@dataclass(eq=False)
class MemoryOffered(Record):
    """Its stack is that of the HcclCommMemReg."""

    channel: int
    tag: str
    address: int
    size: int


class Offer(NamedTuple):
    """All that a rank has offered on a channel by the time that it has acquired it so often."""

    channel: str
    peer: int
    acquisition: int
    memories: list[tuple[str, int, int]]  # tag, address, bytes
    exchange_info: Sequence[int] = ()  # of that acquisition alone


def offers_of(run: RankRun) -> list[Offer]:
    offers: list[Offer] = []
    latest: dict[int, Offer] = {}
    for record in run.records:
        if isinstance(record, ChannelAcquired):
            before = latest.get(record.channel) or Offer(record.key, record.peer, acquisition=0, memories=[])
            latest[record.channel] = before._replace(
                acquisition=before.acquisition + 1, memories=[*before.memories], exchange_info=record.exchange_info
            )
            offers.append(latest[record.channel])
        elif isinstance(record, MemoryOffered):
            memory = (record.tag, record.address, record.size)
            if memory not in latest[record.channel].memories:
                latest[record.channel].memories.append(memory)
    return offers
