"""`hcclcheck run`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import click

from hcclcheck.api import judge
from hcclcheck.cli import values
from hcclcheck.cli.exits import PASSED, UNUSABLE
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.reporting import Reporter, ReportSettings, judging_options, report_options
from hcclcheck.cli.selection import Selected, Selection, selection_options
from hcclcheck.cli.workers import Shard, ordered_map, worker_options
from hcclcheck.model.collector import collector_paused
from hcclcheck.model.errors import InputError
from hcclcheck.model.options import Options
from hcclcheck.model.result import Result
from hcclcheck.reports.plain import printable

# The cases of one check: one, or under --sequence all.
_Job = list[Selected] | InputError

_EXAMPLES = """\b
Examples:
  hcclcheck run st.log traces/
  ./st_test | hcclcheck run - --filter 'ST_ALL_REDUCE*-*big*'
  hcclcheck run st.log --collective allreduce --count 1024 --dtype fp32 --reduce sum --no-infer
  hcclcheck run ring.yaml --repeat 2 --strict
  hcclcheck run logs/ --params params.yaml --format junit --output report.xml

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
@click.option("--fixes", is_flag=True, help="Look for tested fixes in large traces too, which takes longer.")
@report_options
@worker_options
def command(
    paths: tuple[str, ...],
    selection: Selection,
    no_infer: bool,
    only_list: bool,
    sequence: bool,
    options: Options,
    fixes: bool,
    report: ReportSettings,
    jobs: int,
    shard: Shard | None,
) -> None:
    """Check traces and logs for every schedule.

    PATH is a file, a folder, or - for standard input. The format is told from the content: an HCCL analyzer log, an
    HCCL-VM log or task graph, MSCCL XML, or hcclcheck's own YAML or JSON, each plain or gzipped.
    """
    if shard and sequence:
        raise click.UsageError("--shard cannot be used with --sequence: consecutive calls are checked together")
    cases = _of_shard(selection.cases(paths), shard)
    if only_list:
        raise SystemExit(_list_names(cases))
    reporter = Reporter(report, selection.inputs(paths) if report.output else ())
    check = partial(_check, options=replace(options, infer=not no_infer, fix_any_size=fixes))
    try:
        with ProgressBar() as progress:
            outcomes = ordered_map(check, _jobs(cases, sequence, progress), jobs, _lost)
            with closing(outcomes):
                for outcome in outcomes:
                    with progress.hidden():
                        reporter.add(outcome)
                    progress.update(advance=1)
    except KeyboardInterrupt:
        raise SystemExit(reporter.finish(interrupted=True)) from None
    raise SystemExit(reporter.finish())


def _of_shard(cases: Iterator[Selected | InputError], shard: Shard | None) -> Iterator[Selected | InputError]:
    position = 0
    for case in cases:
        if isinstance(case, InputError) or shard is None or shard.has(position):
            yield case
        position += isinstance(case, Selected)


def _list_names(cases: Iterator[Selected | InputError]) -> int:
    code = PASSED
    for case in cases:
        if isinstance(case, InputError):
            click.echo(f"error: {printable(str(case))}", err=True)
            code = UNUSABLE
        else:
            click.echo(printable(case.name))
    return code


def _jobs(cases: Iterator[Selected | InputError], sequence: bool, progress: ProgressBar) -> Iterator[_Job]:
    calls: list[Selected] = []
    for case in cases:
        if isinstance(case, InputError):
            yield case
        elif sequence:
            calls.append(case)
        else:
            progress.update(case.name)
            yield [case]
    if calls:
        yield calls


def _check(job: _Job, options: Options) -> Result | InputError:
    if isinstance(job, InputError):
        return job
    try:
        with collector_paused():
            return judge([selected.load() for selected in job], options)
    except InputError as error:
        return error.at(job[0].case.file)
    except MemoryError:
        pass
    return InputError(f"{job[0].name}: there is not enough memory to check it", job[0].case.file)


def _lost(job: _Job, cause: str) -> Result | InputError:
    if isinstance(job, InputError):
        return job
    return InputError(f"{job[0].name} was not checked: its worker {cause}", job[0].case.file)
