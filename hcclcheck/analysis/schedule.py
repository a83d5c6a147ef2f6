"""Runs the streams once, to pair each wait with its post and to find one legal order."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property

from hcclcheck.analysis.graph import Graph
from hcclcheck.model.task import Op
from hcclcheck.model.trace import NotifyKey, notify_key

NONE = -1


class Schedule:
    """Posts are counted here. Whether one-bit notifies pair the same way in every schedule is `notify-reuse`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        # For each task: +k for a post on notify number k, -k for a wait on it, else 0.
        self.signal, notifies = _number_notifies(graph)
        count = len(graph.tasks)
        # The tasks that ran, each after all that are before it.
        self.order: list[int] = []
        # The wait that took a post, and the post that a wait took.
        self.partner = [NONE] * count
        # For each task, the far end of the latest edge into its lane so far. Most order questions end there.
        self.heard = [NONE] * count
        # For each lane, its first task that did not run.
        self.cursors = list(graph.lane_starts)
        # Consecutive waits on one notify, as two parallel lists.
        self.earlier_waits: list[int] = []
        self.later_waits: list[int] = []
        self.last_wait = [NONE] * (notifies + 1)
        self.left_over = self._run(notifies)
        self.finished = len(self.order) == count

    def ran(self, task: int) -> bool:
        return task < self.cursors[self.graph.lane[task]]

    def notify_key(self, task: int) -> NotifyKey:
        return notify_key(self.graph.tasks[task], self.graph.rank_of(task))

    def causes(self, task: int) -> Sequence[int]:
        """The tasks directly before this one, apart from the one ahead of it in its lane."""
        edges = self.graph.edges_into.get(task, ())
        return (self.partner[task], *edges) if self.signal[task] < 0 and self.partner[task] >= 0 else edges

    def effects(self, task: int) -> Sequence[int]:
        """The tasks directly after this one, apart from the next in its lane."""
        edges = self.graph.edges_from.get(task, ())
        return (self.partner[task], *edges) if self.signal[task] > 0 and self.partner[task] >= 0 else edges

    def predecessors(self, task: int) -> Sequence[int]:
        """Every task directly before this one."""
        lane = self.graph.lane
        return (task - 1, *self.causes(task)) if task and lane[task - 1] == lane[task] else self.causes(task)

    def users(self, signals: set[int]) -> dict[int, list[int]]:
        """The tasks that have each of these values of `signal`."""
        found: dict[int, list[int]] = {signal: [] for signal in signals}
        for task, signal in enumerate(self.signal):
            if signal in found:
                found[signal].append(task)
        return found

    @cached_property
    def position(self) -> list[int]:
        """Each task's place in `order`. Those that did not run come after all others."""
        position = [len(self.signal)] * len(self.signal)
        for place, task in enumerate(self.order):
            position[task] = place
        return position

    def _run(self, notifies: int) -> list[int]:
        """Returns the posts that no wait took."""
        signals, partner, heard, cursors, last_wait = (
            self.signal,
            self.partner,
            self.heard,
            self.cursors,
            self.last_wait,
        )
        lane_of, starts, ends = self.graph.lane, self.graph.lane_starts, self.graph.lane_ends
        edges_into, edges_from = self.graph.edges_into, self.graph.edges_from
        has_edges = bool(edges_into)
        unmet = {task: len(earlier) for task, earlier in edges_into.items()}
        held: set[int] = set()
        # One post and one sleeping lane for each notify is the rule; the queues take the rest.
        posted, sleeper = [NONE] * (notifies + 1), [NONE] * (notifies + 1)
        more_posts: dict[int, deque[int]] = {}
        more_sleepers: dict[int, deque[int]] = {}
        ready = deque(range(len(starts)))
        ran, wake = self.order.append, ready.append
        note_earlier, note_later = self.earlier_waits.append, self.later_waits.append
        while ready:
            lane = ready.popleft()
            task, end = cursors[lane], ends[lane]
            latest = heard[task - 1] if task > starts[lane] else NONE
            while task < end:
                if has_edges and task in unmet:
                    if unmet[task]:
                        held.add(task)
                        break
                    latest = next((cause for cause in edges_into[task] if lane_of[cause] != lane), latest)
                signal = signals[task]
                if signal > 0:
                    if posted[signal] < 0:
                        posted[signal] = task
                    else:
                        more_posts.setdefault(signal, deque()).append(task)
                    if sleeper[signal] >= 0:
                        wake(sleeper[signal])
                        sleeper[signal] = _take(more_sleepers, signal) if more_sleepers else NONE
                elif signal:
                    signal = -signal
                    latest = posted[signal]
                    if latest < 0:
                        if sleeper[signal] < 0:
                            sleeper[signal] = lane
                        else:
                            more_sleepers.setdefault(signal, deque()).append(lane)
                        break
                    posted[signal] = _take(more_posts, signal) if more_posts else NONE
                    partner[task] = latest
                    partner[latest] = task
                    if last_wait[signal] >= 0:
                        note_earlier(last_wait[signal])
                        note_later(task)
                    last_wait[signal] = task
                heard[task] = latest
                ran(task)
                if has_edges:
                    for later in edges_from.get(task, ()):
                        unmet[later] -= 1
                        if not unmet[later] and later in held:
                            wake(lane_of[later])
                task += 1
            cursors[lane] = task
        return [post for post in posted if post >= 0] + [post for queue in more_posts.values() for post in queue]


def _take(queues: dict[int, deque[int]], signal: int) -> int:
    queue = queues.get(signal)
    if queue is None:
        return NONE
    if len(queue) == 1:
        del queues[signal]
    return queue.popleft()


def _number_notifies(graph: Graph) -> tuple[list[int], int]:
    # One table for each waiting rank keeps the tables small enough for the processor's cache.
    tables: dict[int, dict[tuple[int, str], int]] = {}
    signals: list[int] = []
    add, post, wait, fresh = signals.append, Op.POST, Op.WAIT, 1
    for run in graph.runs:
        rank = run.stream.rank
        own = tables.setdefault(rank, {})
        for task in run.stream.tasks:
            op = task.op
            if op is wait:
                peer = task.peer
                number = own.setdefault((rank if peer is None else peer, task.notify), fresh)
                add(-number)
            elif op is post:
                peer = task.peer
                table = own if peer is None else tables.get(peer) or tables.setdefault(peer, {})
                number = table.setdefault((rank, task.notify), fresh)
                add(number)
            else:
                add(0)
                continue
            if number == fresh:
                fresh += 1
    return signals, fresh - 1
