"""Load a file, check a trace, get the result as data."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.cases.checking import check_calls
from hcclcheck.cases.selection import Selection
from hcclcheck.inference.complete import complete
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace
from hcclcheck.readers.limits_file import read_limits
from hcclcheck.reports.text import case_text
from hcclcheck.rules.codes import parse_code
from hcclcheck.rules.options import Options


class _Printable(Result):
    def __str__(self) -> str:
        """The text report."""
        return case_text(self)

    def __repr__(self) -> str:
        return repr(Result(**vars(self)))


def load(path: str | os.PathLike[str], params: str | os.PathLike[str] | None = None, **keys: Any) -> list[Trace]:
    """The cases of a file in any format.

    `params` is a params file, and `keys` are keys of the trace format. Both win over the file, and `keys` first.

    Raises InputError if the file cannot be read.
    """
    flags = Params()
    if keys:
        from hcclcheck.readers.params_file import parse_params

        flags = parse_params(keys)
    selection = Selection("*", flags, None if params is None else os.fspath(params))
    traces = []
    with collector_paused():
        for trace in selection.traces([os.fspath(path)]):
            if isinstance(trace, InputError):
                raise trace
            traces.append(trace)
    for warning in selection.remarks.warnings:
        warnings.warn(str(warning), stacklevel=2)
    return traces


def check(
    trace: Trace | Sequence[Trace],
    *,
    repeat: int = 1,
    strict: bool = False,
    deterministic: bool = False,
    ignore: Iterable[str] = (),
    infer: bool = True,
    limits: str | os.PathLike[str] | None = None,
) -> Result:
    """Judges a trace for every schedule. Several traces are consecutive calls. The keywords are the flags of `run`."""
    codes = frozenset(map(parse_code, [ignore] if isinstance(ignore, str) else ignore))
    traces = [trace] if isinstance(trace, Trace) else list(trace)
    if not traces or repeat < 1:
        raise InputError("there must be at least one call to check")
    device = None if limits is None else read_limits(os.fspath(limits))
    options = Options(
        repeat=repeat, strict=strict, deterministic=deterministic, ignore=codes, infer=infer, limits=device
    )
    with collector_paused():
        return _Printable(**vars(check_calls(list(map(complete, traces)), options).result))
