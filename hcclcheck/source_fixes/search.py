"""The search for one fix: rank the edits, try them in batches, and check the best that pass on their real text."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from pathlib import Path
from typing import NamedTuple

from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options
from hcclcheck.source_fixes.avoidance import does_less, lost_lines, steers
from hcclcheck.source_fixes.batches import Batch, Batches
from hcclcheck.source_fixes.candidates import Candidates
from hcclcheck.source_fixes.clues import Clues, clues_of, new_errors
from hcclcheck.source_fixes.edits import Edit, How, edited_texts
from hcclcheck.source_fixes.gate import Entry, Gate, Passage
from hcclcheck.source_fixes.odds import Odds
from hcclcheck.source_fixes.program import Program
from hcclcheck.source_fixes.slicing import Slice
from hcclcheck.source_fixes.syntax import parse
from hcclcheck.source_fixes.trials import SECOND, Outcome, Trials
from hcclcheck.subjects.workshop import Build, Coverage, NotBuilt, Purpose
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.request import Request

# To build an edit costs far less than to try it. So a batch has spare ones, for the sites that turn out to matter.
_FIRST_BATCH, _LATER_BATCH, _SHARE_TRIED = 600, 1000, 0.5
_MOST_EDITED_BYTES, _MOST_READ_BYTES, _MOST_FILE_BYTES = 250_000, 600_000, 400_000
_WORK_PER_READ_BYTE, _WORK_PER_EDIT, _WORK_OF_COVERAGE = 3, 15, SECOND // 4
# An edit is ended when it takes so many times the steps of the unedited code, and some more.
_STEPS_FACTOR, _SPARE_STEPS, _STEPS_IF_ENDLESS = 8, 10_000, 20_000
# The first edit that passes need not be the best, so this many more are tried.
_MORE_AFTER_A_PASS = 40
_MOST_FILES_OF_A_LIBRARY = 3
_PAST_31_BITS = 1 << 31
# So many edits of one statement that do the same may pass the gate. More would only cost time.
_MOST_TWINS = 2
_COST_OF_A_CHEAP_CASE = SECOND // 70
_MOST_OWN_BUILDS = 3  # for each batch
_MOST_REAL_CHECKS = 3  # for each batch


class Fix(NamedTuple):
    edit: Edit
    build: Build  # of its real text
    passage: Passage


@dataclass
class Findings:
    """What a search has learnt."""

    suspicion: Slice
    clues: Clues
    odds: Odds
    fix: Fix | None = None
    tried: int = 0
    rivals: list[Edit] = field(default_factory=list)  # others that pass the gate
    avoiders: list[tuple[Edit, str]] = field(default_factory=list)  # with what each does


class _Covered(NamedTuple):
    of_probe: Coverage
    of_gate: Coverage


class _Finalist(NamedTuple):
    edit: Edit
    passage: Passage

    @property
    def merit(self) -> float:
        """Less if it changes tasks in cases that were right, or leaves something to warn of."""
        merit, outcomes = self.edit.chance, self.passage.outcomes
        if any(entry.has_passed and before.tasks != after.tasks for entry, before, after in self.passage.shapes):
            merit /= 3
        if any(outcome.warnings - entry.unedited.warnings for entry, outcome in outcomes):
            merit /= 20
        if self.passage.other_faults:
            merit /= 1000
        # A barrier inside a loop passes as well as one before it, and costs more.
        merit /= 1 + self.added_share
        return merit

    @property
    def added_share(self) -> float:
        """The tasks that it adds to the cases, in tenths of those that they had."""
        counts = [(before.tasks.total(), after.tasks.total()) for _, before, after in self.passage.shapes]
        return 10 * max(sum(after - before for before, after in counts), 0) / (sum(before for before, _ in counts) or 1)

    @property
    def effect(self) -> Hashable:
        """Edits with the same one are judged alike. To delete faulty code is not the same as to leave it dead."""
        return self.edit.kind == "deletion", frozenset(outcome.digest for _, outcome in self.passage.outcomes)

    @property
    def twins(self) -> Hashable:
        return self.edit.site.statement, self.effect

    @property
    def growth(self) -> int:
        """In words and signs, for an edit of values."""
        values = (change for change in self.edit.changes if change.how is How.VALUE)
        return sum(len(change.text.split()) - len(change.node.text.split()) for change in values)


class Search:
    def __init__(self, trials: Trials, wide: Request, case: Combination, result: Result, most_work: int) -> None:
        self._trials, self._workshop, self._most_work = trials, trials.workshop, most_work
        self._gate = Gate(trials, wide, case, is_endless="never ends" in new_errors(result)[0].message)
        self._probe = self._smallest(new_errors(result)[0].code)
        self._removed = self._probe.unedited.errors
        clues = self._clues(result, replace(wide.options, fixes=False))
        self._program = self._read(clues)
        self._covered = self._coverage(self._workshop.unedited)
        # Where a task is missing, the code that should have issued it may not have run.
        coverage = self._covered.of_probe if clues.cited else self._covered.of_gate
        coverage = coverage if self._workshop.counts_lines else {}
        run = {path: {line for line in lines if lines[line]} for path, lines in coverage.items()}
        suspicion = Slice(self._program, clues.seeds, clues.innermost, run)
        self.findings = Findings(suspicion, clues, Odds(self._probe.unedited))
        self._through: Counter[Hashable] = Counter()
        self._rejected: set[Hashable] = set()

    def run(self, progress: Callable[[], None]) -> Findings:
        findings = self.findings
        # An operator that does not do the same twice cannot tell a fix from luck.
        if self._probe.unedited.status != "failed":
            return findings
        ranked = Candidates(self._program, findings.suspicion, findings.clues).ranked()
        self._trials.work += _WORK_PER_EDIT * len(ranked)
        batches = Batches(self._trials, self._probe, findings.clues.is_overrun, self._most_work)
        batches.unswitchable = [edit for edit in ranked if not edit.switches]
        waiting = [edit for edit in ranked if edit.switches]
        size = _FIRST_BATCH
        while waiting and not self._is_over():
            self._settle(list(self._try_alone(batches.unswitchable)))
            waiting.sort(key=lambda edit: -findings.odds.chance(edit))
            chosen, waiting, size = waiting[:size], waiting[size:], _LATER_BATCH
            for batch in batches.of(chosen) if not self._is_over() else ():
                untried = dict(batch.edits)
                self._settle(list(self._try(batch, untried, progress, is_last=not waiting)))
                waiting += untried.values()
                if self._is_over():
                    break
        return findings

    def _is_over(self) -> bool:
        fix = self.findings.fix
        # A fix that leaves other faults may be half of a better one.
        is_enough = fix and (not fix.passage.other_faults or self._trials.work > self._most_work // 2)
        return bool(is_enough) or self._trials.work > self._most_work

    def _smallest(self, code: str) -> Entry:
        """The cheapest case with that fault, and in one call if that fails too."""
        gate = self._gate
        alike = [entry for entry in gate.entries if code in entry.unedited.errors and entry.case.size.ranks > 1]
        same = [entry for entry in alike if entry.unedited.errors <= gate.failing.unedited.errors]
        smallest = min(same or [gate.failing], key=lambda entry: entry.unedited.cost)

        def tried(case: Combination) -> Entry | None:
            entry = gate.entry(case, smallest.most_steps)
            errors = entry.unedited.errors
            return entry if code in errors and errors <= smallest.unedited.errors else None

        if smallest.case.repeat != 1 or smallest.case.mixed:
            smallest = tried(replace(smallest.case, repeat=1, mixed=())) or smallest
        # Loops that are unrolled make a large count dear.
        while smallest.unedited.cost > _COST_OF_A_CHEAP_CASE and (count := (smallest.case.params.count or 0) // 2):
            call = smallest.case.call._replace(params=replace(smallest.case.params, count=count))
            halved = tried(replace(smallest.case, name=f"{smallest.case.name}/2", call=call, mixed=()))
            if halved is None or halved.unedited.cost >= smallest.unedited.cost:
                break
            smallest = halved
        return smallest

    def _clues(self, result: Result, options: Options) -> Clues:
        subject, entries = self._workshop.unedited.subject, self._gate.entries
        traces: Sequence[Trace] = ()
        if not self._probe.is_cut_off:
            checked = replace(self._probe.case, subject=subject).checked(options)
            result, traces = checked.result if new_errors(checked.result) else result, checked.facts.calls
        # The failing case may issue too few tasks to show where tasks come from.
        passing = [entry for entry in entries if entry.has_passed and entry.case.size.ranks > 1]
        busy = [entry for entry in passing if entry.unedited.shape and entry.unedited.shape.moved_bytes]
        more = busy[0].case.traces_of(subject) if busy and not new_errors(result)[0].tasks else []
        failing = (entry.case.size for entry in entries if entry.unedited.errors & self._removed)
        return clues_of(
            result,
            traces=[*traces, *more],
            paths={self._workshop.shown(path): path for path in self._workshop.files},
            is_huge=all(size.block_bytes * size.ranks >= _PAST_31_BITS for size in failing),
        )

    def _read(self, clues: Clues) -> Program:
        """A library is too large to read whole, so the files of the cited lines go first."""
        weights: dict[str, float] = {}
        for (path, _), weight in clues.seeds.items():
            weights[path] = max(weights.get(path, 0), weight)
        files = self._workshop.files
        if sum(map(os.path.getsize, files)) > _MOST_EDITED_BYTES:
            likeliest = sorted(weights, key=lambda path: -weights[path])[:_MOST_FILES_OF_A_LIBRARY]
            files = list(_up_to(likeliest, _MOST_EDITED_BYTES))
        included = [path for path in self._workshop.read_with(files) if path not in files]
        headers = list(_up_to(included, _MOST_READ_BYTES))
        self._trials.work += _WORK_PER_READ_BYTE * sum(map(os.path.getsize, [*files, *headers]))
        # Headers come first, as they declare what the sources use.
        files.sort(key=lambda path: Path(path).suffix[:2] != ".h")
        return Program(*([parse(path, Path(path).read_bytes()) for path in paths] for paths in (files, headers)))

    def _coverage(self, build: Build) -> _Covered:
        if not self._workshop.counts_lines:
            return _Covered(self._lines_of_tasks(build), {})
        self._trials.work += _WORK_OF_COVERAGE
        with self._workshop.watching(build) as (watched, coverage):
            self._trials.run(watched, self._probe.case, most_steps=self._probe.most_steps)
            of_probe = coverage()
            for entry in self._gate.entries:
                self._trials.run(watched, entry.case, most_steps=entry.most_steps)
            return _Covered(of_probe, coverage())

    def _lines_of_tasks(self, build: Build) -> Coverage:
        """Where no lines are counted, the stacks of the tasks show some that ran."""
        paths = {self._workshop.shown(file.path): file.path for file in self._program.files}
        traces = () if self._probe.is_cut_off else self._probe.case.traces_of(build.subject)
        stacks = {task.source for trace in traces for stream in trace.streams for task in stream.tasks}
        lines: dict[str, dict[int, bool]] = defaultdict(dict)
        for frame in (frame for stack in stacks for frame in stack if frame.file in paths):
            lines[paths[frame.file]][frame.line] = True
        return lines

    def _try(
        self, batch: Batch, untried: dict[int, Edit], progress: Callable[[], None], is_last: bool
    ) -> Iterator[_Finalist]:
        """Takes the edits that it tries out of `untried`."""
        most_steps = _STEPS_IF_ENDLESS if self._probe.is_cut_off else _STEPS_FACTOR * batch.steps + _SPARE_STEPS
        left = len(untried) if is_last else ceil(len(untried) * _SHARE_TRIED)
        has_passed = False
        for number, edit in self.findings.odds.in_order(batch.edits.items()):
            if not left or self._trials.work > self._most_work:
                return
            left -= 1
            del untried[number]
            progress()
            outcome = self._trials.run(batch.build, self._probe.case, number, most_steps)
            if finalist := self._judge(edit, outcome, batch.build, number):
                if not (has_passed or finalist.passage.other_faults):
                    has_passed, left = True, _MORE_AFTER_A_PASS
                yield finalist

    def _try_alone(self, edits: list[Edit]) -> Iterator[_Finalist]:
        """Takes those that it tries out of the list."""
        edits.sort(key=lambda edit: edit.chance)
        for _ in range(min(_MOST_OWN_BUILDS, len(edits))):
            edit = edits.pop()
            build = None if self._is_over() else self._real_build(edit)
            if build and (finalist := self._judge(edit, self._trials.run(build, self._probe.case), build, 0)):
                yield finalist
                return

    def _judge(self, edit: Edit, outcome: Outcome, build: Build, number: int) -> _Finalist | None:
        findings = self.findings
        findings.tried += 1
        findings.odds.learn(edit, outcome)
        twins = (edit.site.statement, edit.kind == "deletion", outcome.digest)
        if outcome.status != "passed" or self._through[twins] >= _MOST_TWINS:
            return None
        passage = self._gate.passage(build, number, self._removed)
        self._through[twins] += passage is not None
        if passage and (avoidance := does_less(passage)):
            findings.avoiders.append((edit, avoidance))
            return None
        return passage and _Finalist(edit, passage)

    def _settle(self, finalists: Sequence[_Finalist]) -> None:
        """Keeps the best one whose real text passes too."""
        findings, checks = self.findings, 0
        for finalist in _best_first(finalists):
            fix = findings.fix
            is_better = fix is None or (fix.passage.other_faults and not finalist.passage.other_faults)
            if finalist.effect in self._rejected:
                continue
            if is_better and checks < _MOST_REAL_CHECKS and (not checks or self._trials.work < self._most_work):
                checks += 1
                findings.fix = self._checked(finalist) or fix
            else:
                findings.rivals.append(finalist.edit)

    def _checked(self, finalist: _Finalist) -> Fix | None:
        edit = finalist.edit
        build = self._real_build(edit)
        if build is None:
            return None
        self._trials.work += _WORK_OF_COVERAGE
        with self._workshop.watching(build) as (watched, coverage):
            passes = self._trials.run(watched, self._probe.case).status == "passed"
            of_probe = coverage() if self._workshop.counts_lines or not passes else self._lines_of_tasks(build)
            passage = self._gate.passage(watched, 0, self._removed) if passes else None
            of_gate = coverage()
        if passage is None:
            return None
        cited = self.findings.clues.cited or self.findings.clues.wanted
        is_off = lost_lines(self._program, edit, self._covered.of_gate, of_gate, cited)
        bypassed = set(lost_lines(self._program, edit, self._covered.of_probe, of_probe, cited))
        if is_off or (bypassed.intersection(cited) and steers(edit, self._program, self.findings.suspicion)):
            self.findings.avoiders.append((edit, "keeps the faulty lines from running"))
            self._rejected.add(finalist.effect)
            return None
        return Fix(edit, build, passage)

    def _real_build(self, edit: Edit) -> Build | None:
        texts = {file.path: text.encode("latin-1") for file, text in edited_texts(edit).items()}
        try:
            return self._trials.build(texts, Purpose.CHECKING)
        except NotBuilt:
            return None


def _best_first(finalists: Sequence[_Finalist]) -> list[_Finalist]:
    """Of those that do the same at one statement, the shortest text goes first: `i < n` before `i <= n - 1`."""
    merits: dict[Hashable, float] = defaultdict(float)
    for finalist in finalists:
        merits[finalist.twins] = max(merits[finalist.twins], finalist.merit)
    return sorted(finalists, key=lambda finalist: (-merits[finalist.twins], finalist.growth, -finalist.merit))


def _up_to(paths: Sequence[str], most_bytes: int) -> Iterator[str]:
    for path in paths:
        if most_bytes > 0 and (size := os.path.getsize(path)) < _MOST_FILE_BYTES:
            most_bytes -= size
            yield path
