"""Tasks as people name them on the command line."""

import re
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_REPEAT
from hcclcheck.base.phrases import number_runs
from hcclcheck.engine import Facts
from hcclcheck.model.task import MOVES

_NUMBER = r"\s*#?([0-9]{1,20})\s*"
_PLACE = re.compile(rf"{_NUMBER}[:：]{_NUMBER}[:：]{_NUMBER}(?:@{_NUMBER})?")


class Place(NamedTuple):
    """`number` counts as diagnostics do. `call` counts from 0."""

    rank: int
    stream: int
    number: int
    call: int = 0


def parse_place(text: str) -> Place:
    """`0:1:7`, or `0:1:7@2` for that task in the second of consecutive calls."""
    match = _PLACE.fullmatch(text)
    if match is None:
        raise InputError(f"'{text[:40]}' is not RANK:STREAM:INDEX, as in 0:1:7")
    rank, stream, number, call = (int(part) for part in match.groups(default="1"))
    if not 1 <= call <= MAX_REPEAT:
        raise InputError(f"calls count from 1 to {MAX_REPEAT:,}")
    return Place(rank, stream, number, call - 1)


def find_task(facts: Facts, place: Place) -> int:
    """Of the tasks that one step becomes, the last that moves data."""
    graph, trace, words = facts.graph, facts.calls[0], facts.calls[0].wording
    run, rank = graph.find_run(place.rank, place.stream, place.call), words.one_rank(place.rank)
    if run is None:
        streams = sorted(stream.id for stream in trace.streams if stream.rank == place.rank and stream.tasks)
        others = f"its {words.stream}s are {number_runs(streams)}" if streams else "it has no tasks"
        raise InputError(f"{trace.name}: {rank} has no task on {words.stream} {place.stream}; {others}", trace.file)
    numbers = run.stream.steps or range(len(run.stream.tasks))
    tasks = [run.start + position for position, number in enumerate(numbers) if number == place.number]
    if not tasks:
        known = number_runs(sorted(set(numbers)))
        problem = f"{rank} {words.stream} {place.stream} has no {words.step}{place.number}; it has {known}"
        raise InputError(f"{trace.name}: {problem}", trace.file)
    return max(tasks, key=lambda task: (graph.tasks[task].op in MOVES, task))


def one_call_task(facts: Facts, place: Place | None) -> int | None:
    if place is not None and place.call:
        raise InputError("--after looks at one call, so it takes no @CALL")
    return None if place is None else find_task(facts, place)
