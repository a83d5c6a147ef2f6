"""Handshakes on the critical path that no rule needs. Each claim is proven by checking the trace without them."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from hcclcheck.analysis.check import find_faults
from hcclcheck.analysis.execution import Execution
from hcclcheck.cost.waste import Waste
from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import Trace

# Tasks checked again for one case, unless the search is asked for in full.
_BUDGET_TASKS = 40_000
_LEAST_CHECKS = 4
_NOP = Task(Op.NOP)


class Needless(NamedTuple):
    """`trace` is without all of them, and passes `--strict --repeat 2`. `note` says what was not searched."""

    found: Sequence[Waste] = ()
    trace: Trace | None = None
    note: str = ""


def needless_handshakes(execution: Execution, critical_waits: Callable[[], list[int]], in_full: bool) -> Needless:
    graph, partner = execution.graph, execution.schedule.partner
    trace = graph.traces[0]
    if trace.edges or trace.isolated or not all(stream.ordered for stream in trace.streams):
        return Needless(note="handshakes were not searched: this trace gives its order by edges or messages")
    checks = inf if in_full else _BUDGET_TASKS // (2 * trace.task_count + 1)
    if checks < _LEAST_CHECKS:
        return Needless(note="handshakes were not searched in so large a trace; --waste searches them")
    waits = [wait for wait in critical_waits() if not _forks_or_joins(execution, wait)]
    if waits and not _passes(trace):
        return Needless(note="handshakes were not searched: the trace itself does not pass --strict --repeat 2")
    # Handshakes that play one part tend to go or stay together, so they are tried together, then by step, then alone.
    splits: list[Callable[[int], Hashable]] = [
        lambda wait: _part_played(execution, wait),
        lambda wait: graph.task_id(wait).position,
        lambda wait: wait,
    ]
    queue = deque((group, 0) for group in _split(waits, splits[0]))
    removed: list[int] = []
    lean = None
    while queue and checks > 1:
        group, depth = queue.popleft()
        checks -= 1
        trial = _without(execution, [task for wait in (*removed, *group) for task in (wait, partner[wait])])
        if _passes(trial):
            removed, lean = removed + group, trial
            continue
        for finer in range(depth + 1, len(splits)):
            if len(parts := _split(group, splits[finer])) > 1:
                queue += ((part, finer) for part in parts)
                break
    message = "no rule needs this handshake, in one call or in two"
    found = [
        Waste("needless-handshake", message, (graph.witness(partner[it]), graph.witness(it)), 0, splits[0](it))
        for it in sorted(removed)
    ]
    untried = sum(len(group) for group, depth in queue if depth < len(splits) - 1)
    note = f"the search for needless handshakes left out {untried:,} of {len(waits):,}; --waste tries them all"
    return Needless(found, lean, note if untried else "")


def _passes(trace: Trace) -> bool:
    allowed = frozenset(trace.params.allow or ()) - {"deadlock"}
    return all(fault.code in allowed for fault in find_faults(Execution(trace, trace), allowed, brief=True))


def _forks_or_joins(execution: Execution, wait: int) -> bool:
    """`stream-shape` needs these."""
    post = execution.schedule.partner[wait]
    waiting, posting = execution.graph.run_of(wait), execution.graph.run_of(post)
    local = waiting.stream.rank == posting.stream.rank
    return local and bool(
        (waiting.stream.id and wait == waiting.start) or (posting.stream.id and post == posting.end - 1)
    )


def _part_played(execution: Execution, wait: int) -> Hashable:
    graph, post = execution.graph, execution.schedule.partner[wait]
    before = graph.tasks[post - 1].op if post > graph.run_of(post).start else None
    after = graph.tasks[wait + 1].op if wait + 1 < graph.run_of(wait).end else None
    name = graph.tasks[wait].notify.rstrip("0123456789")
    return name, before, after, graph.rank_of(post) == graph.rank_of(wait), graph.site(wait)


def _split(waits: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for wait in waits:
        groups.setdefault(key(wait), []).append(wait)
    return list(groups.values())


def _without(execution: Execution, tasks: Iterable[int]) -> Trace:
    """A nop stands in for each, which keeps the numbers of the others."""
    graph = execution.graph
    kept = list(graph.tasks)
    for task in tasks:
        kept[task] = _NOP
    streams = [replace(run.stream, tasks=kept[run.start : run.end]) for run in graph.runs]
    trace = graph.traces[0]
    return replace(trace, streams=streams, params=replace(trace.params, ranks=trace.ranks))
