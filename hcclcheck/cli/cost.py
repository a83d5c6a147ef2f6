"""`hcclcheck cost`."""

from contextlib import ExitStack

import click

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.cli import values
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.readable import readable
from hcclcheck.cli.selection import selection_options
from hcclcheck.cost.estimate import Estimate, estimate
from hcclcheck.cost.json_form import estimate_json
from hcclcheck.cost.network_file import read_speeds
from hcclcheck.cost.perfetto import PerfettoWriter
from hcclcheck.cost.text import comparison_text, estimate_text
from hcclcheck.reports.exits import exit_code
from hcclcheck.reports.files import check_report_file
from hcclcheck.reports.json_report import report_json
from hcclcheck.reports.terminal import Terminal
from hcclcheck.selection import Selection
from hcclcheck.writers.atomic import atomic_text_file

_EXAMPLES = """\b
Examples:
  hcclcheck cost ring.yaml --topology 2x8
  hcclcheck cost ring.yaml nhr.yaml --network cluster.yaml -q
  hcclcheck cost st.log --filter '*.two_shot' --waste --perfetto two_shot.json

\b
Each case is checked too, and the exit codes are those of run.
"""


@click.command(epilog=_EXAMPLES)
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@selection_options
@values.network_option
@click.option(
    "--waste/--no-waste", default=None,
    help="Try every critical handshake, however long it takes, or look for no waste. By default the search is short.",
)  # fmt: skip
@click.option("--perfetto", metavar="FILE", help="Write the timeline in Chrome's trace event format.")
@values.text_or_json_option
@values.color_option
@click.option("-v", "--verbose", is_flag=True, help="Show the whole critical path and all waste.")
@click.option("-q", "--quiet", is_flag=True, help="Show only the table of all cases.")
def command(
    paths: tuple[str, ...], selection: Selection, network: str | None, waste: bool | None, perfetto: str | None,
    output_format: str, color: str, verbose: bool, quiet: bool,
) -> None:  # fmt: skip
    """Estimate an algorithm's time, and show what holds it up.

    The model has not been compared with hardware, and its default speeds are only illustrative.
    """
    if perfetto == "-":
        raise click.UsageError("--perfetto needs the name of a file, since the estimate goes to standard output")
    speeds, terminal = read_speeds(network), Terminal(color)
    estimates: list[Estimate] = []
    errors: list[InputError] = []
    with ExitStack() as stack:
        timeline = None
        if perfetto is not None:
            check_report_file(perfetto, [*selection.inputs(paths), *filter(None, [network])])
            timeline = PerfettoWriter(stack.enter_context(atomic_text_file(perfetto)))
        progress = stack.enter_context(ProgressBar(label="timing"))
        for trace in readable(selection.traces(paths), errors, progress, color):
            with collector_paused():
                found, facts, timing = estimate(trace, speeds, waste)
            if timeline and timing:
                timeline.add(facts, timing)
            if output_format == "text" and not quiet:
                with progress.hidden():
                    terminal.lines([*[()] * bool(estimates), *estimate_text(found, verbose)])
            estimates.append(found)
            progress.update(advance=1)
        if timeline and all(found.seconds is None for found in estimates):
            raise InputError("no case could be timed, so it was not written", perfetto)
        if timeline:
            timeline.close()
    if output_format == "json":
        click.echo(report_json(map(estimate_json, estimates), errors))
    elif len(estimates) > (0 if quiet else 1):
        terminal.lines([*[()] * (not quiet), *comparison_text(estimates)])
    raise SystemExit(exit_code((found.result.status for found in estimates), len(errors)))
