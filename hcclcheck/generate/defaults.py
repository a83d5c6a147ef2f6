"""The parameters of a generated case, with every one that the user left out filled in."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, MAX_RANKS, MAX_TASKS, check_limit
from hcclcheck.model.collectives import REDUCING, ROOTED, WITH_COUNTS, WITH_SEND_COUNTS, Collective
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL, INPUT, OUTPUT

DEFAULT_COUNT = 1024
DEFAULT_CCL_SIZE = 200 << 20

_USERS = {
    "counts": WITH_COUNTS, "displs": WITH_COUNTS, "send_counts": WITH_SEND_COUNTS, "send_displs": WITH_SEND_COUNTS,
    "recv_displs": WITH_SEND_COUNTS, "pairs": {"sendrecv"}, "outputs": {"custom"},
}  # fmt: skip


def with_defaults(given: Params) -> Params:
    """The parameters with the defaults filled in. Raises InputError if they do not describe one call."""
    name = given.collective
    if name is None:
        raise InputError("name the collective to build")
    for key, users in _USERS.items():
        if getattr(given, key) is not None and name not in users:
            raise InputError(f"{name} takes no {key}; only {' and '.join(sorted(users))} can")
    ranks = given.stated_ranks or len(given.counts or given.send_counts or ())
    if not ranks:
        raise InputError("give the number of ranks, or a topology")
    check_limit("ranks", ranks, MAX_RANKS)
    params = replace(
        given,
        ranks=ranks,
        dtype=given.dtype or "fp32",
        reduce=(given.reduce or "sum") if name in REDUCING or name == "custom" else None,
        root=(given.root or 0) if name in ROOTED else None,
        buffers={CCL: DEFAULT_CCL_SIZE, **given.buffers},
        **_sizes(given, ranks),
    )
    collective = Collective(params, ranks)
    for buffer in (INPUT, OUTPUT):
        check_limit(f"bytes of {buffer}", collective.size(0, buffer), MAX_NUMBER // 2)
    if name == "reducescatterv" and params.in_place and params.counts and params.displs:
        blocks = sorted(block for block in zip(params.displs, params.counts, strict=True) if block[1])
        if any(start + count > following for (start, count), (following, _) in pairwise(blocks)):
            raise InputError("displs: in place, a rank's result would overwrite the block of another that overlaps it")
    return params


def _sizes(given: Params, ranks: int) -> dict[str, Any]:
    name, count = given.collective, DEFAULT_COUNT if given.count is None else given.count
    if name in WITH_COUNTS:
        return {"count": None, "counts": given.counts or tuple(_uneven(count, rank) for rank in range(ranks))}
    if name in WITH_SEND_COUNTS:
        check_limit("entries of send_counts", ranks * ranks, MAX_TASKS)
        # In place, a pair of ranks must send each other equally much.
        skew = 1 if given.in_place else 2
        rows = (tuple(_uneven(count, rank + skew * peer) for peer in range(ranks)) for rank in range(ranks))
        return {"count": None, "send_counts": given.send_counts or tuple(rows)}
    if name == "sendrecv" and given.pairs is None:
        return {"count": count, "pairs": tuple((rank, (rank + 1) % ranks) for rank in range(ranks))}
    if name == "custom":
        if given.outputs is None or INPUT not in given.buffers or OUTPUT not in given.buffers:
            raise InputError("custom needs the parameters `outputs`, and `buffers` with an input and an output")
        return {}
    return {"count": count}


def _uneven(count: int, turn: int) -> int:
    """A half, one, one and a half and two times the count, in turn."""
    return count * (turn % 4 + 1) // 2
