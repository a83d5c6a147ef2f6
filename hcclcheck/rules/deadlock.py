"""Waits that can never finish."""

from collections.abc import Iterator
from functools import cache

from hcclcheck.engine import Facts
from hcclcheck.rules.findings import Finding


class NoPost(Finding):
    """The task waits for a post that is nowhere."""


class Cycle(Finding):
    """Each task needs one that stands behind the next task, or that is the next task."""

    needed: tuple[int, ...]


def deadlocks(facts: Facts) -> Iterator[Finding]:
    """Each stuck lane waits for one other, or for a post that is nowhere. Only cycles and such ends are faults."""
    graph, schedule = facts.graph, facts.schedule
    next_posts: dict[int, int | None] = {}

    @cache
    def needed(task: int) -> int | None:
        """The task that has not run and would let this one go on."""
        for earlier in schedule.edges.into(task):
            if not schedule.ran(earlier):
                return earlier
        notify = schedule.pairing.signal[task]
        if notify not in next_posts:
            next_posts[notify] = next(
                (post for post in schedule.pairing.posts_like(task) if not schedule.ran(post)), None
            )
        return next_posts[notify]

    walked_from: dict[int, int] = {}
    for start in schedule.stuck:
        path: list[int] = []
        task: int | None = start
        while task is not None and task not in walked_from:
            walked_from[task] = start
            path.append(task)
            awaited = needed(task)
            task = None if awaited is None else schedule.cursors[graph.lane[awaited]]
        if task is None:
            yield NoPost(code="deadlock", ranks=(graph.rank_of(path[-1]),), tasks=(path[-1],))
        elif walked_from[task] == start:
            cycle = tuple(path[path.index(task) :])
            awaited_tasks = tuple(awaited for awaited in map(needed, cycle) if awaited is not None)
            yield Cycle(code="deadlock", ranks=tuple(map(graph.rank_of, cycle)), tasks=cycle, needed=awaited_tasks)
