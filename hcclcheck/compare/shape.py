"""A trace without its names: what each task does, and how the tasks are linked."""

from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from hcclcheck.engine import NONE, Facts
from hcclcheck.model.task import REDUCES, Op, Slice, Stream, Task
from hcclcheck.rules.notifies import reused_notifies


class Action(NamedTuple):
    """What counts of a task, with the case's defaults filled in."""

    op: Op
    peer: int | None
    src: Slice
    dst: Slice
    link: str | None
    reduce: str | None
    dtype: str | None


class Link(IntEnum):
    """What the far end of a link is to the near end."""

    PARTNER = 0  # the post of a wait, or the wait of a post
    EARLIER = 1
    LATER = 2
    NOTIFY = 3
    USER = 4


class Chain(NamedTuple):
    """Vertices that keep their order: an ordered stream, one task of an unordered stream, or a notify."""

    start: int
    end: int
    rank: int
    stream: Stream | None  # None for a notify
    label: int  # chains that differ only in their links have the same

    @property
    def vertices(self) -> range:
        return range(self.start, self.end)


class Labels(dict[Hashable, int]):
    """Small numbers for values. Both sides use one table, so equal numbers mean equal values."""

    def of(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


def pairing_is_fixed(facts: Facts) -> bool:
    """Whether all posts and waits pair up, and alike in every schedule."""
    schedule = facts.schedule
    return schedule.finished and not schedule.pairing.left_over and next(reused_notifies(facts), None) is None


class Shape:
    """Its vertices are the tasks, by their numbers in the graph, and then some notifies.

    With `by_notify`, one run does not tell which post a wait takes. The tasks that share a notify are then linked to
    it, and are paired only where counting settles that.
    """

    def __init__(self, facts: Facts, labels: Labels, by_notify: bool) -> None:
        self.facts = facts
        self.trace = facts.calls[0]
        self.labels: list[int] = []
        self.chains: list[Chain] = []
        self.chain_of: list[int] = []
        self.partner = [NONE] * len(facts.graph.tasks)
        self.more_links: dict[int, list[tuple[Link, int]]] = {}
        self._table = labels
        self._add_tasks()
        if by_notify:
            self._add_notifies()
        else:
            self.partner = list(map(max, facts.schedule.pairing.post_of, facts.schedule.pairing.wait_of))
        self._add_edges()

    def is_task(self, vertex: int) -> bool:
        return vertex < len(self.facts.graph.tasks)

    def action(self, task: int) -> Action:
        return self._action(self.facts.graph.tasks[task], self.chain(task).rank)

    def chain(self, vertex: int) -> Chain:
        return self.chains[self.chain_of[vertex]]

    def position(self, vertex: int) -> int:
        return vertex - self.chain(vertex).start

    def links(self, vertex: int) -> Iterator[tuple[Link, int]]:
        if self.partner[vertex] != NONE:
            yield Link.PARTNER, self.partner[vertex]
        yield from self.more_links.get(vertex, ())

    def linked(self, vertex: int, kind: Link) -> list[int]:
        return [other for link, other in self.links(vertex) if link is kind]

    def _action(self, task: Task, rank: int) -> Action:
        params, reduces = self.trace.params, task.op in REDUCES
        peer = None if task.peer == rank else task.peer
        return Action(
            op=task.op,
            peer=peer,
            src=task.src,
            dst=task.dst,
            link=None if peer is None else task.link,
            reduce=(task.reduce or params.reduce or "sum") if reduces else None,
            dtype=(task.dtype or params.dtype) if reduces else None,
        )

    def _add_tasks(self) -> None:
        # Equal tasks share one object, and its address is quicker to look up than its value.
        known: dict[tuple[int, bool], int] = {}
        for run in self.facts.graph.runs:
            start, end, stream = run.start, run.end, run.stream
            for task in stream.tasks:
                key = id(task), task.peer == stream.rank
                if key not in known:
                    known[key] = self._table.of(self._action(task, stream.rank))
                self.labels.append(known[key])
            if stream.ordered:
                self._add_chain(start, end, stream.rank, stream)
            else:
                for number in range(start, end):
                    self._add_chain(number, number + 1, stream.rank, stream)

    def _add_chain(self, start: int, end: int, rank: int, stream: Stream | None) -> None:
        is_main = stream is not None and stream.id == 0
        self.chain_of += [len(self.chains)] * (end - start)
        self.chains.append(Chain(start, end, rank, stream, self._table.of((rank, is_main, *self.labels[start:end]))))

    def _add_edges(self) -> None:
        number = self.facts.graph.number
        for earlier, later in sorted({(number(first), number(second)) for first, second in self.trace.edges}):
            if not self._is_implied(earlier, later):
                self._link(later, Link.EARLIER, earlier)
                self._link(earlier, Link.LATER, later)

    def _is_implied(self, earlier: int, later: int) -> bool:
        """Whether a stream or a notify gives this order anyway. A graph may state that as an edge too."""
        if self.chain_of[earlier] == self.chain_of[later]:
            return earlier < later
        return self.partner[later] == earlier and self.facts.schedule.pairing.is_wait(later)

    def _add_notifies(self) -> None:
        pairing = self.facts.schedule.pairing
        one_user_of = {abs(signal): task for task, signal in enumerate(pairing.signal) if signal}
        for user in one_user_of.values():
            posts, waits = pairing.posts_like(user), pairing.waits_like(user)
            if self._in_one_chain(posts) and self._in_one_chain(waits):
                for post, wait in zip(posts, waits, strict=False):
                    self.partner[post], self.partner[wait] = wait, post
            if len(posts) > 1 or len(waits) > 1:
                self._add_notify([*posts, *waits])

    def _in_one_chain(self, tasks: Sequence[int]) -> bool:
        return not tasks or self.chain_of[tasks[0]] == self.chain_of[tasks[-1]]

    def _add_notify(self, users: Sequence[int]) -> None:
        key, vertex = self.facts.schedule.pairing.key(users[0]), len(self.labels)
        counts = key.notify in (self.trace.params.counters or ())
        self.labels.append(self._table.of(("notify", key.poster, counts)))
        self.partner.append(NONE)
        self._add_chain(vertex, vertex + 1, key.waiter, None)
        for task in users:
            self._link(task, Link.NOTIFY, vertex)
            self._link(vertex, Link.USER, task)

    def _link(self, vertex: int, kind: Link, other: int) -> None:
        self.more_links.setdefault(vertex, []).append((kind, other))
