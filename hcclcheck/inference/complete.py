"""Fills in the parameters that neither the file nor the user states.

Inference only picks parameters. The collective's rule is then applied in full, so a result that fits none fails.
"""

from dataclasses import fields, replace
from typing import Any

from hcclcheck.base.errors import InputError, placed
from hcclcheck.base.limits import MAX_RANKS_WITH_PAIR_BLOCKS
from hcclcheck.inference import sizes
from hcclcheck.inference.evidence import Evidence
from hcclcheck.inference.names import collectives_named
from hcclcheck.inference.stated import with_equal_counts, with_hidden_reduces
from hcclcheck.inference.uneven import uneven_layout
from hcclcheck.model.collectives import REDUCING, ROOTED, WITH_PAIR_BLOCKS, WITH_SEND_COUNTS, Collective, size_parameter
from hcclcheck.model.params import Params
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.trace import Hint, Trace

_DTYPE_OF_SIZE = {1: "int8", 2: "int16", 4: "int32", 8: "int64", 16: "int128"}
_IN_ELEMENTS = ("count", "counts", "displs", "send_counts", "send_displs", "recv_displs")
_SHAPES = (
    "allgather", "allreduce", "reducescatter", "alltoall", "broadcast", "scatter", "gather", "reduce", "sendrecv",
    "allgatherv", "reducescatterv", "alltoallv",
)  # fmt: skip
# For each collective, those that can look like it when a part of their work is lost.
_PART_OF = {
    "reduce": {"allreduce", "reducescatter", "reducescatterv"},
    "gather": {"allgather", "allgatherv", "alltoall"},
    "scatter": {"alltoall"},
    "allgatherv": {"allgather"},
    "reducescatterv": {"reducescatter"},
    "alltoallv": {"alltoall", "batchsendrecv"},
    "alltoallvc": {"alltoall", "batchsendrecv"},
    "sendrecv": set(_SHAPES),
}
_UNKNOWN = ("unknown-collective",)


def complete(trace: Trace) -> Trace:
    """Raises InputError if the stated parameters contradict each other."""
    with placed(trace.file, trace.line, trace.name):
        evidence = Evidence(trace)
        Collective(trace.params, evidence.ranks).need_room()
        named = [trace.params.collective] if trace.params.collective else collectives_named(trace.name)
        name = _settle(evidence, named) if len(named) > 1 else next(iter(named), None)
        if name is not None:
            Collective(Params(collective=name), evidence.ranks)
        trace = with_hidden_reduces(with_equal_counts(trace, name), name)
        params = _with_reduction(trace)
        if params.incomplete is not None:
            # What is missing may hold the very bytes that would tell.
            params = replace(params, collective=name) if params.dtype or not _stated_size(params) else _bare(params)
        elif name is not None:
            params = _with_layout(evidence, replace(params, collective=name))
            if not Collective(params, evidence.ranks).known and not any(map(any, evidence.reach.values())):
                trace = replace(trace, hints=(Hint("no task touches an input or an output", _UNKNOWN),))
        elif named:
            doubt = f"the suite's name says {named[0]} and the test's says {named[1]}; the result does not settle it"
            trace = replace(trace, hints=(Hint(doubt, _UNKNOWN),))
        else:
            params = _by_shape(evidence, params)
        Collective(params, evidence.ranks)
    new = [
        key.name
        for key in fields(params)
        if getattr(trace.params, key.name) is None and getattr(params, key.name) is not None
    ]
    return replace(trace, params=params, inferred=(*trace.inferred, *new)) if params != trace.params else trace


def exact_collective(trace: Trace) -> str | None:
    """The collective whose result the trace gives exactly, whatever it is said to be."""
    stated = trace.params
    params = Params(ranks=trace.ranks, dtype=stated.dtype, reduce=stated.reduce, in_place=stated.in_place)
    return _by_shape(Evidence(replace(trace, params=params)), params).collective


def without_inferred(trace: Trace) -> Trace:
    """The trace as far as it was stated. Its result cannot be judged if any of its layout was inferred."""
    cleared: dict[str, Any] = dict.fromkeys(trace.inferred)
    params = replace(trace.params, **cleared)
    return replace(trace, params=params if set(trace.inferred) <= {"reduce"} else _bare(params), inferred=())


def _settle(evidence: Evidence, named: list[str]) -> str | None:
    """Which of two named collectives is meant. None if the result is right for one and may be a bug of the other."""
    fuller, other = reversed(named) if named[1] in _PART_OF.get(named[0], ()) else named
    if evidence.trace.params.incomplete is not None or not evidence.finishes or _fits(evidence, fuller):
        return fuller
    if not _fits(evidence, other):
        return fuller
    return None if fuller in _PART_OF.get(other, ()) else other


