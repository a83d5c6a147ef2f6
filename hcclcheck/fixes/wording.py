"""Edits as sentences and as a diff. All line numbers are those of the user's file, before any edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from hcclcheck.base.phrases import plural
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.fixes.bugs import Bug
from hcclcheck.fixes.edits import Change, Edit, Gap, Handshake, Insertion, Relocation, Removal
from hcclcheck.fixes.lines import is_in_program, parting
from hcclcheck.model.result import DiffLine, Witness
from hcclcheck.model.stack import Frame
from hcclcheck.model.task import Op, Task

_MOST_SPELT_OUT = 2


class EditWords:
    def __init__(self, facts: Facts, names: Names, several_calls: bool) -> None:
        self._facts = facts
        self._graph, self._names, self._several_calls = facts.graph, names, several_calls

    def cause(self, bug: Bug) -> Witness:
        edit = bug.edits[0]
        if isinstance(edit, Insertion | Handshake):
            gap = edit.gap if isinstance(edit, Insertion) else edit.wait
            missing = edit.new.op if isinstance(edit, Insertion) else Op.WAIT
            return self._names.witness(gap.task, f"a {missing} is missing {_side(gap)} this")
        if isinstance(edit, Relocation):
            witness = self._names.witness(edit.task, "move this")
            return replace(witness, focus=self._parting(edit.task, edit.gap.task) or witness.focus)
        return self._names.witness(edit.task, "change this" if isinstance(edit, Change) else "remove this")

    def sentences(self, edits: Sequence[Edit]) -> tuple[str, ...]:
        """In a program, one line issues many tasks, so their edits come to the same sentence."""
        return tuple(dict.fromkeys(map(self._sentence, edits)))

    def help(self, edits: Sequence[Edit]) -> str:
        sentences = self.sentences(edits)
        if len(sentences) <= _MOST_SPELT_OUT:
            return "; and ".join(sentences)
        return f"{sentences[0]}; and likewise in {plural(len(sentences) - 1, 'more place')}, which -v lists"

    def diff(self, edits: Sequence[Edit]) -> tuple[tuple[DiffLine, ...], ...]:
        hunks: dict[object, tuple[DiffLine, ...]] = {}
        for edit in edits:
            if in_source := self._source_hunk(edit):
                hunks.setdefault(self._sentence(edit), in_source)
            else:
                hunks[edit] = tuple(self._hunk(edit))
        return tuple(hunks.values())

    def _source_hunk(self, edit: Edit) -> tuple[DiffLine, ...]:
        """Of a line that moves. Other edits have no text in the program's language."""
        if not isinstance(edit, Relocation) or not self._is_in_program(edit.task):
            return ()
        moved, anchor = self._parting(edit.task, edit.gap.task), self._parting(edit.gap.task, edit.task)
        if not (moved and anchor and moved.text):
            return ()
        old, beside = (
            replace(self._names.witness(task), place="", action=frame.text, focus=frame)
            for task, frame in ((edit.task, moved), (edit.gap.task, anchor))
        )
        new = DiffLine("+", replace(old, line=None, stack=(), focus=None))
        added = (DiffLine(" ", beside), new) if edit.gap.after else (new, DiffLine(" ", beside))
        return (DiffLine("-", old), *added) if moved.line < anchor.line else (*added, DiffLine("-", old))

    def _sentence(self, edit: Edit) -> str:
        if isinstance(edit, Change):
            if self._is_in_program(edit.task):
                return f"change the {self._changed_parts(edit)} in {self._cite(edit.task)}"
            return f"change {self._cite(edit.task)} to '{self._changed_action(edit)}'"
        if isinstance(edit, Removal):
            # The line may also issue tasks that are needed, as in a loop with one turn too many.
            part = "that task of " if self._is_in_program(edit.task) else ""
            return f"remove {part}{self._cite(edit.task)}"
        if isinstance(edit, Relocation):
            moved, anchor = self._cite(edit.task, edit.gap.task), self._cite(edit.gap.task, edit.task)
            if moved == anchor:
                return f"change the order of the tasks that {moved} issues"
            return f"move {moved} {_side(edit.gap)} {anchor}"
        if isinstance(edit, Insertion):
            if self._is_in_program(edit.gap.task):
                return f"add a {edit.new.op} {self._place(edit.gap)}"
            return f"add '{self._action(edit.new, edit.gap.task)}' {self._place(edit.gap)}"
        poster, waiter = self._graph.rank_of(edit.post.task), self._graph.rank_of(edit.wait.task)
        peer = "the peer" if self._is_in_program(edit.post.task) else self._names.words.one_rank(waiter)
        post = "a local post" if poster == waiter else f"a post to {peer}"
        text = f"on a new notify, add {post} {self._place(edit.post)} and its wait {self._place(edit.wait)}"
        if edit.answer:
            text += f"; on another, post back right after that wait, and wait for it {self._place(edit.answer)}"
        return text

    def _changed_parts(self, edit: Change) -> str:
        old, new = self._graph.tasks[edit.task], edit.new
        parts = {
            "kind of task": old.op != new.op,
            "peer": old.peer != new.peer,
            "notify": old.notify != new.notify,
            "source": old.src._replace(size=0) != new.src._replace(size=0),
            "destination": old.dst._replace(size=0) != new.dst._replace(size=0),
            "size": (old.src.size, old.dst.size) != (new.src.size, new.dst.size),
        }
        return " and the ".join(name for name, differs in parts.items() if differs) or "operator or type"

    def _hunk(self, edit: Edit) -> Iterator[DiffLine]:
        if isinstance(edit, Change | Removal | Relocation):
            old = self._names.witness(edit.task)
            yield DiffLine("-", old)
            if isinstance(edit, Change):
                yield DiffLine("+", replace(old, action=self._changed_action(edit)))
            elif isinstance(edit, Relocation):
                yield from self._added(edit.gap, old.action)
        elif isinstance(edit, Insertion):
            yield from self._added(edit.gap, self._action(edit.new, edit.gap.task))
        else:
            poster, waiter = self._graph.rank_of(edit.post.task), self._graph.rank_of(edit.wait.task)
            post, wait = Task(Op.POST, waiter, "NEW"), Task(Op.WAIT, poster, "NEW")
            answer = [self._action(Task(Op.POST, poster, "ANSWER"), edit.wait.task)] if edit.answer else []
            yield from self._added(edit.post, self._action(post, edit.post.task))
            yield from self._added(edit.wait, self._action(wait, edit.wait.task), *answer)
            if edit.answer:
                yield from self._added(edit.answer, self._action(Task(Op.WAIT, waiter, "ANSWER"), edit.answer.task))

    def _added(self, gap: Gap, *actions: str) -> list[DiffLine]:
        anchor = self._names.witness(gap.task)
        new = [DiffLine("+", replace(anchor, action=text, line=None, stack=(), focus=None)) for text in actions]
        return [DiffLine(" ", anchor), *new] if gap.after else [*new, DiffLine(" ", anchor)]

    def _changed_action(self, edit: Change) -> str:
        old, new = self._graph.tasks[edit.task], edit.new
        if new.notify and new.notify not in self._notifies and self._is_in_program(edit.task):
            # The names of a program's notifies are ours, so one that is made up would mean nothing.
            new = replace(new, notify="NEW")
        text = self._action(new, edit.task)
        if old.op == new.op and (old.reduce, old.dtype) != (new.reduce, new.dtype):
            params = self._graph.calls[self._graph.call_of(edit.task)].params
            text += f", as {new.dtype or params.dtype} with {new.reduce or params.reduce}"
        return text

    @cached_property
    def _notifies(self) -> set[str]:
        return {task.notify for task in self._graph.tasks}

    def _action(self, task: Task, beside: int) -> str:
        return self._names.words.task(task, self._graph.rank_of(beside))

    def _place(self, gap: Gap) -> str:
        return f"{_side(gap)} {self._cite(gap.task)}"

    def _is_in_program(self, task: int) -> bool:
        return is_in_program(self._facts, task)

    def _cite(self, task: int, other: int | None = None) -> str:
        frame = (other is not None and self._parting(task, other)) or self._names.focus(task)
        if frame and self._is_in_program(task):
            return self._names.source_line(frame)
        return self._names.cite(task, with_call=self._several_calls)

    def _parting(self, task: int, other: int) -> Frame | None:
        """The task's line in the innermost function that both tasks come from."""
        return next(iter(parting(self._graph.tasks[task].source, self._graph.tasks[other].source)), None)


def _side(gap: Gap) -> str:
    return "after" if gap.after else "before"
