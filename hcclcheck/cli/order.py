"""`hcclcheck order`."""

import click

from hcclcheck.base.collector import collector_paused
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.selection import selection_options
from hcclcheck.cli.values import PLACE
from hcclcheck.engine import analyse
from hcclcheck.queries.ordering import order_of
from hcclcheck.queries.places import Place, find_task
from hcclcheck.reports.answers import ordering_json, ordering_text
from hcclcheck.reports.plain import json_text
from hcclcheck.reports.terminal import Terminal

_EXAMPLES = """\b
Examples:
  hcclcheck order ring.yaml 0:0:3 1:0:5
  hcclcheck order ring.yaml 0:0:3 1:0:0@2     the second task is in the next call
"""


@click.command(epilog=_EXAMPLES)
@click.argument("path", metavar="FILE")
@click.argument("first", type=PLACE, metavar="RANK:STREAM:INDEX")
@click.argument("second", type=PLACE, metavar="RANK:STREAM:INDEX")
@selection_options
@values.text_or_json_option
@values.color_option
@click.option("-v", "--verbose", is_flag=True, help="Show the whole of a long chain.")
def command(
    path: str, first: Place, second: Place, selection: Selection, output_format: str, color: str, verbose: bool
) -> None:
    """Show the posts and waits that order two tasks, or that none do.

    "rank 0 stream 1 #7" of a diagnostic is 0:1:7. The exit code is 0 whatever the answer is.
    """
    with collector_paused():
        facts = analyse(*[selection.only_trace(path)] * (max(first.call, second.call) + 1))
        ordering = order_of(facts, find_task(facts, first), find_task(facts, second))
    if output_format == "json":
        click.echo(json_text({"version": 1, **ordering_json(ordering)}))
    else:
        Terminal(color).lines(ordering_text(ordering, verbose))
