"""One YAML document as nodes, built from the parser's events.

YAML's own typing is not used: it would turn a notify named `on` into true and `010` into 8.
"""

import re
from typing import Any

import yaml

from hcclcheck.model.errors import InputError
from hcclcheck.readers.native.budget import MAX_NESTING, check_nesting
from hcclcheck.readers.native.lookalikes import lookalike_hint
from hcclcheck.readers.native.nodes import Map, Null, Seq
from hcclcheck.readers.native.parts import Shrinker
from hcclcheck.readers.native.yaml_tasks import LIFTED_TAG, lift_tasks, plain_scalar

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_TAGS = {
    None,
    "!",
    *(f"tag:yaml.org,2002:{it}" for it in ("str", "int", "float", "bool", "seq", "map", "python/tuple")),
}


def parse_yaml(text: str, line: int) -> object:
    """`line` is the number of the text's first line."""
    if "\t" in text:
        # Tabs that cannot change the meaning, but that libyaml refuses.
        text = re.sub(r"(?m)^[ \t]++(?=#|$)", "", text)
        text = re.sub(r"(?m)^( *+-)\t(?=[\[{])", r"\1 ", text)
    if LIFTED_TAG not in text:
        shrinker = Shrinker()
        rest, lifted = lift_tasks(text, line, shrinker.budget)
        composer = _Composer(rest, line, shrinker, lifted)
        node = composer.document()
        if composer.lifted_found == len(lifted):
            return node
    return _Composer(text, line, Shrinker(), []).document()


class _Composer:
    def __init__(self, text: str, line: int, shrinker: Shrinker, lifted: list[Seq]) -> None:
        self._text = text
        self._first_line = line
        self._shrinker = shrinker
        self._budget = shrinker.budget
        self._lifted = lifted
        self.lifted_found = 0
        self._anchors: dict[str, tuple[object, int]] = {}  # with the number of values in it
        self._expanded = 0  # values so far, with those that aliases stand for

    def document(self) -> object:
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
            raise InputError(f"the YAML tag '{event.tag[:80]}' has no meaning in a trace", line=line)
        self._expanded += 1
        self._budget.spend_values(1, line)
        node: object
        if kind is yaml.ScalarEvent:
            node = event.value
            if not event.style:
                node = Null(node) if node in _NULLS and event.tag is None else plain_scalar(event.value)
        else:
            check_nesting(depth, line)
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
            if getattr(event, "tag", None) == LIFTED_TAG and self._lifted:
                return self._lifted_list(event, key, bool(node))
            line, values_before = self._line(event), self._budget.values
            lines.append(line)
            node.append(self._shrinker.shrink(key, self._node(event, "", depth + 1), line, values_before))
        node.lines = lines
        return node

    def _lifted_list(self, event: Any, key: str, has_items: bool) -> Seq:
        """Counted as found only if it is the whole list under `tasks`."""
        whole = key == "tasks" and not has_items and event.value.isdigit()
        while type(following := self._next_event()) is not yaml.SequenceEndEvent:
            self._node(following, "", 1)
            whole = False
        if not whole:
            return Seq()
        self.lifted_found += 1
        tasks = self._lifted[int(event.value)]
        self._expanded += len(tasks)
        return tasks

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        mark, opened = error.problem_mark, error.context_mark
        number = mark.line if mark else 0
        lines = self._text.split("\n", number + 1)
        if "nesting depth" in (error.problem or ""):
            # libyaml looks ahead, and so can meet its own limit first.
            check_nesting(MAX_NESTING + 1, self._first_line + number)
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
