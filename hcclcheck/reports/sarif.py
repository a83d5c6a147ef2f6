"""SARIF 2.1.0, which code scanning services and editors read."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from hcclcheck.base.errors import InputError
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.result import Diagnostic, Location, Result, SourceFix, SourceHunk
from hcclcheck.reports.annotations import LEVELS, causes_with_effects
from hcclcheck.reports.plain import json_text
from hcclcheck.reports.text import outcome_text
from hcclcheck.rulebook.lookup import all_rules
from hcclcheck.version import VERSION

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

_Object = dict[str, Any]


def write(file: TextIO, results: Sequence[Result], errors: Sequence[InputError], remarks: Remarks) -> None:
    findings = [finding for result in results for finding in _of_case(result)]
    codes = {finding.get("ruleId") for finding in findings}
    rules = [
        {
            "id": rule.code,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.text},
            "defaultConfiguration": {"level": LEVELS[rule.level]},
        }
        for rule in all_rules()
        if rule.code in codes
    ]
    notifications = [
        {
            "level": level,
            "message": _message(str(problem)),
            "locations": _locations(Location(problem.file or "", problem.line)),
        }
        for level, problems in (("error", errors), ("warning", remarks.warnings))
        for problem in problems
    ]
    run = {
        "tool": {"driver": {"name": "hcclcheck", "version": VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "results": findings,
    }
    file.write(json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n")


def _of_case(result: Result) -> Iterator[_Object]:
    yield from (_finding(result, *told) for told in causes_with_effects(result))
    if result.reason and not result.passed:
        yield {
            "level": "error" if result.status == "failed" else "warning",
            "message": _message(f"{result.name}: {outcome_text(result)}"),
            "locations": _locations(Location(result.file, result.line)),
        }


def _finding(result: Result, diagnostic: Diagnostic, effects: Sequence[Diagnostic]) -> _Object:
    places = [
        *((suspect, "a likely line to change") for suspect in diagnostic.suspects),
        *((task.shown_at, f"{task.place}: {task.action}") for task in (diagnostic.cause, *diagnostic.tasks) if task),
        *((Location(frame.file, frame.line), f"in {frame.function}") for frame in diagnostic.stack),
    ]
    places = [(place, text) for place, text in dict.fromkeys(places) if place.line and _locations(place)]
    lines = [f"{diagnostic.message} (in {result.name})", *diagnostic.notes]
    lines += (f"effect: {effect.code}: {effect.message}" for effect in effects)
    if diagnostic.help and not diagnostic.source_fix:
        lines.append(f"help: {diagnostic.help}")
    finding: _Object = {
        "ruleId": diagnostic.code,
        "level": LEVELS[diagnostic.severity],
        "message": _message("\n".join(lines)),
        "locations": _locations(places[0][0] if places else Location(result.file, result.line)),
        "relatedLocations": [
            {"id": number, **_locations(place)[0], "message": _message(text)}
            for number, (place, text) in enumerate(places)
        ],
    }
    if diagnostic.known:
        finding["suppressions"] = [{"kind": "external", "justification": "the baseline has this fault"}]
    if diagnostic.source_fix:
        finding["fixes"] = [_fix(diagnostic.source_fix)]
    return finding


def _fix(fix: SourceFix) -> _Object:
    changes = [
        {
            "artifactLocation": _artifact(file),
            "replacements": [_replacement(hunk) for hunk in fix.hunks if hunk.file == file],
        }
        for file in dict.fromkeys(hunk.file for hunk in fix.hunks)
    ]
    return {"description": _message(f"checked on {fix.cases} cases"), "artifactChanges": changes}


def _replacement(hunk: SourceHunk) -> _Object:
    """A region ends before its end column, so this one holds the old lines with their line ends."""
    region = {"startLine": hunk.line, "startColumn": 1, "endLine": hunk.line + len(hunk.old), "endColumn": 1}
    return {"deletedRegion": region, "insertedContent": {"text": "".join(f"{line}\n" for line in hunk.new)}}


def _locations(place: Location) -> list[_Object]:
    if place.file in ("", "-"):
        return []
    region = {"region": {"startLine": place.line}} if place.line else {}
    return [{"physicalLocation": {"artifactLocation": _artifact(place.file), **region}}]


def _artifact(file: str) -> _Object:
    uri = Path(file).as_uri() if os.path.isabs(file) else quote(os.fsencode(os.path.normpath(file)))
    return {"uri": uri}


def _message(text: str) -> _Object:
    """In SARIF, `[text](target)` is a link, and `{0}` stands for an argument."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}
