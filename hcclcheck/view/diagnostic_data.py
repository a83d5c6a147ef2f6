"""The diagnostics of one case, with their tasks and bytes as the page numbers them."""

import re
from collections.abc import Mapping, Sequence
from textwrap import dedent
from typing import Any

from hcclcheck.base.phrases import plural
from hcclcheck.cases.checking import Checked
from hcclcheck.diagnose.account import Account
from hcclcheck.engine import Facts
from hcclcheck.model.result import Diagnostic, DiffLine, SourceHunk, Witness
from hcclcheck.model.stack import Frame, Stack
from hcclcheck.reports.plain import printable
from hcclcheck.rules.deadlock import Cycle
from hcclcheck.rules.findings import Finding
from hcclcheck.view.sources import shown_line

# A task's place and action, which tell it from all others.
_TaskKey = tuple[str, int, str]
# The text report has a flag for the rest of a fix. The page shows all of it.
_LISTED_BY_FLAG = re.compile(r", which -v lists$")
_MOST_SUSPECTS = 3


def diagnostic_data(checked: Checked, tasks: Sequence[Witness], strips: Mapping[int, int]) -> list[dict[str, Any]]:
    """Each diagnostic's card. `tasks` has every task of the graph, and `strips` the number of each space's strip."""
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
            "stack": stack_data(diagnostic.stack, next(iter(diagnostic.stack), None)),
            "suspects": [
                {"file": printable(file), "line": line} for file, line in diagnostic.suspects[:_MOST_SUSPECTS]
            ],
            "lines": _lines(diagnostic),
            "diff": _diff(diagnostic),
        }
        for diagnostic, (fault, account) in zip(result.diagnostics, described, strict=True)
    ]


def stack_data(stack: Stack, focus: Frame | None = None) -> list[dict[str, Any]]:
    return [
        {
            "file": printable(frame.file),
            "line": frame.line,
            "function": printable(frame.function),
            "isFocus": frame == focus,
        }
        for frame in stack
    ]


def _key(task: Witness) -> _TaskKey:
    return task.place, task.position, task.action


def _witness(diagnostic: Diagnostic, numbers: Mapping[_TaskKey, int]) -> list[dict[str, Any]]:
    """The tasks that it cites. The cause comes first, as in the text report."""
    cited: dict[int, list[Witness]] = {}
    for witness in filter(None, [diagnostic.cause, *diagnostic.tasks]):
        cited.setdefault(numbers[_key(witness)], []).append(witness)
    return [
        {
            "task": task,
            "remark": printable("; ".join(dict.fromkeys(witness.remark for witness in mentions if witness.remark))),
            "isCause": mentions[0] is diagnostic.cause,
            # A fix may point at another frame than the task's usual one.
            "stack": stack_data(mentions[0].stack, mentions[0].focus),
        }
        for task, mentions in cited.items()
    ]


def _cycle(finding: Finding) -> list[dict[str, int]]:
    """The links of a deadlock. Each wait needs a task that is behind the next wait, its blocker."""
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
    lines += [("note", _LISTED_BY_FLAG.sub(", shown below", note)) for note in diagnostic.notes]
    lines.append(("help", _help(diagnostic)))
    return [{"label": label, "text": printable(text)} for label, text in lines if text]


def _help(diagnostic: Diagnostic) -> str:
    """The fix in words. The diff has every edit, so only the first is told."""
    if diagnostic.source_fix:
        return f"change the source as below; this fix was checked on {plural(diagnostic.source_fix.cases, 'case')}"
    edits = diagnostic.edits
    more = f"; and {plural(len(edits) - 1, 'more edit')}, shown below" if len(edits) > 1 else ""
    return edits[0] + more if edits else ""


def _diff(diagnostic: Diagnostic) -> list[dict[str, Any]]:
    """The fix as hunks: of source if there is one, else of tasks."""
    if diagnostic.source_fix:
        return list(map(_source_hunk, diagnostic.source_fix.hunks))
    return [{"place": None, "lines": list(map(_diff_line, hunk))} for hunk in diagnostic.diff]


def _source_hunk(hunk: SourceHunk) -> dict[str, Any]:
    # A card is narrow, so the indent that all lines share is left out.
    texts = dedent("\n".join(map(shown_line, (*hunk.old, *hunk.new)))).split("\n")
    old = [("-", hunk.line + offset) for offset in range(len(hunk.old))]
    new = [("+", hunk.line + offset) for offset in range(len(hunk.new))]
    return {
        "place": {"file": printable(hunk.file), "line": hunk.line},
        "lines": [
            {"sign": sign, "line": line, "text": text} for (sign, line), text in zip(old + new, texts, strict=False)
        ],
    }


def _diff_line(line: DiffLine) -> dict[str, Any]:
    task = line.task
    # In a program, a line does not tell which rank's task it is. A line of source has no place.
    stream = "" if (task.has_own_line and task.file) or not task.place else f"{task.place.rpartition(' ')[0]}: "
    return {"sign": line.sign, "line": task.shown_at.line, "text": printable(stream + task.action)}
