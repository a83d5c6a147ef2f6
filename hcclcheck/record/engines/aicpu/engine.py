"""Lowers each record to one task."""

import sys
from collections.abc import Sequence
from typing import get_args

from typing_extensions import assert_never

from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import NotifyKey
from hcclcheck.record.engines.aicpu.batches import Batches
from hcclcheck.record.engines.aicpu.offered import need_offered
from hcclcheck.record.engines.aicpu.records import AclSignal, AicpuRecord, Batchable, ChannelSignal, Move, ThreadSignal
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
        # Equal records share their task, whose peer is on the channel.
        self._signals: dict[tuple[Signal, int | None, str], Task] = {}

    def lower(self, at: Cursor, work: AicpuRecord) -> Routine:
        world, rank = self._world, at.lane.rank
        match work:
            case Move():
                task = None
                if work.size:
                    task = world.move(rank, work, dst=work.dst, src=work.src, size=work.size)
                    need_offered(world, at, work, task)
                self._add(at, work, task)
                return
            case ChannelSignal():
                channel = world.channels[rank][work.channel]
                if work.posts and work.index >= channel.peers_notifies:
                    message = f"this posts notify {work.index}, but rank {channel.peer} acquired its end of the channel"
                    raise misuse(rank, f"{message} with only {channel.peers_notifies}", work.source)
                peer, signal = channel.peer, self._signal(work, channel.peer, channel.label)
                self._add(at, work, signal)
            case ThreadSignal() | AclSignal():
                peer, signal = rank, self._signal(work, None, "")
                world.add(at, signal)
            case _:
                assert_never(work)
        if work.posts:
            world.scheduler.post(NotifyKey(rank, peer, signal.notify))
        else:
            yield from world.scheduler.take(NotifyKey(peer, rank, signal.notify))

    def _add(self, at: Cursor, record: Batchable, task: Task | None) -> None:
        if record.batch_entry is not None:
            self._batches.add(at, record, record.batch_entry, task)
        elif task:
            self._world.add(at, task)

    def _signal(self, record: Signal, peer: int | None, label: str) -> Task:
        key = (record, peer, label)
        if key not in self._signals:
            op = Op.POST if record.posts else Op.WAIT
            self._signals[key] = Task(op, peer, sys.intern(record.notify_name + label), source=record.source)
        return self._signals[key]
