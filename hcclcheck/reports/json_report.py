"""The report for programs."""

from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.result import Diagnostic, Result, SourceFix, Witness
from hcclcheck.model.stack import Stack
from hcclcheck.reports.plain import json_text


def write(file: TextIO, results: Sequence[Result], errors: Sequence[InputError], remarks: Remarks, **more: Any) -> None:
    if remarks.warnings:
        more["warnings"] = list(map(_problem_object, remarks.warnings))
    if remarks.left_out:
        more["left_out"] = remarks.left_out
    file.write(report_json(map(case_object, results), errors, **more) + "\n")


def report_json(cases: Iterable[dict[str, Any]], errors: Sequence[InputError], **more: Any) -> str:
    return json_text({"version": 1, "cases": list(cases), "errors": list(map(_problem_object, errors))} | more)


def _problem_object(problem: InputError | InputWarning) -> dict[str, Any]:
    return {"file": problem.file, "line": problem.line, "message": problem.message}


def case_heading(result: Result) -> dict[str, Any]:
    """The keys that a case has in the reports of `run`, `cost` and `simulate` alike."""
    return {
        "name": result.name,
        "file": result.file,
        "status": result.status,
        "collective": result.collective,
        "ranks": result.ranks,
        "inferred": list(result.inferred),
    }


def case_object(result: Result) -> dict[str, Any]:
    return {
        **case_heading(result),
        "tasks": result.tasks,
        "assumed": result.assumed or None,
        "reason": result.reason or None,
        **({"rerun": result.rerun} if result.rerun else {}),
        **({"algorithms": list(result.algorithms)} if result.algorithms else {}),
        **({"gone": list(result.gone)} if result.gone else {}),
        **({"hidden": list(result.hidden)} if result.diagnostics else {}),
        "diagnostics": [_diagnostic_object(diagnostic) for diagnostic in result.diagnostics],
    }


def task_object(task: Witness) -> dict[str, Any]:
    return {
        "rank": task.rank,
        "stream": task.stream,
        "index": task.index,
        "line": task.line,
        "file": task.file,
        "call": task.call,
        "text": task.action,
        "remark": task.remark or None,
        **stack_key(task.stack),
    }


def stack_key(stack: Stack) -> dict[str, Any]:
    """Nothing, if there is no stack."""
    frames = [{"file": frame.file, "line": frame.line, "function": frame.function} for frame in stack]
    return {"stack": frames} if frames else {}


def _diagnostic_object(diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "ranks": list(diagnostic.ranks),
        "buffer": diagnostic.buffer,
        "offset": diagnostic.offset,
        "size": diagnostic.size,
        "tasks": [task_object(task) for task in diagnostic.tasks],
        "expected": diagnostic.expected,
        "actual": diagnostic.actual,
        "notes": list(diagnostic.notes),
        "help": diagnostic.help,
        "edits": list(diagnostic.edits),
        "cause": diagnostic.cause and task_object(diagnostic.cause),
        "suspects": [suspect._asdict() for suspect in diagnostic.suspects],
        "source_fix": diagnostic.source_fix and _fix_object(diagnostic.source_fix),
        "known": diagnostic.known,
        "fingerprints": _fingerprints(diagnostic),
        "effect_of": diagnostic.effect_of,
        "diff": [[{"sign": sign, **task_object(task)} for sign, task in hunk] for hunk in diagnostic.diff],
        **stack_key(diagnostic.stack),
    }


def _fingerprints(diagnostic: Diagnostic) -> list[str]:
    listed = list(diagnostic.fingerprints)
    return [*listed, f"of {len(listed) + diagnostic.unlisted}"] if diagnostic.unlisted else listed


def _fix_object(fix: SourceFix) -> dict[str, Any]:
    return {"hunks": [hunk._asdict() for hunk in fix.hunks], "cases": fix.cases}
