"""What follows for certain from the stated parameters, once the collective is known."""

import re
from dataclasses import replace

from hcclcheck.model.collectives import REDUCING, WITH_COUNTS, WITH_SEND_COUNTS
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL, CCL_HALVES
from hcclcheck.model.trace import Hint, Trace

# As parameters and the names of tests spell them.
_WIDE_TYPE = re.compile(r"(int|fp|float)_?64|double", re.IGNORECASE)
_PRODUCT = re.compile(r"prod", re.IGNORECASE)
_HIDDEN = "no task reduces; for prod and for 64-bit types, HCCL may reduce on the AICPU, which leaves no task"


def with_ccl_halves(trace: Trace, given: Params) -> Trace:
    """The size that the user gives for `ccl` bounds hcomm's two CCL buffers too."""
    if CCL not in given.buffers:
        return trace
    used = {name for stream in trace.streams for task in stream.tasks for name in (task.src.buffer, task.dst.buffer)}
    halves = {name: given.buffers[CCL] for name in CCL_HALVES if name in used and name not in given.buffers}
    return replace(trace, params=trace.params.overridden_by(Params(buffers=halves))) if halves else trace


def with_equal_counts(trace: Trace, name: str | None) -> Trace:
    """On a v form, a `count` with no counts means equal counts."""
    params = trace.params
    if params.count is None:
        return trace
    row = (params.count,) * trace.ranks
    if name in WITH_COUNTS and params.counts is None:
        return replace(trace, params=replace(params, count=None, counts=row))
    if name in WITH_SEND_COUNTS and params.send_counts is None:
        return replace(trace, params=replace(params, count=None, send_counts=(row,) * trace.ranks))
    return trace


def with_hidden_reduces(trace: Trace, name: str | None) -> Trace:
    """The trace as incomplete, if its reduces may have run with no task."""
    params = trace.params
    if not trace.may_hide_reduces or name not in REDUCING or trace.ranks < 2 or params.incomplete is not None:
        return trace
    if not any(task.src.size for stream in trace.streams for task in stream.tasks):
        return trace
    if any(task.reduce for stream in trace.streams for task in stream.tasks):
        return trace
    if _WIDE_TYPE.search(params.dtype or trace.name) or _PRODUCT.search(params.reduce or trace.name):
        return replace(trace, params=replace(params, incomplete=_HIDDEN))
    if params.dtype and params.reduce:
        return trace
    hint = Hint(f"{_HIDDEN}; if this call has one, give --dtype or --reduce", ("reduce-missing-rank", "wrong-source"))
    return replace(trace, hints=(*trace.hints, hint))
