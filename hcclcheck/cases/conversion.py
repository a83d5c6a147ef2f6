"""Fixes a trace, and makes sure that it keeps its verdict when it is written in our own format."""

import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, TextIO

from hcclcheck.base.errors import InputError
from hcclcheck.cases.checking import check_and_fix, check_calls
from hcclcheck.inference.complete import complete
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result, error_codes
from hcclcheck.model.trace import Trace
from hcclcheck.readers.native.cases import cases_in
from hcclcheck.rules.options import Options

Writer = Callable[[Iterable[Trace], TextIO], None]


def as_written(trace: Trace, write: Writer) -> tuple[Trace, Result]:
    """The trace to write, and its verdict. Raises InputError if the written form would get another."""

    def refusal(cause: str) -> InputError:
        return InputError(f"the trace format cannot hold {trace.name}: {cause}; nothing was written", trace.file)

    checked, (trace,) = check_and_fix([trace], Options(fixes=False))
    before = checked.result
    trace = replace(trace, inferred=trace.unconfirmed or trace.inferred)
    text = io.StringIO()
    write([trace], text)
    try:
        (case,) = cases_in(text.getvalue(), trace.file, trace.name)
        after = _check(complete(case.parse(Params())))
    except InputError as error:
        raise refusal(error.message) from None
    if _verdict(after) != _verdict(before):
        raise refusal(f"it is {_verdict(before)}, and would become {_verdict(after)}")
    return trace, before


class Fixed(NamedTuple):
    trace: Trace
    edits: list[str]
    left: list[str]  # the codes of the errors that are still there


def fixed(trace: Trace, repeat: int) -> Fixed:
    """The trace with its tested fixes made. One with none is left as it is."""
    checked, (patched,) = check_and_fix([trace], Options(repeat=repeat, fix_any_size=True))
    edits = [edit for diagnostic in checked.result.diagnostics for edit in diagnostic.edits]
    if trace.params.expect:
        # Its faults are what it is there for.
        return Fixed(trace, [], [])
    after = _check(patched, repeat) if edits else checked.result
    return Fixed(patched, edits, error_codes(after))


def _check(trace: Trace, repeat: int = 1) -> Result:
    return check_calls([trace], Options(repeat=repeat, fixes=False)).result


def _verdict(result: Result) -> str:
    return result.status + (f" ({', '.join(sorted(result.codes))})" if result.codes else "")
