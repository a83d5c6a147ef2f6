"""The syntax of HCCL-VM's graph file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_TASKS, check_limit
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.source import Source
from hcclcheck.model.vocabulary import OPERATORS, parse_dtype
from hcclcheck.readers.vm.log_lines import if_known
from hcclcheck.readers.vm.nodes import (
    BATCHES,
    DECIMAL,
    HEX,
    MOVES,
    SIGNALS,
    Action,
    Event,
    Node,
    Notify,
    number,
    place,
    rank_number,
)

MAX_EDGES = 4 * MAX_TASKS

Edge = tuple[int, int]

_ALL_BITS = 0xFFFF
_OPENING = re.compile(r'digraph\s+"?v3_task_graph"?\s*\{')
_CLOSING = re.compile(r"([^{}]*)(?<!\S)\}\s*(?:$|digraph)")
_COMMENT = re.compile(r"(?:^|\s)//")
_NAME = re.compile(rf"v3_({DECIMAL})")
_NODE = re.compile(rf'v3_({DECIMAL})\s*\[(?:[^\]]{{0,200}}?, ?)?label="([^"]*)"')
_EDGES = re.compile(rf"v3_{DECIMAL}(?:\s*->\s*v3_{DECIMAL})+\s*(?:;|\[\s*[a-z]+\s*=)")
_LABEL = re.compile(rf"nodeId=(-?{DECIMAL})\\nrank=({DECIMAL}|-), stream=({DECIMAL}|-)(?:, queue=[\w-]+)?\\ntype=(\w+)")
_SLICE = rf"\{{rank=({DECIMAL}|-), type=(\w+), ?offset=({HEX}), ?len=({HEX})\}}"
_MOVE = re.compile(rf"src0?{_SLICE}\\ndst0?{_SLICE}")
_REDUCTION = re.compile(r"dtype=(\w{1,40}), op=(\w+)")
_NOTIFY = re.compile(rf"notify\{{srcRank=({DECIMAL}), dstRank=({DECIMAL}), notifyId=({DECIMAL})\}}")
_EVENT = re.compile(rf"notify\{{[^}}]{{0,80}}cke=({DECIMAL}|-), mask=({HEX}|-)\}}")
_BOUNDARY = re.compile(r"boundary=(\w+)")
_DIE = re.compile(rf"die=({DECIMAL})")


@dataclass
class Graph:
    """Nodes are keyed by the number in their name, `v3_K`. The main start belongs to no rank, and is None."""

    file: str
    line: int
    nodes: dict[int, Node | None] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    closed: bool = False


def graphs(source: Source) -> Iterator[Graph]:
    """Lines that name no node are other output, and are skipped."""
    graph: Graph | None = None
    damage: InputError | None = None
    prefix_words = 0
    for line, raw in source.lines():
        text = without_terminal_codes(raw)
        if "//" in text:
            text = _COMMENT.split(text, maxsplit=1)[0]
        # Only the last line may be damaged: there the file was cut.
        if damage and text.strip():
            raise damage
        if opening := _OPENING.search(text):
            if graph:
                graph.closed = graph.closed or _closes(text, prefix_words)
                yield graph
            graph, prefix_words = Graph(source.file, line), len(text[: opening.start()].split())
        elif graph and _NAME.search(text):
            try:
                _add(graph, text, line)
            except InputError as error:
                damage = InputError(error.message, source.file, line)
        elif graph and _closes(text, prefix_words):
            # A brace of other output would close the graph early, so a later node or edge opens it again.
            graph.closed = True
    if graph:
        yield graph


def _closes(text: str, prefix_words: int) -> bool:
    """A brace alone, after no more of a timestamp or job name than the graph's first line has."""
    closing = _CLOSING.match(text)
    return closing is not None and len(closing[1].split()) <= prefix_words


def _add(graph: Graph, text: str, line: int) -> None:
    graph.closed, done = False, 0
    while name := _NAME.search(text, done):
        if edges := _EDGES.match(text, name.start()):
            ends = [int(end) for end in _NAME.findall(edges[0])]
            if unknown := [end for end in ends if end not in graph.nodes]:
                raise InputError(f"this edge names v3_{unknown[0]}, which no line above defines")
            graph.edges += pairwise(ends)
            check_limit("edges", len(graph.edges), MAX_EDGES)
            done = edges.end()
        elif node := _NODE.match(text, name.start()):
            if int(node[1]) in graph.nodes:
                raise InputError(f"v3_{node[1]} is defined twice")
            graph.nodes[int(node[1])] = _node(node[2], line)
            check_limit("tasks", len(graph.nodes), MAX_TASKS)
            done = node.end()
        else:
            raise InputError("this is neither a node nor an edge as HCCL-VM writes them; the line is damaged")


def _node(label: str, line: int) -> Node | None:
    head = _LABEL.match(label)
    action = head and _action(head[4], label[head.end() :])
    if not head or not action:
        raise InputError("this node's label is not as HCCL-VM writes it; the line is damaged")
    if action.boundary == "MAIN_GRAPH" and action.kind == "START":
        return None
    if "-" in head.group(2, 3):
        raise InputError("this node has no rank or no stream")
    return Node(number(head[1].lstrip("-")), rank_number(head[2]), number(head[3]), action, line)


@lru_cache(maxsize=1024)
def _action(kind: str, fields: str) -> Action | None:
    die, boundary = _DIE.search(fields), _BOUNDARY.search(fields)
    action = Action(kind, boundary=boundary[1] if boundary else "", die=die and int(die[1]))
    if kind in MOVES or kind in BATCHES:
        return _move(action, fields)
    if kind not in SIGNALS:
        return action
    if notify := _NOTIFY.search(fields):
        return action._replace(notify=Notify(rank_number(notify[1]), rank_number(notify[2]), number(notify[3])))
    event = _EVENT.search(fields)
    if event is None:
        return None
    cke, mask = (_ALL_BITS if text == "-" else number(text) for text in event.groups())
    return action._replace(event=Event(cke, mask))


def _move(action: Action, fields: str) -> Action | None:
    move = _MOVE.search(fields)
    if move is None:
        return None
    src, dst = (place(move[at], move[at + 1], number(move[at + 2]), number(move[at + 3])) for at in (1, 5))
    if not action.kind.endswith("REDUCE"):
        return action._replace(src=src, dst=dst)
    reduction = _REDUCTION.search(fields)
    if reduction is None:
        return None
    operator = reduction[2] if reduction[2] in OPERATORS else None
    return action._replace(src=src, dst=dst).reducing(if_known(parse_dtype, reduction[1]), operator)
