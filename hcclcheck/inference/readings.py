"""The analyzer prints a read-reduce as a write-reduce. These are the other ways to read such a log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import Doubt, Trace

# Each reading costs a whole check, so the kinds are mixed only in a small trace.
_MOST_KINDS = 4
_MOST_TASKS_TO_MIX = 50_000


class _Kind(NamedTuple):
    """Write-reduces that probably come from one line of the algorithm."""

    link: str
    local_buffer: str
    remote_buffer: str


def with_reads_for_writes(traces: Sequence[Trace]) -> Iterator[list[Trace]]:
    """Each reading takes some kinds of write-reduce as read-reduces, the first all. None has inferred parameters."""
    tasks = (task for trace in traces if trace.may_misprint_reads for stream in trace.streams for task in stream.tasks)
    kinds = sorted({_kind(task) for task in tasks if task.op is Op.WRITE_REDUCE})
    may_mix = len(kinds) <= _MOST_KINDS and sum(trace.task_count for trace in traces) <= _MOST_TASKS_TO_MIX
    sizes = range(len(kinds), 0, -1)
    for size in sizes if may_mix else sizes[:1]:
        for chosen in combinations(kinds, size):
            yield [_read(trace, set(chosen)) if trace.may_misprint_reads else trace for trace in traces]


def _kind(task: Task) -> _Kind:
    return _Kind(task.link, task.src.buffer, task.dst.buffer)


def _read(trace: Trace, chosen: set[_Kind]) -> Trace:
    streams, lines = [], []
    for stream in trace.streams:
        tasks = list(stream.tasks)
        for position, task in enumerate(tasks):
            if task.op is Op.WRITE_REDUCE and _kind(task) in chosen:
                tasks[position] = replace(task, op=Op.READ_REDUCE, src=task.dst, dst=task.src)
                lines.append(stream.lines[position])
        streams.append(replace(stream, tasks=tasks))
    guesses: dict[str, Any] = dict.fromkeys(trace.inferred)
    return replace(
        trace,
        streams=streams,
        params=replace(trace.params, **guesses),
        inferred=(),
        doubts=(*trace.doubts, _doubt(lines)) if lines else trace.doubts,
    )


def _doubt(lines: Sequence[int]) -> Doubt:
    where = f"line {lines[0]}" if len(lines) == 1 else f"line {lines[0]} and {len(lines) - 1:,} more"
    return Doubt(
        "as printed the call is wrong, but it has no fault if its WriteReduce lines are read-reduces",
        (
            f"the analyzer prints a read-reduce as WriteReduce too, so the log cannot tell which it is in {where}",
            "if the algorithm calls HcommReadReduceOnThread there, it is right; if it writes, it is wrong",
        ),
    )
