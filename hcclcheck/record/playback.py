"""Plays the records of all ranks, which gives the tasks of each call."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op, Task
from hcclcheck.record.ccu.chip import Chip
from hcclcheck.record.ccu.launch import run_launch
from hcclcheck.record.offered import need_offered
from hcclcheck.record.records import RankRun, Record
from hcclcheck.record.scheduler import Mark, Routine
from hcclcheck.record.stops import misuse
from hcclcheck.record.tracer import Lane
from hcclcheck.record.world import Cursor, World

# The entry's return counts as one of the user's stream, since the user's next work there follows the host's waits.
_ON_A_THREAD = ("return", "move", "post", "wait", "launch", "record_event", "wait_event", "synchronize")


class _Item(NamedTuple):
    """What a thread does next: it comes after some marks, acts on a record, and may set a mark."""

    call: int
    record: Record
    after: Sequence[tuple[Mark, Stack]]
    mark: Mark | None


def play(world: World, runs: Sequence[RankRun], chips: Sequence[Chip]) -> None:
    """Raises Stop."""
    for run in runs:
        # Streams that the operator creates are ordered by ACL's events, so they need no fork and join by notifies.
        lanes = [
            world.tracer.lane(run.rank, it.text, beside=it.kind == "stream" and it.id > 0)
            for it in run.records
            if it.kind in ("stream", "thread")
        ]
        for thread, items in _queues(run).items():
            world.scheduler.spawn(_Thread(world, chips, lanes, lanes[thread]).run(items))
    world.scheduler.run()


def _queues(run: RankRun) -> dict[int, list[_Item]]:
    queues: dict[int, list[_Item]] = {}
    events: dict[int, Mark] = {}
    # For each stream that the host has waited for, the latest such wait, and the threads that are after it already.
    host_waits: dict[int, tuple[Mark, Stack, set[int]]] = {}
    call = 0
    for record in run.records:
        if record.kind == "call":
            call = record.id
        if record.kind not in _ON_A_THREAD:
            continue
        after = []
        for awaited, source, informed in host_waits.values():
            if record.thread not in informed:
                informed.add(record.thread)
                after.append((awaited, source))
        if record.kind == "wait_event" and record.id in events:
            after.append((events[record.id], record.source))
        mark = None
        if record.kind == "record_event":
            mark = events[record.id] = Mark()
        elif record.kind == "synchronize":
            mark = Mark()
            host_waits[record.thread] = (mark, record.source, {record.thread})
        queues.setdefault(record.thread, []).append(_Item(call, record, after, mark))
    return queues


class _Thread:
    def __init__(self, world: World, chips: Sequence[Chip], lanes: Sequence[Lane], lane: Lane) -> None:
        self._world, self._chips, self._lanes, self._lane = world, chips, lanes, lane

    def run(self, items: Sequence[_Item]) -> Routine:
        world, rank = self._world, self._lane.rank
        for call, record, after, mark in items:
            at = Cursor(call, self._lane, "" if record.entry is None else f"entry {record.entry} of the batch")
            add = partial(world.tracer.add, call, self._lane)
            for awaited, source in after:
                earlier = yield from world.scheduler.place_of(awaited)
                world.tracer.order(earlier, add(Task(Op.NOP, source=source), "waits for another stream"))
            if mark is not None:
                world.scheduler.reach(mark, add(Task(Op.NOP, source=record.source), "is waited for"))
            elif record.kind == "move" and record.size:
                task = world.move(rank, record, record.dst, record.src, record.size)
                need_offered(world, at, record, task)
                world.add(at, task)
            elif record.kind == "post":
                world.post(at, *self._notify(record), record.source)
            elif record.kind == "wait":
                yield from world.wait(at, *self._notify(record), record.source)
            elif record.kind == "launch":
                yield from run_launch(world, self._chips, at, record)

    def _notify(self, record: Record) -> tuple[int | None, str]:
        """The peer and the name. A thread's notify is named by its owner, since several threads may post it."""
        if record.owner is not None:
            return None, f"notify {record.index} of {self._lanes[record.owner].name}"
        if record.channel is None:
            return None, f"ACL notify {record.index}"
        channel = self._world.channels[self._lane.rank][record.channel]
        if record.kind == "post" and record.index >= channel.peers_notifies:
            message = f"this posts notify {record.index}, but rank {channel.peer} acquired its end of the channel"
            raise misuse(self._lane.rank, f"{message} with only {channel.peers_notifies}", record.source)
        return channel.peer, f"channel notify {record.index}{channel.label}"
