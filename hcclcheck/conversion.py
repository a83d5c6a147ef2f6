"""Makes sure that a trace keeps its verdict when it is written in our own format."""

import io
from collections.abc import Callable, Iterable
from typing import TextIO

from hcclcheck.api import check
from hcclcheck.base.errors import InputError
from hcclcheck.inference.complete import complete
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace
from hcclcheck.readers.native.cases import cases_in

Writer = Callable[[Iterable[Trace], TextIO], None]


def same_verdict(trace: Trace, write: Writer) -> Result:
    """The verdict on the trace, once its written form is known to get the same."""

    def refusal(cause: str) -> InputError:
        return InputError(f"the trace format cannot hold {trace.name}: {cause}; nothing was written", trace.file)

    before = check(trace)
    text = io.StringIO()
    write([trace], text)
    try:
        (case,) = cases_in(text.getvalue(), trace.file, trace.name)
        after = check(complete(case.parse(Params())))
    except InputError as error:
        raise refusal(error.message) from None
    if _verdict(after) != _verdict(before):
        raise refusal(f"it is {_verdict(before)}, and would become {_verdict(after)}")
    return before


def _verdict(result: Result) -> str:
    return result.status + (f" ({', '.join(sorted(result.codes))})" if result.codes else "")
