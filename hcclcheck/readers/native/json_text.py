"""JSON as nodes. Comments and a comma before a closing bracket are allowed, as in editors' settings."""

import json
import re
from collections.abc import Iterator

from hcclcheck.model.errors import InputError
from hcclcheck.model.limits import MAX_RANKS
from hcclcheck.model.task import Task
from hcclcheck.readers.native.budget import check_nesting
from hcclcheck.readers.native.json_tasks import TaskLists
from hcclcheck.readers.native.lookalikes import lookalike_hint
from hcclcheck.readers.native.nodes import Map, Seq, StreamPart
from hcclcheck.readers.native.parts import Shrinker, stream_part

_GAP = re.compile(r"(?>[ \t\n]++|(?://|#)[^\n]*+|/\*(?s:.*?)\*/)*+")
_WORD = re.compile(r"-?(?:0|[1-9][0-9]*+)(\.[0-9]++)?([eE][+-]?[0-9]++)?(?![\w.])|true|false|null")
_NUMBERS = re.compile(r"\[[0-9, \t\n]*+\]")
_STREAM_START = re.compile(
    r'\{ "rank": (0|[1-9][0-9]{0,4}), (?:"stream": (0|[1-9][0-9]{0,17}), )?"tasks": \['.replace(" ", "[ \t\n]*+")
)
_TASK = re.compile(r"\{[^{}]*+(?:\{[^{}]*+\}[^{}]*+){0,2}\}")
_STREAM_END = re.compile(r"[ \t\n]*+\}")
_decode = json.JSONDecoder().raw_decode


class JsonParser:
    """Reads on from `position`, which is on `line`."""

    def __init__(self, text: str, line: int) -> None:
        self.text = text
        self.position = 0
        self.line = line
        self._start_case()

    def whole(self) -> object:
        """The one value that the text holds."""
        node = self.case()
        if self.peek():
            raise self._expected("the end of the text")
        return node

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

    def move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        char = self.text[self.position : self.position + 1]
        if char in " \t\n/#" and (gap := _GAP.match(self.text, self.position)):
            self.move_to(gap.end())
            return self.text[self.position : self.position + 1]
        return char

    def _start_case(self) -> None:
        self._shrinker = Shrinker()
        self._budget = self._shrinker.budget
        self._known_tasks: dict[str, Task] = {}
        self._task_lists = TaskLists(self.text, self._budget)

    def _members(self, closer: str) -> Iterator[None]:
        self.position += 1
        while self.peek() != closer:
            yield None
            next_char = self.peek()
            if next_char == ",":
                self.position += 1
            elif next_char != closer:
                raise self._expected(f"a comma or '{closer}'")
        self.position += 1

    def _value(self, key: str, depth: int) -> object:
        char = self.peek()
        self._budget.spend_values(1, self.line)
        if char == '"':
            return self._string()
        if char in ("{", "["):
            check_nesting(depth, self.line)
            return self._map(depth) if char == "{" else self._list(key.lower(), depth)
        word = _WORD.match(self.text, self.position)
        if word is None:
            raise self._expected("a value (text, and numbers such as 0x10 or 010, need double quotes)")
        self.position = word.end()
        if word[0] == "null":
            return None
        return int(word[0]) if len(word[0]) < 100 and word[0].lstrip("-").isdigit() else word[0]

    def _string(self) -> str:
        try:
            value, self.position = _decode(self.text, self.position)
        except json.JSONDecodeError as error:
            cause = "has no closing quote on its line"
            if error.msg.startswith("Unterminated"):
                cause = "has no closing quote; is the file cut off?"
            elif "escape" in error.msg:
                cause = "has a backslash that starts no escape; write \\\\"
            elif self.text[error.pos] != "\n":
                cause = "has a tab or control character in it"
            raise InputError(f"invalid JSON: a string {cause}", line=self.line) from None
        return str(value)

    def _map(self, depth: int) -> Map:
        node = Map(self.line)
        for _ in self._members("}"):
            if self.peek() != '"':
                raise self._expected("a key in double quotes")
            key = self._string()
            node.add_key(key, self.line)
            if self.peek() != ":":
                raise self._expected("a colon")
            self.position += 1
            node[key] = self._value(key, depth + 1)
        return node

    def _list(self, key: str, depth: int) -> Seq:
        if key == "tasks" and (found := self._task_lists.read(self.position + 1, self.line)):
            self.move_to(found[1])
            return found[0]
        if key not in ("tasks", "streams") and (numbers := self._numbers()) is not None:
            return numbers
        node, lines = Seq(), []
        for _ in self._members("]"):
            line, values_before = self.line, self._budget.values
            lines.append(line)
            if key == "tasks":
                node.append(self._task(depth + 1))
            else:
                stream = self._plain_stream() if key == "streams" else None
                node.append(stream or self._shrinker.shrink(key, self._value("", depth + 1), line, values_before))
        node.lines = lines
        return node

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

    def _numbers(self) -> Seq | None:
        """A shortcut for the rows of a matrix."""
        found = _NUMBERS.match(self.text, self.position)
        if found is None:
            return None
        self._budget.spend_values(self.text.count(",", *found.span()), self.line)
        try:
            numbers = Seq(json.loads(found[0]))
        except ValueError:
            return None
        self.move_to(found.end())
        return numbers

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
            self._budget.tasks -= len(found[0])
            return None
        self._budget.spend_stream(self.line)
        self.move_to(end.end())
        return stream_part(int(start[1]), int(start[2] or 0), True, found[0])

    def _expected(self, what: str) -> InputError:
        rest = self.text[self.position : self.position + 30].partition("\n")[0]
        if not rest:
            last_line = self.line - self.text.endswith("\n")
            return InputError("invalid JSON: the text ends inside a bracket; is the file cut off?", line=last_line)
        return InputError(f"invalid JSON: expected {what}, found '{rest}'{lookalike_hint(rest)}", line=self.line)
