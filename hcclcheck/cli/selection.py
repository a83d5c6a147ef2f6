"""The flags that choose cases and give their parameters, which all reading commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.call_values import uneven_options
from hcclcheck.model.params import UNEVEN_KEYS, Params
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.task import CCL

# The flags that have the names and the types of their fields of Params.
_STATED = ("collective", "ranks", "topology", "count", "dtype", "reduce", "root", *UNEVEN_KEYS)
_OPTIONS = values.with_options(
    values.filter_option,
    click.option("--collective", type=values.COLLECTIVE, help="allgather, allreduce, reducescatter, ..."),
    click.option("--ranks", type=values.RANKS, help="The number of ranks."),
    click.option("--topology", type=values.TOPOLOGY, help="2x8, 2x2x8, 8+4 or a TopoMeta list."),
    click.option("--count", type=values.COUNT, help="Elements in one block."),
    click.option("--dtype", type=values.DTYPE, help="fp32, bfp16, int8, ..."),
    click.option("--reduce", type=values.OPERATOR, help="sum, prod, max or min."),
    click.option("--root", type=values.NUMBER, help="The root of a rooted collective."),
    click.option("--in-place", is_flag=True, help="Input and output share their bytes."),
    click.option("--ccl-size", type=values.NUMBER, metavar="SIZE", help="The size of the CCL buffer, as in 200MiB."),
    uneven_options,
    click.option(
        "--params", "params_file", metavar="FILE", help="YAML or JSON: {case glob: {keys}}. Flags win over it."
    ),
)


def selection_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the filter and parameter flags, and passes them to the command as `selection`."""

    @functools.wraps(command)
    def with_selection(
        *, name_filter: str, params_file: str | None, in_place: bool, ccl_size: int | None, **flags: Any
    ) -> Any:
        stated = {key: flags.pop(key) for key in _STATED}
        params = Params(**stated, in_place=in_place or None, buffers={} if ccl_size is None else {CCL: ccl_size})
        remarks = Remarks(show=values.warn)
        return command(selection=Selection(name_filter, params, params_file, remarks), **flags)

    return _OPTIONS(with_selection)
