"""What the tasks of a trace have in common. Of two fixes that work, the author's is the one that fits in."""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property

from hcclcheck.engine import Facts
from hcclcheck.fixes.edits import Change
from hcclcheck.fixes.remedies import Delivery, Remedy
from hcclcheck.model.task import Op, Stream, Task


class Habits:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: dict[Change, float] = {}

    def oddness(self, remedy: Remedy) -> float:
        """Less for a change of one field, and for one after which the task looks more like the others."""
        edit = remedy.edits[0]
        if not isinstance(edit, Change):
            return 4 * remedy.doubt
        if edit not in self._known:
            old, stream = self._facts.graph.tasks[edit.task], self._facts.graph.run_of(edit.task).stream
            fields = sum(mine != theirs for mine, theirs in zip(_fields(old), _fields(edit.new), strict=True))
            other_buffer = (old.src.buffer, old.dst.buffer) != (edit.new.src.buffer, edit.new.dst.buffer)
            loss = self._fit(old, old, stream) - self._fit(edit.new, old, stream)
            self._known[edit] = 2 * fields + 4 * other_buffer + loss
        return 4 * remedy.doubt + self._known[edit]

    def remoteness(self, delivery: Delivery) -> tuple[bool, bool, bool, int]:
        """A missing move is likeliest local, or between two ranks that shake hands and move nothing in between."""
        sender, receiver = (self._facts.layout.spaces[space].rank for space in (delivery.src, delivery.dst))
        pair = frozenset((sender, receiver))
        return sender != receiver, pair not in self._idle_pairs, pair not in self._talking_pairs, -delivery.after

    def _fit(self, task: Task, old: Task, stream: Stream) -> float:
        """Whether other tasks use the same slices or neighbouring ones, and its stream talks to its peer."""
        own = _marks(old, stream.rank)
        shared = sum(self._uses[mark] > own.count(mark) for mark in _sought_marks(task, stream.rank))
        talks = task.peer is None or (stream.rank, stream.id, task.peer) in self._channels
        return shared / 2 + 2 * talks

    @cached_property
    def _uses(self) -> Counter[Hashable]:
        graph = self._facts.graph
        return Counter(mark for task in self._facts.moves for mark in _marks(graph.tasks[task], graph.rank_of(task)))

    @cached_property
    def _channels(self) -> set[tuple[int, int, int | None]]:
        streams = (run.stream for run in self._facts.graph.runs)
        return {(stream.rank, stream.id, task.peer) for stream in streams for task in stream.tasks if task.notify}

    @cached_property
    def _talking_pairs(self) -> set[frozenset[int | None]]:
        return {frozenset((rank, peer)) for rank, _, peer in self._channels}

    @cached_property
    def _idle_pairs(self) -> set[frozenset[int | None]]:
        return {
            frozenset((run.stream.rank, wait.peer))
            for run in self._facts.graph.runs
            for wait, post in zip(run.stream.tasks, run.stream.tasks[1:], strict=False)
            if wait.op is Op.WAIT and post.op is Op.POST and wait.peer == post.peer
        }


def _fields(task: Task) -> tuple[object, ...]:
    return task.peer, task.src.buffer, task.src.offset, task.dst.buffer, task.dst.offset, task.dst.size


def _marks(task: Task, rank: int) -> list[Hashable]:
    sides = (("src", task.src_rank(rank), task.src), ("dst", task.dst_rank(rank), task.dst))
    edges = [
        (side, edge, owner, it.buffer, at)
        for side, owner, it in sides
        for edge, at in (("from", it.offset), ("to", it.end))
    ]
    return [("src", task.src), ("dst", task.dst), (task.src, task.dst), *edges]


def _sought_marks(task: Task, rank: int) -> list[Hashable]:
    """Those of a task with the same slices, and of one that ends where this one starts, or starts where it ends."""
    sides = (("src", task.src_rank(rank), task.src), ("dst", task.dst_rank(rank), task.dst))
    edges = [
        (side, edge, owner, it.buffer, at)
        for side, owner, it in sides
        for edge, at in (("to", it.offset), ("from", it.end))
    ]
    return [("src", task.src), ("dst", task.dst), (task.src, task.dst), *edges]
