"""An assertion for your own test suite."""

import io
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.base.spelling import parse_number
from hcclcheck.generate.axes import parse_list, parse_roots
from hcclcheck.generate.builder import Algorithm
from hcclcheck.generate.catalog import prepare
from hcclcheck.generate.sizes import parse_size
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import parse_collective, parse_dtype, parse_operator
from hcclcheck.readers.params_file import parse_params
from hcclcheck.reports.terminal import Terminal
from hcclcheck.reports.text import write_case
from hcclcheck.rules.codes import parse_code
from hcclcheck.rules.options import Options
from hcclcheck.sweep import grid as sweep

__all__ = ["assert_correct"]

_Value = TypeVar("_Value")
_Values = int | str | Iterable[int | str]


def assert_correct(
    algorithm: Algorithm | str | os.PathLike[str],
    collective: str,
    *,
    ranks: _Values = (),
    topology: _Values | Iterable[object] = (),
    count: _Values = (),
    size: _Values = (),
    root: _Values = (),
    dtype: str | Iterable[str] = (),
    reduce: str | Iterable[str] = (),
    ccl_size: _Values = (),
    in_place: bool | Iterable[bool] = False,
    repeat: int = 2,
    strict: bool = False,
    deterministic: bool = False,
    ignore: str | Iterable[str] = (),
    **params: Any,
) -> None:
    """Checks the algorithm as `hcclcheck sweep` does, and fails with the diagnostics of the smallest bad combination.

    The keywords are that command's flags, with its defaults. Those up to `in_place` take one value or a list. `params`
    are further keys of the trace format, such as `counts`. An exception in the algorithm is passed on with a note of
    the combination.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    if repeat < 1:
        raise InputError("there must be at least one call to check")
    grid = sweep.Grid(
        topologies=_values(ranks, Topology.parse) + _values(_whole_meta(topology), Topology.parse),
        counts=_values(count, parse_number),
        sizes=_values(size, parse_size),
        roots=_values(root, parse_roots),
        dtypes=_values(dtype, parse_dtype),
        operators=_values(reduce, parse_operator),
        ccl_sizes=_values(ccl_size, parse_number),
        in_place=list(in_place) if isinstance(in_place, Iterable) else [in_place],
        fixed=parse_params(params),
    )
    options = Options(repeat, strict, deterministic, frozenset(_values(ignore, parse_code)))
    combinations = sweep.combinations([(prepare(algorithm), parse_collective(collective))], grid)
    refusals = []
    for combination in combinations:
        try:
            result, _ = sweep.check(combination, options)
        except Unsupported as refusal:
            refusals.append(refusal.message)
            continue
        except Exception as error:
            # What `add_note` does, which Python 3.10 lacks.
            vars(error).setdefault("__notes__", []).append(f"in {combination.name}")
            raise
        if not result.passed:
            report = io.StringIO()
            write_case(Terminal("never", report), result)
            codes = ", ".join(dict.fromkeys(diagnostic.code for diagnostic in result.diagnostics))
            raise AssertionError(f"{result.name}: {codes or result.status}\n{report.getvalue().rstrip()}")
    if len(refusals) == len(combinations):
        raise AssertionError(f"nothing was checked: {refusals[0]}")


def _values(given: object, parse: Callable[[str], _Value]) -> list[_Value]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [value for item in items for value in parse_list(str(item), parse)]


def _whole_meta(topology: object) -> object:
    """A TopoMeta is itself a list, three deep, and must not be taken for a list of topologies."""
    depth, level = 0, topology
    while isinstance(level, Sequence) and not isinstance(level, str) and level:
        depth, level = depth + 1, level[0]
    return str(Topology.parse(topology)) if depth in (2, 3) else topology
