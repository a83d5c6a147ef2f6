"""Runs the combinations of a sweep, and sorts their outcomes as they come."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.cases.batch import check_all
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

    def outcomes(self) -> list[tuple[Combination, Result | InputError]]:
        """Empty calls that pass count as refused where all others are, since they check nothing."""
        with_data = [step for step in self.steps if step.combination.has_data]
        refusing = {step.combination.suite for step in with_data if isinstance(step.outcome, Unsupported)}
        refusing -= {step.combination.suite for step in with_data if not isinstance(step.outcome, Unsupported)}
        return [
            (combination, Unsupported(_ONLY_EMPTY) if combination.suite in refusing and _passed(outcome) else outcome)
            for combination, outcome, _ in self.steps
        ]

    def _sorted(self, combination: Combination, outcome: Result | InputError) -> Step:
        is_clean = isinstance(outcome, Result) and outcome.passed and not outcome.diagnostics
        if isinstance(outcome, InputError) or is_clean or self.groups.join(combination, outcome):
            return Step(combination, outcome)
        plain = outcome
        if outcome.status == "failed" and self.request.options.fixes:
            ((_, again),) = check_all([combination], self.request.options, workers=1)
            # An algorithm that does not do the same twice keeps its failure.
            outcome = again if isinstance(again, Result) and again.status == "failed" else outcome
        # With a fix, its new faults may turn out to be effects of one that is shown.
        if outcome is not plain and self.groups.join(combination, outcome):
            return Step(combination, outcome)
        return Step(combination, outcome, self.groups.open(combination, outcome, plain))


def _passed(outcome: Result | InputError) -> bool:
    return isinstance(outcome, Result) and outcome.passed