def _fits(evidence: Evidence, name: str) -> bool:
    try:
        stated = _with_reduction(with_equal_counts(evidence.trace, name))
        params = _with_layout(evidence, replace(stated, collective=name))
        return Collective(params, evidence.ranks).known and evidence.fits(params)
    except InputError:
        return False


def _bare(params: Params) -> Params:
    cleared: dict[str, Any] = dict.fromkeys(_IN_ELEMENTS)
    return replace(params, **cleared)


def _with_reduction(trace: Trace) -> Params:
    params = trace.params
    if params.dtype and (params.reduce or (params.collective and params.collective not in REDUCING)):
        return params
    reduces = [task for stream in trace.streams for task in stream.tasks if task.dtype]
    return replace(
        params,
        reduce=params.reduce or _commonest([task.reduce for task in reduces if task.reduce]),
        dtype=params.dtype or _commonest([task.dtype for task in reduces if task.dtype]),
    )


def _commonest(names: list[str]) -> str | None:
    """Of equals, the first."""
    return max(dict.fromkeys(names), key=names.count, default=None)


def _stated_size(params: Params) -> int | None:
    """The elements that the stated counts add up to."""
    if params.send_counts is not None:
        return sum(map(sum, params.send_counts))
    return sum(params.counts) if params.counts is not None else params.count


def _with_layout(evidence: Evidence, params: Params) -> Params:
    name = params.collective
    assert name is not None
    if name == "custom":
        return params
    key = size_parameter(name)
    stated = getattr(params, key) is not None
    if not stated or not params.dtype:
        seen = Params(count=sizes.block_size(evidence, name)) if key == "count" else uneven_layout(evidence, name)
        if seen is None or not (stated or _stated_size(seen) or _is_empty_exchange(evidence, name)):
            return params if params.dtype else _bare(params)
        if not stated:
            params = _in_elements(seen, params.element_size).overridden_by(params)
        elif elements := _stated_size(params):
            fitting = (size for size in _DTYPE_OF_SIZE if size * elements >= (_stated_size(seen) or 0))
            params = replace(params, dtype=_DTYPE_OF_SIZE[next(fitting, 16)])
    if name in ROOTED and params.root is None:
        params = replace(params, root=sizes.root(evidence, name))
    if name == "sendrecv" and params.pairs is None:
        params = replace(params, pairs=sizes.pairs(evidence))
    return params


def _is_empty_exchange(evidence: Evidence, name: str) -> bool:
    """An inferred size of 0 would pass any trace that delivers nothing, so it is taken only here.

    No rank of an alltoallv knows that all counts are 0. So such a call has tasks, and none of them moves data.
    """
    tasks = [task for stream in evidence.trace.streams for task in stream.tasks]
    return name in WITH_SEND_COUNTS and bool(tasks) and not any(task.src.size or task.dst.size for task in tasks)


def _in_elements(seen: Params, unit: int) -> Params:
    def divided(value: Any) -> Any:
        return -(-value // unit) if isinstance(value, int) else value and tuple(map(divided, value))

    return replace(seen, **{key: divided(getattr(seen, key)) for key in _IN_ELEMENTS})


def _by_shape(evidence: Evidence, params: Params) -> Params:
    """The first collective whose result this is exactly. A near miss of one could be a broken form of another."""
    writing = evidence.ranks_touched_in(OUTPUT)
    reading = evidence.ranks_touched_in(INPUT)
    if not reading or not evidence.finishes:
        return params
    for name in _SHAPES:
        unlike = {
            "gather": len(writing) > 1,
            "reduce": len(writing) > 1,
            "scatter": len(reading) > 1,
            "broadcast": bool(writing),
            "sendrecv": len(reading) != len(writing),
        }
        if unlike.get(name) or (name in WITH_PAIR_BLOCKS and evidence.ranks > MAX_RANKS_WITH_PAIR_BLOCKS):
            continue
        candidate = _with_layout(evidence, replace(params, collective=name))
        if Collective(candidate, evidence.ranks).known and _is_typical(candidate) and evidence.fits(candidate):
            return candidate
    return params


def _is_typical(params: Params) -> bool:
    """False for parameters that are better explained as a plain collective with a part missing."""
    if params.collective == "sendrecv":
        return bool(params.pairs) and all(sender != receiver for sender, receiver in params.pairs or ())
    if params.collective and size_parameter(params.collective) != "count":
        counts = params.counts or [count for row in params.send_counts or () for count in row]
        return len(set(counts) - {0}) > 1
    return True
