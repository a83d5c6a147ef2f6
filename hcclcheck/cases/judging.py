"""Settles which reading of some calls is judged, and judges it. No words are made here but for other readings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_REPEAT, check_limit
from hcclcheck.engine import Facts, analyse
from hcclcheck.inference.complete import complete, exact_collective, without_inferred
from hcclcheck.inference.readings import with_reads_for_writes
from hcclcheck.model.task import Stream
from hcclcheck.model.trace import Doubt, Trace
from hcclcheck.rules.options import Options
from hcclcheck.rules.verdict import Verdict, judge


class Judged(NamedTuple):
    traces: Sequence[Trace]
    facts: Facts
    verdict: Verdict


def judge_calls(traces: Sequence[Trace], options: Options) -> Judged:
    """A log that fails as it is printed, and not as it may be meant, is judged as it may be meant."""
    printed = _judged(traces, options)
    if printed.verdict.status != "failed" or any(trace.params.expect for trace in traces):
        return printed
    for reading in with_reads_for_writes(traces):
        with suppress(InputError):
            meant = _judged(list(map(complete, reading)), options)
            if meant.verdict.status != "failed":
                return meant
    return printed


def other_meanings(trace: Trace, options: Options, has_wrong_result: bool) -> Iterator[str]:
    """Notes for a failing trace whose fault may be in what it is said to be, and not in its tasks."""
    if trace.other_reading:
        read, text = trace.other_reading
        with suppress(InputError):
            if _judged([complete(read())], replace(options, repeat=1)).verdict.status != "failed":
                yield text
    if has_wrong_result and (trace.only_labelled or "collective" in trace.inferred):
        name = exact_collective(trace)
        if name not in (None, trace.params.collective):
            yield f"the result is exactly that of {name}; if that is meant, give --collective {name}"


def _judged(traces: Sequence[Trace], options: Options) -> Judged:
    withheld: Sequence[str] = ()
    if not options.infer:
        withheld = tuple(dict.fromkeys(key for trace in traces for key in trace.inferred))
        traces = [without_inferred(trace) if trace.inferred else trace for trace in traces]
    facts = analyse(*_up_to_the_stop(_calls(traces, options)))
    return Judged(traces, facts, judge(facts, options, withheld))


def _up_to_the_stop(calls: list[Trace]) -> list[Trace]:
    """The calls ahead of one whose recording was stopped are still judged. The last of them takes its incidents."""
    stop = next((number for number, trace in enumerate(calls) if trace.was_stopped), 0)
    if not stop:
        return calls
    last, stopped = calls[stop - 1], calls[stop]
    # The tasks that show an incident go with it, on streams of their own.
    shift = 1 + max((stream.id for stream in last.streams), default=0)
    has_witnesses = any(incident.tasks for incident in stopped.incidents)
    witnesses = [_moved_back(stream, shift, stop) for stream in stopped.streams] if has_witnesses else []
    moved = [
        incident._replace(
            stops=False, tasks=tuple(task._replace(stream=task.stream + shift) for task in incident.tasks)
        )
        for incident in stopped.incidents
    ]
    doubt = Doubt(f"the recording stopped in call {stop + 1}, so only the calls before it were judged")
    joined = replace(last, streams=[*last.streams, *witnesses], incidents=(*last.incidents, *moved), doubts=(doubt,))
    return [*calls[: stop - 1], joined]


def _moved_back(stream: Stream, shift: int, call: int) -> Stream:
    contexts = {position: f"{words} (this is in call {call + 1})" for position, words in stream.contexts.items()}
    return replace(stream, id=stream.id + shift, contexts=contexts)


def _calls(traces: Sequence[Trace], options: Options) -> list[Trace]:
    check_limit("repeat", options.repeat, MAX_REPEAT)
    isolated = next((trace for trace in traces if trace.isolated), None)
    if isolated and len(traces) > 1:
        raise InputError(f"{isolated.name}: its run time keeps calls apart, so check it on its own", isolated.file)
    return list(traces) * (1 if isolated else options.repeat)
