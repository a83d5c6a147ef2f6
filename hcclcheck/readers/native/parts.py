"""Nodes as checked tasks, streams and parameters. The models are slow to import, so they come on first use."""

from array import array
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.documents.nodes import Map, Seq
from hcclcheck.model.params import Params
from hcclcheck.model.task import Stream, Task
from hcclcheck.readers.native.budget import CaseBudget
from hcclcheck.readers.native.checked import Linked, StreamPart
from hcclcheck.readers.native.plain import plain_task


def task_from(node: object) -> Task | Linked:
    task = plain_task(node) if isinstance(node, dict) else None
    if task is not None:
        return task
    from hcclcheck.readers.native.validation import validate_task

    return validate_task(node)


def stream_from(node: object) -> StreamPart:
    from hcclcheck.readers.native.validation import validate_stream

    keys = validate_stream(node)
    part = stream_part(keys["rank"], keys.get("stream", 0), keys.get("ordered", True), keys["tasks"] or Seq())
    part.stream.name, part.stream.beside = keys.get("name", ""), keys.get("beside", False)
    return part


def stream_part(rank: int, number: int, ordered: bool, items: Seq) -> StreamPart:
    tasks, links = list(items), {}
    if not items.checked:
        for position, item in enumerate(items):
            if type(item) is not Linked and type(item) is not Task:
                try:
                    item = tasks[position] = task_from(item)
                except InputError as error:
                    raise error.at(None, items.lines[position]) from None
            if type(item) is Linked:
                links[position] = item
                tasks[position] = item.task
    return StreamPart(Stream(rank, number, tasks, _compact(items.lines), ordered), links)


def params_from(node: dict[str, Any]) -> Params:
    from hcclcheck.readers.native.validation import validate_params

    return params_among(validate_params(node))


def params_among(keys: dict[str, Any]) -> Params:
    return Params(**{key.name: keys[key.name] for key in fields(Params) if key.name in keys})


class Shrinker:
    """Checks each task and stream as soon as it is parsed, since it takes far less memory than its nodes."""

    def __init__(self) -> None:
        self.budget = CaseBudget()
        self._shared: dict[Task, Task] = {}

    def shrink(self, key: str, node: object, line: int, values_before: int) -> object:
        """An item of the list under `key`. A faulty one stays as it is, to be reported with its case."""
        if key not in ("tasks", "streams") or not isinstance(node, Map):
            return node
        part: object
        try:
            if key == "streams":
                part = stream_from(node)
            else:
                part = task_from(node)
                part = self._shared.setdefault(part, part) if isinstance(part, Task) else part
        except InputError:
            return node
        self.budget.values = values_before
        if key == "streams":
            self.budget.spend_stream(line)
        else:
            self.budget.spend_tasks(1, line)
        return part


def _compact(lines: Sequence[int]) -> Sequence[int]:
    return array("I", lines) if isinstance(lines, list) else lines
