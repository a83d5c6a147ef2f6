"""JSON cases as nodes, with shortcuts through their streams and tasks."""

import re
from collections.abc import Iterator

from hcclcheck.base.limits import MAX_RANKS
from hcclcheck.documents.json_text import JsonParser
from hcclcheck.documents.nodes import Seq
from hcclcheck.model.task import Stream, Task
from hcclcheck.readers.native.budget import CaseBudget
from hcclcheck.readers.native.checked import StreamPart
from hcclcheck.readers.native.json_tasks import TaskLists
from hcclcheck.readers.native.parts import Shrinker, with_tasks

_STREAM_START = re.compile(
    r'\{ "rank": (0|[1-9][0-9]{0,4}), (?:"stream": (0|[1-9][0-9]{0,17}), )?"tasks": \['.replace(" ", "[ \t\n]*")
)
_TASK = re.compile(r"\{[^{}]*(?:\{[^{}]*\}[^{}]*){0,2}\}")
_STREAM_END = re.compile(r"[ \t\n]*\}")


class JsonCaseParser(JsonParser):
    _budget: CaseBudget

    def __init__(self, text: str, line: int) -> None:
        super().__init__(text, line, CaseBudget())
        self._start_case()

    def case(self) -> object:
        self._start_case()
        return self._value("", 1)

    def case_starts(self) -> Iterator[None]:
        """Stops at each case, which the caller reads or skips: those of a list, or several in a row (JSON Lines)."""
        while next_char := self.peek():
            if next_char == "[":
                yield from self._members("]")
            elif next_char == "{":
                yield None
            else:
                raise self._expected("a case in {...}, or the end of the text")

    def _start_case(self) -> None:
        self._shrinker = Shrinker()
        self._budget = self._shrinker.budget
        self._known_tasks: dict[str, Task] = {}
        self._task_lists = TaskLists(self.text, self._budget)

    def _list(self, key: str, depth: int) -> Seq:
        if key == "tasks" and (found := self._task_lists.read(self.position + 1, self.line)):
            self.move_to(found[1])
            return found[0]
        return super()._list(key, depth)

    def _takes_numbers(self, key: str) -> bool:
        return key not in ("tasks", "streams")

    def _item(self, key: str, depth: int) -> object:
        if key == "tasks":
            return self._task(depth)
        line, values_before = self.line, self._budget.values
        stream = self._plain_stream() if key == "streams" else None
        return stream or self._shrinker.shrink(key, self._value("", depth), line, values_before)

    def _task(self, depth: int) -> object:
        """Parsed only the first time that its text is met."""
        start, line, values_before = self.position, self.line, self._budget.values
        guess = _TASK.match(self.text, start)
        if guess and guess[0] in self._known_tasks:
            self._budget.spend_tasks(1, line)
            self.move_to(guess.end())
            return self._known_tasks[guess[0]]
        task = self._shrinker.shrink("tasks", self._value("", depth), line, values_before)
        if guess and guess.end() == self.position and isinstance(task, Task):
            self._known_tasks[guess[0]] = task
        return task

    def _plain_stream(self) -> StreamPart | None:
        """A shortcut for a stream with its keys in the usual order. A mesh has very many short ones."""
        start = _STREAM_START.match(self.text, self.position)
        if start is None or int(start[1]) >= MAX_RANKS:
            return None
        found = self._task_lists.read(start.end(), self.line + start[0].count("\n"))
        if found is None:
            return None
        end = _STREAM_END.match(self.text, found[1])
        if end is None:
            self._task_lists.put_back(start.end(), found)
            return None
        self._budget.spend_stream(self.line)
        self.move_to(end.end())
        return with_tasks(Stream(int(start[1]), int(start[2] or 0)), found[0])
