"""An assertion for your own test suite."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.base.spelling import parse_number
from hcclcheck.cases.api import check, load
from hcclcheck.generate.axes import parse_list, parse_roots
from hcclcheck.generate.builder import Algorithm
from hcclcheck.generate.catalog import prepare
from hcclcheck.generate.sizes import parse_size
from hcclcheck.model.result import Result
from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import Trace
from hcclcheck.model.vocabulary import parse_collective, parse_dtype, parse_operator
from hcclcheck.readers.folders import TRACE_EXTENSIONS
from hcclcheck.readers.params_file import parse_params
from hcclcheck.reports.text import case_text
from hcclcheck.rules.codes import parse_code
from hcclcheck.rules.options import Options
from hcclcheck.sweep import grid as sweep

__all__ = ["assert_correct"]

_Value = TypeVar("_Value")
_Values = int | str | Iterable[int | str]


def assert_correct(
    algorithm: Algorithm | str | os.PathLike[str] | Trace | Sequence[Trace],
    collective: str | None = None,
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
    repeat: int | None = None,
    strict: bool = False,
    deterministic: bool = False,
    ignore: str | Iterable[str] = (),
    **params: Any,
) -> None:
    """Checks the algorithm as `hcclcheck sweep` does, and fails with the diagnostics of the smallest bad combination.

    The keywords are that command's flags, with its defaults. Those up to `in_place` take one value or a list. `params`
    are further keys of the trace format, such as `counts`. An exception in the algorithm is passed on with a note of
    the combination.

    In place of an algorithm it takes a trace, a list of them, or the path of a log or trace file. Those are checked as
    `hcclcheck run` does, one call each, and each keyword takes one value.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    if _is_recorded(algorithm):
        stated = {"ranks": ranks, "topology": topology, "count": count, "root": root, "dtype": dtype, "reduce": reduce}
        stated |= {"collective": collective or (), "in_place": in_place or ()}
        keys: dict[str, Any] = {key: value for key, value in stated.items() if value != ()} | params
        if ccl_size != ():
            keys["buffers"] = {"ccl": ccl_size, **keys.get("buffers", {})}
        if size != ():
            raise InputError("size is for an algorithm; for a log, give the count")
        for trace in _traces(algorithm, keys):
            _need_pass(check(trace, repeat=repeat or 1, strict=strict, deterministic=deterministic, ignore=ignore))
        return
    assert isinstance(algorithm, str | os.PathLike) or callable(algorithm)
    repeat = 2 if repeat is None else repeat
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
    named = [parse_collective(collective)] if collective else []
    combinations = sweep.combinations(sweep.subjects([prepare(algorithm)], named), grid)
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
        _need_pass(result)
    if len(refusals) == len(combinations):
        raise AssertionError(f"nothing was checked: {refusals[0]}")


def _is_recorded(subject: object) -> bool:
    if isinstance(subject, str | os.PathLike):
        path = os.fspath(subject)
        return not path.lower().endswith(".py") and (os.path.isfile(path) or path.lower().endswith(TRACE_EXTENSIONS))
    return not callable(subject)


def _traces(subject: Any, keys: dict[str, Any]) -> list[Trace]:
    if isinstance(subject, str | os.PathLike):
        return load(subject, **keys)
    traces = [subject] if isinstance(subject, Trace) else list(subject)
    if not traces:
        raise InputError("there must be at least one trace to check")
    given = parse_params(keys)
    return [replace(trace, params=trace.params.overridden_by(given)) for trace in traces]


def _need_pass(result: Result) -> None:
    __tracebackhide__ = True
    if not result.passed:
        codes = ", ".join(dict.fromkeys(diagnostic.code for diagnostic in result.diagnostics))
        raise AssertionError(f"{result.name}: {codes or result.status}\n{case_text(result)}")


def _values(given: object, parse: Callable[[str], _Value]) -> list[_Value]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [value for item in items for value in parse_list(str(item), parse)]


def _whole_meta(topology: object) -> object:
    """A TopoMeta is itself a list, three deep, and must not be taken for a list of topologies."""
    depth, level = 0, topology
    while isinstance(level, Sequence) and not isinstance(level, str) and level:
        depth, level = depth + 1, level[0]
    return str(Topology.parse(topology)) if depth in (2, 3) else topology
