"""`hcclcheck sweep`."""

import functools
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import parse_number
from hcclcheck.base.workers import Shard
from hcclcheck.cli import values
from hcclcheck.cli.call_values import uneven_options
from hcclcheck.cli.operators import operator_options, prepare_all
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.reporting import baseline_option, judging_options, report_options
from hcclcheck.cli.workers import worker_options
from hcclcheck.generate.axes import UNEVEN_KEYS, parse_list, parse_roots
from hcclcheck.generate.sizes import parse_size
from hcclcheck.generate.user_code import explain_user_error
from hcclcheck.model.params import Params
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import parse_collective, parse_dtype, parse_operator
from hcclcheck.record.settings import Settings
from hcclcheck.reports.plain import printable
from hcclcheck.reports.reporter import Reporter, ReportSettings
from hcclcheck.rules.options import Options

if TYPE_CHECKING:
    from hcclcheck.sweep.grid import Grid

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


def _list_option(*names: str, item: str, parse: Callable[[str], object], help: str) -> Callable[[Any], Any]:
    """A flag that takes values between commas, and may be repeated."""
    return click.option(
        *names, type=values.Parsed(f"{item},...", functools.partial(parse_list, parse=parse)), multiple=True,
        callback=lambda _context, _option, lists: list(chain(*lists)), help=help,
    )  # fmt: skip


def _grid_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags that list the values to combine, and passes them as `grid`."""

    @functools.wraps(command)
    def with_grid(*, roots: list[int | None], in_place: bool, **flags: Any) -> Any:
        from hcclcheck.sweep.grid import Grid

        grid = Grid(
            topologies=flags.pop("topologies"), counts=flags.pop("count"), sizes=flags.pop("size"), roots=roots,
            dtypes=flags.pop("dtypes"), operators=flags.pop("operators"), ccl_sizes=flags.pop("ccl_sizes"),
            in_place=[in_place], options=flags.pop("tuning"),
            fixed=Params(**{key: flags.pop(key) for key in UNEVEN_KEYS}),
        )  # fmt: skip
        return command(grid=grid, **flags)

    return values.with_options(
        _list_option("--topology", "--ranks", "topologies", item="shape", parse=Topology.parse,
                     help="As 4,2x8,8+4 or 1-17. By default nine small shapes; for C++, 2,3,8,4x1,2x8,8+4."),
        _list_option("--count", item="n", parse=values.parse_count,
                     help="Elements in one block. By default the edge sizes of each topology."),
        _list_option("--size", item="size", parse=parse_size,
                     help="Bytes of the whole buffer, as in 512KiB,400MiB+4. Each is rounded down and up."),
        _list_option("--root", "roots", item="n", parse=parse_roots,
                     help="Roots, or all. By default the first, middle and last rank."),
        _list_option("--dtype", "dtypes", item="type", parse=parse_dtype, help="[default: fp32]"),
        _list_option("--reduce", "operators", item="operator", parse=parse_operator, help="[default: sum]"),
        _list_option("--ccl-size", "ccl_sizes", item="size", parse=parse_number,
                     help="[default: 200MiB; C++: 400MiB]"),
        click.option("--in-place", is_flag=True, help="Input and output share their bytes."),
        click.option("--option", "tuning", type=values.OPTION, multiple=True,
                     callback=lambda _context, _option, lists: list(chain(*lists)),
                     help="One more axis: a keyword in Python, an environment variable in C++."),
        uneven_options,
    )(with_grid)  # fmt: skip


@click.command(epilog=_EXAMPLES)
@click.argument("algorithms", nargs=-1, metavar="ALGORITHM...")
@_list_option(
    "--collective", "collectives", item="name", parse=parse_collective,
    help="For a built-in algorithm or a C++ operator, by default all that it serves.",
)  # fmt: skip
@_grid_options
@operator_options
@values.filter_option
@click.option("--list", "only_list", is_flag=True, help="Print the names of the selected combinations.")
@click.option("--cost", is_flag=True, help="Time those that pass, and show which algorithm wins at each size.")
@values.network_option
@judging_options(repeat=2)
@baseline_option
@report_options
@worker_options(jobs=0)
def command(
    algorithms: tuple[str, ...],
    collectives: list[str],
    grid: "Grid",
    settings: Settings,
    name_filter: str,
    only_list: bool,
    cost: bool,
    network: str | None,
    options: Options,
    report: ReportSettings,
    jobs: int,
    shard: Shard | None,
) -> None:
    """Check an algorithm at many sizes and topologies.

    ALGORITHM is the folder of a C++ operator, file.py:function, or the name of a built-in one. With none, all built-in
    algorithms of --collective are checked. Your code is run with your rights and with no sandbox.

    Every combination of the listed values is built and checked, twice in a row. Equal failures are shown
    once, at their smallest combination; -v shows every combination.
    """
    from hcclcheck.cost.network_file import read_speeds
    from hcclcheck.generate.catalog import operator_of
    from hcclcheck.sweep import running
    from hcclcheck.sweep.contest import DEFAULT_COUNTS
    from hcclcheck.sweep.report import report_costs, report_machine, report_sweep

    if not algorithms and not collectives:
        raise click.UsageError("name an algorithm or a --collective; `hcclcheck gen --list` shows the built-in ones")
    if network and not cost:
        raise click.UsageError("--network needs --cost")
    speeds = read_speeds(network) if cost else None
    if cost:
        grid = replace(grid, counts=grid.counts or (() if grid.sizes else DEFAULT_COUNTS), roots=grid.roots or [0])
    reporter = Reporter(report)
    try:
        prepared = prepare_all(algorithms, settings)
        selected = running.select(prepared, collectives, grid, name_filter)
    except InputError as error:
        reporter.add(error)
        explain_user_error(error)
        raise SystemExit(reporter.finish()) from None
    if shard:
        selected = running.of_shard(selected, shard, by_call=cost)
    if only_list:
        for combination in selected:
            click.echo(printable(combination.name))
        return
    outcomes: list[running.Outcome] = []
    interrupted = False
    try:
        with ProgressBar(len(selected)) as progress:
            work = running.check_all(selected, options, speeds, jobs)
            with closing(work):
                for outcome in work:
                    outcomes.append(outcome)
                    progress.update(outcome[0].name, advance=1)
    except KeyboardInterrupt:
        interrupted = True
    if any(map(operator_of, prepared)):
        report_machine(reporter, settings.machine)
    report_sweep(reporter, [outcome[:2] for outcome in outcomes])
    if speeds:
        report_costs(reporter, outcomes, speeds)
    raise SystemExit(reporter.finish(interrupted, list_names=report.verbosity > 0))
