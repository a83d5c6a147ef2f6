"""The one way to change the tasks of a trace: for fixes, for fault injection and for the search for waste."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from hcclcheck.engine import Facts, Run
from hcclcheck.model.task import Op, Task, TaskId
from hcclcheck.model.trace import Trace


class Gap(NamedTuple):
    """Directly before or after a task."""

    task: int
    after: bool


@dataclass(frozen=True, slots=True)
class Change:
    task: int
    new: Task


@dataclass(frozen=True, slots=True)
class Removal:
    task: int


@dataclass(frozen=True, slots=True)
class Insertion:
    gap: Gap
    new: Task


@dataclass(frozen=True, slots=True)
class Relocation:
    """The gap may be on another stream of the same rank."""

    task: int
    gap: Gap


@dataclass(frozen=True, slots=True)
class Handshake:
    """A post and its wait on a new notify. With `answer`, the waiter posts back, and the poster waits for it there."""

    post: Gap
    wait: Gap
    answer: Gap | None = None


Edit = Change | Removal | Insertion | Relocation | Handshake


class Entry(NamedTuple):
    """A task of an edited stream."""

    task: Task
    origin: int | None  # the number that it had, unless it is new
    gap: Gap | None = None  # where an edit put it


@dataclass
class Edited:
    """Copies of the traces, and the entries of each stream that differs, by (index of its trace, rank, stream)."""

    traces: list[Trace]
    entries: dict[tuple[int, int, int], list[Entry]]
    facts: Facts

    def entry(self, checked: Facts, task: int) -> Entry:
        """Of a task of `checked`, whose calls are these traces over and over."""
        index, place = checked.graph.call_of(task) % len(self.traces), checked.graph.task_id(task)
        if entries := self.entries.get((index, place.rank, place.stream)):
            return entries[place.position]
        number = self.facts.graph.number(place, index)
        return Entry(self.facts.graph.tasks[number], number)


class Editor:
    """Tasks go by their numbers in `facts`, whose calls are the first `distinct` over and over.

    An edit names a task of one of those first calls, and holds wherever that call is repeated.
    """

    def __init__(self, facts: Facts, distinct: int | None = None) -> None:
        self.facts, self._graph = facts, facts.graph
        self.traces = facts.calls[:distinct]
        # For each call, the index of its trace.
        self.calls = [call % len(self.traces) for call in range(len(facts.calls))]

    def apply(self, edits: Sequence[Edit]) -> Edited:
        added: dict[Gap, list[Entry]] = defaultdict(list)
        changed: dict[int, Entry | None] = {}
        for edit in edits:
            if isinstance(edit, Change):
                changed[edit.task] = Entry(edit.new, edit.task)
            elif isinstance(edit, Removal):
                # A nop has to carry the edges that the task has.
                changed[edit.task] = Entry(Task(Op.NOP), edit.task) if edit.task in self._with_stated_edges else None
        # Tasks that move to one gap keep their order.
        for _, move in sorted({edit.task: edit for edit in edits if isinstance(edit, Relocation)}.items()):
            moved = changed.get(move.task) or Entry(self._graph.tasks[move.task], move.task)
            added[move.gap].append(moved._replace(gap=move.gap))
            changed[move.task] = None
        names = (name for number in count(1) if (name := f"new{number}") not in self._notifies)
        new_tasks = [new for edit in edits for new in self._new_tasks(edit, names)]
        for gap, task, _ in sorted(new_tasks, key=itemgetter(2)):
            added[gap].append(Entry(task, None, gap))
        anchors = dict.fromkeys(gap.task for gap in added)
        runs = dict.fromkeys(map(self._graph.run_of, (*changed, *anchors)))
        entries = {
            (run.call, run.stream.rank, run.stream.id): self._entries(run, changed, added, anchors) for run in runs
        }
        return Edited([self._edited(index, entries) for index in range(len(self.traces))], entries, self.facts)

    def _new_tasks(self, edit: Edit, names: Iterator[str]) -> Iterator[tuple[Gap, Task, bool]]:
        """Each with its gap, and whether it goes last there. Posts go first, so no two streams wait for each other."""
        if isinstance(edit, Insertion):
            yield edit.gap, edit.new, edit.new.op is Op.WAIT
        elif isinstance(edit, Handshake):
            poster, waiter = self._graph.rank_of(edit.post.task), self._graph.rank_of(edit.wait.task)
            to, back = (None, None) if poster == waiter else (waiter, poster)
            name = next(names)
            yield edit.post, Task(Op.POST, to, name), False
            yield edit.wait, Task(Op.WAIT, back, name), True
            if edit.answer:
                name = next(names)
                yield edit.wait, Task(Op.POST, back, name), True
                yield edit.answer, Task(Op.WAIT, to, name), True

    def _entries(
        self, run: Run, changed: dict[int, Entry | None], added: dict[Gap, list[Entry]], anchors: Container[int]
    ) -> list[Entry]:
        """`anchors` are the tasks of the gaps in `added`."""
        entries: list[Entry] = []
        for number, task in enumerate(run.stream.tasks, run.start):
            entry = changed[number] if number in changed else Entry(task, number)
            if number in anchors:
                entries += (*added[Gap(number, after=False)], *filter(None, [entry]), *added[Gap(number, after=True)])
            elif entry:
                entries.append(entry)
        return entries

    def _edited(self, index: int, entries: dict[tuple[int, int, int], list[Entry]]) -> Trace:
        trace, streams = self.traces[index], []
        places: dict[TaskId, TaskId] = {}
        for stream in trace.streams:
            listed = entries.get((index, stream.rank, stream.id))
            if listed is None:
                streams.append(stream)
                continue
            streams.append(replace(stream, tasks=[entry.task for entry in listed], lines=(), steps=(), texts=()))
            for position, entry in enumerate(listed) if trace.edges else ():
                if entry.origin is not None:
                    places[self._graph.task_id(entry.origin)] = TaskId(stream.rank, stream.id, position)
        edges = [(places.get(earlier, earlier), places.get(later, later)) for earlier, later in trace.edges]
        return replace(trace, streams=streams, edges=edges)

    @cached_property
    def _notifies(self) -> set[str]:
        return {task.notify for task in self._graph.tasks}

    @cached_property
    def _with_stated_edges(self) -> set[int]:
        edges = ((index, edge) for index, trace in enumerate(self.traces) for edge in trace.edges)
        return {self._graph.number(place, index) for index, edge in edges for place in edge}
