"""Runs the streams once, to pair each wait with its post and to find one legal order."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cached_property

from hcclcheck.engine.edges import NONE, Edges
from hcclcheck.engine.graph import Graph
from hcclcheck.engine.pairing import Pairing


class Schedule:
    """One of many. Unless a notify is used again too early, all have the same pairing, and so the same edges."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.pairing = Pairing(graph)
        # The tasks that ran, each after all that are before it.
        self.order: list[int] = []
        # For each lane, its first task that did not run.
        self.cursors = list(graph.lane_starts)
        latest_source = self._run()
        self.finished = len(self.order) == len(graph.tasks)
        self.edges = Edges(self.pairing.post_of, self.pairing.wait_of, latest_source)
        if graph.stated_edges:
            self.edges = self.edges.with_more(graph.stated_edges)

    def ran(self, task: int) -> bool:
        return task < self.cursors[self._graph.lane[task]]

    def predecessors(self, task: int) -> Sequence[int]:
        """Every task directly before this one."""
        lane, sources = self._graph.lane, self.edges.into(task)
        return (task - 1, *sources) if task and lane[task - 1] == lane[task] else sources

    @cached_property
    def stuck(self) -> list[int]:
        """In each lane that does not finish, the task at which it stops."""
        return [task for task, end in zip(self.cursors, self._graph.lane_ends, strict=True) if task < end]

    @cached_property
    def position(self) -> list[int]:
        """Each task's place in `order`. Those that did not run come after all others."""
        position = [len(self._graph.tasks)] * len(self._graph.tasks)
        for place, task in enumerate(self.order):
            position[task] = place
        return position

    def _run(self) -> list[int]:
        """Returns `Edges.latest_source`. It is one loop with local names, since it runs for every task."""
        graph, pairing, cursors = self._graph, self.pairing, self.cursors
        signals, post_of, wait_of, last_wait = pairing.signal, pairing.post_of, pairing.wait_of, pairing.last_wait
        starts, ends = graph.lane_starts, graph.lane_ends
        latest_source = [NONE] * len(signals)
        # One post and one sleeping lane for each notify is the rule. The queues take the rest.
        posted, sleeper = [NONE] * (pairing.notifies + 1), [NONE] * (pairing.notifies + 1)
        more_posts, more_sleepers = _Queues(deque), _Queues(deque)
        ready = deque(range(len(starts)))
        gates = _Gates(graph, ready) if graph.stated_edges else None
        ran, wake = self.order.append, ready.append
        note_earlier, note_later = pairing.earlier_waits.append, pairing.later_waits.append
        while ready:
            lane = ready.popleft()
            task, end = cursors[lane], ends[lane]
            latest = latest_source[task - 1] if task > starts[lane] else NONE
            while task < end:
                if gates is not None:
                    if gates.unmet[task]:
                        gates.held.add(task)
                        break
                    if gates.opener[task] != NONE:
                        latest = gates.opener[task]
                signal = signals[task]
                if signal > 0:
                    if posted[signal] < 0:
                        posted[signal] = task
                    else:
                        more_posts[signal].append(task)
                    if sleeper[signal] >= 0:
                        wake(sleeper[signal])
                        sleeper[signal] = more_sleepers.take(signal) if more_sleepers else NONE
                elif signal:
                    signal = -signal
                    latest = posted[signal]
                    if latest < 0:
                        if sleeper[signal] < 0:
                            sleeper[signal] = lane
                        else:
                            more_sleepers[signal].append(lane)
                        break
                    posted[signal] = more_posts.take(signal) if more_posts else NONE
                    post_of[task] = latest
                    wait_of[latest] = task
                    if last_wait[signal] >= 0:
                        note_earlier(last_wait[signal])
                        note_later(task)
                    last_wait[signal] = task
                latest_source[task] = latest
                ran(task)
                if gates is not None and gates.edges.target[task] >= 0:
                    gates.pass_on(task)
                task += 1
            cursors[lane] = task
        pairing.left_over = [post for post in posted if post >= 0]
        pairing.left_over += (post for queue in more_posts.values() for post in queue)
        return latest_source


class _Queues(defaultdict[int, deque[int]]):
    """By the number of a notify. None is left empty."""

    def take(self, signal: int) -> int:
        queue = self.get(signal)
        if queue is None:
            return NONE
        if len(queue) == 1:
            del self[signal]
        return queue.popleft()


class _Gates:
    """Holds a task back until all that the trace puts before it have run."""

    def __init__(self, graph: Graph, ready: deque[int]) -> None:
        self._lane, self._ready = graph.lane, ready
        none = [NONE] * len(graph.tasks)
        self.edges = Edges(none, none, none).with_more(graph.stated_edges)
        self.unmet = [0] * len(graph.tasks)
        for _, later in graph.stated_edges:
            self.unmet[later] += 1
        self.held: set[int] = set()
        # For a task whose gate is open, the last that it had to wait for.
        self.opener = none.copy()

    def pass_on(self, task: int) -> None:
        for later in self.edges.out_of(task):
            self.unmet[later] -= 1
            if not self.unmet[later]:
                self.opener[later] = task
                if later in self.held:
                    self._ready.append(self._lane[later])
