"""Workflow commands, which GitHub Actions shows as annotations on the lines of a change."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from hcclcheck.base.errors import InputError
from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.reports.diagnostic_text import diagnostic_text
from hcclcheck.reports.plain import printable
from hcclcheck.reports.text import outcome_text

# A note makes a case inconclusive, which must not go unseen.
_LEVELS = {"error": "error", "warning": "warning", "note": "warning"}


def write(file: TextIO, results: Sequence[Result], errors: Sequence[InputError]) -> None:
    for result in results:
        for diagnostic in result.diagnostics:
            if diagnostic.code not in result.expect:
                place = next(_places(diagnostic), (result.file, result.line))
                title, text = f"{diagnostic.code} in {result.name}", diagnostic_text(diagnostic, result.file)
                file.write(_command(_LEVELS[diagnostic.severity], *place, title, text))
        if result.reason or (result.passed and result.assumed):
            level = {"passed": "notice", "inconclusive": "warning", "failed": "error"}[result.status]
            file.write(_command(level, result.file, result.line, result.name, printable(outcome_text(result))))
    for error in errors:
        file.write(_command("error", error.file, error.line, "hcclcheck", printable(str(error))))


def _places(diagnostic: Diagnostic) -> Iterator[tuple[str, int | None]]:
    yield from (task.shown_at for task in diagnostic.tasks if task.line)
    yield from ((frame.file, frame.line) for frame in diagnostic.stack)


def _command(level: str, file: str | None, line: int | None, title: str, message: str) -> str:
    place = {"file": file, "line": line} if file and file != "-" else {}
    properties = ",".join(
        f"{key}={_escaped(printable(str(value))).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in {**place, "title": title}.items()
        if value
    )
    return f"::{level} {properties}::{_escaped(message)}\n"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
