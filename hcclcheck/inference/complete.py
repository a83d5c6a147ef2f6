"""Fills in the parameters that neither the file nor the user states.

Inference only picks parameters. The collective's rule is then applied in full, so a result that fits none fails.
"""

from collections import Counter
from dataclasses import fields, replace
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_RANKS_WITH_PAIR_BLOCKS
from hcclcheck.inference import sizes
from hcclcheck.inference.evidence import Evidence
from hcclcheck.inference.names import collective_named
from hcclcheck.inference.uneven import uneven_layout
from hcclcheck.model.collectives import REDUCING, ROOTED, WITH_PAIR_BLOCKS, Collective, size_parameter
from hcclcheck.model.params import Params
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.trace import Trace

_DTYPE_OF_SIZE = {1: "int8", 2: "int16", 4: "int32", 8: "int64", 16: "int128"}
_IN_ELEMENTS = ("count", "counts", "displs", "send_counts", "send_displs", "recv_displs")
_SHAPES = (
    "allgather", "allreduce", "reducescatter", "alltoall", "broadcast", "scatter", "gather", "reduce", "sendrecv",
    "allgatherv", "reducescatterv", "alltoallv",
)  # fmt: skip


def complete(trace: Trace) -> Trace:
    """Raises InputError if the stated parameters contradict each other."""
    try:
        Collective(trace.params, trace.ranks).need_room()
        evidence = Evidence(trace)
        params = _with_reduction(trace)
        name = params.collective or collective_named(trace.name)
        if params.incomplete is not None:
            # What is missing may hold the very bytes that would tell.
            params = replace(params, collective=name) if params.dtype or not _stated_size(params) else _bare(params)
        elif name is not None:
            Collective(Params(collective=name), trace.ranks)
            params = _with_layout(evidence, replace(params, collective=name))
        else:
            params = _by_shape(evidence, params)
        Collective(params, trace.ranks)
    except InputError as error:
        raise InputError(f"{trace.name}: {error.message}", trace.file, trace.line) from None
    new = [
        key.name
        for key in fields(params)
        if getattr(trace.params, key.name) is None and getattr(params, key.name) is not None
    ]
    return replace(trace, params=params, inferred=(*trace.inferred, *new)) if params != trace.params else trace


def without_inferred(trace: Trace) -> Trace:
    """The trace as far as it was stated. Its result cannot be judged if any of its layout was inferred."""
    cleared: dict[str, Any] = dict.fromkeys(trace.inferred)
    params = replace(trace.params, **cleared)
    return replace(trace, params=params if set(trace.inferred) <= {"reduce"} else _bare(params), inferred=())


def _bare(params: Params) -> Params:
    cleared: dict[str, Any] = dict.fromkeys(_IN_ELEMENTS)
    return replace(params, **cleared)


def _with_reduction(trace: Trace) -> Params:
    params = trace.params
    if params.dtype and (params.reduce or (params.collective and params.collective not in REDUCING)):
        return params
    used = Counter([(task.reduce, task.dtype) for stream in trace.streams for task in stream.tasks if task.dtype])
    operators: Counter[str | None] = Counter()
    dtypes: Counter[str | None] = Counter()
    for (operator, dtype), times in used.items():
        operators[operator] += times * bool(operator)
        dtypes[dtype] += times
    if not used:
        return params
    return replace(
        params, reduce=params.reduce or operators.most_common()[0][0], dtype=params.dtype or dtypes.most_common()[0][0]
    )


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
        if seen is None:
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


def _in_elements(seen: Params, unit: int) -> Params:
    def divided(value: Any) -> Any:
        return -(-value // unit) if isinstance(value, int) else value and tuple(map(divided, value))

    return replace(seen, **{key: divided(getattr(seen, key)) for key in _IN_ELEMENTS})


def _by_shape(evidence: Evidence, params: Params) -> Params:
    """The first collective whose result this is exactly. A near miss of one could be a broken form of another."""
    writing = [rank for rank in range(evidence.ranks) if evidence.reach[OUTPUT][rank]]
    reading = [rank for rank in range(evidence.ranks) if evidence.reach[INPUT][rank]]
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
