"""The diagnostics of one case, with their tasks and bytes as the page numbers them."""

from collections.abc import Mapping, Sequence
from typing import Any

from hcclcheck.base.phrases import plural
from hcclcheck.cases.checking import Checked
from hcclcheck.diagnose.account import Account
from hcclcheck.engine import Facts
from hcclcheck.model.result import Diagnostic, DiffLine, Witness
from hcclcheck.model.stack import Frame, Stack
from hcclcheck.reports.plain import printable, without_controls
from hcclcheck.rules.deadlock import Cycle
from hcclcheck.rules.findings import Finding

# A task's place and action, which tell it from all others.
_TaskKey = tuple[str, int, str]


def diagnostic_data(checked: Checked, tasks: Sequence[Witness], strips: Mapping[int, int]) -> list[dict[str, Any]]:
    """`tasks` has every task of the graph, and `strips` the number of each space's strip."""
    result, facts, described = checked
    numbers = {_key(task): number for number, task in enumerate(tasks)} if described else {}
    return [
        {
            "code": diagnostic.code,
            "severity": diagnostic.severity,
            "message": printable(diagnostic.message),
            "effectOf": diagnostic.effect_of,
            "witness": _witness(diagnostic, numbers),
            "others": sorted({task for finding in fault.findings[1:] for task in finding.tasks}),
            "cycle": _cycle(fault.first),
            "bytes": _bytes_at_fault(facts, account, strips),
            "stack": stack_data(diagnostic.stack),
            "lines": _lines(diagnostic),
            "diff": [list(map(_diff_line, hunk)) for hunk in diagnostic.diff],
        }
        for diagnostic, (fault, account) in zip(result.diagnostics, described, strict=True)
    ]


def stack_data(stack: Stack, focus: Frame | None = None) -> list[dict[str, Any]]:
    return [
        {"place": printable(str(frame)), "text": without_controls(frame.text), "isFocus": frame == focus}
        for frame in stack
    ]


def _key(task: Witness) -> _TaskKey:
    return task.place, task.position, task.action


def _witness(diagnostic: Diagnostic, numbers: Mapping[_TaskKey, int]) -> list[dict[str, Any]]:
    """The cause comes first, as in the text report."""
    cause = diagnostic.cause and numbers[_key(diagnostic.cause)]
    remarks: dict[int, list[str]] = {}
    for task in filter(None, [diagnostic.cause, *diagnostic.tasks]):
        remarks.setdefault(numbers[_key(task)], []).append(task.remark)
    return [
        {"task": task, "remark": printable("; ".join(dict.fromkeys(filter(None, texts)))), "isCause": task == cause}
        for task, texts in remarks.items()
    ]


def _cycle(finding: Finding) -> list[dict[str, int]]:
    """Each wait needs a task that is behind the next wait, its blocker."""
    if not isinstance(finding, Cycle):
        return []
    links = zip(finding.tasks, finding.needed, [*finding.tasks[1:], finding.tasks[0]], strict=True)
    return [{"wait": wait, "needed": needed, "blocker": blocker} for wait, needed, blocker in links]


def _bytes_at_fault(facts: Facts, account: Account, strips: Mapping[int, int]) -> dict[str, int] | None:
    if account.where is None:
        return None
    rank, piece = account.where
    call = facts.graph.call_of(account.witness[0].task) if account.witness else 0
    region = facts.layout.region(call, rank, piece.buffer)
    if region.space not in strips:
        return None
    return {"strip": strips[region.space], "start": region.base + piece.offset, "end": region.base + piece.end}


def _lines(diagnostic: Diagnostic) -> list[dict[str, str]]:
    lines = [("expected", diagnostic.expected), ("actual", diagnostic.actual)]
    lines += [*(("note", note) for note in diagnostic.notes), ("help", _help(diagnostic.edits))]
    return [{"label": label, "text": printable(text)} for label, text in lines if text]


def _help(edits: Sequence[str]) -> str:
    """The diff has every edit, so only the first is told in words."""
    more = f"; and {plural(len(edits) - 1, 'more edit')}, shown below" if len(edits) > 1 else ""
    return edits[0] + more if edits else ""


def _diff_line(line: DiffLine) -> dict[str, Any]:
    task = line.task
    # In a program, a line does not tell which rank's task it is.
    stream = "" if task.has_own_line and task.file else f"{task.place.rpartition(' ')[0]}: "
    return {"sign": line.sign, "line": task.shown_at.line, "text": printable(stream + task.action)}
