"""Load a file, check a trace, get the result as data."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.checking import check_calls
from hcclcheck.inference.complete import complete
from hcclcheck.inference.stated import with_ccl_halves
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace
from hcclcheck.readers.formats import read_cases
from hcclcheck.rules.codes import parse_code
from hcclcheck.rules.options import Options


def load(path: str | os.PathLike[str], **params: Any) -> list[Trace]:
    """The cases of a file in any format. `params` are keys of the trace format, and win over the file's own.

    Raises InputError if the file cannot be read.
    """
    file, given = os.fspath(path), Params()
    if params:
        from hcclcheck.readers.params_file import parse_params

        given = parse_params(params)
    try:
        with collector_paused():
            return [complete(with_ccl_halves(case.parse(given), given)) for case in read_cases(file)]
    except InputError as error:
        raise error.at(file) from None


def check(
    trace: Trace | Sequence[Trace],
    *,
    repeat: int = 1,
    strict: bool = False,
    deterministic: bool = False,
    ignore: Iterable[str] = (),
    infer: bool = True,
) -> Result:
    """Judges a trace for every schedule. Several traces are consecutive calls. The keywords are the flags of `run`."""
    codes = frozenset(map(parse_code, [ignore] if isinstance(ignore, str) else ignore))
    traces = [trace] if isinstance(trace, Trace) else list(trace)
    if not traces or repeat < 1:
        raise InputError("there must be at least one call to check")
    with collector_paused():
        return check_calls([complete(it) for it in traces], Options(repeat, strict, deterministic, codes, infer)).result
