"""Tasks as people name them on the command line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_REPEAT
from hcclcheck.base.phrases import number_runs
from hcclcheck.engine import Facts
from hcclcheck.model.task import MOVES, Stream
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import THREAD_KINDS

_NUMBER = r"\s*#?([0-9]{1,20})\s*"
_NAME = r"\s*([A-Za-z][^:：]{0,200})"
_PLACE = re.compile(rf"{_NUMBER}[:：](?:{_NUMBER}|{_NAME})[:：]{_NUMBER}(?:@{_NUMBER})?")


class Place(NamedTuple):
    """`number` counts as diagnostics do. `call` counts from 0."""

    rank: int
    stream: int | str  # its number, or its name
    number: int
    call: int = 0


def parse_place(text: str) -> Place:
    """`0:1:7`, or `0:1:7@2` for that task in the second of consecutive calls."""
    match = _PLACE.fullmatch(text)
    if match is None:
        raise InputError(f"'{text[:40]}' is not RANK:STREAM:INDEX, as in 0:1:7")
    rank, number, call = int(match[1]), int(match[4]), int(match[5] or 1)
    stream = int(match[2]) if match[2] else " ".join(match[3].split())
    if not 1 <= call <= MAX_REPEAT:
        raise InputError(f"calls count from 1 to {MAX_REPEAT:,}")
    return Place(rank, stream, number, call - 1)


def find_task(facts: Facts, place: Place) -> int:
    """The task's number in the graph. Of the tasks that one step becomes, it is the last that moves data."""
    graph, trace, words = facts.graph, facts.calls[0], facts.calls[0].wording
    stream = next(_streams_meant(trace, place), None)
    run = graph.find_run(place.rank, stream.id, place.call) if stream else None
    if run is None:
        raise _no_such_stream(trace, place)
    numbers = run.stream.steps or range(len(run.stream.tasks))
    tasks = [run.start + position for position, number in enumerate(numbers) if number == place.number]
    if not tasks:
        known = number_runs(sorted(set(numbers)))
        problem = f"{words.stream_name(run.stream)} has no {words.step}{place.number}; it has {known}"
        raise InputError(f"{trace.name}: {problem}", trace.file)
    return max(tasks, key=lambda task: (graph.tasks[task].op in MOVES, task))


def _streams_meant(trace: Trace, place: Place) -> Iterator[Stream]:
    """The streams that may be meant, the likeliest first. An operator's threads go by the numbers in their names."""
    streams = [stream for stream in trace.streams if stream.rank == place.rank]
    if isinstance(place.stream, str):
        names = [place.stream]
    elif trace.wording.streams_by_name:
        names = [f"{kind} {place.stream}" for kind in THREAD_KINDS]
    else:
        return (stream for stream in streams if stream.id == place.stream)
    return (stream for name in names for stream in streams if stream.name.lower() == name.lower())


def _no_such_stream(trace: Trace, place: Place) -> InputError:
    words = trace.wording
    streams = [stream for stream in trace.streams if stream.rank == place.rank and stream.tasks]
    if not streams:
        others = "it has no tasks"
    elif words.streams_by_name:
        others = f"it has {', '.join(repr(stream.name) for stream in streams)}"
    else:
        others = f"its {words.stream}s are {number_runs(sorted(stream.id for stream in streams))}"
    wanted = repr(place.stream) if isinstance(place.stream, str) else f"{words.stream} {place.stream}"
    return InputError(f"{trace.name}: {words.one_rank(place.rank)} has no task on {wanted}; {others}", trace.file)


def one_call_task(facts: Facts, place: Place | None) -> int | None:
    if place is not None and place.call:
        raise InputError("--after looks at one call, so it takes no @CALL")
    return None if place is None else find_task(facts, place)
