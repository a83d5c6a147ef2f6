"""Prints each result as it comes, and writes the chosen report at the end."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, TextIO

from hcclcheck.base.errors import InputError
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.result import Result
from hcclcheck.reports import text
from hcclcheck.reports.exits import INTERRUPTED, exit_code
from hcclcheck.reports.terminal import Terminal
from hcclcheck.writers.atomic import atomic_text_file

WRITERS = {"json": "json_report", "junit": "junit", "github": "github", "sarif": "sarif"}


class ReportFile(NamedTuple):
    path: str
    format: str


@dataclass(frozen=True)
class ReportSettings:
    format: str = "text"  # of standard output
    files: Sequence[ReportFile] = ()
    color: str = "auto"
    verbosity: int = 0

    @property
    def has_json(self) -> bool:
        return "json" in (self.format, *(file.format for file in self.files))


class Reporter:
    """Prints each result as it comes, and the summary and the chosen format at the end."""

    def __init__(self, settings: ReportSettings, remarks: Remarks | None = None) -> None:
        self.settings = settings
        self.remarks = remarks or Remarks(show=lambda warning: text.write_warning(self._stderr, warning))
        self.results: list[Result] = []
        self.errors: list[InputError] = []
        self.more_json: dict[str, Any] = {}
        # Results that stand for all with the same faults. Without them, each result is annotated.
        self.examples: list[Result] | None = None
        # None when standard output belongs to another format.
        self.terminal = Terminal(settings.color) if settings.format == "text" else None
        self._stderr = Terminal(settings.color, sys.stderr)

    def add(self, outcome: Result | InputError, show: bool = True) -> None:
        """Without `show`, a result is only counted, and written to formats other than text."""
        if isinstance(outcome, InputError):
            self.errors.append(outcome)
            text.write_error(self._stderr, outcome)
            return
        self.results.append(outcome)
        for warning in outcome.warnings:
            self.remarks.warn(warning)
        if self.terminal and show:
            text.write_case(self.terminal, outcome, self.settings.verbosity)
            self.terminal.flush()

    def finish(self, interrupted: bool = False, list_names: bool = True) -> int:
        """Returns the exit code."""
        if interrupted:
            self.add(InputError("interrupted; the report has only the cases that were finished"))
        if self.terminal and (self.results or not self.errors):
            text.write_summary(self.terminal, self.results, self.errors, list_names)
        text.write_left_out(self.terminal or self._stderr, self.remarks.left_out)
        for path, form in self.settings.files:
            with atomic_text_file(path) as file:
                self._write(file, form)
        if self.terminal is None:
            self._write(sys.stdout, self.settings.format)
        return INTERRUPTED if interrupted else exit_code((result.status for result in self.results), len(self.errors))

    def _write(self, file: TextIO, form: str) -> None:
        if form in WRITERS:
            writer = import_module(f"hcclcheck.reports.{WRITERS[form]}")
            shown = self.examples if form in ("github", "sarif") and self.examples is not None else self.results
            more = self.more_json if form == "json" else {}
            writer.write(file, shown, self.errors, self.remarks, **more)
            return
        terminal = Terminal("never", file)
        for result in self.results:
            text.write_case(terminal, result, self.settings.verbosity)
        for error in self.errors:
            text.write_error(terminal, error)
        for warning in self.remarks.warnings:
            text.write_warning(terminal, warning)
        text.write_summary(terminal, self.results, self.errors)
        text.write_left_out(terminal, self.remarks.left_out)
