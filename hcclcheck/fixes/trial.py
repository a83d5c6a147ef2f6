"""A copy of the calls with some edits made, and what is still wrong with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hcclcheck.diagnose.folding import Fault, fold
from hcclcheck.engine import BadOperand, Facts, Frontier, ReplaySettings, WrongRange, analyse, stacked
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.edits import Edit, Editor, Gap, Handshake, Insertion, Relocation
from hcclcheck.fixes.wrong_byte import WrongBytes
from hcclcheck.model.collectives import WIDE_OUTPUT
from hcclcheck.rules.codes import PLACE_IN_REPORT
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.options import Options
from hcclcheck.rules.table import rules_for

# Nothing is hidden, and a hole does not wipe out the rest of a sum. So each step toward the right data shows.
_PLAIN_SUMS = ReplaySettings(undefined_is_skipped=True)
# Faults between two tasks. A check lists enough such pairs to show each fault, not all, and an edit can change which.
_PAIRED = ("race", "unordered-reduce", "in-flight")
_MOST_FAULTS = 6
_NEARBY_TASKS = 400
# Checking one task takes about as long as looking at so many for a frontier.
_VISITS_PER_CHECK = 20

# A task's call, and its number before all edits, or None if it is new.
_LastingName = tuple[int, int | None]


class Problem(NamedTuple):
    """A finding in terms that edits keep."""

    code: str
    tasks: frozenset[_LastingName]


class Score(NamedTuple):
    """Less is better."""

    hangs: int
    wrong_data: int
    errors: int


class Trial:
    """`calls` are indices of the editor's traces, in the order in which they are called."""

    def __init__(
        self, editor: Editor, edits: Sequence[Edit], calls: Sequence[int], options: Options, budget: Budget
    ) -> None:
        self.edits, self.calls = edits, calls
        self.editor, self._options, self.budget = editor, options, budget
        self.edited = editor.apply(edits)
        if edits or len(calls) != len(editor.facts.calls):
            budget.spend_check(sum(editor.traces[index].task_count + editor.traces[index].ranks for index in calls))
            self.facts = analyse(*(self.edited.traces[index] for index in calls))
        else:
            self.facts = editor.facts
        ignored = options.ignored_in(self.facts.calls) - {"deadlock"}
        findings = (finding for rule in rules_for(options).of_tasks for finding in rule(self.facts))
        self.findings = [finding for finding in findings if finding.code not in ignored]
        self._frontiers: dict[tuple[int, bool], Frontier] = {}
        if edits:
            budget.spend(2 * len(self.findings))

    def with_more(self, edits: Sequence[Edit]) -> "Trial":
        return Trial(self.editor, [*self.edits, *edits], self.calls, self._options, self.budget)

    @cached_property
    def twice(self) -> "Trial":
        """The one call, made twice back to back."""
        return Trial(self.editor, self.edits, [0, 0], self._options, self.budget)

    @cached_property
    def faults(self) -> list[Fault]:
        """The first few that the errors fold into."""
        return fold(self.facts, sorted(self.errors, key=lambda error: PLACE_IN_REPORT[error.code]))[:_MOST_FAULTS]

    def frontier(self, task: int, *, forward: bool) -> Frontier:
        """How far order reaches from the task, among the tasks nearby."""
        if (task, forward) not in self._frontiers:
            self.budget.spend(min(_NEARBY_TASKS, len(self.facts.graph.tasks)) / _VISITS_PER_CHECK)
            self._frontiers[task, forward] = self.facts.frontier(task, forward, _NEARBY_TASKS)
        return self._frontiers[task, forward]

    @property
    def undefined_operands(self) -> list[BadOperand]:
        operands = self.sums.replay.bad_operands if self.facts.schedule.finished else []
        return [operand for operand in operands if operand.input_offset is None]

    @cached_property
    def sums(self) -> Facts:
        return self.facts.replayed_with(_PLAIN_SUMS)

    @cached_property
    def wrong_ranges(self) -> list[WrongRange]:
        ranges = self.sums.wrong_ranges if self.facts.schedule.finished else []
        return [part for wrong in ranges for part in (wrong, *self._rest_of_hole(wrong))]

    def _rest_of_hole(self, wrong: WrongRange) -> Iterator[WrongRange]:
        """The engine gives a hole that spans the blocks of several ranks by its first block. A fix has to fill all."""
        collective, history = self.facts.layout.collectives[wrong.call], self.sums.history
        if wrong.held or collective.name not in WIDE_OUTPUT or history.last_write(wrong.space, wrong.start) is not None:
            return
        hole_end = history.next_written(wrong.space, wrong.start)
        for required in collective.required(wrong.rank, first_peer=wrong.required.offset // wrong.required.size + 1):
            start = wrong.base + required.offset
            if start + required.size > hole_end:
                return
            self.budget.spend(1)
            yield wrong._replace(start=start, end=start + required.size, required=required)

    @cached_property
    def wrong_bytes(self) -> WrongBytes:
        """Without those of a call that repeats an earlier one."""
        ranges = [wrong for wrong in self.wrong_ranges if self.calls[wrong.call] == wrong.call]
        return WrongBytes(self.sums, ranges, self.budget)

    @cached_property
    def errors(self) -> list[Finding]:
        """Without those about the result, which `score` measures."""
        return [finding for finding in self.findings if self._options.severity(finding) == "error"]

    @cached_property
    def score(self) -> Score:
        if not self.facts.schedule.finished:
            return Score(len(self.facts.graph.tasks) - len(self.facts.schedule.order), 0, len(self.errors))
        bad_bytes = sum(operand.end - operand.start for operand in self.sums.replay.bad_operands)
        return Score(0, bad_bytes + sum(map(_distance, self.wrong_ranges)), len(self.errors))

    @cached_property
    def problems(self) -> set[Problem]:
        return set(map(self.problem, self.findings))

    def problem(self, finding: Finding) -> Problem:
        return Problem(finding.code, frozenset(map(self._lasting_name, finding.tasks)))

    def _lasting_name(self, task: int) -> _LastingName:
        return self.facts.graph.call_of(task), self.edited.entry(self.facts, task).origin

    @cached_property
    def _numbers(self) -> dict[_LastingName, int]:
        return {self._lasting_name(task): task for task in range(len(self.facts.graph.tasks))}

    def adds_no_fault_to(self, earlier: "Trial") -> bool:
        """Where that one hangs, a fault of tasks that it never ran is not held against this one."""
        if earlier.facts.schedule.finished and not self.facts.schedule.finished:
            return False
        if not earlier.facts.schedule.finished:
            return self.facts.schedule.finished or self.score.hangs <= earlier.score.hangs
        questions = []
        for problem in self.problems - earlier.problems:
            names = {(call, origin) for call, origin in problem.tasks if origin is not None}
            if problem.code not in _PAIRED or len(names) != 2 or not names <= earlier._numbers.keys():
                return False
            tasks = (earlier._numbers[name] for name in names)
            one, other = sorted(tasks, key=earlier.facts.schedule.position.__getitem__)
            if not earlier._overlap(one, other):
                return False
            questions.append((one, other))
        return earlier.facts.order.unordered(questions) == set(questions)

    def as_first_numbered(self, edit: Edit) -> Edit | None:
        """An edit of these tasks, as one of the editor's. None if it changes a task that another edit has added."""
        if isinstance(edit, Handshake):
            return Handshake(self._gap(edit.post), self._gap(edit.wait), edit.answer and self._gap(edit.answer))
        if isinstance(edit, Insertion):
            return Insertion(self._gap(edit.gap), edit.new)
        origin = self.edited.entry(self.facts, edit.task).origin
        if origin is None:
            return None
        if isinstance(edit, Relocation):
            return Relocation(origin, self._gap(edit.gap))
        return replace(edit, task=origin)

    def _gap(self, gap: Gap) -> Gap:
        entry = self.edited.entry(self.facts, gap.task)
        return entry.gap or Gap(entry.origin or 0, gap.after)

    def _overlap(self, one: int, other: int) -> bool:
        mine, theirs = self.facts.moves.get(one), self.facts.moves.get(other)
        if mine is None or theirs is None:
            return False
        sides = ((mine.reading, theirs.writing), (mine.writing, theirs.reading), (mine.writing, theirs.writing))
        return any(a.space == b.space and max(a.start, b.start) < min(a.end, b.end) for a, b in sides)


def _distance(wrong: WrongRange) -> int:
    """Over all its bytes, how many sources are absent or have no business there."""
    wanted, held = stacked(wrong.wanted_layers), wrong.held.layers if wrong.held else []
    total = sum(layer.ranks.bit_count() for layer in (*wanted, *held))
    left = {layer.shift: layer.ranks for layer in reversed(wanted)}
    for layer in held:
        shared = left.get(layer.shift, 0) & layer.ranks
        left[layer.shift] = left.get(layer.shift, 0) ^ shared
        total -= 2 * shared.bit_count()
    if wrong.held and not wrong.held.is_whole:
        total += wrong.held.ranks.bit_count()
    return wrong.size * max(total, 1)
