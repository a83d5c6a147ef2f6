"""Edits to the tasks of a trace: what they are, how they are told, and a copy of the trace with them made."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.analysis.graph import Graph
from hcclcheck.model.task import Op, Task, TaskId
from hcclcheck.model.trace import Trace


class Gap(NamedTuple):
    """Directly before or after a task."""

    task: int
    after: bool


class Handshake(NamedTuple):
    """A post and its wait on a new notify. With `answer`, the waiter posts back, and the poster waits for it there."""

    post: Gap
    wait: Gap
    answer: Gap | None = None


class Insertion(NamedTuple):
    gap: Gap
    task: Task


class Relocation(NamedTuple):
    gap: Gap
    task: int


class Replacement(NamedTuple):
    task: int
    new: Task


Edit = Handshake | Insertion | Relocation | Replacement


class Editor:
    """Tasks are numbered as in `graph`, whose calls are `traces` over and over. An edit holds for every call."""

    def __init__(self, graph: Graph, traces: Sequence[Trace]) -> None:
        self.graph = graph
        self._traces = traces

    def in_first_call(self, task: int) -> int:
        graph = self.graph
        return graph.number(graph.task_id(task), graph.run_of(task).call % len(self._traces))

    def tidy(self, edits: Iterable[Edit]) -> list[Edit]:
        """Each once, and without those that another makes needless."""
        lane = self.graph.lane
        kept: list[Edit] = []
        moved: dict[int, Gap] = {}
        shakes: dict[tuple[int, int], list[Handshake]] = defaultdict(list)
        for edit in dict.fromkeys(map(self._for_every_call, edits)):
            if isinstance(edit, Relocation):
                farthest = max if edit.gap.after else min
                moved[edit.task] = farthest(edit.gap, moved.get(edit.task, edit.gap))
            elif isinstance(edit, Handshake):
                shakes[lane[edit.post.task], lane[edit.wait.task]].append(edit)
            else:
                kept.append(edit)
        for between in shakes.values():
            # A later post with an earlier wait orders all that this one would.
            needed: list[Handshake] = []
            for shake in sorted(sorted(between, key=lambda it: it.wait), key=lambda it: it.post, reverse=True):
                if not needed or shake.wait < needed[-1].wait:
                    needed.append(shake)
            kept += reversed(needed)
        return [*kept, *(Relocation(gap, task) for task, gap in moved.items())]

    def describe(self, edit: Edit) -> str:
        graph, words = self.graph, self.graph.wording
        if isinstance(edit, Replacement):
            return f"change {self._cite(edit.task)} to '{words.task(edit.new, graph.rank_of(edit.task))}'"
        if isinstance(edit, Relocation):
            return f"move {self._cite(edit.task)} {self._where(edit.gap)}"
        if isinstance(edit, Insertion):
            return f"add '{words.task(edit.task, graph.rank_of(edit.gap.task))}' {self._where(edit.gap)}"
        poster, waiter = graph.rank_of(edit.post.task), graph.rank_of(edit.wait.task)
        post = "a local post" if poster == waiter else f"a post to {words.one_rank(waiter)}"
        text = f"on a new notify, add {post} {self._where(edit.post)} and its wait {self._where(edit.wait)}"
        if edit.answer:
            text += f"; on another, post back right after that wait, and wait for it {self._where(edit.answer)}"
        return text

    def apply(self, edits: Sequence[Edit]) -> "Edited":
        graph = self.graph
        # What stands in each gap: (the task, its number if it is not new).
        added: dict[Gap, list[tuple[Task, int | None]]] = defaultdict(list)
        changed: dict[int, Task | None] = {}
        for number, edit in sorted(enumerate(edits), key=lambda it: it[1].task if type(it[1]) is Relocation else -1):
            if isinstance(edit, Replacement):
                changed[edit.task] = edit.new
            elif isinstance(edit, Relocation):
                changed[edit.task] = None
                added[edit.gap].append((graph.tasks[edit.task], edit.task))
            elif isinstance(edit, Insertion):
                added[edit.gap].append((edit.task, None))
            else:
                for gap, task in self._signals(edit, f"\0{number}"):
                    added[gap].append((task, None))
        edited = Edited([replace(trace, streams=list(trace.streams)) for trace in self._traces], self.graph, {})
        runs = {(run := graph.run_of(task)).start: run for task in (*changed, *(gap.task for gap in added))}
        for start, end, call, stream in runs.values():
            entries: list[tuple[Task, int | None]] = []
            for number in range(start, end):
                own = changed.get(number, graph.tasks[number])
                # Where new posts and waits meet, the posts go first, so that no two streams wait for each other.
                entries += sorted(added.get(Gap(number, False), ()), key=_is_new_wait)
                entries += [(own, number)] if own else []
                entries += sorted(added.get(Gap(number, True), ()), key=_is_new_wait)
            edited.replace_stream(call, stream.rank, stream.id, entries)
        return edited

    def _signals(self, shake: Handshake, name: str) -> list[tuple[Gap, Task]]:
        poster, waiter = self.graph.rank_of(shake.post.task), self.graph.rank_of(shake.wait.task)
        signals = [(shake.post, Task(Op.POST, waiter, name)), (shake.wait, Task(Op.WAIT, poster, name))]
        if shake.answer:
            signals += (
                (shake.wait, Task(Op.POST, poster, name + "\0")),
                (shake.answer, Task(Op.WAIT, waiter, name + "\0")),
            )
        return signals

    def _for_every_call(self, edit: Edit) -> Edit:
        def gap(it: Gap) -> Gap:
            return Gap(self.in_first_call(it.task), it.after)

        if isinstance(edit, Handshake):
            return Handshake(gap(edit.post), gap(edit.wait), edit.answer and gap(edit.answer))
        if isinstance(edit, Insertion):
            return Insertion(gap(edit.gap), edit.task)
        if isinstance(edit, Relocation):
            return Relocation(gap(edit.gap), self.in_first_call(edit.task))
        return Replacement(self.in_first_call(edit.task), edit.new)

    def _where(self, gap: Gap) -> str:
        return f"{'after' if gap.after else 'before'} {self._cite(gap.task)}"

    def _cite(self, task: int) -> str:
        return self.graph.cite(task, with_call=len(self._traces) > 1)


def _is_new_wait(entry: tuple[Task, int | None]) -> bool:
    # The answer to a handshake counts as one, since it has to stay behind the wait that it answers.
    task, number = entry
    return number is None and (task.op is Op.WAIT or task.notify.endswith("\0"))


class Edited(NamedTuple):
    """Copies of the traces, and for each stream that differs, the old number of each of its tasks."""

    traces: list[Trace]
    graph: Graph
    origins: dict[tuple[int, int, int], list[int | None]]

    def replace_stream(self, index: int, rank: int, number: int, entries: list[tuple[Task, int | None]]) -> None:
        trace, graph = self.traces[index], self.graph
        at = next(at for at, stream in enumerate(trace.streams) if (stream.rank, stream.id) == (rank, number))
        trace.streams[at] = replace(trace.streams[at], tasks=[task for task, _ in entries], lines=(), files=())
        self.origins[index, rank, number] = [old for _, old in entries]
        if trace.edges:
            new = {
                graph.task_id(old): TaskId(rank, number, at) for at, (_, old) in enumerate(entries) if old is not None
            }
            trace.edges = [(new.get(earlier, earlier), new.get(later, later)) for earlier, later in trace.edges]

    def origin(self, index: int, task: TaskId) -> int | None:
        """The number that a task of `traces[index]` had in the first call of that trace. None if it is new."""
        origins = self.origins.get((index, task.rank, task.stream))
        return self.graph.number(task, index) if origins is None else origins[task.position]
