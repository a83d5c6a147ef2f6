"""`hcclcheck cost`."""

from contextlib import closing

import click

from hcclcheck.base.errors import InputError
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.algorithms import algorithm_options
from hcclcheck.cli.keywords import KeepsFlags
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.readable import readable
from hcclcheck.cost.network_file import read_speeds
from hcclcheck.cost.report import CostReport, estimates
from hcclcheck.reports.terminal import Terminal
from hcclcheck.sweep.choosing import typical_call

_EXAMPLES = """\b
Examples:
  hcclcheck cost my_allreduce/ --topology 2x8 --size 512KiB
  hcclcheck cost ring.yaml --topology 2x8 --network ascend950
  hcclcheck cost ring.yaml nhr.yaml --network cluster.yaml -q
  hcclcheck cost st.log --filter '*.two_shot' --waste --perfetto two_shot.json

\b
Each case is checked too, and the exit codes are those of run.
"""


@click.command(cls=KeepsFlags, epilog=_EXAMPLES)
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@algorithm_options(typical_call)
@values.network_option
@click.option(
    "--waste/--no-waste", default=None,
    help="Search for waste in full, however long it takes, or not at all. By default the search is short.",
)  # fmt: skip
@click.option("--perfetto", metavar="FILE", help="Write the timeline in Chrome's trace event format.")
@values.text_or_json_option
@values.color_option
@click.option("-v", "--verbose", is_flag=True, help="Show each task of the critical path, and all waste.")
@click.option("-q", "--quiet", is_flag=True, help="Show only the table of all cases.")
def command(
    paths: tuple[str, ...], selection: Selection, network: str | None, waste: bool | None, perfetto: str | None,
    output_format: str, color: str, verbose: bool, quiet: bool,
) -> None:  # fmt: skip
    """Estimate an algorithm's time, and show what holds it up.

    The model has not been compared with hardware, and its default speeds are only illustrative.

    FILE may be an algorithm, as for sweep. By default it is called on the most ranks that it accepts, with 512 MiB.
    This runs your code, with your rights and with no sandbox.
    """
    if perfetto == "-":
        raise click.UsageError("--perfetto needs the name of a file, since the estimate goes to standard output")
    speeds = read_speeds(network)
    report = CostReport(Terminal(color), as_json=output_format == "json", verbose=verbose, quiet=quiet)
    errors: list[InputError] = []
    with ProgressBar(label="timing") as progress:
        traces = readable(selection.traces(paths), errors, progress, color)
        with closing(estimates(traces, speeds, waste, perfetto)) as timed:
            for estimate in timed:
                with progress.hidden():
                    report.add(estimate)
                progress.update(advance=1)
    raise SystemExit(report.finish(errors))
