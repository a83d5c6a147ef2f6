"""The hccl dialect numbers only the ranks that have tasks, and by device id. This finds their true numbers."""

from collections import Counter
from itertools import pairwise

from hcclcheck.base.limits import MAX_RANKS
from hcclcheck.model.task import Op, Stream

_IDS_PER_RANK = 8192
_IDS_PER_RANK_IN_8_5 = 64


def renumber_ranks(streams: list[Stream]) -> str | None:
    """Gives the streams their true ranks where others are printed. Returns why it cannot, if so."""
    printed = sorted({stream.rank for stream in streams})
    owners = _owners(streams)
    # Ids that do not rise with the rank, or lie below it, were not given out rank by rank.
    rising = all(low < high for low, high in pairwise(owners.values()))
    informative = rising and all(owner >= rank for rank, owner in owners.items())
    if informative and all(owner == rank for rank, owner in owners.items()) and printed[-1] in owners:
        return None
    if _pair_up(streams):
        return None
    if not rising and _reorder(streams, _posters(streams) | owners):
        return None
    if informative:
        owners = _posters(streams) | owners
        true: dict[int, int] = {}
        for rank in printed:
            true[rank] = owners.get(rank, true.get(rank - 1, rank - 1) + 1)
        if all(rank == new for rank, new in true.items()):
            return None
        if all(low < high for low, high in pairwise(true.values())):
            for stream in streams:
                stream.rank = true[stream.rank]
            return None
    names_itself = any(task.peer == stream.rank for stream in streams for task in stream.tasks)
    if absent_peer(streams, None) is None and not names_itself:
        return None
    return (
        "the printed rank numbers seem not to be the true ones, and the notify ids do not tell which are; "
        "the analyzer skips a rank that issues nothing, and sorts the others by device id"
    )


def _reorder(streams: list[Stream], true: dict[int, int]) -> bool:
    """For device ids that do not ascend. Does nothing unless each rank has a true number of its own."""
    printed = {stream.rank for stream in streams}
    if true.keys() != printed or len(set(true.values())) < len(printed) or max(true.values()) >= MAX_RANKS:
        return False
    for stream in streams:
        stream.rank = true[stream.rank]
    streams.sort(key=lambda stream: stream.rank)
    return True


def absent_peer(streams: list[Stream], ranks: int | None) -> int | None:
    """A rank past the printed ones, and not past the stated ones, that a post or wait names."""
    last = max(stream.rank for stream in streams)
    if ranks == last + 1:
        return None
    peers = {task.peer for stream in streams for task in stream.tasks if task.notify}
    return min((peer for peer in peers if peer is not None and last < peer < (ranks or peer + 1)), default=None)


def _id_of(notify: str) -> int:
    digits = notify.partition("=")[2].partition(" ")[0]
    return int(digits) if digits.isdigit() and len(digits) < 20 else 0


def _owners(streams: list[Stream]) -> dict[int, int]:
    """For each printed rank that waits, the rank that owns the id of its first wait."""
    first_ids: dict[int, int] = {}
    for stream in streams:
        if stream.rank not in first_ids:
            wait = next((task for task in stream.tasks if task.op is Op.WAIT), None)
            if wait is not None:
                first_ids[stream.rank] = _id_of(wait.notify)
    share = _IDS_PER_RANK_IN_8_5 if _has_small_shares(streams, first_ids) else _IDS_PER_RANK
    return {rank: number // share for rank, number in sorted(first_ids.items())}


def _has_small_shares(streams: list[Stream], first_ids: dict[int, int]) -> bool:
    """Whether each rank waits only for ids of one small share, and the shares lie too close for large ones."""
    shares = {rank: number // _IDS_PER_RANK_IN_8_5 for rank, number in first_ids.items()}
    if len({number // _IDS_PER_RANK for number in first_ids.values()}) == len(first_ids):
        return False
    waits = ((stream.rank, task) for stream in streams for task in stream.tasks if task.op is Op.WAIT)
    return all(_id_of(task.notify) // _IDS_PER_RANK_IN_8_5 == shares[rank] for rank, task in waits)


def _posters(streams: list[Stream]) -> dict[int, int]:
    """For each printed rank that posts, the rank that the wait for that id names."""
    awaited = {task.notify: task.peer for stream in streams for task in stream.tasks if task.op is Op.WAIT}
    posts = ((stream.rank, task) for stream in streams for task in stream.tasks if task.op is Op.POST)
    return {rank: peer for rank, task in posts if (peer := awaited.get(task.notify)) is not None}


def _pair_up(streams: list[Stream]) -> bool:
    balance: Counter[tuple[int, int, str]] = Counter()
    for stream in streams:
        rank = stream.rank
        for task in stream.tasks:
            if task.peer is not None and task.op is Op.POST:
                balance[rank, task.peer, task.notify] += 1
            elif task.peer is not None and task.op is Op.WAIT:
                balance[task.peer, rank, task.notify] -= 1
    return not any(balance.values())
