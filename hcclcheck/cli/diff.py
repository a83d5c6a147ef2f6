"""`hcclcheck diff`."""

import sys

import click

from hcclcheck.base.errors import InputError
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.algorithms import algorithm_options
from hcclcheck.cli.keywords import KeepsFlags
from hcclcheck.compare.cases import compare_cases
from hcclcheck.compare.report import comparison_json, comparison_text, summary_text
from hcclcheck.compare.result import Comparison
from hcclcheck.reports.exits import exit_code
from hcclcheck.reports.json_report import report_json
from hcclcheck.reports.terminal import Terminal
from hcclcheck.reports.text import write_error
from hcclcheck.sweep.choosing import every_call

_EXAMPLES = """\b
Examples:
  hcclcheck diff old_operator/ new_operator/
  hcclcheck diff before.log after.log
  hcclcheck diff st.log port.yaml --filter '*.ring_8'
  hcclcheck gen allgather --ranks 8 | hcclcheck diff ring.yaml -

\b
Exit codes: 0 same, 1 different, 2 wrong usage or unreadable file, 3 inconclusive.
"""


@click.command(cls=KeepsFlags, epilog=_EXAMPLES)
@click.argument("a")
@click.argument("b")
@algorithm_options(every_call)
@values.text_or_json_option
@values.color_option
@click.option("-v", "--verbose", is_flag=True, help="Show all differences, and whole call stacks.")
def command(a: str, b: str, selection: Selection, output_format: str, color: str, verbose: bool) -> None:
    """Tell whether two traces have the same tasks.

    A and B are files or folders in any formats. Cases are paired by name, or directly if each side has one. The names
    of side streams and notifies do not count. Moves, and which post each wait takes, do.

    A and B may be algorithms, as for sweep. Then every call of their sweeps is compared.
    This runs your code, with your rights and with no sandbox.
    """
    if a == b == "-":
        raise click.UsageError("only one of A and B can be standard input")
    terminal = Terminal(color)
    cases: list[Comparison] = []
    errors: list[InputError] = []
    for item in compare_cases(selection.cases([a]), selection.cases([b])):
        if isinstance(item, InputError):
            errors.append(item)
            write_error(Terminal(color, sys.stderr), item)
            continue
        cases.append(item)
        if output_format == "text":
            terminal.lines(comparison_text(item, verbose))
    if output_format == "json":
        click.echo(report_json(map(comparison_json, cases), errors))
    elif len(cases) > 1:
        terminal.line(summary_text(cases))
    statuses = ("failed" if case.status == "different" else case.status for case in cases)
    raise SystemExit(exit_code(statuses, len(errors)))
