"""Runs the combinations of a sweep, and sorts their outcomes as they come."""

import shlex
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.cases.batch import check_all
from hcclcheck.diagnose.diagnostics import NEEDS_CALLS
from hcclcheck.model.result import Result
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.groups import Group, Groups
from hcclcheck.sweep.request import Request

_ONLY_EMPTY = "it has no data, and every call with data was refused"


class Step(NamedTuple):
    combination: Combination
    outcome: Result | InputError
    new_group: Group | None = None  # if it has a fault that no earlier one has


class Session:
    def __init__(self, request: Request, subjects: Sequence[Subject]) -> None:
        self.request, self.subjects = request, subjects
        self.planned = 0  # it grows while the sweep runs
        self.steps: list[Step] = []
        self.groups = Groups()
        self.stopped_early = False

    def run(self, urgent: Collection[str] = ()) -> Generator[Step, None, None]:
        """Close the iterator to stop the work."""
        # Most failures are twins of one that is shown already, and need no fix of their own.
        quick = replace(self.request.options, fixes=False)
        for stage in self.request.stages(self.subjects, urgent):
            self.planned += len(stage)
            by_name = {combination.name: combination for combination in stage}
            with closing(check_all(stage, quick, self.request.workers)) as outcomes:
                for name, outcome in outcomes:
                    self.steps.append(self._sorted(by_name[name], outcome))
                    yield self.steps[-1]
                    if self.request.fail_fast and _is_failure(outcome):
                        self.stopped_early = True
                        return

    def edits_source(self, combination: Combination) -> bool:
        """Whether a fix is searched for in its source. An edit of its tasks could not be tested there."""
        options, subject = self.request.options, combination.subject
        is_wanted = options.fix_any_size if subject.rebuilds_slowly else options.fixes
        return is_wanted and subject.workshop() is not None

    def amend(self, results: Mapping[str, Result]) -> None:
        """These take the place of the outcomes with their names."""
        self.steps = [step._replace(outcome=results.get(step.combination.name, step.outcome)) for step in self.steps]

    def failed_names(self, earlier: Collection[str]) -> list[str]:
        """The case that shows each failure, and those of the earlier ones that have not been checked again."""
        checked = {step.combination.name for step in self.steps}
        shown = [group.result.name for group in self.groups.all if group.result.status == "failed"]
        return [*shown, *(name for name in earlier if name not in checked)]

    def outcomes(self) -> list[tuple[Combination, Result | InputError]]:
        """The smallest first. Empty calls that pass count as refused where all others are: they check nothing."""
        with_data = [step for step in self.steps if step.combination.has_data]
        refusing = {step.combination.suite for step in with_data if isinstance(step.outcome, Unsupported)}
        refusing -= {step.combination.suite for step in with_data if not isinstance(step.outcome, Unsupported)}
        return [
            (combination, Unsupported(_ONLY_EMPTY) if combination.suite in refusing and _passed(outcome) else outcome)
            for combination, outcome, _ in sorted(
                self.steps, key=lambda step: (step.combination.size, step.combination.number)
            )
        ]

    def _sorted(self, combination: Combination, outcome: Result | InputError) -> Step:
        if isinstance(outcome, InputError) or (outcome.passed and not outcome.diagnostics):
            return Step(combination, outcome)
        outcome = self._with_rerun(outcome)
        if self.groups.join(combination, outcome):
            return Step(combination, outcome)
        plain = outcome
        if outcome.status == "failed" and self.request.options.fixes and not self.edits_source(combination):
            ((_, again),) = check_all([combination], self.request.options, workers=1)
            # An algorithm that does not do the same twice keeps its failure.
            outcome = self._with_rerun(again) if isinstance(again, Result) and again.status == "failed" else outcome
        # With a fix, its new faults may turn out to be effects of one that is shown.
        if outcome is not plain and self.groups.join(combination, outcome):
            return Step(combination, outcome)
        outcome = self._with_note_on_calls(combination, outcome)
        return Step(combination, outcome, self.groups.open(combination, outcome, plain))

    def _with_note_on_calls(self, combination: Combination, result: Result) -> Result:
        """Says so if its first error does not show in one call."""
        options = replace(self.request.options, fixes=False, repeat=1)
        first = next((diagnostic for diagnostic in result.diagnostics if diagnostic.severity == "error"), None)
        has_several_calls = combination.mixed or combination.repeat > 1
        if first is None or not has_several_calls or NEEDS_CALLS in first.notes:
            return result
        # Of mixed calls, any of the rows may be the one that was made.
        rows = combination.mixed or [[combination.call]]
        alone = [replace(combination, call=call, mixed=(), repeat=1, speeds=None) for row in rows for call in row]
        outcomes = [outcome for _, outcome in check_all(alone, options, workers=1) if isinstance(outcome, Result)]
        if not outcomes or any(first.code in outcome.codes or outcome.status == "inconclusive" for outcome in outcomes):
            return result
        noted = replace(first, notes=(*first.notes, NEEDS_CALLS))
        return replace(result, diagnostics=tuple(noted if other is first else other for other in result.diagnostics))

    def _with_rerun(self, result: Result) -> Result:
        if result.passed or not self.request.command:
            return result
        return replace(result, rerun=shlex.join([*self.request.command, "--filter", result.name]))


def _passed(outcome: Result | InputError) -> bool:
    return isinstance(outcome, Result) and outcome.passed


def _is_failure(outcome: Result | InputError) -> bool:
    return outcome.status == "failed" if isinstance(outcome, Result) else not isinstance(outcome, Unsupported)
