"""A shortcut through a JSON list of tasks: cut it at each closing brace, and parse each distinct piece once.

It is exact because a list is taken only if every piece proves to be one whole, valid task.
"""

import json
import re
from array import array
from itertools import accumulate, repeat
from operator import add

from hcclcheck.base.errors import InputError
from hcclcheck.documents.nodes import Seq
from hcclcheck.model.task import Task
from hcclcheck.readers.native.budget import CaseBudget
from hcclcheck.readers.native.checked import Linked
from hcclcheck.readers.native.parts import task_from
from hcclcheck.readers.native.plain import plain_task

_STARTS_WITH_TASK = re.compile(r"[ \t\n]*\{")
_LIST_END = re.compile(r"\}[ \t\n]*\]")
# The `id` and the `after` at the end of a task, as we write them.
_LINKS = re.compile(r'(?:, "id": "([\w.-]+)")?(?:, "after": \["([\w.-]+(?:", "[\w.-]+)*)"\])?', re.ASCII).fullmatch
_MOST_REMEMBERED = 1 << 18
_LONGEST_PIECE = 1 << 16
# `int` refuses NaN and Infinity, which are not JSON.
_decode = json.JSONDecoder(parse_float=str, parse_constant=int).raw_decode
_decode_pairs = json.JSONDecoder(object_pairs_hook=list).raw_decode


class _NoShortcut(Exception):
    pass


class TaskLists(dict[str, Task | Linked]):
    """Tasks by their text, from the comma ahead of one up to its closing brace."""

    def __init__(self, text: str, budget: CaseBudget) -> None:
        self._text = text
        self._budget = budget
        self._next_end = -1, -1
        self._only_tasks = True
        self._one_a_line = True
        self._put_back: dict[int, tuple[Seq, int]] = {}

    def read(self, start: int, line: int) -> tuple[Seq, int] | None:
        """The list whose `[` stands just ahead of `start`, and where it ends."""
        if again := self._put_back.pop(start, None):
            self._budget.spend_tasks(len(again[0]), line)
            return again
        if not _STARTS_WITH_TASK.match(self._text, start):
            return None
        if self._next_end[0] < start:
            found = _LIST_END.search(self._text, start)
            self._next_end = found.span() if found else (len(self._text), -1)
        stop, end = self._next_end
        if end < 0:
            return None
        count = self._text.count("}", start, stop) + 1
        self._budget.spend_tasks(count, line)
        pieces = f",{self._text[start:stop]}".split("}")
        try:
            tasks = Seq(map(self.__getitem__, pieces))
        except (_NoShortcut, InputError, ValueError, RecursionError):
            self._budget.tasks -= count
            self._next_end = stop, -1
            return None
        tasks.checked = self._only_tasks
        if self._one_a_line:
            tasks.lines = range(line + 1, line + 1 + count)
        else:
            starts = accumulate(map(str.count, pieces, repeat("\n")), initial=line)
            ahead = map(str.count, pieces, repeat("\n"), repeat(0), map(str.find, pieces, repeat("{")))
            tasks.lines = array("I", map(add, starts, ahead))
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return tasks, end

    def put_back(self, start: int, found: tuple[Seq, int]) -> None:
        """Keeps what `read` gave for the next time that it is asked for."""
        self._budget.tasks -= len(found[0])
        self._put_back[start] = found

    def __missing__(self, piece: str) -> Task | Linked:
        """Ids make the text of each task new, but the rest of it is mostly known."""
        cut = piece.find(', "id": "')
        if cut < 0:
            cut = piece.find(', "after": ["')
        links = _LINKS(piece, cut) if cut > 0 and len(piece) <= _LONGEST_PIECE else None
        if links:
            rest = piece[:cut]
            task = self.get(rest) or self._parse(rest)
            if type(task) is Task:
                self._only_tasks = False
                label, after = links.groups()
                return Linked(task, label, tuple(after.split('", "')) if after else ())
        return self._parse(piece)

    def _parse(self, piece: str) -> Task | Linked:
        ahead, _, inside = piece.partition("{")
        if ahead.strip(" \t\n") != "," or len(inside) > _LONGEST_PIECE:
            raise _NoShortcut
        node, _ = _decode(f"{{{inside}}}")
        # With as many colons as keys, no key is there twice.
        if inside.count(":") != len(node) and len(_decode_pairs(f"{{{inside}}}")[0]) != len(node):
            raise _NoShortcut
        if ahead.count("\n") != 1 or "\n" in inside:
            self._one_a_line = False
        task = plain_task(node) or task_from({key: _as_node(value) for key, value in node.items()})
        if type(task) is not Task:
            self._only_tasks = False
        self[piece] = task
        return task


def _as_node(value: object) -> object:
    if isinstance(value, list):
        return [_as_node(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else value
