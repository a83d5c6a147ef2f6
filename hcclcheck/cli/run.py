"""`hcclcheck run`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import click

from hcclcheck.base.errors import InputError
from hcclcheck.base.workers import Shard
from hcclcheck.cases.batch import check_all, jobs_of, of_shard
from hcclcheck.cases.selection import Selected, Selection
from hcclcheck.cli import values
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.reporting import baseline_option, judging_options, report_options
from hcclcheck.cli.selection import selection_options
from hcclcheck.cli.workers import worker_options
from hcclcheck.reports.exits import PASSED, UNUSABLE
from hcclcheck.reports.plain import printable
from hcclcheck.reports.reporter import Reporter, ReportSettings
from hcclcheck.rules.options import Options

_EXAMPLES = """\b
Examples:
  hcclcheck run st.log traces/
  ./st_test | hcclcheck run - --filter 'ST_ALL_REDUCE*-*big*'
  hcclcheck run st.log --collective allreduce --count 1024 --dtype fp32 --reduce sum --no-infer
  hcclcheck run ring.yaml --repeat 2 --strict
  hcclcheck run logs/ --params params.yaml --no-infer --baseline known.json -o report.json -o report.xml

\b
Exit codes: 0 passed, 1 failed, 2 wrong usage or unreadable file, 3 inconclusive.
"""


@click.command(epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@selection_options
@values.no_infer_option
@click.option("--list", "only_list", is_flag=True, help="Print the names of the selected cases.")
@click.option("--sequence", is_flag=True, help="Check the selected cases as consecutive calls.")
@judging_options()
@baseline_option
@click.option("--save-params", metavar="FILE", help="Add the parameters of new cases to it, for --params.")
@report_options
@worker_options(jobs=1)
def command(
    paths: tuple[str, ...],
    selection: Selection,
    only_list: bool,
    sequence: bool,
    options: Options,
    save_params: str | None,
    report: ReportSettings,
    jobs: int,
    shard: Shard | None,
) -> None:
    """Check traces and logs for every schedule.

    PATH is a file, a folder, or - for standard input. The format is detected from the content: an HCCL analyzer log, an
    HCCL-VM log or task graph, MSCCL XML, or hcclcheck's own YAML or JSON, each plain or gzipped.
    """
    if shard and sequence:
        raise click.UsageError("--shard cannot be used with --sequence: consecutive calls are checked together")
    if save_params and sequence:
        raise click.UsageError("--save-params cannot be used with --sequence: it saves each case on its own")
    outputs = [file.path for file in report.files] + ([save_params] if save_params else [])
    cases = of_shard(selection.cases(paths, outputs), shard)
    if only_list:
        raise SystemExit(_list_names(cases))
    saved = None
    if save_params:
        from hcclcheck.cases.saved_params import SavedParams

        saved = SavedParams(save_params)
    reporter = Reporter(report, selection.remarks)
    options = replace(options, lists_hidden=report.has_json)
    try:
        with ProgressBar() as progress:
            outcomes = check_all(jobs_of(cases, sequence, progress.update), options, jobs)
            with closing(outcomes):
                for _, outcome in outcomes:
                    with progress.hidden():
                        reporter.add(outcome)
                    progress.update(advance=1)
    except KeyboardInterrupt:
        raise SystemExit(reporter.finish(interrupted=True)) from None
    for warning in saved.add(reporter.results) if saved else ():
        selection.remarks.warn(warning)
    raise SystemExit(reporter.finish())


def _list_names(cases: Iterator[Selected | InputError]) -> int:
    code = PASSED
    for case in cases:
        if isinstance(case, InputError):
            click.echo(f"error: {printable(str(case))}", err=True)
            code = UNUSABLE
        else:
            click.echo(printable(case.name))
    return code
