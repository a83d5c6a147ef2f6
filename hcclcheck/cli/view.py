"""`hcclcheck view`."""

from typing import Any

import click

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.phrases import plural
from hcclcheck.cases.checking import Checked
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.algorithms import algorithm_options, open_algorithm
from hcclcheck.cli.keywords import KeepsFlags
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.readable import readable
from hcclcheck.cli.reporting import judging_options
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.network_file import read_speeds
from hcclcheck.reports.exits import exit_code
from hcclcheck.rules.options import Options
from hcclcheck.subjects.opening import names_an_algorithm
from hcclcheck.sweep.choosing import smallest_failing
from hcclcheck.view.case_data import case_data, checked_data
from hcclcheck.view.page import page
from hcclcheck.writers.atomic import whole_output

MAX_PAGE_TASKS = 2_000_000

_EXAMPLES = """\b
Examples:
  hcclcheck view my_allreduce/
  hcclcheck view st.log -o report.html
  hcclcheck view ring.yaml --repeat 2 --topology 2x8 --network cluster.yaml -o ring.html

\b
The exit code is 0 whatever the verdicts are, or 2 if a file cannot be read.
"""


@click.command(cls=KeepsFlags, epilog=_EXAMPLES)
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", default="report.html", show_default=True, help="The page to write.")
@algorithm_options(None)
@values.no_infer_option
@judging_options()
@values.network_option
def command(paths: tuple[str, ...], output: str, selection: Selection, options: Options, network: str | None) -> None:
    """Write a page with the timeline, the faults and the buffers.

    It is one HTML file that needs no server and no network.

    FILE may be an algorithm, as for sweep. Then the page shows its smallest case that fails.
    This runs your code, with your rights and with no sandbox.
    """
    speeds = read_speeds(network)
    algorithms = list(filter(names_an_algorithm, paths))
    cases = [_of_algorithm(path, speeds) for path in algorithms]
    errors: list[InputError] = []
    tasks = 0
    with ProgressBar() as progress, collector_paused():
        for trace in readable(selection.traces(path for path in paths if path not in algorithms), errors, progress):
            tasks += trace.task_count * options.repeat
            if tasks > MAX_PAGE_TASKS:
                raise InputError(
                    f"the page would pass the limit of {MAX_PAGE_TASKS:,} tasks; choose cases with --filter"
                )
            cases.append(case_data(trace, options, speeds))
            progress.update(trace.name, advance=1)
    if cases:
        with whole_output(output) as file:
            file.write(page(cases, errors))
    if cases and output != "-":
        failed = sum(case["status"] == "failed" for case in cases)
        values.tell(f"wrote {plural(len(cases), 'case')} to {output}; {failed} failed")
    raise SystemExit(exit_code((), len(errors)))


def _of_algorithm(path: str, speeds: Speeds) -> dict[str, Any]:
    from hcclcheck.source_fixes.fixer import with_source_fix

    request, subject = open_algorithm(path)
    with ProgressBar(label="sweeping"):
        combination = smallest_failing(request, subject)
        checked = combination.checked(request.options)
        if len(checked.facts.graph.tasks) > MAX_PAGE_TASKS:
            raise InputError(f"{combination.name} passes the limit of {MAX_PAGE_TASKS:,} tasks for a page", path)
        result = with_source_fix(request, combination, checked.result)
    # The advice may have put the diagnostics in another order.
    fingerprints = [diagnostic.fingerprints for diagnostic in checked.result.diagnostics]
    described = dict(zip(fingerprints, checked.described, strict=True))
    advised = Checked(result, checked.facts, [described[diagnostic.fingerprints] for diagnostic in result.diagnostics])
    return checked_data(advised, request.options, speeds)
