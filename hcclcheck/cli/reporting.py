"""The flags that say how cases are judged and reported."""

import functools
import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from hcclcheck.base.limits import MAX_REPEAT
from hcclcheck.cli import values
from hcclcheck.reports.reporter import WRITERS, ReportSettings
from hcclcheck.rules.codes import parse_code
from hcclcheck.rules.options import Options

_FORMAT_BY_SUFFIX = {".json": "json", ".xml": "junit"}
_CODES = values.Parsed("code", lambda codes: frozenset(map(parse_code, codes.split(","))))


def judging_options(repeat: int = 1) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds --repeat, with this default, and the other flags of `Options`. Passes them as `options`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_options(
            *,
            repeat: int,
            strict: bool,
            deterministic: bool,
            ignore: Iterable[frozenset[str]],
            fixes: bool,
            **flags: Any,
        ) -> Any:
            options = Options(repeat, strict, deterministic, frozenset().union(*ignore), fix_any_size=fixes)
            return command(options=options, **flags)

        return values.with_options(
            click.option("--repeat", type=click.IntRange(1, MAX_REPEAT), default=repeat, show_default=True, metavar="N",
                         help="Check N calls back to back."),
            click.option("--strict", is_flag=True, help="Make warnings errors."),
            click.option("--deterministic", is_flag=True, help="Require the same floating-point bits on every rank."),
            click.option("--ignore", type=_CODES, multiple=True, help="Do not report this code. May be repeated."),
            click.option("--fixes", is_flag=True, help="Search for fixes in large traces too. It takes longer."),
        )(with_options)  # fmt: skip

    return decorate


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
        click.option("--format", "output_format", type=click.Choice(["text", *WRITERS]),
                     help="The form of the report. By default json for FILE.json, junit for FILE.xml, else text."),
        click.option("-o", "--output", metavar="FILE", help="Write the report there, and the text to the terminal."),
        values.color_option,
        click.option("-v", "--verbose", is_flag=True, help="Show whole witnesses and task counts."),
        click.option("-q", "--quiet", is_flag=True, help="Leave out the cases that pass with no warning."),
    )(with_report)  # fmt: skip
