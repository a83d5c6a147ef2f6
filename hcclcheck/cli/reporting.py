"""The flags that say how cases are judged and reported, and the reporter that follows them."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TextIO

import click

from hcclcheck.cli import values
from hcclcheck.cli.exits import INTERRUPTED, exit_code
from hcclcheck.cli.report_files import check_report_file
from hcclcheck.model.codes import parse_code
from hcclcheck.model.errors import InputError
from hcclcheck.model.limits import MAX_REPEAT
from hcclcheck.model.options import Options
from hcclcheck.model.result import Result
from hcclcheck.reports import text
from hcclcheck.reports.terminal import Terminal
from hcclcheck.writers.atomic import atomic_text_file

_FORMAT_BY_SUFFIX = {".json": "json", ".xml": "junit"}
_WRITERS = {"json": "json_report", "junit": "junit", "github": "github"}
_CODES = values.Parsed("code", lambda codes: frozenset(map(parse_code, codes.split(","))))


def judging_options(repeat: int = 1) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds --repeat (with this default), --strict, --deterministic and --ignore, and passes them as `options`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_options(
            *, repeat: int, strict: bool, deterministic: bool, ignore: Iterable[frozenset[str]], **flags: Any
        ) -> Any:
            return command(options=Options(repeat, strict, deterministic, frozenset().union(*ignore)), **flags)

        return values.with_options(
            click.option("--repeat", type=click.IntRange(1, MAX_REPEAT), default=repeat, show_default=True, metavar="N",
                         help="Check N calls back to back."),
            click.option("--strict", is_flag=True, help="Make warnings errors."),
            click.option("--deterministic", is_flag=True, help="Require the same floating-point bits on every rank."),
            click.option("--ignore", type=_CODES, multiple=True, help="Do not report this code. May be repeated."),
        )(with_options)  # fmt: skip

    return decorate


@dataclass(frozen=True)
class ReportSettings:
    format: str = "text"
    output: str | None = None
    color: str = "auto"
    verbosity: int = 0


def report_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --format, --output, --color, -v and -q, and passes them as `report`."""

    @functools.wraps(command)
    def with_report(
        *, output_format: str | None, output: str | None, color: str, verbose: bool, quiet: bool, **flags: Any
    ) -> Any:
        output_format = output_format or _FORMAT_BY_SUFFIX.get(os.path.splitext(output or "")[1].lower(), "text")
        return command(
            report=ReportSettings(output_format, None if output == "-" else output, color, verbose - quiet), **flags
        )

    return values.with_options(
        click.option("--format", "output_format", type=click.Choice(["text", *_WRITERS]),
                     help="The form of the report. By default json for FILE.json, junit for FILE.xml, else text."),
        click.option("-o", "--output", metavar="FILE", help="Write the report there, and the text to the terminal."),
        values.color_option,
        click.option("-v", "--verbose", is_flag=True, help="Show whole witnesses and task counts."),
        click.option("-q", "--quiet", is_flag=True, help="Show only the cases that do not pass, and the summary."),
    )(with_report)  # fmt: skip


class Reporter:
    """Prints each result as it comes, and the summary and the chosen format at the end."""

    def __init__(self, settings: ReportSettings, inputs: Sequence[str] = ()) -> None:
        self.settings = settings
        self.results: list[Result] = []
        self.errors: list[InputError] = []
        self.more_json: dict[str, Any] = {}
        # Results that stand for all with the same faults. Without them, each result is annotated.
        self.examples: list[Result] | None = None
        # None when standard output belongs to another format.
        self.terminal = Terminal(settings.color) if settings.format == "text" or settings.output else None
        self._stderr = Terminal(settings.color, sys.stderr)
        if settings.output:
            check_report_file(settings.output, inputs)

    def add(self, outcome: Result | InputError, show: bool = True) -> None:
        """Without `show`, a result is only counted, and written to formats other than text."""
        if isinstance(outcome, InputError):
            self.errors.append(outcome)
            text.write_error(self._stderr, outcome)
            return
        self.results.append(outcome)
        if self.terminal and show:
            text.write_case(self.terminal, outcome, self.settings.verbosity)
            self.terminal.flush()

    def finish(self, interrupted: bool = False, list_names: bool = True) -> int:
        """Returns the exit code."""
        if interrupted:
            self.add(InputError("interrupted; the report has only the cases that were finished"))
        if self.terminal and (self.results or not self.errors):
            text.write_summary(self.terminal, self.results, self.errors, list_names)
        if self.settings.output:
            with atomic_text_file(self.settings.output) as file:
                self._write(file)
        elif self.terminal is None:
            self._write(sys.stdout)
        return INTERRUPTED if interrupted else exit_code((result.status for result in self.results), len(self.errors))

    def _write(self, file: TextIO) -> None:
        if self.settings.format in _WRITERS:
            writer = import_module(f"hcclcheck.reports.{_WRITERS[self.settings.format]}")
            shown = self.examples if self.settings.format == "github" and self.examples is not None else self.results
            writer.write(file, shown, self.errors, **self.more_json if self.settings.format == "json" else {})
            return
        terminal = Terminal("never", file)
        for result in self.results:
            text.write_case(terminal, result, self.settings.verbosity)
        for error in self.errors:
            text.write_error(terminal, error)
        text.write_summary(terminal, self.results, self.errors)
