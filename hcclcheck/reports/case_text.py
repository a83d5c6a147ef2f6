"""A case's parameters, and those that were assumed, in words."""

from hcclcheck.model.collectives import REDUCING, ROOTED
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import plural

_MOST_VALUE_CHARS = 60


def describe(trace: Trace) -> str:
    """`allreduce, 8 ranks, 1024 x fp32, sum`."""
    params = trace.params
    parts = [params.collective or "unknown collective", plural(trace.ranks, trace.wording.rank)]
    if params.count is not None and not trace.wording.chunk_size:
        parts.append(f"{params.count} x {params.dtype}" if params.dtype else f"{params.count} bytes")
    elif params.dtype and not trace.wording.chunk_size:
        parts.append(params.dtype)
    if params.collective in REDUCING and params.reduce:
        parts.append(params.reduce)
    if params.collective in ROOTED and params.root is not None:
        parts.append(f"root {params.root}")
    return ", ".join(parts + ["in place"] * bool(params.in_place))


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
            parts.append(f"{key} {value}" + " bytes" * in_bytes)
    return ", ".join(parts)
