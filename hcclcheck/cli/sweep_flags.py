"""The flags that say what a sweep checks. `assert_correct` takes the same."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import click
from click.core import ParameterSource

from hcclcheck.base.spelling import parse_number
from hcclcheck.cli import values
from hcclcheck.cli.call_values import uneven_options
from hcclcheck.cli.config import config_option, with_config
from hcclcheck.cli.keywords import as_flags, call_with_flags
from hcclcheck.cli.operators import operator_options
from hcclcheck.cli.reporting import baseline_option, judging_options
from hcclcheck.cli.workers import worker_options
from hcclcheck.cost.network_file import read_speeds
from hcclcheck.generate.axes import parse_list, parse_roots
from hcclcheck.generate.sizes import parse_size
from hcclcheck.model.params import UNEVEN_KEYS, Params
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import parse_collective, parse_dtype, parse_operator
from hcclcheck.sweep.grid import Grid
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.rivals import DEFAULT_COUNTS


def _list_option(*names: str, item: str, parse: Callable[[str], object], help: str) -> Callable[[Any], Any]:
    """A flag that takes values between commas, and may be repeated."""
    return click.option(
        *names, type=values.Parsed(f"{item},...", functools.partial(parse_list, parse=parse)), multiple=True,
        callback=lambda _context, _option, lists: list(chain(*lists)), help=help,
    )  # fmt: skip


def _grid_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags that list the values to combine, and passes them as `grid`."""

    @functools.wraps(command)
    def with_grid(*, roots: list[int | None], in_place: bool, out_of_place: bool, **flags: Any) -> Any:
        context = click.get_current_context()
        given = (name for name in context.params if context.get_parameter_source(name) is ParameterSource.COMMANDLINE)
        grid = Grid(
            topologies=flags.pop("topologies"), counts=flags.pop("count"), sizes=flags.pop("size"), roots=roots,
            dtypes=flags.pop("dtypes"), operators=flags.pop("operators"), ccl_sizes=flags.pop("ccl_sizes"),
            in_place=[placed for placed, is_named in ((False, out_of_place), (True, in_place)) if is_named],
            options=flags.pop("tuning"), given_flags=frozenset(given),
            fixed=Params(**{key: flags.pop(key) for key in UNEVEN_KEYS}),
        )  # fmt: skip
        return command(grid=grid, **flags)

    return values.with_options(
        _list_option("--topology", "--ranks", "topologies", item="shape", parse=Topology.parse,
                     help="As 4,2x8,8+4 or 1-17. By default 2,3,8,4x1,2x8,8+4, and a few cases on others."),
        _list_option("--count", item="n", parse=values.parse_count,
                     help="Elements in one block. By default the edge sizes of each topology."),
        _list_option("--size", item="size", parse=parse_size,
                     help="Bytes of the whole buffer, as in 512KiB,400MiB+4. Each is rounded down and up."),
        _list_option("--root", "roots", item="n", parse=parse_roots,
                     help="Roots, or all. By default the first, middle and last rank."),
        _list_option("--dtype", "dtypes", item="type", parse=parse_dtype,
                     help="By default fp32, and a few cases of all others."),
        _list_option("--reduce", "operators", item="operator", parse=parse_operator,
                     help="By default sum, and a few cases of max and min."),
        _list_option("--ccl-size", "ccl_sizes", item="size", parse=parse_number,
                     help="By default 200MiB, or 400MiB for C++, and a few cases of 2MiB and 2GiB."),
        click.option("--in-place", is_flag=True, help="Input and output share their bytes."),
        click.option("--out-of-place", is_flag=True,
                     help="They do not. By default, C++ gets a few cases in place."),
        click.option("--option", "tuning", type=values.OPTION, multiple=True,
                     callback=lambda _context, _option, lists: list(chain(*lists)),
                     help="One more axis: a keyword in Python, an environment variable in C++."),
        uneven_options,
    )(with_grid)  # fmt: skip


def sweep_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and passes them as `request`."""

    @functools.wraps(command)
    def with_request(*, grid: Grid, cost: bool, network: str | None, jobs: int, **flags: Any) -> Any:
        if network and not cost:
            raise click.UsageError("--network needs --cost")
        if cost:
            grid = replace(grid, counts=grid.counts or (() if grid.sizes else DEFAULT_COUNTS), roots=grid.roots or [0])
        same = {
            key: flags.pop(key) for key in ("collectives", "settings", "name_filter", "options", "shard", "fail_fast")
        }
        request = Request(grid=grid, speeds=read_speeds(network) if cost else None, workers=jobs, **same)
        return command(request=request, **flags)

    return values.with_options(
        _list_option("--collective", "collectives", item="name", parse=parse_collective,
                     help="For a built-in algorithm or a C++ operator, by default all that it serves."),
        _grid_options,
        operator_options,
        values.filter_option,
        click.option("--cost", is_flag=True, help="Time those that pass, and show which algorithm wins at each size."),
        values.network_option,
        judging_options(repeat=2),
        baseline_option,
        worker_options(jobs=0),
        click.option("--fail-fast", is_flag=True, help="Stop at the first failure."),
        config_option,
    )(with_request)  # fmt: skip


@click.command()
@sweep_options
def request_command(request: Request) -> Request:
    return request


def request_for(algorithms: Sequence[str], keywords: Mapping[str, object]) -> tuple[Request, Sequence[str]]:
    """What a sweep with these flags asks for, and the files of settings that were used."""
    flags, sources = with_config(as_flags(request_command, keywords), algorithms)
    return call_with_flags(request_command, flags), sources
