"""Which post each wait takes."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from typing_extensions import assert_never

from hcclcheck.engine.edges import NONE
from hcclcheck.engine.graph import Graph
from hcclcheck.model.task import Op
from hcclcheck.model.trace import NotifyKey, notify_key


class Pairing:
    """`Schedule` fills it in. Posts are counted: the k-th wait to run takes the k-th post to run."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # For each task: +k for a post on notify number k, -k for a wait on it, else 0.
        self.signal, self.notifies = _number_notifies(graph)
        # For each task, or NONE: the post that this wait took, and the wait that took this post.
        self.post_of = [NONE] * len(graph.tasks)
        self.wait_of = [NONE] * len(graph.tasks)
        # Consecutive waits on one notify, as two parallel lists.
        self.earlier_waits: list[int] = []
        self.later_waits: list[int] = []
        # By the number of a notify, the last wait on it that finished.
        self.last_wait = [NONE] * (self.notifies + 1)
        # The posts that ran, and that no wait took.
        self.left_over: list[int] = []

    def is_post(self, task: int) -> bool:
        return self.signal[task] > 0

    def is_wait(self, task: int) -> bool:
        return self.signal[task] < 0

    def key(self, task: int) -> NotifyKey:
        return notify_key(self._graph.tasks[task], self._graph.rank_of(task))

    def posts_like(self, task: int) -> Sequence[int]:
        """All posts on the notify of this post or wait, whether they run or not."""
        return self._users.get(abs(self.signal[task]), ())

    def waits_like(self, task: int) -> Sequence[int]:
        """All waits on the notify of this post or wait, whether they run or not."""
        return self._users.get(-abs(self.signal[task]), ())

    def surplus(self, task: int) -> int:
        """How many more posts than waits that notify has."""
        return len(self.posts_like(task)) - len(self.waits_like(task))

    @cached_property
    def _users(self) -> dict[int, list[int]]:
        users: dict[int, list[int]] = {}
        for task, signal in enumerate(self.signal):
            if signal in users:
                users[signal].append(task)
            elif signal:
                users[signal] = [task]
        return users


def _number_notifies(graph: Graph) -> tuple[Sequence[int], int]:
    """`Pairing.signal`, and the number of notifies."""
    # One table for each waiting rank keeps the tables small enough for the processor's cache.
    # The key is the poster and the notify or, if the rank posts to itself, the notify alone.
    tables: dict[int, dict[tuple[int, str] | str, int]] = defaultdict(dict)
    # A list would hold an object for each number.
    signals = array("i")
    add, fresh = signals.append, 1
    for run in graph.runs:
        rank = run.stream.rank
        awaited = tables[rank]
        for task in run.stream.tasks:
            sign = _SIGNS[task.op]
            if not sign:
                add(0)
                continue
            peer = task.peer
            if peer is None or peer == rank:
                number = awaited.setdefault(task.notify, fresh)
            elif sign < 0:
                number = awaited.setdefault((peer, task.notify), fresh)
            else:
                number = tables[peer].setdefault((rank, task.notify), fresh)
            add(sign * number)
            if number == fresh:
                fresh += 1
    return signals, fresh - 1


def _sign(op: Op) -> int:
    match op:
        case Op.POST:
            return 1
        case Op.WAIT:
            return -1
        case Op.COPY | Op.REDUCE | Op.READ | Op.READ_REDUCE | Op.WRITE | Op.WRITE_REDUCE | Op.ZERO | Op.NOP:
            return 0
    assert_never(op)


_SIGNS = {op: _sign(op) for op in Op}
