"""`hcclcheck sweep`."""

import functools
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from hcclcheck.analysis.execution import Execution
from hcclcheck.api import judge
from hcclcheck.cli import values
from hcclcheck.cli.call_values import UNEVEN_KEYS, explain_user_error, uneven_options
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.reporting import Reporter, ReportSettings, judging_options, report_options
from hcclcheck.cli.workers import Shard, ordered_map, worker_options
from hcclcheck.generate.axes import parse_list, parse_roots
from hcclcheck.model.collector import collector_paused
from hcclcheck.model.errors import InputError
from hcclcheck.model.names import filter_matches
from hcclcheck.model.options import Options
from hcclcheck.model.params import Params
from hcclcheck.model.spelling import parse_collective, parse_dtype, parse_number, parse_operator
from hcclcheck.model.topology import Topology
from hcclcheck.reports.plain import printable

if TYPE_CHECKING:
    from hcclcheck.cli.sweep_report import Outcome
    from hcclcheck.cost.network import Speeds
    from hcclcheck.generate.sweep import Combination, Grid

_EXAMPLES = """\b
Examples:
  hcclcheck sweep my_algo.py:ring --collective allgather
  hcclcheck sweep my_algo.py:tree --collective broadcast --topology 4,2x8,8+4 --root all
  hcclcheck sweep nhr ring --collective allreduce --topology 1-17 --count 0,1,1000 --strict
  hcclcheck sweep --collective allreduce --topology 2x8 --cost

\b
Exit codes: 0 passed, 1 failed, 2 wrong usage or an exception in the algorithm, 3 inconclusive.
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
        from hcclcheck.generate.sweep import Grid

        grid = Grid(
            topologies=flags.pop("topologies"), counts=flags.pop("count"), roots=roots, dtypes=flags.pop("dtypes"),
            operators=flags.pop("operators"), ccl_sizes=flags.pop("ccl_sizes"), in_place=[in_place],
            fixed=Params(**{key: flags.pop(key) for key in UNEVEN_KEYS}),
        )  # fmt: skip
        return command(grid=grid, **flags)

    return values.with_options(
        _list_option("--topology", "--ranks", "topologies", item="shape", parse=Topology.parse,
                     help="As 4,2x8,8+4 or 1-17. By default nine small shapes."),
        _list_option("--count", item="n", parse=parse_number,
                     help="Elements in one block. By default the edge sizes of each topology."),
        _list_option("--root", "roots", item="n", parse=parse_roots,
                     help="Roots, or all. By default the first, middle and last rank."),
        _list_option("--dtype", "dtypes", item="type", parse=parse_dtype, help="[default: fp32]"),
        _list_option("--reduce", "operators", item="operator", parse=parse_operator, help="[default: sum]"),
        _list_option("--ccl-size", "ccl_sizes", item="size", parse=parse_number, help="[default: 200MiB]"),
        click.option("--in-place", is_flag=True, help="Input and output share their bytes."),
        uneven_options,
    )(with_grid)  # fmt: skip


@click.command(epilog=_EXAMPLES)
@click.argument("algorithms", nargs=-1, metavar="ALGORITHM...")
@_list_option(
    "--collective", "collectives", item="name", parse=parse_collective,
    help="For a built-in algorithm, by default all that it serves.",
)  # fmt: skip
@_grid_options
@values.filter_option
@click.option("--list", "only_list", is_flag=True, help="Print the names of the selected combinations.")
@click.option("--cost", is_flag=True, help="Time those that pass, and show which algorithm wins at each size.")
@values.network_option
@judging_options(repeat=2)
@report_options
@worker_options
def command(
    algorithms: tuple[str, ...],
    collectives: list[str],
    grid: "Grid",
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

    ALGORITHM is file.py:function or the name of a built-in one. With none, all built-in algorithms of --collective
    are checked. Every combination of the listed values is built and checked, twice in a row. Equal failures are shown
    once, at their smallest combination; -v shows every combination.
    """
    from hcclcheck.cli.sweep_report import report_costs, report_sweep
    from hcclcheck.cost.contest import DEFAULT_COUNTS
    from hcclcheck.cost.network_file import read_speeds
    from hcclcheck.generate.user_code import file_and_function, names_a_file

    if not algorithms and not collectives:
        raise click.UsageError("name an algorithm or a --collective; `hcclcheck gen --list` shows the built-in ones")
    if network and not cost:
        raise click.UsageError("--network needs --cost")
    speeds = read_speeds(network) if cost else None
    if cost:
        grid = replace(grid, counts=grid.counts or DEFAULT_COUNTS, roots=grid.roots or [0])
    sources = [file_and_function(it)[0] for it in algorithms if names_a_file(it)]
    reporter = Reporter(report, [*sources, *filter(None, [network])])
    try:
        selected = _select(algorithms, collectives, grid, name_filter)
    except InputError as error:
        reporter.add(error)
        explain_user_error(error)
        raise SystemExit(reporter.finish()) from None
    if shard:
        selected = _of_shard(selected, shard, by_call=cost)
    if only_list:
        for combination in selected:
            click.echo(printable(combination.name))
        return
    outcomes: list[Outcome] = []
    interrupted = False
    try:
        with ProgressBar(len(selected)) as progress:
            work = ordered_map(functools.partial(_check, options=options, speeds=speeds), selected, jobs, _lost)
            with closing(work):
                for outcome in work:
                    outcomes.append(outcome)
                    progress.update(outcome[0].name, advance=1)
    except KeyboardInterrupt:
        interrupted = True
    report_sweep(reporter, [outcome[:2] for outcome in outcomes])
    if speeds:
        report_costs(reporter, outcomes, speeds)
    raise SystemExit(reporter.finish(interrupted, list_names=report.verbosity > 0))


def _select(
    algorithms: Sequence[str], collectives: Sequence[str], grid: "Grid", name_filter: str
) -> "list[Combination]":
    from hcclcheck.generate.sweep import combinations, subjects

    every = combinations(subjects(algorithms, collectives), grid)
    matched = [combination for combination in every if filter_matches(name_filter, combination.name)]
    if not matched:
        raise InputError(f"the filter '{name_filter}' matches none of the {len(every)} cases; --list names them")
    return matched


def _of_shard(selected: "list[Combination]", shard: Shard, by_call: bool) -> "list[Combination]":
    """`by_call` keeps together the algorithms that compete for one call."""
    keys = [repr(it.params) if by_call else it.name for it in selected]
    positions = {key: position for position, key in enumerate(dict.fromkeys(keys))}
    return [it for it, key in zip(selected, keys, strict=True) if shard.has(positions[key])]


def _check(combination: "Combination", options: Options, speeds: "Speeds | None") -> "Outcome":
    from hcclcheck.cost.estimate import network_for
    from hcclcheck.cost.timing import Timing

    try:
        with collector_paused():
            trace = combination.build()
            result = judge([trace], options)
            timed = speeds and result.passed and Timing(Execution(trace), network_for(trace, speeds))
            return combination, result, timed.seconds if timed else None
    except InputError as error:
        # Its traceback would keep the half-built trace alive.
        return combination, error.with_traceback(None), None
    except MemoryError:
        pass
    return combination, InputError("there is not enough memory to check it"), None


def _lost(combination: "Combination", cause: str) -> "Outcome":
    return combination, InputError(f"not checked: its worker {cause}"), None
