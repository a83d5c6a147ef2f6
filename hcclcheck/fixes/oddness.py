"""Of two changes that work, the author's is the one after which the task looks more like the others."""

from collections import Counter
from collections.abc import Hashable
from functools import cache

from hcclcheck.engine import Facts
from hcclcheck.fixes.edits import Change, Removal
from hcclcheck.model.task import Stream, Task


class Oddness:
    def __init__(self, facts: Facts) -> None:
        self._graph = graph = facts.graph
        self._uses = Counter(mark for task in facts.moves for mark in _marks(graph.tasks[task], graph.rank_of(task)))
        streams = (run.stream for run in graph.runs)
        self._channels = {
            (stream.rank, stream.id, task.peer) for stream in streams for task in stream.tasks if task.notify
        }
        self.of = cache(self._of)

    def _of(self, edit: Change | Removal) -> float:
        """Less for a change of few fields, and for one that makes the task fit in."""
        if isinstance(edit, Removal):
            return 0
        old, new, stream = self._graph.tasks[edit.task], edit.new, self._graph.run_of(edit.task).stream
        fields = (old.peer != new.peer) + (old.src != new.src) + (old.dst != new.dst)
        other_buffer = (old.src.buffer, old.dst.buffer) != (new.src.buffer, new.dst.buffer)
        return 2 * fields + (4 if other_buffer else 0) + self._fit(old, old, stream) - self._fit(new, old, stream)

    def _fit(self, task: Task, old: Task, stream: Stream) -> float:
        """Whether tasks other than `old` use the same slices or those next to them, and the stream has its channel."""
        old_marks = _marks(old, stream.rank)
        shared = sum(self._uses[mark] > old_marks.count(mark) for mark in _marks(task, stream.rank, of_neighbour=True))
        return shared / 2 + 2 * (task.peer is None or (stream.rank, stream.id, task.peer) in self._channels)


def _marks(task: Task, rank: int, *, of_neighbour: bool = False) -> list[Hashable]:
    """The task's slices, and where they start and end. A neighbour ends where the task starts, and so on."""
    marks: list[Hashable] = [("src", task.src), ("dst", task.dst), (task.src, task.dst)]
    for side, owner, piece in (("src", task.src_rank(rank), task.src), ("dst", task.dst_rank(rank), task.dst)):
        start, end = (piece.end, piece.offset) if of_neighbour else (piece.offset, piece.end)
        marks += ((side, owner, piece.buffer, "start", start), (side, owner, piece.buffer, "end", end))
    return marks
