"""Parsed YAML or JSON that remembers its lines. Scalars are whole numbers, or text as it was typed."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hcclcheck.model.errors import InputError
from hcclcheck.model.task import Stream, Task


class Null(str):
    """YAML's null; JSON's is None. It keeps its spelling, because `null` is also a fine name for a notify."""


class Map(dict[str, Any]):
    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Map, (self.line,), (None, {"lines": self.lines}), None, iter(self.items())

    def add_key(self, key: str, line: int) -> None:
        if key in self.lines:
            raise InputError(f"duplicate key '{key[:80]}'; it is also on line {self.lines[key]}", line=line)
        self.lines[key] = line

    def spelling_of(self, key: str) -> str | None:
        """The key as this mapping spells it."""
        return key if key in self else next((own for own in self if squeeze(own) == squeeze(key)), None)

    def line_of(self, key: str) -> int:
        return self.lines.get(self.spelling_of(key) or "", self.line)


class Seq(list[Any]):
    """`lines` has the line of each item, or nothing if they were not told apart."""

    lines: Sequence[int] = ()
    only_tasks = False  # every item is known to be a Task


class Linked(NamedTuple):
    """A task with an `id` or an `after`."""

    task: Task
    id: str | None
    after: tuple[str, ...]


class StreamPart(NamedTuple):
    """A checked stream. `links` has the position of each task with an `id` or an `after`."""

    stream: Stream
    links: Sequence[tuple[int, Linked]]


def squeeze(key: str) -> str:
    """Without what people spell differently in a key: letter case, blanks, dashes and underscores."""
    return re.sub(r"[\s_-]", "", key.lower())


def line_at(node: object, path: Iterable[str | int]) -> int | None:
    """The line of what `path` leads to, or of the last thing on the way that has one."""
    line = node.line if isinstance(node, Map) else None
    for step in path:
        if isinstance(node, Map) and (key := node.spelling_of(str(step))) is not None:
            line, node = node.line_of(key), node[key]
        elif isinstance(node, Seq) and isinstance(step, int) and step < len(node.lines):
            line, node = node.lines[step], node[step]
        else:
            break
    return line
