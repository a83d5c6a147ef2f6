"""Nodes as checked tasks and streams."""

from array import array
from typing import cast

from hcclcheck.base.errors import InputError, placed
from hcclcheck.documents.nodes import Map, Seq
from hcclcheck.model.task import Stream, Task
from hcclcheck.readers.native.budget import CaseBudget
from hcclcheck.readers.native.checked import Linked, StreamPart
from hcclcheck.readers.native.models import StreamModel, TaskModel
from hcclcheck.readers.native.plain import plain_task
from hcclcheck.readers.native.validation import validate


def task_from(node: object) -> Task | Linked:
    task = plain_task(node) if isinstance(node, dict) else None
    return task or validate(TaskModel, node).as_task()


def stream_from(node: object) -> StreamPart:
    stated = validate(StreamModel, node)
    stream = Stream(stated.rank, stated.stream, ordered=stated.ordered, beside=stated.beside, core=stated.core)
    stream.name = stated.name or ""
    return with_tasks(stream, cast(Seq, stated.tasks or Seq()))


def with_tasks(stream: Stream, items: Seq) -> StreamPart:
    tasks, links = list(items), {}
    stream.tasks = tasks
    stream.lines = array("I", items.lines) if isinstance(items.lines, list) else items.lines
    for position, item in enumerate(() if items.checked else items):
        if type(item) is not Linked and type(item) is not Task:
            with placed(line=items.lines[position]):
                item = tasks[position] = task_from(item)
        if type(item) is Linked:
            links[position] = item
            tasks[position] = item.task
    return StreamPart(stream, links)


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
