"""Handshakes on the critical path that no rule needs. Each claim is proven by checking the trace without them."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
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
# Waits that are taken out together, each with its post.
_Unit = tuple[int, ...]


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
    search = _Search(execution, checks - 1)
    untried = search.remove([(wait,) for wait in waits])
    # One half of a round trip keeps the other's notify from being reused, so the two can only go together.
    search.remove([pair for pair in pairwise(waits) if search.removed.isdisjoint(pair)])
    message = "no rule needs this handshake, in one call or in two"
    found = [
        Waste(
            "needless-handshake",
            message,
            (graph.witness(partner[it]), graph.witness(it)),
            0,
            _part_played(execution, it),
        )
        for it in sorted(search.removed)
    ]
    note = f"the search for needless handshakes left out {untried:,} of {len(waits):,}; --waste tries them all"
    return Needless(found, search.lean, note if untried else "")


class _Search:
    def __init__(self, execution: Execution, checks: float) -> None:
        self._execution, self._checks = execution, checks
        self.removed: set[int] = set()
        self.lean: Trace | None = None

    def remove(self, units: list[_Unit]) -> int:
        """Takes out those that can go. Returns how many had no fair trial when the checks ran out."""
        execution, partner = self._execution, self._execution.schedule.partner
        # Those that play one part tend to go or stay together, so they are tried together, then by step, then alone.
        splits: list[Callable[[_Unit], Hashable]] = [
            lambda unit: tuple(_part_played(execution, wait) for wait in unit),
            lambda unit: execution.graph.task_id(unit[0]).position,
            lambda unit: unit,
        ]
        queue = deque((group, 0) for group in _split(units, splits[0]))
        while queue and self._checks > 0:
            group, depth = queue.popleft()
            if not (group := [unit for unit in group if self.removed.isdisjoint(unit)]):
                continue
            self._checks -= 1
            gone = self.removed.union(*group)
            trial = _without(execution, [task for wait in gone for task in (wait, partner[wait])])
            if _passes(trial):
                self.removed, self.lean = gone, trial
                continue
            for finer in range(depth + 1, len(splits)):
                if len(parts := _split(group, splits[finer])) > 1:
                    queue += ((part, finer) for part in parts)
                    break
        return sum(len(group) for group, depth in queue if depth < len(splits) - 1)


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


def _split(units: Iterable[_Unit], key: Callable[[_Unit], Hashable]) -> list[list[_Unit]]:
    groups: dict[Hashable, list[_Unit]] = {}
    for unit in units:
        groups.setdefault(key(unit), []).append(unit)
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
