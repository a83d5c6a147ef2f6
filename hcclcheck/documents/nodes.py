"""Parsed YAML or JSON that remembers its lines. Scalars are whole numbers, or text as it was typed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import squeeze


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
        return key if key in self else next((spelt for spelt in self if squeeze(spelt) == squeeze(key)), None)

    def line_of(self, key: str) -> int:
        return self.lines.get(self.spelling_of(key) or "", self.line)


class Seq(list[Any]):
    """`lines` has the line of each item, or nothing if they were not told apart."""

    lines: Sequence[int] = ()
    checked = False  # a shortcut has turned every item into its final value


def describe(value: object) -> str:
    if value is None or isinstance(value, Null):
        return "nothing"
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    return "a huge number" if isinstance(value, int) and abs(value) > 10**40 else f"'{str(value)[:40]}'"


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
