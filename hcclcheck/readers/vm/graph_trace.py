"""From a graph to a trace whose order is the graph's edges and nothing more."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from hcclcheck.model.params import Params
from hcclcheck.model.task import Slice, Stream, Task, TaskId
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import Wording
from hcclcheck.readers.vm.dot import Graph
from hcclcheck.readers.vm.nodes import (
    BATCHES,
    BOUNDARIES,
    MOVES,
    MS_CCU,
    NOP,
    PLAIN_BUFFERS,
    SIGNALS,
    Action,
    Node,
    Notify,
    Place,
    move_task,
    signal_task,
)
from hcclcheck.readers.vm.pairing import edges_that_hide_reuse, paired_notifies

_INAPPLICABLE = ("stream-shape", "unconsumed-post")
_TRANSPARENT = MOVES | SIGNALS | BOUNDARIES | {"CCU_GRAPH"}
_WORDING = Wording(step="node ")
_UNSEEN = "unseen"
_MS_SLOT_BYTES = 4096


def graph_trace(name: str, graph: Graph, params: Params) -> Trace:
    nodes = {key: node for key, node in graph.nodes.items() if node is not None}
    edges = dict.fromkeys(edge for edge in graph.edges if edge[0] in nodes and edge[1] in nodes)
    opaque = _why_opaque(nodes)
    unordered = _why_order_is_lost(graph, nodes)
    paired = paired_notifies(nodes, edges) if graph.closed else set()
    for edge in edges_that_hide_reuse(nodes, edges, paired):
        del edges[edge]
    maker = _TaskMaker(paired, trust_scratch=opaque is None)

    lanes: dict[tuple[int, int], list[int]] = defaultdict(list)
    for key in sorted(nodes, key=lambda key: nodes[key].id):
        lanes[nodes[key].rank, nodes[key].stream].append(key)
    streams, ids = [], {}
    for (rank, number), keys in sorted(lanes.items()):
        ids.update({key: TaskId(rank, number, position) for position, key in enumerate(keys)})
        # A lane that the edges make one chain is a plain stream. Inside a kernel, lanes branch.
        ordered = all(edge in edges for edge in pairwise(keys))
        for edge in pairwise(keys) if ordered else ():
            del edges[edge]
        lane = [nodes[key] for key in keys]
        tasks = list(map(maker.task, lane))
        lines, steps = [node.line for node in lane], [node.id for node in lane]
        texts = [_text(node, task) for node, task in zip(lane, tasks, strict=True)]
        streams.append(Stream(rank, number, tasks, lines, ordered, steps=steps, texts=texts))

    incomplete = params.incomplete or unordered or opaque or maker.refusal
    return Trace(
        name,
        replace(params, allow=(*(params.allow or ()), *_INAPPLICABLE), incomplete=incomplete),
        streams,
        graph.file,
        graph.line,
        [(ids[earlier], ids[later]) for earlier, later in edges],
        order_complete=not (params.incomplete or unordered),
        maybe_incomplete=_why_dies_are_unclear(nodes),
        wording=_WORDING,
    )


class _TaskMaker:
    def __init__(self, paired: set[Notify], *, trust_scratch: bool) -> None:
        self._paired = paired
        self._trust_scratch = trust_scratch
        self._unseen_bytes: Counter[int] = Counter()
        self.refusal: str | None = None

    def task(self, node: Node) -> Task:
        action = node.action
        if action.notify is not None and action.notify in self._paired:
            return signal_task(node.rank, action.kind, action.notify)
        if action.src is None or action.dst is None:
            return NOP
        src, dst = action.src, action.dst
        if MS_CCU in (src.slice.buffer, dst.slice.buffer) and action.reduce == "sum":
            action = action._replace(reduce=None)  # it says sum whatever the operator is
        if action.kind in BATCHES:
            size = min(src.slice.size, dst.slice.size)
            src, dst = (Place(side.rank, side.slice._replace(size=size)) for side in (src, dst))
        task = move_task(node.rank, action._replace(src=self._place(node, src), dst=self._place(node, dst)))
        if isinstance(task, str):
            self.refusal = self.refusal or f"node {node.id} {task}"
            return NOP
        return task

    def _place(self, node: Node, place: Place) -> Place:
        piece = place.slice
        if piece.buffer in PLAIN_BUFFERS or piece.buffer == "invalid":
            return place
        if not self._trust_scratch:
            # Bytes of its own, which nothing can race for, so that the move's other side is still checked.
            start = self._unseen_bytes[node.rank]
            self._unseen_bytes[node.rank] += -(-piece.size // _MS_SLOT_BYTES) * _MS_SLOT_BYTES
            return Place(node.rank, Slice(_UNSEEN, start, piece.size))
        if piece.buffer == MS_CCU and node.action.die:
            # Each die has its own slots, and a slice does not say whose it is.
            return Place(place.rank, piece._replace(buffer=f"{MS_CCU}_die{node.action.die}"))
        return place


def _text(node: Node, task: Task) -> str:
    action = node.action
    if action.src and action.dst:
        if task is not NOP and action.kind in MOVES and _UNSEEN not in (task.src.buffer, task.dst.buffer):
            return _WORDING.task(task, node.rank)
        src, dst = (f"rank {place.rank} {_WORDING.span(*place.slice)}" for place in (action.src, action.dst))
        return f"{action.kind} {src} -> {dst}"
    if action.notify:
        return _WORDING.task(signal_task(node.rank, action.kind, action.notify), node.rank)
    if action.event:
        return f"{action.kind.lower()} cke {action.event.cke} mask {action.event.mask:#x}"
    return f"{action.kind} {action.boundary}".rstrip()


def _why_order_is_lost(graph: Graph, nodes: dict[int, Node]) -> str | None:
    if not graph.closed:
        return f"the graph {graph.file} has no closing brace, so it is cut off; copy the whole file"
    if not nodes:
        return "the graph has no tasks; look for an error in HCCL-VM's log"
    launches = {key for key, node in nodes.items() if node.action.kind == "CCU_GRAPH"}
    launches -= {earlier for earlier, later in graph.edges if later in nodes and nodes[later].action.kind == "START"}
    if launches:
        return f"the graph lacks the kernel that node {nodes[min(launches)].id} launches; look for an error in the log"
    return None


def _why_opaque(nodes: dict[int, Node]) -> str | None:
    for node in nodes.values():
        action = node.action
        if action.kind in BATCHES:
            return (
                f"node {node.id} is a {action.kind}, of which the graph shows only the first source and destination, "
                "so only races are judged; to judge the data, check a form of the kernel without merged loops "
                "and reductions of several sources"
            )
        if _is_aiv(action):
            return (
                f"node {node.id} belongs to an AIV kernel, whose slices do not say which block they are in, "
                "so only races are judged; to judge the data, run the algorithm in AICPU mode"
            )
        if action.kind not in _TRANSPARENT:
            return (
                f"node {node.id} is of type {action.kind[:40]}, which this version does not know; only races are judged"
            )
    return None


def _is_aiv(action: Action) -> bool:
    memories = (place.slice.buffer.upper() for place in (action.src, action.dst) if place)
    return any(word.startswith("AIV_") for word in (action.kind, action.boundary, *memories))


def _why_dies_are_unclear(nodes: dict[int, Node]) -> str | None:
    """A task is taken to use the MS slots of its own die, which is doubtful if only another die fills them."""
    writers: dict[tuple[int, int], set[int]] = defaultdict(set)
    for node in nodes.values():
        if (dst := node.action.dst) and dst.slice.buffer == MS_CCU and node.action.kind == "TRANS_MEM":
            writers[dst.rank, dst.slice.offset // _MS_SLOT_BYTES].add(node.action.die or 0)
    for node in nodes.values():
        for place in (node.action.src, node.action.dst):
            if place and place.slice.buffer == MS_CCU:
                dies = writers.get((place.rank, place.slice.offset // _MS_SLOT_BYTES))
                if dies and (node.action.die or 0) not in dies:
                    return (
                        f"node {node.id} uses an MS slot that only another die fills, and the graph does not say "
                        "which die a slot is on; pass data between dies through the CCL buffer"
                    )
    return None
