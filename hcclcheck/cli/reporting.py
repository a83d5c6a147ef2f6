"""The flags that say how cases are judged and reported."""

import functools
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import click

from hcclcheck.base.limits import MAX_REPEAT
from hcclcheck.cli import values
from hcclcheck.reports.reporter import WRITERS, ReportFile, ReportSettings
from hcclcheck.rules.codes import parse_code
from hcclcheck.rules.options import Options

_FORMAT_BY_SUFFIX = {".json": "json", ".xml": "junit", ".sarif": "sarif"}
_CODES = values.Parsed("code", lambda codes: frozenset(map(parse_code, codes.split(","))))

baseline_option = click.option(
    "--baseline", metavar="REPORT.json",
    help="The faults that this earlier JSON report has are shown as known, and fail no case.",
)  # fmt: skip


def judging_options(repeat: int = 1) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds --repeat, with this default, and the other flags of `Options`. Passes them as `options`.

    --baseline and --no-infer go into `options` too, for a command that has them.
    """

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_options(
            *, repeat: int, strict: bool, deterministic: bool, ignore: Iterable[frozenset[str]], fixes: bool | None,
            limits: str | None, baseline: str | None = None, no_infer: bool = False, **flags: Any,
        ) -> Any:  # fmt: skip
            if fixes is None and os.environ.get("HCCLCHECK_NO_FIXES", "").lower() not in ("", "0", "false", "no"):
                fixes = False
            options = Options(
                repeat=repeat,
                strict=strict,
                deterministic=deterministic,
                ignore=frozenset().union(*ignore),
                infer=not no_infer,
                fixes=fixes is not False,
                fix_any_size=bool(fixes),
            )
            if limits is not None:
                from hcclcheck.readers.limits_file import read_limits

                options = replace(options, limits=read_limits(limits))
            if baseline is not None:
                from hcclcheck.readers.baseline_file import read_baseline

                options = replace(options, baseline=read_baseline(baseline))
            return command(options=options, **flags)

        return values.with_options(
            click.option("--repeat", type=click.IntRange(1, MAX_REPEAT), default=repeat, show_default=True, metavar="N",
                         help="Check N calls back to back."),
            click.option("--strict", is_flag=True, help="Make warnings errors."),
            click.option("--deterministic", is_flag=True, help="Require the same floating-point bits on every rank."),
            click.option("--ignore", type=_CODES, multiple=True, help="Do not report this code. May be repeated."),
            click.option("--limits", metavar="FILE|NAME",
                         help="What the device allows: YAML, ascend950, ascend950-ccu-ms, toolkit-9.1.0 or contest."),
            click.option("--fixes/--no-fixes", default=None,
                         help="Search for fixes in large traces too, or in none, as with HCCLCHECK_NO_FIXES=1."),
        )(with_options)  # fmt: skip

    return decorate


def report_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --format, --output, --color, -v and -q, and passes them as `report`."""

    @functools.wraps(command)
    def with_report(
        *, output_format: str | None, outputs: tuple[str, ...], color: str, verbose: bool, quiet: bool, **flags: Any
    ) -> Any:
        paths = [path for path in dict.fromkeys(outputs) if path != "-"]
        if len(outputs) == len(paths) == 1:
            # With one file, --format is that file's.
            printed, files = "text", [ReportFile(paths[0], output_format or _format_of(paths[0]))]
        else:
            printed, files = output_format or "text", [ReportFile(path, _format_of(path)) for path in paths]
        return command(report=ReportSettings(printed, files, color, verbose - quiet), **flags)

    return values.with_options(
        click.option("--format", "output_format", type=click.Choice(["text", *WRITERS]),
                     help="The form of the report. By default after the name: FILE.json, .xml, .sarif, else text."),
        click.option("-o", "--output", "outputs", metavar="FILE", multiple=True,
                     help="Write the report there. With several files, --format is for standard output."),
        values.color_option,
        click.option("-v", "--verbose", is_flag=True, help="Show whole witnesses and task counts."),
        click.option("-q", "--quiet", is_flag=True, help="Leave out the cases that pass with no warning."),
    )(with_report)  # fmt: skip


def _format_of(path: str) -> str:
    return _FORMAT_BY_SUFFIX.get(os.path.splitext(path.lower().removesuffix(".gz"))[1], "text")
