"""The report for programs."""

import json
from collections.abc import Sequence
from typing import Any, TextIO

from hcclcheck.model.errors import InputError
from hcclcheck.model.result import Diagnostic, Result, Witness


def write(file: TextIO, results: Sequence[Result], errors: Sequence[InputError], **more: Any) -> None:
    report = {"version": 1, "cases": [case_object(result) for result in results], "errors": error_objects(errors)}
    file.write(json.dumps(report | more) + "\n")


def error_objects(errors: Sequence[InputError]) -> list[dict[str, Any]]:
    return [{"file": error.file, "line": error.line, "message": error.message} for error in errors]


def case_object(result: Result) -> dict[str, Any]:
    return {
        "name": result.name,
        "file": result.file,
        "status": result.status,
        "collective": result.collective,
        "ranks": result.ranks,
        "tasks": result.tasks,
        "inferred": list(result.inferred),
        "assumed": result.assumed or None,
        "reason": result.reason or None,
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
    }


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
    }
