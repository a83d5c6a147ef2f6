"""`hcclcheck sweep`."""

from contextlib import ExitStack, closing
from dataclasses import replace

import click

from hcclcheck.base.errors import InputError
from hcclcheck.cli.operators import open_subjects
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.reporting import report_options
from hcclcheck.cli.sweep_flags import sweep_options
from hcclcheck.generate.user_code import explain_user_error
from hcclcheck.reports.plain import printable
from hcclcheck.reports.reporter import Reporter, ReportSettings
from hcclcheck.sweep.report import SweepReport
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.session import Session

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

    The listed values are crossed, and each call is made twice in a row. Every axis that you do not name gets a few
    more cases, unless you name a count or a size. Equal failures are shown once; -v shows every combination.
    """
    if not algorithms and not request.collectives:
        raise click.UsageError("name an algorithm or a --collective; `hcclcheck gen --list` shows the built-in ones")
    request = replace(request, options=replace(request.options, lists_hidden=report.has_json))
    reporter = Reporter(report)
    try:
        subjects = open_subjects(algorithms, request.settings)
        if only_list:
            for name in [combination.name for stage in request.stages(subjects) for combination in stage]:
                click.echo(printable(name))
            return
        interrupted = _sweep(Session(request, subjects), reporter)
    except InputError as error:
        reporter.add(error)
        explain_user_error(error)
        raise SystemExit(reporter.finish()) from None
    raise SystemExit(reporter.finish(interrupted, list_names=report.verbosity > 0))


def _sweep(session: Session, reporter: Reporter) -> bool:
    """Returns whether it was interrupted."""
    report, interrupted = SweepReport(reporter, session), False
    report.start()
    with ExitStack() as stack:
        watches = [stack.enter_context(subject.watched(session.request.grid.options)) for subject in session.subjects]
        try:
            with ProgressBar() as progress, closing(session.run()) as steps:
                for step in steps:
                    with progress.hidden():
                        report.show(step)
                    progress.update(step.combination.name, advance=1, total=session.planned)
        except KeyboardInterrupt:
            interrupted = True
        report.finish([] if interrupted else [unseen() for unseen in watches])
    return interrupted
