"""Handshakes on the critical path that no rule needs. Each claim is proven by checking the trace without them."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from hcclcheck.cost.timing import Timing
from hcclcheck.cost.waste import Waste
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, analyse
from hcclcheck.fixes.edits import Editor, Removal
from hcclcheck.model.task import Op
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options
from hcclcheck.rules.table import apply_rules

# Tasks checked again for one case, unless the search is asked for in full.
_BUDGET_TASKS = 40_000
_LEAST_CHECKS = 4
# Waits that are taken out together, each with its post.
_Unit = tuple[int, ...]


class Needless(NamedTuple):
    """`trace` is without all of them, and passes `--strict --repeat 2`. `note` says what was not searched."""

    handshakes: Sequence[Waste] = ()
    trace: Trace | None = None
    note: str = ""


def needless_handshakes(facts: Facts, timing: Timing, in_full: bool) -> Needless:
    graph, post_of = facts.graph, facts.schedule.pairing.post_of
    trace, names = graph.calls[0], Names(facts)
    # A kernel's post may be what delivers a value, and no rule sees who needs that.
    if trace.ccu:
        return Needless(note="needless handshakes are not looked for in CCU kernels")
    # The launch of a kernel gives an edge from a nop to a fork, and the search removes neither.
    has_edges = any(
        graph.tasks[first].op is not Op.NOP or then != graph.run_of(then).start for first, then in graph.stated_edges
    )
    if has_edges or trace.runtime_notifies or not all(stream.ordered for stream in trace.streams):
        return Needless(note="handshakes were not searched: this trace gives its order by edges or messages")
    checks = inf if in_full else _BUDGET_TASKS // (2 * trace.task_count + 1)
    if checks < _LEAST_CHECKS:
        return Needless(note="handshakes were not searched in so large a trace; --waste searches them")
    waits = [wait for wait in timing.critical_waits() if not _forks_or_joins(facts, wait)]
    if waits and not _passes(trace):
        return Needless(note="handshakes were not searched: the trace itself does not pass --strict --repeat 2")
    search = _Search(facts, checks - 1)
    untried = search.remove([(wait,) for wait in waits])
    # One half of a round trip keeps the other's notify from being reused, so the two can only go together.
    search.remove([pair for pair in pairwise(waits) if search.removed.isdisjoint(pair)])
    handshakes = [
        Waste(
            "needless-handshake",
            "remove this post and its wait: no rule needs them, in one call or in two",
            tasks=(names.witness(post_of[wait]), names.witness(wait)),
            likeness=_role(facts, wait),
        )
        for wait in sorted(search.removed)
    ]
    note = f"the search for needless handshakes left out {untried:,} of {len(waits):,}; --waste tries them all"
    return Needless(handshakes, search.lean, note if untried else "")


class _Search:
    def __init__(self, facts: Facts, checks: float) -> None:
        self._facts, self._checks = facts, checks
        self.removed: set[int] = set()
        self.lean: Trace | None = None

    def remove(self, units: list[_Unit]) -> int:
        """Takes out those that can go. Returns how many were not fully tried when the checks ran out."""
        facts, post_of = self._facts, self._facts.schedule.pairing.post_of
        # Those with the same role tend to go or stay together, so they are tried together, then by step, then alone.
        splits: list[Callable[[_Unit], Hashable]] = [
            lambda unit: tuple(_role(facts, wait) for wait in unit),
            lambda unit: facts.graph.task_id(unit[0]).position,
            lambda unit: unit,
        ]
        queue = deque((group, 0) for group in _split(units, splits[0]))
        while queue and self._checks > 0:
            group, depth = queue.popleft()
            if not (group := [unit for unit in group if self.removed.isdisjoint(unit)]):
                continue
            self._checks -= 1
            gone = self.removed.union(*group)
            (trial,) = Editor(facts).apply([Removal(task) for wait in gone for task in (wait, post_of[wait])]).traces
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
    return all(finding.code in allowed for finding in apply_rules(analyse(trace, trace), Options()))


def _forks_or_joins(facts: Facts, wait: int) -> bool:
    """Whether the wait starts or joins a side stream. The rule `stream-shape` needs those."""
    post = facts.schedule.pairing.post_of[wait]
    waiting, posting = facts.graph.run_of(wait), facts.graph.run_of(post)
    local = waiting.stream.rank == posting.stream.rank
    return local and bool(
        (waiting.stream.id and wait == waiting.start) or (posting.stream.id and post == posting.end - 1)
    )


def _role(facts: Facts, wait: int) -> Hashable:
    graph, post = facts.graph, facts.schedule.pairing.post_of[wait]
    before = graph.tasks[post - 1].op if post > graph.run_of(post).start else None
    after = graph.tasks[wait + 1].op if wait + 1 < graph.run_of(wait).end else None
    name = graph.tasks[wait].notify.rstrip("0123456789")
    return name, before, after, graph.rank_of(post) == graph.rank_of(wait), graph.tasks[wait].source


def _split(units: Iterable[_Unit], key: Callable[[_Unit], Hashable]) -> list[list[_Unit]]:
    groups: dict[Hashable, list[_Unit]] = {}
    for unit in units:
        groups.setdefault(key(unit), []).append(unit)
    return list(groups.values())
