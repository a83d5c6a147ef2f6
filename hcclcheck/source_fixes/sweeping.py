"""The search as a part of a running sweep. Failures that one fix removes count as one."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from hcclcheck.base.phrases import plural
from hcclcheck.model.result import Result
from hcclcheck.sweep.groups import Group
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.session import Session, Step

if TYPE_CHECKING:
    from hcclcheck.source_fixes.advice import Advice
    from hcclcheck.source_fixes.fixer import Fixer, Found


class SweepFixes:
    """Close it to remove its builds. It imports the search late, so that a sweep that passes does not pay for it."""

    def __init__(self, session: Session, wide: Callable[[], Request]) -> None:
        self._session, self._wide = session, wide
        self._fixer: Fixer | None = None
        self._found: list[tuple[Group, Found]] = []

    def close(self) -> None:
        if self._fixer:
            self._fixer.__exit__()

    def folded(self, step: Step) -> Step:
        """A new kind of failure is no new bug if the fix of an earlier one makes its case pass."""
        for group, found in self._found if step.new_group and self._fixer else ():
            assert self._fixer
            assert step.new_group
            if step.new_group.result.status == "failed" and self._fixer.left_by(found, step.combination) == frozenset():
                self._session.groups.merge(step.new_group, into=group)
                return step._replace(new_group=None)
        return step

    def advise(self, step: Step, progress: Callable[[], None]) -> "tuple[Result, Advice] | None":
        """Searches, if the step has a new kind of failure in sources that can be edited."""
        group = step.new_group
        if not (group and group.result.status == "failed" and self._session.edits_source(step.combination)):
            return None
        from hcclcheck.source_fixes.fixer import Fixer

        self._fixer = self._fixer or Fixer(self._session.request, self._wide())
        found = self._fixer.search(step.combination, group.result, progress)
        if found is None:
            return None
        self._found.append((group, found))
        group.result = self._fixer.applied(found, step.combination, group.result)
        self._session.amend({step.combination.name: group.result})
        return group.result, found.advice

    def finish(self) -> None:
        """Gives the other cases of each bug its suspects. The fix goes to the smallest too, once it is tried there."""
        if self._fixer is None:
            return
        from hcclcheck.source_fixes.advice import advised

        results = {case.name: outcome for case, outcome in self._session.outcomes() if isinstance(outcome, Result)}
        amended = {}
        for group, found in self._found:
            smallest = min([group.combination, *group.others], key=lambda case: (case.size, case.number))
            for case in group.others:
                result = results[case.name]
                is_tried = case is smallest
                amended[case.name] = (
                    self._fixer.applied(found, case, result) if is_tried else advised(result, found.advice, None)
                )
        self._session.amend(amended)

    def apply(self, progress: Callable[[], None]) -> tuple[bool, str]:
        """Writes the first fix that leaves no fault. Returns whether it did, and what to say."""
        from hcclcheck.source_fixes.applying import NotApplied, need_passes, write

        fixes = [(found, found.fix) for _, found in self._found if found.fix]
        if self._fixer is None or not fixes:
            return False, "there is no tested fix"
        found, fix = min(fixes, key=lambda pair: bool(pair[1].passage.other_faults))
        request, wide = self._session.request, self._fixer.wide
        is_default = _selection(request) == _selection(wide)
        try:
            passed = need_passes([wide] if is_default else [request, wide], fix.build.subject, found.subject, progress)
            write(fix.edit)
        except NotApplied as reason:
            return False, str(reason)
        assert found.advice.fix
        files = ", ".join(dict.fromkeys(hunk.file for hunk in found.advice.fix.hunks))
        return True, f"{files}; with the fix, the default sweep passes ({plural(passed, 'case')})"


def _selection(request: Request) -> object:
    """All that decides which cases a sweep has, but for a shard."""
    grid = replace(request.grid, given_flags=frozenset())
    return grid, request.name_filter, request.options.repeat, list(request.collectives)
