"""Words for a case whose parameters are not known, or only guessed."""

import shlex
from collections.abc import Iterator

from hcclcheck.diagnose.account import Account, Context
from hcclcheck.model.collectives import REDUCING, ROOTED, size_parameter
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.rules.notes import Unconfirmed, UnknownResult

_MOST_FLAG_CHARS = 2000


def unknown_result(_: Context, finding: UnknownResult) -> Account:
    name = finding.collective.name if finding.collective else ""
    if finding.withheld:
        message = f"inference is off, and these are not given: {', '.join(finding.withheld)}"
    elif name in ("", "custom"):
        message = "the collective is not known, so its result is not checked"
    else:
        lacking = "pairs" if name == "sendrecv" else size_parameter(name)
        message = f"the {lacking} of this {name} is not known, so its result is not checked"
    how = "give the collective and its parameters with flags (--collective, --count, --root, ...) or with --params"
    return Account(message, notes=[how])


def unconfirmed(context: Context, finding: Unconfirmed) -> Account:
    trace = context.facts.calls[finding.call]
    account = Account(f"no fault was found, but these are only inferred: {', '.join(trace.unconfirmed)}")
    account.notes.append("no test ended OK to confirm them, and a wrong one can hide a bug, such as a lost tail")
    if trace.params.dtype is None:
        account.notes.append("no task shows the type, so the counts are in bytes")
    flags = shlex.join(_flags(trace))
    if len(flags) <= _MOST_FLAG_CHARS:
        account.notes.append(f"if these are the values of your call, add: {flags}")
    account.notes.append("or write them to a file with --save-params FILE, check it, and give it with --params FILE")
    return account


def _flags(trace: Trace) -> Iterator[str]:
    """The words of a command line that state all parameters of the call."""
    params = trace.params
    values = {
        "collective": params.collective,
        "ranks": trace.ranks,
        "topology": params.topology,
        "count": params.count,
        "dtype": params.dtype or "uint8",
        "reduce": params.reduce if params.collective in REDUCING or "reduce" in trace.inferred else None,
        "root": params.root if params.collective in ROOTED or "root" in trace.inferred else None,
        "ccl-size": params.buffers.get(CCL) if "buffers" in trace.inferred else None,
        "counts": params.counts and _row(params.counts),
        "displs": params.displs and _row(params.displs),
        "send-counts": params.send_counts and ";".join(map(_row, params.send_counts)),
        "send-displs": params.send_displs and ";".join(map(_row, params.send_displs)),
        "recv-displs": params.recv_displs and ";".join(map(_row, params.recv_displs)),
        "pairs": params.pairs and ",".join(f"{sender}:{receiver}" for sender, receiver in params.pairs),
    }
    for name, value in values.items():
        if value is not None:
            yield from (f"--{name}", str(value))
    if params.in_place:
        yield "--in-place"


def _row(numbers: tuple[int, ...]) -> str:
    return ",".join(map(str, numbers))
