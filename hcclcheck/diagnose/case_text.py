"""A case's parameters, and those that were assumed, in words."""

from collections.abc import Iterator, Sequence

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.engine import Facts
from hcclcheck.model.collectives import REDUCING, ROOTED
from hcclcheck.model.result import Diagnostic
from hcclcheck.model.task import CCL, CCL_HALVES, INPUT, OUTPUT
from hcclcheck.model.trace import Trace
from hcclcheck.rules.verdict import Verdict

_MOST_VALUE_CHARS = 60


def describe(trace: Trace) -> str:
    """`allreduce, 8 ranks, 1024 x fp32, sum`."""
    params = trace.params
    parts = [params.collective or "unknown collective", plural(trace.ranks, trace.wording.rank)]
    if params.count is not None and not trace.nominal_sizes:
        parts.append(f"{params.count} x {params.dtype}" if params.dtype else f"{params.count} bytes")
    elif params.dtype and not trace.nominal_sizes:
        parts.append(params.dtype)
    if params.collective in REDUCING and params.reduce:
        parts.append(params.reduce)
    if params.collective in ROOTED and params.root is not None:
        parts.append(f"root {params.root}")
    if params.in_place:
        parts.append("in place")
    return ", ".join(parts)


def describe_calls(traces: Sequence[Trace]) -> str:
    """Consecutive calls, each without the words that it starts with and the first has too."""
    first, *later = map(describe, traces)
    if all(trace.params == traces[0].params for trace in traces):
        return f"{first}, {len(traces)} times" if later else first
    shared = ", ".join(first.split(", ")[:2]) + ", "
    return "; then ".join([first, *(text.removeprefix(shared) for text in later)])


def assumptions(trace: Trace) -> str:
    """`allreduce, count 1024, root 0`."""
    params, parts = trace.params, []
    for key in trace.inferred:
        value = str(getattr(params, key)).replace(",)", ")").replace("(", "[").replace(")", "]").replace(" ", "")
        if len(value) > _MOST_VALUE_CHARS:
            value = value[:_MOST_VALUE_CHARS].rpartition(",")[0] + ",...]"
        if key == "dtype" and not any(task.dtype for stream in trace.streams for task in stream.tasks):
            parts.append(f"{params.element_size}-byte elements")
        elif key in ("collective", "dtype", "reduce"):
            parts.append(value)
        else:
            in_bytes = not params.dtype and key not in ("root", "pairs", "in_place")
            parts.append(f"{key} {value} bytes" if in_bytes else f"{key} {value}")
    return ", ".join(parts)


def assumed(traces: Sequence[Trace], facts: Facts, always: bool) -> str:
    """What was inferred of these calls, with the peak of each scratch buffer whose size is not known.

    Where nothing was inferred, the peaks are given only under `always`.
    """
    text = "; ".join(dict.fromkeys(assumptions(trace) for trace in traces if trace.inferred))
    if not text and not always:
        return ""
    peaks = [f"{name} of at least {byte_size(size)}" for name, size in _unbounded_peaks(facts)]
    return ", ".join(filter(None, [text, *peaks]))


def unused_buffers(trace: Trace, facts: Facts) -> Iterator[str]:
    """A size under a misspelt name bounds nothing."""
    declared = [name for name in trace.params.buffers if name not in (INPUT, OUTPUT)]
    if trace.nominal_sizes or trace.params.incomplete is not None or trace.incidents or not declared:
        return
    used = {space.buffer for space in facts.layout.spaces if space.is_scratch and not space.holds_zeros}
    used -= trace.runtime_buffers - set(declared)
    unbounded = ", ".join(sorted(used - set(declared)))
    for name in declared:
        # Every call is offered the CCL buffer, and many need none.
        if name not in used and (name != CCL or (unbounded and used.isdisjoint(CCL_HALVES))):
            unused = f"no task uses the buffer '{name}', whose size is given"
            yield f"{unused}; no size is given for {unbounded}" if unbounded else unused


def reason(verdict: Verdict, diagnostics: Sequence[Diagnostic]) -> str:
    """Why the status is what it is, where the diagnostics do not show it."""
    if verdict.absent:
        return f"expected {', '.join(sorted(verdict.absent))}, which did not come"
    if verdict.misplaced:
        return f"{', '.join(sorted(verdict.misplaced))} came in a call that does not expect it"
    if verdict.ignored:
        return f"{', '.join(sorted(verdict.ignored))} is ignored, and the result was not judged"
    if verdict.is_partial and all(diagnostic.known for diagnostic in diagnostics):
        return "a known fault keeps the result from being judged"
    return (
        "one call hangs, as expected, so the results of the others were not judged" if verdict.others_unjudged else ""
    )


def _unbounded_peaks(facts: Facts) -> list[tuple[str, int]]:
    trace, ends = facts.calls[0], facts.written_ends()
    peaks: dict[str, int] = {}
    for space, end in zip(facts.layout.spaces, ends, strict=True):
        if space.is_scratch and end and not trace.nominal_sizes and space.buffer not in trace.params.buffers:
            peaks[space.buffer] = max(end, peaks.get(space.buffer, 0))
    return sorted(peaks.items())
