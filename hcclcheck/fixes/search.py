"""Tested fixes: an edit is offered only once a copy of the trace with that edit has been checked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from hcclcheck.diagnose.diagnostics import Described
from hcclcheck.diagnose.folding import Fault
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, analyse
from hcclcheck.fixes.edits import Change, Edit, Edited, Editor, Gap, Insertion, Relocation, Removal
from hcclcheck.fixes.proposals import MENDABLE_CODES, Proposer
from hcclcheck.fixes.tidy import tidy
from hcclcheck.model.trace import Trace
from hcclcheck.rules.codes import DATA_CODES
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.options import Options
from hcclcheck.rules.table import apply_rules

# The work for one case, in tasks checked. Counted and not timed, so that a report is the same on every machine.
_BUDGET_TASKS = 30_000
# Making an edit, or finding a fault again, takes as long as checking so many tasks.
_TASKS_PER_INSTANCE = 4
_MOST_FAULTS = 10
# Faults between two tasks. One of them can hide a third task, which shows once they are ordered.
_PAIRED = ("race", "unordered-reduce", "notify-reuse")
_MOST_ROUNDS = 3
_TOO_LARGE = "this trace is large, so no fix was tried in full; --fixes looks for one"


class _Instance(NamedTuple):
    code: str
    is_error: bool
    # Each as its call and the number that it had in the first call of its trace, or None if an edit added it.
    tasks: frozenset[tuple[int, int | None]]


class _OutOfBudget(Exception):
    pass


def tested_fixes(
    traces: Sequence[Trace], facts: Facts, options: Options, findings: Sequence[Finding], described: Sequence[Described]
) -> dict[int, tuple[str, ...]]:
    """The edits in words, by the index of their fault. Where the budget runs out, the fault gets a note."""
    wanted = [
        (index, it.fault)
        for index, it in enumerate(described)
        if options.severity(it.fault.first) == "error" and it.fault.code in MENDABLE_CODES
    ]
    if not wanted or not all(map(_is_editable, traces)):
        return {}
    tester, fixes = _Tester(traces, options, facts, findings), {}
    # Races first, should the budget run out: they are the hardest to mend by hand.
    for index, fault in sorted(wanted, key=lambda it: it[1].code not in _PAIRED)[:_MOST_FAULTS]:
        try:
            if fix := tester.find(fault):
                fixes[index] = fix
        except _OutOfBudget:
            described[index].account.notes.append(_TOO_LARGE)
            break
    return fixes


def _is_editable(trace: Trace) -> bool:
    """Where one step of a file is several tasks, or edges give all order, moving a task is no edit of the file."""
    plain = all(stream.ordered and not stream.steps for stream in trace.streams)
    return plain and trace.params.incomplete is None


class _Tester:
    """`calls` are indices of the traces, in the order in which they are called."""

    def __init__(self, traces: Sequence[Trace], options: Options, facts: Facts, findings: Sequence[Finding]) -> None:
        self._traces, self._options, self._graph = traces, options, facts.graph
        self._ignored = options.ignore.union(*(trace.params.allow or () for trace in traces))
        self._editor, self._proposer = Editor(facts, len(traces)), Proposer(facts, self._spend)
        self._unedited = Edited(list(traces), {}, facts)
        self._asked = tuple(call % len(traces) for call in range(len(self._graph.calls)))
        self._facts, self._findings = facts, findings
        # Each fix so far, with the faults that it leaves. One often mends several.
        self._proven: list[tuple[tuple[str, ...], Counter[_Instance]]] = []
        self._before: dict[tuple[int, ...], tuple[Facts, Counter[_Instance]]] = {}
        self._budget = inf if options.fix_any_size else _BUDGET_TASKS

    def find(self, fault: Fault) -> tuple[str, ...]:
        for texts, found in self._proven:
            if not self._remaining(fault, found) and not self._only_picks_a_loser(fault, found):
                return texts
        if self._budget < 3 * len(self._graph.tasks):
            raise _OutOfBudget
        tried: set[frozenset[Edit]] = set()
        for propose in self._proposer.proposals(fault):
            instances = [it.tasks for it in fault.findings]
            for _ in range(_MOST_ROUNDS):
                proposed = propose(instances)
                self._spend(len(proposed) * _TASKS_PER_INSTANCE)
                edits = tidy(self._editor, proposed)
                if not edits or frozenset(edits) in tried:
                    break
                tried.add(frozenset(edits))
                edited = self._editor.apply(edits)
                found = self._check(edited, self._asked)[1]
                if remaining := self._remaining(fault, found):
                    instances += self._uncovered_pairs(fault, remaining)
                elif not self._only_picks_a_loser(fault, found) and self._is_harmless(edited, found):
                    self._proven.append((tuple(map(self._describe, edits)), found))
                    return self._proven[-1][0]
        return ()

    def _describe(self, edit: Edit) -> str:
        names, graph = Names(self._facts), self._graph

        def cite(task: int) -> str:
            return names.cite(task, with_call=len(self._traces) > 1)

        def where(gap: Gap) -> str:
            return f"{'after' if gap.after else 'before'} {cite(gap.task)}"

        if isinstance(edit, Change):
            return f"change {cite(edit.task)} to '{names.words.task(edit.new, graph.rank_of(edit.task))}'"
        if isinstance(edit, Removal):
            return f"remove {cite(edit.task)}"
        if isinstance(edit, Relocation):
            return f"move {cite(edit.task)} {where(edit.gap)}"
        if isinstance(edit, Insertion):
            return f"add '{names.words.task(edit.new, graph.rank_of(edit.gap.task))}' {where(edit.gap)}"
        poster, waiter = graph.rank_of(edit.post.task), graph.rank_of(edit.wait.task)
        post = "a local post" if poster == waiter else f"a post to {names.words.one_rank(waiter)}"
        text = f"on a new notify, add {post} {where(edit.post)} and its wait {where(edit.wait)}"
        if edit.answer:
            text += f"; on another, post back right after that wait, and wait for it {where(edit.answer)}"
        return text

    def _remaining(self, fault: Fault, found: Counter[_Instance]) -> list[_Instance]:
        own = {self._editor.in_first_call(task) for it in fault.findings for task in it.tasks}
        return [it for it in found if it[:2] == (fault.code, True) and any(task in own for _, task in it.tasks)]

    def _uncovered_pairs(self, fault: Fault, remaining: list[_Instance]) -> list[tuple[int, ...]]:
        """Those with a third task. Each of the fault's own tasks keeps its side."""
        graph, laters = self._graph, {it.tasks[-1] for it in fault.findings}
        pairs = [
            tuple(graph.number(graph.task_id(task), call) for call, task in it.tasks if task is not None)
            for it in remaining
            if it.code in _PAIRED
        ]
        return [tuple(sorted(pair, key=laters.__contains__)) for pair in pairs if len(pair) == 2]

    def _only_picks_a_loser(self, fault: Fault, found: Counter[_Instance]) -> bool:
        """Ordering two writes to one place is no fix while data is missing."""
        return self._proposer.overwrites(fault) and any(it.code in (*DATA_CODES, "reduce-undefined") for it in found)

    def _is_harmless(self, edited: Edited, found: Counter[_Instance]) -> bool:
        if self._has_new(self._asked, found):
            return False
        touched = sorted({index for index, _, _ in edited.entries})
        others = (calls for index in touched for calls in ((index,), (index, index)) if calls != self._asked)
        return not any(self._has_new(calls, self._check(edited, calls)[1]) for calls in others)

    def _has_new(self, calls: tuple[int, ...], found: Counter[_Instance]) -> bool:
        if not found:
            return False
        if calls not in self._before and calls == self._asked:
            facts = self._facts
            self._before[calls] = facts, self._count(facts, calls, self._findings, self._unedited)
        elif calls not in self._before:
            self._before[calls] = self._check(self._unedited, calls)
        facts, known = self._before[calls]
        milder = Counter({it._replace(is_error=False): times for it, times in known.items() if it.is_error})
        return not all(self._was_unordered(facts, it, known) for it in found - known - milder)

    def _was_unordered(self, facts: Facts, instance: _Instance, known: Counter[_Instance]) -> bool:
        """A check names enough racing pairs to show each fault, not all, and an edit can change which."""
        if instance.code not in ("race", "unordered-reduce") or all(it.code != instance.code for it in known):
            return False
        if any(task is None for _, task in instance.tasks):
            return False
        one, other = (facts.graph.number(self._graph.task_id(task or 0), call) for call, task in instance.tasks)
        ran, before = facts.schedule.ran, facts.order.before
        return ran(one) and ran(other) and not before(one, other) and not before(other, one)

    def _check(self, edited: Edited, calls: tuple[int, ...]) -> tuple[Facts, Counter[_Instance]]:
        self._spend(sum(edited.traces[index].task_count + edited.traces[index].ranks for index in calls))
        facts = analyse(*(edited.traces[index] for index in calls))
        faults = apply_rules(facts, replace(self._options, ignore=self._ignored))
        self._spend(len(faults) * _TASKS_PER_INSTANCE)
        return facts, self._count(facts, calls, faults, edited)

    def _spend(self, tasks: int) -> None:
        self._budget -= tasks
        if self._budget < 0:
            raise _OutOfBudget

    def _count(
        self, facts: Facts, calls: tuple[int, ...], faults: Sequence[Finding], edited: Edited
    ) -> Counter[_Instance]:
        graph = facts.graph

        def known_as(task: int) -> tuple[int, int | None]:
            call = graph.run_of(task).call
            return call, edited.entry(calls[call], graph.task_id(task)).origin

        return Counter(
            _Instance(fault.code, self._options.severity(fault) == "error", frozenset(map(known_as, fault.tasks)))
            for fault in faults
            if fault.code not in self._ignored or fault.code == "deadlock"
        )
