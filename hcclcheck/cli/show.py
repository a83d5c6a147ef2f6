"""`hcclcheck show`."""

import sys
from typing import Any

import click

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import parse_number
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.selection import selection_options
from hcclcheck.cli.values import PLACE
from hcclcheck.generate.axes import parse_list
from hcclcheck.queries.places import Place
from hcclcheck.reports.exits import exit_code
from hcclcheck.reports.json_report import report_json
from hcclcheck.reports.show import show_case
from hcclcheck.reports.terminal import Terminal
from hcclcheck.reports.text import write_error

_RANKS = values.Parsed("ranks", lambda text: parse_list(text, parse_number))
_EXAMPLES = """\b
Examples:
  hcclcheck show st.log --filter '*.one_shot'
  hcclcheck show ring.yaml --blocks
  hcclcheck show ring.yaml --blocks --after 0:1:7
  hcclcheck show st.log --memory
  hcclcheck show st.log --address 0x30000000190
"""


@click.command(epilog=_EXAMPLES)
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--rank", "shown", type=_RANKS, metavar="N,...", help="Only these ranks, as in 0 or 0-3,8.")
@click.option("--blocks", is_flag=True, help="What each buffer holds at the end, in place of the tasks.")
@click.option("--after", type=PLACE, help="The blocks once this task, and all before it, have run.")
@click.option("--memory", is_flag=True, help="The virtual address of each buffer.")
@click.option("--address", type=values.NUMBER, metavar="0x...", help="The byte at an address of an HCCL error line.")
@selection_options
@values.text_or_json_option
@values.color_option
def command(
    paths: tuple[str, ...], blocks: bool, after: Place | None, memory: bool, address: int | None,
    shown: list[int] | None, selection: Selection, output_format: str, color: str,
) -> None:  # fmt: skip
    """Print a trace's tasks, its buffers' contents or its addresses.

    Nothing is judged: the exit code is 0, or 2 if a file cannot be read.
    """
    terminal = Terminal(color) if output_format == "text" else None
    cases: list[dict[str, Any]] = []
    errors: list[InputError] = []
    for trace in selection.traces(paths):
        try:
            if isinstance(trace, InputError):
                raise trace
            with collector_paused():
                cases.append(show_case(trace, terminal, blocks or after is not None, after, memory, address, shown))
        except InputError as error:
            errors.append(error)
            write_error(Terminal(color, sys.stderr), error)
    if terminal is None:
        click.echo(report_json(cases, errors))
    raise SystemExit(exit_code((), len(errors)))
