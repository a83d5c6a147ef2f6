"""Random legal orders of a trace's tasks. Nothing here uses the checker's pairing or its order."""

import random
from collections import Counter, defaultdict
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from hcclcheck.engine import Facts


class Order(NamedTuple):
    tasks: list[int]
    stuck: list[int]  # the waits that never finish
    left_set: list[int]  # the posts that no wait has cleared


def random_order(facts: Facts, seed: int) -> Order:
    """A legal order. The ready stream of highest priority runs, and now and then draws a new priority.

    A fresh draw at every task would keep the streams in step, and a race needs one to fall far behind. How often
    priorities change is drawn too.
    """
    graph, signals, chance = facts.graph, facts.schedule.pairing.signal, random.Random(seed)
    restless = chance.choice((0.0, 0.01, 0.1, 0.5))
    cursors = list(graph.lane_starts)
    ready = [(chance.random(), lane) for lane in range(len(cursors))]
    heapify(ready)
    unmet = Counter(later for _, later in graph.stated_edges)
    followers: dict[int, list[int]] = defaultdict(list)
    for earlier, later in graph.stated_edges:
        followers[earlier].append(later)
    posts: dict[int, list[int]] = defaultdict(list)
    # By notify, or by ~task for a task that waits for edges.
    sleepers: dict[int, list[tuple[float, int]]] = defaultdict(list)
    ran: list[int] = []
    while ready:
        priority, lane = entry = heappop(ready)
        task = cursors[lane]
        signal = signals[task]
        if unmet.get(task) or (signal < 0 and not posts[-signal]):
            sleepers[~task if unmet.get(task) else -signal].append(entry)
            continue
        woken = []
        if signal < 0:
            posts[-signal].pop()
        elif signal > 0 and (not posts[signal] or _is_counted(facts, task)):
            posts[signal].append(task)
            woken += sleepers.pop(signal, [])
        for later in followers.get(task, ()):
            unmet[later] -= 1
            woken += [] if unmet[later] else sleepers.pop(~later, [])
        ran.append(task)
        cursors[lane] = task + 1
        if task + 1 < graph.lane_ends[lane]:
            woken.append((chance.random() if chance.random() < restless else priority, lane))
        for entry in woken:
            heappush(ready, entry)
    stuck = [task for task, end in zip(cursors, graph.lane_ends, strict=True) if task < end]
    return Order(ran, stuck, sorted(post for untaken in posts.values() for post in untaken))


def _is_counted(facts: Facts, post: int) -> bool:
    """Whether a second post is kept. A notify is one bit, except counters and the kinds that only get a warning."""
    key = facts.schedule.pairing.key(post)
    trace = facts.calls[0]
    return (
        facts.graph.tasks[post].link == "rdma"
        or key in trace.ambiguous_notifies
        or key.notify in (trace.params.counters or ())
    )
