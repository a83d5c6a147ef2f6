"""The entry of the search: advice for the failures of a sweep, within one budget."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.rules.options import Options
from hcclcheck.source_fixes.advice import Advice, advice_from
from hcclcheck.source_fixes.clues import new_errors
from hcclcheck.source_fixes.search import Fix, Search
from hcclcheck.source_fixes.trials import SECOND, Trials
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.grid import Grid
from hcclcheck.sweep.request import Request

# The check of the last edits that pass comes on top.
MOST_WORK = 15 * SECOND
_LONG_SEARCH_FACTOR = 10
_FEW_EDITS = 300
_LEAST_WORK_FOR_A_SEARCH = 6 * SECOND
_LACKING_CODES = ("missing-data", "reduce-missing-rank", "reduce-undefined", "deadlock", "unconsumed-post")


class Answer(NamedTuple):
    """What one search gives."""

    subject: Subject
    advice: Advice
    fix: Fix | None


def with_source_fix(request: Request, combination: Combination, result: Result) -> Result:
    """The result of a failing combination, with suspects and a tested fix of the source, as far as there are any."""
    with ExitStack() as stack:
        fixer = Fixer(request, _default_sweep(request), stack)
        answer = fixer.search(combination, result)
        return fixer.applied(answer, combination, result) if answer else result


def _default_sweep(request: Request) -> Request:
    """The same sweep with no case named."""
    options = replace(request.options, repeat=2)
    grid = Grid(options=request.grid.options)
    return replace(request, grid=grid, options=options, name_filter="*", shard=None, speeds=None)


class Fixer:
    def __init__(self, request: Request, wide: Request, stack: ExitStack) -> None:
        """A fix is checked on cases of the `wide` sweep. Its build lasts until the stack is closed."""
        self._request, self._stack = request, stack
        # A known fault may stay.
        self.wide = replace(wide, options=replace(wide.options, fixes=False, lists_hidden=False))
        self._most_work = MOST_WORK * (_LONG_SEARCH_FACTOR if request.options.fix_any_size else 1)
        self._trials: dict[Subject, Trials] = {}

    def search(self, case: Combination, result: Result, progress: Callable[[], None] = lambda: None) -> Answer | None:
        """None if the case has no source to edit, or if earlier searches have used up the work."""
        subject, workshop = case.subject, case.subject.workshop()
        if workshop is None or not self._request.options.fixes or result.status != "failed" or not new_errors(result):
            return None
        if subject not in self._trials:
            self._trials[subject] = Trials(self._stack.enter_context(workshop), self._judging(result))
        trials = self._trials[subject]
        if trials.work > self._most_work - _LEAST_WORK_FOR_A_SEARCH:
            return None
        try:
            return self._search(trials, case, result, progress)
        except Exception as error:
            # Other people's C++ has no end of forms, and the verdict must not be lost over one of them.
            note = f"the search for a fix broke off: {type(error).__name__}: {error}"
            return Answer(subject, Advice((), (note,)), None)

    def _search(self, trials: Trials, case: Combination, result: Result, progress: Callable[[], None]) -> Answer:
        subject = case.subject
        findings = Search(trials, self.wide, case, result, self._most_work).run(progress)
        advice = advice_from(findings, trials.workshop.shown)
        if findings.fix is None:
            case = replace(case, subject=trials.workshop.unedited.subject)
            more = [*self._launch_notes(trials, case, new_errors(result)[0]), *self._of_the_tasks(case)]
            is_cut_short = findings.tried < _FEW_EDITS and trials.work > self._most_work
            if is_cut_short and not self._request.options.fix_any_size:
                more.append("its cases are large, so few edits were tried; --fixes searches ten times as long")
            advice = advice._replace(notes=(*advice.notes, *more))
        return Answer(subject, advice, findings.fix)

    def left_by(self, answer: Answer, case: Combination) -> frozenset[str] | None:
        """The codes of the errors that the case has with the fix. None if there is no fix, or it cannot be told."""
        if answer.fix is None or case.subject is not answer.subject:
            return None
        outcome = self._trials[answer.subject].run(answer.fix.build, case)
        return outcome.errors if outcome.status in ("passed", "failed") else None

    def applied(self, answer: Answer, case: Combination, result: Result) -> Result:
        """The result with the advice. It gets the fix only if that removes its first error."""
        left = self.left_by(answer, case) if answer.fix else frozenset(result.codes)
        return answer.advice.added_to(result, left)

    def _judging(self, result: Result) -> Options:
        """The faults that a baseline has may stay."""
        known = {diagnostic.code for diagnostic in result.diagnostics if diagnostic.known}
        options = self.wide.options
        return replace(options, ignore=options.ignore | known - {error.code for error in new_errors(result)})

    def _launch_notes(self, trials: Trials, case: Combination, error: Diagnostic) -> Sequence[str]:
        rank = next((task.rank for task in error.tasks), next(iter(error.ranks), 0))
        return trials.workshop.launch_notes(rank, case.traces_of, lacks_tasks=error.code in _LACKING_CODES)

    def _of_the_tasks(self, case: Combination) -> list[str]:
        """An edit of the tasks may show what the source lacks."""
        helps = [error.help for error in new_errors(case.check(self._request.options))[:1] if error.help]
        return [f"on a copy of the tasks, this removes the fault; no C++ was tested for it: {text}" for text in helps]
