"""Plays the records of all ranks together, which gives the tasks of each call."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from typing_extensions import assert_never

from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import Trace
from hcclcheck.record.play.channels import paired_channels
from hcclcheck.record.play.engine import Engine, PlayAgain
from hcclcheck.record.play.misuses import known_misuses
from hcclcheck.record.play.queues import After, Launch, Queues, Reach, Start, Step
from hcclcheck.record.play.records import NewThread
from hcclcheck.record.play.scheduler import Routine
from hcclcheck.record.play.stream_hints import stream_hints
from hcclcheck.record.play.tracer import Lane, Tracer
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.run.records import RankRun, Record, Stall, Work
from hcclcheck.record.stops import cannot_judge

_LAUNCH = "launches a kernel, whose tasks are presumed to start only here"
_Owners = Mapping[type[Record], Engine]


def play(empty: Sequence[Trace], runs: Sequence[RankRun], memory: Memory, engines: Sequence[Engine]) -> list[Trace]:
    """Returns copies of the empty traces, one for each call, with their tasks. Raises Stop."""
    channels = paired_channels(runs)
    if stall := next((run.ending for run in runs if isinstance(run.ending, Stall)), None):
        raise cannot_judge(
            "asks for memory or exchange info that its peer offers only after a query of its own", stall.source
        )
    while True:
        traces = [replace(trace, streams=[], edges=[], edges_from_before=[]) for trace in empty]
        with suppress(PlayAgain):
            _play_once(World(memory, channels, Tracer(traces)), runs, engines)
            break
    hints = {hint for run in runs for hint in stream_hints(run)}
    misuses = known_misuses(runs)
    for call, trace in enumerate(traces):
        trace.incidents += tuple(misuses[call])
        for engine in engines:
            engine.finish(call, trace)
        trace.streams.sort(key=lambda stream: (stream.rank, stream.id))
        trace.hints = tuple(sorted({*hints, *trace.hints}, key=lambda hint: hint.text))
        trace.channels = tuple(channel.use for of_rank in channels for channel in of_rank)
    return traces


def _play_once(world: World, runs: Sequence[RankRun], engines: Sequence[Engine]) -> None:
    owners: _Owners = {kind: engine for engine in engines for kind in engine.kinds if issubclass(kind, Work)}
    read_ahead = {kind for engine in engines for kind in engine.read_ahead}
    for run in runs:
        # Streams that the operator creates are ordered by ACL's events, so they need no fork and join by notifies.
        lanes = [
            world.tracer.lane(
                run.rank, thread.name, beside=thread.is_stream and number > 0, core="aicpu" if thread.is_core else None
            )
            for number, thread in enumerate(run.select(NewThread))
        ]
        world.threads.append(lanes)
        for thread, steps in Queues(run, {*owners, *read_ahead}).steps.items():
            world.scheduler.spawn(_run_thread(world, owners, lanes[thread], steps))
    for engine in engines:
        engine.begin(world, [[record for record in run.records if type(record) in engine.kinds] for run in runs])
    world.scheduler.run()


def _run_thread(world: World, owners: _Owners, lane: Lane, steps: Sequence[tuple[int, Step]]) -> Routine:
    tracer = world.tracer
    for call, step in steps:
        world.scheduler.call = call
        match step:
            case Work():
                yield from owners[type(step)].lower(Cursor(call, lane), step)
            case After():
                earlier = yield from world.scheduler.place_of(step.mark)
                later = tracer.add(call, lane, Task(Op.NOP, source=step.source), "waits for another stream")
                tracer.order(earlier, later)
            case Reach():
                place = tracer.add(call, lane, Task(Op.NOP, source=step.source), "is waited for")
                world.scheduler.reach(step.mark, place)
            case Launch():
                task = Task(Op.NOP, source=step.source)
                if step.notify:
                    task = Task(Op.POST, notify=step.notify, source=step.source)
                world.scheduler.reach(step.mark, tracer.add(call, lane, task, _LAUNCH))
            case Start(launch, takes_signal):
                earlier = yield from world.scheduler.place_of(launch.mark)
                if takes_signal and launch.notify:
                    tracer.add(call, lane, Task(Op.WAIT, notify=launch.notify, source=launch.source), _LAUNCH)
                else:
                    tracer.order_next(earlier, lane)
            case _:
                assert_never(step)
