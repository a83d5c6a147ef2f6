"""Which failures of a sweep are the same."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from hcclcheck.model.params import Params
from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.sweep.combination import Combination


@dataclass
class Group:
    """Combinations with the same faults. `smallest` is the one to show."""

    smallest: Result
    others: list[Combination] = field(default_factory=list)


def group_findings(checked: Iterable[tuple[Combination, Result]]) -> list[Group]:
    """Groups the results that have something to show. One with a fault that no smaller one has opens a group."""
    groups: list[Group] = []
    group_of: dict[Hashable, Group] = {}
    for combination, result in sorted(checked, key=lambda pair: _size(pair[0].params)):
        if result.passed and not result.diagnostics:
            continue
        subject = (combination.subject, combination.params.collective, result.status)
        shown = [it for it in result.diagnostics if result.status != "failed" or it.severity == "error"]
        shown = [it for it in shown if it.effect_of is None and (result.passed or not it.known)]
        faults = [(subject, _cause(diagnostic)) for diagnostic in shown] or [(subject, None)]
        if all(fault in group_of for fault in faults):
            group_of[faults[0]].others.append(combination)
        else:
            groups.append(Group(result))
            for fault in faults:
                group_of.setdefault(fault, groups[-1])
    return groups


def _size(params: Params) -> tuple[int, int]:
    return params.stated_ranks or 0, (params.count or 0) * params.element_size


def _cause(diagnostic: Diagnostic) -> Hashable:
    """Ranks and offsets change with the shape, and so does the length of a witness. The lines at fault do not."""
    blamed = diagnostic.tasks[: 2 if diagnostic.code in ("race", "unordered-reduce") else 1]
    return diagnostic.code, frozenset(task.shown_at for task in blamed), diagnostic.stack[:1]
