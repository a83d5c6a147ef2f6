"""Plays the records of all ranks together, which gives the tasks of each call."""

from bisect import insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from typing_extensions import assert_never

from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import Trace
from hcclcheck.record.play.channels import paired_channels
from hcclcheck.record.play.engine import Engine, PlayAgain
from hcclcheck.record.play.records import Common, NewThread, Reached, RecordEvent, Return, Synchronize, WaitEvent
from hcclcheck.record.play.scheduler import Mark, Routine
from hcclcheck.record.play.stream_hints import stream_hints
from hcclcheck.record.play.tracer import Lane, Tracer
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.run.offers import ChannelAcquired, MemoryOffered
from hcclcheck.record.run.records import Call, RankRun, Record, Stall, Work
from hcclcheck.record.stops import cannot_judge


class _After(NamedTuple):
    """The thread goes on only when another has reached this mark."""

    mark: Mark
    source: Stack


class _Reach(NamedTuple):
    mark: Mark
    source: Stack


_Step = _After | _Reach | Work
_Owners = Mapping[type[Record], Engine]


def play(empty: Sequence[Trace], runs: Sequence[RankRun], memory: Memory, engines: Sequence[Engine]) -> list[Trace]:
    """Returns copies of the empty traces, one for each call, with their tasks. Raises Stop."""
    channels = paired_channels(runs)
    if stall := next((run.ending for run in runs if isinstance(run.ending, Stall)), None):
        raise cannot_judge("asks for memory that its peer offers only after a query of its own", stall.source)
    while True:
        traces = [replace(trace, streams=[], edges=[], edges_from_before=[]) for trace in empty]
        with suppress(PlayAgain):
            _play_once(World(memory, channels, Tracer(traces)), runs, engines)
            break
    hints = {hint for run in runs for hint in stream_hints(run)}
    for trace in traces:
        for engine in engines:
            engine.finish(trace)
        trace.streams.sort(key=lambda stream: (stream.rank, stream.id))
        trace.hints = tuple(sorted({*hints, *trace.hints}, key=lambda hint: hint.text))
        trace.channels = tuple(channel.use for of_rank in channels for channel in of_rank)
    return traces


def _play_once(world: World, runs: Sequence[RankRun], engines: Sequence[Engine]) -> None:
    owners = {kind: engine for engine in engines for kind in engine.kinds}
    for run in runs:
        # Streams that the operator creates are ordered by ACL's events, so they need no fork and join by notifies.
        lanes = [
            world.tracer.lane(run.rank, thread.name, beside=thread.is_stream and number > 0)
            for number, thread in enumerate(run.select(NewThread))
        ]
        world.threads.append(lanes)
        for thread, steps in _Queues(run, owners).steps.items():
            world.scheduler.spawn(_run_thread(world, owners, lanes[thread], steps))
    for engine in engines:
        engine.begin(world, [[record for record in run.records if type(record) in engine.kinds] for run in runs])
    world.scheduler.run()


class _Queues:
    """Sorts one rank's records into the steps of its threads."""

    def __init__(self, run: RankRun, owners: _Owners) -> None:
        self.steps: dict[int, list[tuple[int, _Step]]] = defaultdict(list)  # each with its call
        self._events: dict[int, Mark] = {}
        # For each thread that the host has waited for, the latest such wait, and the threads that are after it already.
        self._host_waits: dict[tuple[int, int | None], tuple[_After, set[int]]] = {}
        for call, record in run.with_calls():
            if type(record) in owners:
                if isinstance(record, Work):
                    self._add(call, record.thread, record)
            elif isinstance(record, Common):
                self._order(call, record)
            else:
                raise TypeError(f"nothing plays a record of the kind {type(record).__name__}")

    def _order(self, call: int, record: Common) -> None:
        match record:
            case RecordEvent():
                self._events[record.event] = self._mark(call, record)
            case WaitEvent() if record.event in self._events:
                self._add(call, record.thread, _After(self._events[record.event], record.source))
            case WaitEvent():
                self._add(call, record.thread)
            case Synchronize():
                after = _After(self._mark(call, record), record.source)
                self._host_waits[record.thread, record.earlier_call] = (after, {record.thread})
            case Return():
                # The user's next work on stream 0 follows the host's waits.
                self._add(call, 0)
            case Call() | NewThread() | ChannelAcquired() | MemoryOffered():
                pass  # they were read before the play
            case _:
                assert_never(record)

    def _mark(self, call: int, record: Reached) -> Mark:
        reach = _Reach(Mark(), record.source)
        if record.earlier_call is None:
            self._add(call, record.thread, reach)
        else:
            insort(self.steps[record.thread], (record.earlier_call, reach), key=itemgetter(0))
        return reach.mark

    def _add(self, call: int, thread: int, *steps: _Step) -> None:
        queue = self.steps[thread]
        for after, informed in self._host_waits.values():
            if thread not in informed:
                informed.add(thread)
                queue.append((call, after))
        queue += [(call, step) for step in steps]


def _run_thread(world: World, owners: _Owners, lane: Lane, steps: Sequence[tuple[int, _Step]]) -> Routine:
    tracer = world.tracer
    for call, step in steps:
        world.scheduler.call = call
        match step:
            case Work():
                yield from owners[type(step)].lower(Cursor(call, lane), step)
            case _After():
                earlier = yield from world.scheduler.place_of(step.mark)
                later = tracer.add(call, lane, Task(Op.NOP, source=step.source), "waits for another stream")
                tracer.order(earlier, later)
            case _Reach():
                place = tracer.add(call, lane, Task(Op.NOP, source=step.source), "is waited for")
                world.scheduler.reach(step.mark, place)
            case _:
                assert_never(step)
