"""JSON as nodes. Comments and a comma before a closing bracket are allowed, as in editors' settings."""

import json
import re
from collections.abc import Iterator

from hcclcheck.base.errors import InputError
from hcclcheck.documents.budget import Budget
from hcclcheck.documents.lookalikes import lookalike_hint
from hcclcheck.documents.nodes import Map, Seq
from hcclcheck.documents.skipping import BLOCK_COMMENT, skipper

_BLANKS = re.compile(r"[ \t\n]+")
_skip_comments = skipper(r"[ \t\n]+", r"(?://|#)[^\n]*", BLOCK_COMMENT)
_WORD = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?(?![\w.])|true|false|null")
_NUMBERS = re.compile(r"\[[0-9, \t\n]*\]")
_decode = json.JSONDecoder().raw_decode


class JsonParser:
    """Reads on from `position`, which is on `line`."""

    def __init__(self, text: str, line: int, budget: Budget) -> None:
        self.text = text
        self.position = 0
        self.line = line
        self._budget = budget

    def whole(self) -> object:
        """The one value that the text holds."""
        node = self._value("", 1)
        if self.peek():
            raise self._expected("the end of the text")
        return node

    def move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        char = self.text[self.position : self.position + 1]
        if char in " \t\n" and (blanks := _BLANKS.match(self.text, self.position)):
            self.move_to(blanks.end())
            char = self.text[self.position : self.position + 1]
        if char in "/#":
            self.move_to(_skip_comments(self.text, self.position))
            char = self.text[self.position : self.position + 1]
        return char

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
            self._budget.check_nesting(depth, self.line)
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
        if self._takes_numbers(key) and (numbers := self._numbers()) is not None:
            return numbers
        node, lines = Seq(), []
        for _ in self._members("]"):
            lines.append(self.line)
            node.append(self._item(key, depth + 1))
        node.lines = lines
        return node

    def _takes_numbers(self, key: str) -> bool:
        """False where each item of the list under `key` needs its line, even if it is a number."""
        return True

    def _item(self, key: str, depth: int) -> object:
        """An item of the list under `key`. A subclass may know a shorter way."""
        return self._value("", depth)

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

    def _expected(self, what: str) -> InputError:
        rest = self.text[self.position : self.position + 30].partition("\n")[0]
        if not rest:
            last_line = self.line - self.text.endswith("\n")
            return InputError("invalid JSON: the text ends inside a bracket; is the file cut off?", line=last_line)
        return InputError(f"invalid JSON: expected {what}, found '{rest}'{lookalike_hint(rest)}", line=self.line)
