"""The search as a part of a running sweep. Failures that one fix removes count as one."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from hcclcheck.base.phrases import plural
from hcclcheck.model.result import Result
from hcclcheck.sweep.groups import Group
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.session import Session, Step

if TYPE_CHECKING:
    from hcclcheck.source_fixes.advice import Advice
    from hcclcheck.source_fixes.fixer import Answer, Fixer


class SweepFixes:
    """Close it to remove its builds. It imports the search late, so that a sweep that passes does not pay for it."""

    def __init__(self, session: Session, wide: Callable[[], Request]) -> None:
        self._session, self._wide = session, wide
        self._stack = ExitStack()
        self._answers: list[tuple[Group, Answer]] = []

    @cached_property
    def _fixer(self) -> "Fixer":
        from hcclcheck.source_fixes.fixer import Fixer

        return Fixer(self._session.request, self._wide(), self._stack)

    def close(self) -> None:
        self._stack.close()

    def folded(self, step: Step) -> Step:
        """A new kind of failure is no new bug if the fix of an earlier one makes its case pass."""
        if step.new_group and step.new_group.result.status == "failed":
            for group, answer in self._answers:
                if self._fixer.left_by(answer, step.combination) == frozenset():
                    self._session.groups.merge(step.new_group, into=group)
                    return step._replace(new_group=None)
        return step

    def advise(self, step: Step, progress: Callable[[], None]) -> "tuple[Result, Advice] | None":
        """Searches, if the step has a new kind of failure in sources that can be edited."""
        group = step.new_group
        if not (group and group.result.status == "failed" and self._session.edits_source(step.combination)):
            return None
        answer = self._fixer.search(step.combination, group.result, progress)
        if answer is None:
            return None
        self._answers.append((group, answer))
        group.result = self._fixer.applied(answer, step.combination, group.result)
        self._session.amend({step.combination.name: group.result})
        return group.result, answer.advice

    def finish(self) -> None:
        """Gives the other cases of each bug its suspects. The fix goes to the smallest too, once it is tried there."""
        if not self._answers:
            return
        results = {case.name: outcome for case, outcome in self._session.outcomes() if isinstance(outcome, Result)}
        amended = {}
        for group, answer in self._answers:
            smallest = min([group.combination, *group.others], key=lambda case: (case.size, case.number))
            for case in group.others:
                if case is smallest:
                    amended[case.name] = self._fixer.applied(answer, case, results[case.name])
                else:
                    amended[case.name] = answer.advice.added_to(results[case.name], left=None)
        self._session.amend(amended)

    def apply(self, progress: Callable[[], None]) -> tuple[bool, str]:
        """Writes the first fix that leaves no fault. Returns whether it did, and what to say."""
        from hcclcheck.source_fixes.applying import NotApplied, need_passes, write

        fixes = [(answer, answer.fix) for _, answer in self._answers if answer.fix]
        if not fixes:
            return False, "there is no tested fix"
        answer, fix = min(fixes, key=lambda pair: bool(pair[1].passage.other_faults))
        request, wide = self._session.request, self._fixer.wide
        is_default = _selection(request) == _selection(wide)
        try:
            passed = need_passes([wide] if is_default else [request, wide], fix.build.subject, answer.subject, progress)
            write(fix.edit)
        except NotApplied as reason:
            return False, str(reason)
        assert answer.advice.fix
        files = ", ".join(dict.fromkeys(hunk.file for hunk in answer.advice.fix.hunks))
        return True, f"{files}; with the fix, the default sweep passes ({plural(passed, 'case')})"


def _selection(request: Request) -> object:
    """All that decides which cases a sweep has, but for a shard."""
    grid = replace(request.grid, given_flags=frozenset())
    return grid, request.name_filter, request.options.repeat, list(request.collectives)
