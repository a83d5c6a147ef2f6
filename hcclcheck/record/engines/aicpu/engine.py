"""Lowers each record to one task."""

from collections.abc import Sequence
from typing import get_args

from typing_extensions import assert_never

from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import NotifyKey
from hcclcheck.record.engines.aicpu.batches import Batches
from hcclcheck.record.engines.aicpu.offered import need_offered
from hcclcheck.record.engines.aicpu.records import AclSignal, AicpuRecord, ChannelSignal, Move, ThreadSignal
from hcclcheck.record.play.engine import Engine
from hcclcheck.record.play.records import Signal
from hcclcheck.record.play.scheduler import Routine
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.stops import misuse


class Aicpu(Engine):
    kinds = get_args(AicpuRecord)

    def begin(self, world: World, records: Sequence[Sequence[AicpuRecord]]) -> None:
        self._world = world
        self._batches = Batches(world.tracer)

    def lower(self, at: Cursor, work: AicpuRecord) -> Routine:
        world, rank = self._world, at.lane.rank
        match work:
            case Move():
                task = None
                if work.size:
                    task = world.move(rank, work, dst=work.dst, src=work.src, size=work.size)
                    need_offered(world, at, work, task)
                self._batches.add(at, work, task)
            case ChannelSignal():
                channel = world.channels[rank][work.channel]
                if work.posts and work.index >= channel.peers_notifies:
                    message = f"this posts notify {work.index}, but rank {channel.peer} acquired its end of the channel"
                    raise misuse(rank, f"{message} with only {channel.peers_notifies}", work.source)
                notify = f"channel notify {work.index}{channel.label}"
                if work.posts:
                    self._batches.add(at, work, Task(Op.POST, channel.peer, notify, source=work.source))
                    world.scheduler.post(NotifyKey(rank, channel.peer, notify))
                else:
                    yield from world.wait(at, channel.peer, notify, work.source)
            case ThreadSignal():
                # It is named by its owner, since several threads may post it.
                yield from self._local_signal(at, work, f"notify {work.index} of {work.owner}")
            case AclSignal():
                yield from self._local_signal(at, work, f"ACL notify {work.index}")
            case _:
                assert_never(work)

    def _local_signal(self, at: Cursor, signal: Signal, notify: str) -> Routine:
        if signal.posts:
            self._world.post(at, None, notify, signal.source)
        else:
            yield from self._world.wait(at, None, notify, signal.source)
