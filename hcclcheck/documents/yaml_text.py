"""One YAML document as nodes, built from the parser's events.

YAML's own typing is not used: it would turn a notify named `on` into true and `010` into 8.
"""

import re
from typing import Any

import yaml

from hcclcheck.base.errors import InputError
from hcclcheck.documents.budget import Budget, YamlDepthError
from hcclcheck.documents.lookalikes import lookalike_hint
from hcclcheck.documents.nodes import Map, Null, Seq

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LIBYAML_NESTING = 1000
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_TAGS = {
    None,
    "!",
    *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map", "python/tuple")),
}


def plain_scalar(text: str) -> int | str:
    """A number only if it prints as it was typed, so that nothing of `010` or `1e3` is lost."""
    is_number = text.isdigit() and text.isascii() and len(text) < 100 and (text[0] != "0" or text == "0")
    return int(text) if is_number else text


def without_harmless_tabs(text: str) -> str:
    """Tabs that cannot change the meaning, but that libyaml refuses."""
    if "\t" not in text:
        return text
    text = re.sub(r"(?m)^[ \t]+(?=#|$)", "", text)
    return re.sub(r"(?m)^( *-)\t(?=[\[{])", r"\1 ", text)


class YamlParser:
    """`line` is the number of the text's first line."""

    def __init__(self, text: str, line: int, budget: Budget) -> None:
        self._text = without_harmless_tabs(text)
        self._first_line = line
        self._budget = budget
        self._anchors: dict[str, tuple[object, int]] = {}  # with the number of values in it
        self._expanded = 0  # values so far, with those that aliases stand for

    def whole(self) -> object:
        try:
            self._next_event = _Parser(self._text).get_event
            self._next_event()
            if isinstance(self._next_event(), yaml.StreamEndEvent):
                return Null()
            node = self._node(self._next_event(), "", 1)
            self._next_event()
            last = self._next_event()
            if not isinstance(last, yaml.StreamEndEvent):
                raise InputError("invalid YAML: a second document starts inside a line", line=self._line(last))
            return node
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            char = chr(error.character) if isinstance(error.character, int) and error.character >= 0 else "\0"
            line = self._first_line + self._text.count("\n", 0, max(self._text.find(char), 0))
            raise InputError(f"invalid YAML: it has the control character U+{ord(char):04X}", line=line) from None
        except UnicodeError:
            raise InputError(
                "invalid YAML: an escape or a tag in it is not valid text", line=self._first_line
            ) from None

    def _line(self, event: Any) -> int:
        return int(self._first_line + event.start_mark.line)

    def _node(self, event: Any, key: str, depth: int) -> object:
        kind, line, before = type(event), self._line(event), self._expanded
        if kind is yaml.AliasEvent:
            return self._alias(event.anchor, line)
        if event.tag not in _TAGS:
            raise InputError(f"the YAML tag '{event.tag[:80]}' has no meaning here", line=line)
        self._expanded += 1
        self._budget.spend_values(1, line)
        node: object
        if kind is yaml.ScalarEvent:
            node = event.value
            if not event.style:
                node = Null(node) if node in _NULLS and event.tag is None else plain_scalar(event.value)
        else:
            self._budget.check_nesting(depth, line)
            self._anchors.pop(event.anchor, None)
            node = self._map(line, depth) if kind is yaml.MappingStartEvent else self._list(key.lower(), depth)
        if event.anchor is not None:
            self._anchors[event.anchor] = node, self._expanded - before
        return node

    def _alias(self, name: str, line: int) -> object:
        if name not in self._anchors:
            cause = "has no finished anchor ahead of it in this document; text that starts with * needs quotes"
            raise InputError(f"the alias '*{name[:80]}' {cause}", line=line)
        node, size = self._anchors[name]
        self._expanded += size
        self._budget.spend_aliased(size, line)
        return node

    def _map(self, line: int, depth: int) -> Map:
        node = Map(line)
        while type(event := self._next_event()) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                cause = "a key must be text; one that starts with *, [ or { needs quotes"
                raise InputError(cause, line=self._line(event))
            node.add_key(event.value, self._line(event))
            node[event.value] = self._node(self._next_event(), event.value, depth + 1)
        if "<<" in node:
            _merge(node)
        return node

    def _list(self, key: str, depth: int) -> Seq:
        node, lines = Seq(), list[int]()
        while type(event := self._next_event()) is not yaml.SequenceEndEvent:
            if (whole := self._whole_list(event, key, node)) is not None:
                return whole
            lines.append(self._line(event))
            node.append(self._item(event, key, depth + 1))
        node.lines = lines
        return node

    def _whole_list(self, event: Any, key: str, so_far: Seq) -> Seq | None:
        """A subclass may know the list under `key` from one event, and then reads past its end."""
        return None

    def _item(self, event: Any, key: str, depth: int) -> object:
        """An item of the list under `key`. A subclass may turn it into something smaller."""
        return self._node(event, "", depth)

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        mark, opened = error.problem_mark, error.context_mark
        number = mark.line if mark else 0
        lines = self._text.split("\n", number + 1)
        if "nesting depth" in (error.problem or ""):
            # libyaml looks ahead, and so can meet its own limit first.
            self._budget.check_nesting(_LIBYAML_NESTING, self._first_line + number)
            return YamlDepthError.past("the depth of nesting in YAML is", _LIBYAML_NESTING, self._first_line + number)
        if opened and "simple key" in (error.context or ""):
            number = opened.line
        number = min(number, len(lines) - 1 - (len(lines) > 1 and not lines[-1]))
        text, problem = lines[number], error.problem or "it cannot be read"
        hint = lookalike_hint(text.partition("#")[0]) or lookalike_hint(lines[max(number - 1, 0)].partition("#")[0])
        if "\t" in text[: len(text) - len(text.lstrip(" \t-"))]:
            problem = "this line is indented with a tab; YAML allows only spaces there"
        elif text.lstrip().startswith("```"):
            problem = "this line is a Markdown code fence; delete it, and the one at the other end"
        elif hint:
            problem += hint
        elif opened and opened.line != number and re.search("flow|quoted", error.context or ""):
            problem += f"; the bracket or quote that opens on line {self._first_line + opened.line} is not closed"
        elif "alias" in (error.context or ""):
            problem = "text that starts with * needs quotes, as in '*'"
        elif "block" in (error.context or "") or "not allowed" in problem:
            problem += "; check the indentation and the colons here and on the line above"
        return InputError(f"invalid YAML: {problem}", line=self._first_line + number)


def _merge(node: Map) -> None:
    """YAML's merge key: the mapping's own keys win, then those of the earlier source."""
    sources, line = node.pop("<<"), node.lines.pop("<<")
    for source in sources if isinstance(sources, list) else [sources]:
        if not isinstance(source, Map):
            raise InputError("'<<' takes a mapping, or a list of them, to merge", line=line)
        for key, value in source.items():
            if key not in node:
                node[key], node.lines[key] = value, source.lines[key]
