"""`hcclcheck sweep`."""

from contextlib import closing
from dataclasses import replace

import click

from hcclcheck.base.errors import InputError
from hcclcheck.cases.batch import check_all
from hcclcheck.cli.operators import open_subjects
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.reporting import report_options
from hcclcheck.cli.sweep_flags import sweep_options
from hcclcheck.generate.user_code import explain_user_error
from hcclcheck.reports.plain import printable
from hcclcheck.reports.reporter import Reporter, ReportSettings
from hcclcheck.sweep.report import report_costs, report_machine, report_sweep
from hcclcheck.sweep.request import Request

_EXAMPLES = """\b
Examples:
  hcclcheck sweep my_allreduce/
  hcclcheck sweep my_allreduce/ --topology 2x8 --size 400MiB+4 -D TILE=4096
  hcclcheck sweep my_algo.py:ring --collective allgather
  hcclcheck sweep my_algo.py:tree --collective broadcast --topology 4,2x8,8+4 --root all
  hcclcheck sweep nhr ring --collective allreduce --topology 1-17 --count 0,1,1000 --strict
  hcclcheck sweep --collective allreduce --topology 2x8 --cost

\b
Exit codes: 0 passed, 1 failed, 2 wrong usage or an algorithm that cannot be built, 3 inconclusive.
"""


@click.command(epilog=_EXAMPLES)
@click.argument("algorithms", nargs=-1, metavar="ALGORITHM...")
@sweep_options
@click.option("--list", "only_list", is_flag=True, help="Print the names of the selected combinations.")
@report_options
def command(algorithms: tuple[str, ...], request: Request, only_list: bool, report: ReportSettings) -> None:
    """Check an algorithm at many sizes and topologies.

    ALGORITHM is the folder of a C++ operator, file.py:function, or the name of a built-in one. With none, all built-in
    algorithms of --collective are checked. Your code is run with your rights and with no sandbox.

    Every combination of the listed values is built and checked, twice in a row. Equal failures are shown
    once, at their smallest combination; -v shows every combination.
    """
    if not algorithms and not request.collectives:
        raise click.UsageError("name an algorithm or a --collective; `hcclcheck gen --list` shows the built-in ones")
    reporter = Reporter(report)
    try:
        subjects = open_subjects(algorithms, request.settings)
        selected = request.select(subjects)
    except InputError as error:
        reporter.add(error)
        explain_user_error(error)
        raise SystemExit(reporter.finish()) from None
    if only_list:
        for combination in selected:
            click.echo(printable(combination.name))
        return
    options = replace(request.options, lists_hidden=report.has_json)
    outcomes = []
    interrupted = False
    try:
        with ProgressBar(len(selected)) as progress, closing(check_all(selected, options, request.workers)) as work:
            for combination, outcome in zip(selected, work, strict=False):
                outcomes.append((combination, outcome))
                progress.update(combination.name, advance=1)
    except KeyboardInterrupt:
        interrupted = True
    for machine in dict.fromkeys(subject.machine for subject in subjects if subject.machine):
        report_machine(reporter, machine)
    report_sweep(reporter, outcomes)
    if request.speeds:
        report_costs(reporter, outcomes, request.speeds)
    raise SystemExit(reporter.finish(interrupted, list_names=report.verbosity > 0))
