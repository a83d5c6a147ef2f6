"""`hcclcheck why`."""

import click

from hcclcheck.base.collector import collector_paused
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.algorithms import algorithm_options
from hcclcheck.cli.keywords import KeepsFlags
from hcclcheck.cli.values import PLACE
from hcclcheck.engine import analyse
from hcclcheck.queries.places import Place, one_call_task
from hcclcheck.queries.provenance import provenance
from hcclcheck.reports.answers import provenance_json, provenance_text
from hcclcheck.reports.plain import json_text
from hcclcheck.reports.terminal import Terminal
from hcclcheck.sweep.choosing import one_failing_call

_EXAMPLES = """\b
Examples:
  hcclcheck why ring.yaml --rank 0 --buffer output --offset 0x100
  hcclcheck why st.log --filter '*.one_shot' --rank 2 --buffer ccl --offset 0 --after 2:1:7
"""


@click.command(cls=KeepsFlags, epilog=_EXAMPLES)
@click.argument("path", metavar="FILE")
@click.option("--rank", type=values.NUMBER, required=True, help="Whose buffer.")
@click.option("--buffer", metavar="NAME", default="output", show_default=True, help="input, output, ccl, ...")
@click.option("--offset", type=values.NUMBER, default=0, show_default=True, help="A byte of it.")
@click.option("--after", type=PLACE, help="Once this task, and all before it, have run. By default at the end.")
@algorithm_options(one_failing_call)
@values.text_or_json_option
@values.color_option
@click.option("-v", "--verbose", is_flag=True, help="Show the whole of a large tree.")
def command(
    path: str, rank: int, buffer: str, offset: int, after: Place | None, selection: Selection, output_format: str,
    color: str, verbose: bool,
) -> None:  # fmt: skip
    """Trace some bytes back to the inputs.

    It shows the tree of moves that produced them, and what overwrote what.

    FILE may be an algorithm, as for sweep. Then it is about the smallest call that fails.
    This runs your code, with your rights and with no sandbox.
    """
    with collector_paused():
        facts = analyse(selection.only_trace(path))
        story = provenance(facts, rank, buffer, offset, one_call_task(facts, after))
    if output_format == "json":
        click.echo(json_text({"version": 1, **provenance_json(story)}))
    else:
        Terminal(color).lines(provenance_text(story, verbose))
