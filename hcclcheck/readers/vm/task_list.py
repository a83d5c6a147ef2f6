"""The task list that the checker log prints for one operator, and whether it is whole."""

import re
from dataclasses import dataclass, field

from hcclcheck.base.errors import InputError
from hcclcheck.base.phrases import plural
from hcclcheck.readers.vm.log_lines import parse_node
from hcclcheck.readers.vm.nodes import DECIMAL, Node
from hcclcheck.readers.vm.operators import Operator

_TASK = re.compile(rf"rankIdx:{DECIMAL}, taskIdx:({DECIMAL}), ")
_RANK = re.compile(rf"rankId is : *({DECIMAL})")
_STREAM = re.compile(rf"streamIdx : *({DECIMAL}), taskNum : *({DECIMAL})")
_REMEDY = "check the whole log (HCCL-VM starts a new file at 50 MB: join them with cat)"


@dataclass
class Queue:
    """One stream's tasks, as far as none is missing."""

    line: int
    due: int | None
    nodes: list[Node] = field(default_factory=list)
    whole: bool = True


@dataclass
class TaskList:
    queues: list[Queue]
    missing: str | None  # why tasks are known to be missing

    @property
    def nodes(self) -> list[Node]:
        return [node for queue in self.queues for node in queue.nodes]


def read_task_list(operator: Operator) -> TaskList:
    queues: list[Queue] = []
    by_stream: dict[tuple[int, int], Queue] = {}
    heading: Queue | None = None
    damaged_line = None
    for line, text in operator.queues:
        if stream := _STREAM.match(text):
            heading = Queue(line, int(stream[2]))
            queues.append(heading)
        elif not _RANK.match(text):
            index = _TASK.match(text)
            try:
                node = parse_node(text, line)
            except InputError as error:
                raise InputError(error.message, line=line) from None
            if index is None or node is None:
                damaged_line = damaged_line or line
                continue
            key = node.rank, node.stream
            if key not in by_stream:
                by_stream[key] = heading or Queue(line, None)
                queues += [] if heading else [by_stream[key]]
            heading = None
            _append(by_stream[key], int(index[1]), node)
    return TaskList(queues, _why_missing(operator, queues, damaged_line))


def _append(queue: Queue, index: int, node: Node) -> None:
    # Tasks after a gap are left out: they would pair with the wrong posts and waits.
    if index == len(queue.nodes) and queue.whole:
        queue.nodes.append(node)
    elif index >= len(queue.nodes) or queue.nodes[index]._replace(line=node.line) != node:
        queue.whole = False


def _why_missing(operator: Operator, queues: list[Queue], damaged_line: int | None) -> str | None:
    if operator.lost:
        return f"the log ends before this operator; {_REMEDY}"
    if not queues and operator.listed_ranks is None:
        if operator.error:
            line, code = operator.error
            return (
                f"HCCL-VM stopped at its error {code} (line {line}) and printed no tasks; "
                "fix that error, or check the same algorithm's log from HCCL's algorithm analyzer"
            )
        return f"the log has no task list for this operator; turn on HCCL-VM's new checker, and {_REMEDY}"
    for queue in queues:
        if queue.due is None:
            return f"the stream of line {queue.line} has no heading, so lines are lost; {_REMEDY}"
        if len(queue.nodes) != queue.due or not queue.whole:
            cause = f", as line {damaged_line} is cut short or damaged" if damaged_line else ""
            found = f"{len(queue.nodes)} can be read" if len(queue.nodes) < queue.due else "it has more"
            return f"line {queue.line} announces {plural(queue.due, 'task')}, but {found}{cause}; {_REMEDY}"
    if operator.listed_ranks is None:
        return f"the task list has no closing line, so the log is cut off; {_REMEDY}"
    ranks = len({queue.nodes[0].rank for queue in queues if queue.nodes})
    headings = sum(text.startswith("rankId is") for _, text in operator.queues)
    if max(ranks, headings) < operator.listed_ranks:
        return f"the task list has {ranks} of its {operator.listed_ranks} ranks; {_REMEDY}"
    if sum(bool(queue.nodes) for queue in queues) < (operator.stream_count or 0):
        return f"the task list lacks some of its {operator.stream_count} streams; {_REMEDY}"
    return None
