"""Which failures of a sweep are the same."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.sweep.combination import Combination


@dataclass
class Group:
    """Combinations with the same faults. The first one that was found is the one to show."""

    combination: Combination
    result: Result
    others: list[Combination] = field(default_factory=list)


class Groups:
    def __init__(self) -> None:
        self.all: list[Group] = []
        self._by_fault: dict[Hashable, Group] = {}

    def join(self, combination: Combination, result: Result) -> bool:
        """Puts the result with earlier ones if they have all its faults. Returns whether it did."""
        causes = _faults(combination, result, with_effects=False)
        if not all(fault in self._by_fault for fault in causes):
            return False
        self._add(self._by_fault[causes[0]], combination, result).others.append(combination)
        return True

    def open(self, combination: Combination, result: Result, without_fixes: Result) -> Group:
        """A fix changes which tasks a diagnostic cites, so the faults of both forms count."""
        self.all.append(Group(combination, result))
        self._add(self.all[-1], combination, without_fixes)
        return self._add(self.all[-1], combination, result)

    def merge(self, group: Group, into: Group) -> None:
        """For a group that has turned out to show the same bug as an earlier one."""
        self.all = [other for other in self.all if other is not group]
        into.others += [group.combination, *group.others]
        self._by_fault = {fault: into if other is group else other for fault, other in self._by_fault.items()}

    def _add(self, group: Group, combination: Combination, result: Result) -> Group:
        for fault in _faults(combination, result, with_effects=True):
            self._by_fault.setdefault(fault, group)
        return group


def _faults(combination: Combination, result: Result, with_effects: bool) -> list[Hashable]:
    subject = (combination.suite, result.status)
    shown = [
        diagnostic
        for diagnostic in result.diagnostics
        if (result.status != "failed" or diagnostic.severity == "error")
        and (result.passed or not diagnostic.known)
        and (with_effects or diagnostic.effect_of is None)
    ]
    return [(subject, _cause(diagnostic)) for diagnostic in shown] or [(subject, None)]


def _cause(diagnostic: Diagnostic) -> Hashable:
    """Ranks and offsets change with the shape, and so does the length of a witness. The lines at fault do not."""
    blamed = diagnostic.tasks[: 2 if diagnostic.code in ("race", "unordered-reduce") else 1]
    return diagnostic.code, frozenset(task.shown_at for task in blamed), diagnostic.stack[:1]
