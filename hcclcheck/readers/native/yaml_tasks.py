"""A shortcut through YAML lists of tasks, which cost libyaml several times what the whole analysis does.

Each list whose items are all simple is read here, each distinct item once, and one tagged item takes its place in the
text. That is exact if the YAML parser then finds every such item as an item, which its caller checks.
"""

import re
from array import array
from itertools import accumulate
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.documents.nodes import Seq
from hcclcheck.documents.yaml_text import plain_scalar
from hcclcheck.model.task import Task
from hcclcheck.readers.native.budget import CaseBudget
from hcclcheck.readers.native.checked import Linked
from hcclcheck.readers.native.parts import task_from

LIFTED_TAG = "!hcclcheck-tasks"

_MOST_REMEMBERED = 1 << 18
_LONGEST_PIECE = 1 << 16
# In a row. `re` keeps a way back for each.
_MOST_COMMENT_LINES = 1000
# Not the control characters, nor what libyaml takes for a line break.
_ODD = "\\x00-\\x1f\\x7f-\\x9f\\u2028\\u2029\\ufffe\\uffff"
_COMMENT = rf"(?: +#[^{_ODD}]*| *)(?:\n *(?:#[^{_ODD}]*|(?=\n)|\Z)){{0,{_MOST_COMMENT_LINES}}}"
_SCALAR = rf"""(?!null\b|Null\b|NULL\b)[A-Za-z0-9_][A-Za-z0-9_./-]*|"[^"\\{_ODD}]*"|'[^'{_ODD}]*'"""
_VALUE = rf"(?:{_SCALAR}|\[ *(?:{_SCALAR})(?: *, *(?:{_SCALAR}))* *\])"
_FLOW_ITEM = re.compile(rf"\{{ *([a-z]+: +{_VALUE}(?: *, *[a-z]+: +{_VALUE})*) *\}}{_COMMENT}")
_TOKEN = re.compile(r"""[\w./-]+:?|"[^"]*"|'[^']*'|[][]""")
_BLOCK_LIST = re.compile(r":\n( +)- ([^\n]+(?:\n\1- [^\n]+)*)")
_LIST_START = re.compile(rf"\n *(?:- )?tasks:{_COMMENT}(?=\n( *)- )")


class _NoShortcut(Exception):
    pass


def lift_tasks(text: str, line: int, budget: CaseBudget) -> tuple[str, list[Seq]]:
    """The text with the same lines, but with `LIFTED_TAG n` in place of the n-th of the lists."""
    kept: list[str] = []
    lifted: list[Seq] = []
    by_indent: dict[str, _Items] = {}
    copied = counted = searched = 0
    while found := _LIST_START.search(text, searched):
        start, indent = found.end(), found[1]
        if indent not in by_indent:
            by_indent[indent] = _Items(indent)
        items = by_indent[indent]
        end = items.list_end.search(text, start)
        searched = end.start() if end else len(text)
        line += text.count("\n", counted, start)
        counted = start
        body = text[start:searched]
        tasks = items.read(body, line + 1, budget)
        if tasks is not None:
            kept += text[copied:start], f"\n{indent}- {LIFTED_TAG} {len(lifted)}", "\n" * (body.count("\n") - 1)
            lifted.append(tasks)
            copied = searched
    return "".join([*kept, text[copied:]]), lifted


class _Items(dict[str, Task | Linked]):
    """Tasks by their text, from after the dash of an item up to the next item."""

    def __init__(self, indent: str) -> None:
        self.list_end = re.compile(rf"\n(?!{indent}(?:- | )| *[#\n])")
        self._dash = f"\n{indent}- "
        self._next_key = f"\n{indent}  "
        self._only_tasks = True

    def read(self, body: str, line: int, budget: CaseBudget) -> Seq | None:
        count = body.count(self._dash)
        budget.spend_tasks(count, line)
        pieces = body.split(self._dash)[1:]
        try:
            tasks = Seq(map(self.__getitem__, pieces))
        except (_NoShortcut, InputError):
            budget.tasks -= count
            return None
        tasks.checked = self._only_tasks
        if body.count("\n") == count:
            tasks.lines = range(line, line + count)
        else:
            tasks.lines = array("I", accumulate((piece.count("\n") + 1 for piece in pieces[:-1]), initial=line))
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return tasks

    def __missing__(self, piece: str) -> Task | Linked:
        if len(piece) > _LONGEST_PIECE:
            raise _NoShortcut
        found = _FLOW_ITEM.fullmatch(piece if piece.startswith("{") else self._as_flow(piece))
        if found is None:
            raise _NoShortcut
        task = self[piece] = task_from(_mapping(found[1]))
        if type(task) is not Task:
            self._only_tasks = False
        return task

    def _as_flow(self, piece: str) -> str:
        """An item in block style, as YAML libraries write it, on one line."""
        entries = _BLOCK_LIST.sub(self._as_flow_list, piece.rstrip("\n")).split(self._next_key)
        if not all(map(_is_block_entry, entries)):
            raise _NoShortcut
        return f"{{{', '.join(entries)}}}"

    def _as_flow_list(self, found: re.Match[str]) -> str:
        if len(found[1]) < len(self._next_key) - 1 or "," in found[2]:
            raise _NoShortcut
        items = found[2].split(f"\n{found[1]}- ")
        return f": [{', '.join(items)}]"


_is_block_entry = re.compile(rf"[a-z]+: +{_VALUE} *").fullmatch


def _mapping(entries: str) -> dict[str, Any]:
    node: dict[str, Any] = {}
    key = ""
    items: list[Any] | None = None
    value: Any
    for token in _TOKEN.findall(entries):
        last = token[-1]
        if last == ":":
            key = token[:-1]
            if key in node:
                raise _NoShortcut
            continue
        if last == "[":
            items = []
            continue
        if last == "]":
            value, items = items, None
        else:
            value = token[1:-1] if last in "\"'" else plain_scalar(token)
        if items is None:
            node[key] = value
        else:
            items.append(value)
    return node
