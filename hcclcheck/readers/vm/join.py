"""Finds the graph file that a log names, and makes sure that it is that operator's."""

import os

from hcclcheck.base.errors import InputError
from hcclcheck.documents.source import STDIN, Source
from hcclcheck.readers.vm.dot import Graph, graphs
from hcclcheck.readers.vm.log_lines import parse_node
from hcclcheck.readers.vm.nodes import BATCHES, BOUNDARIES, Node
from hcclcheck.readers.vm.operators import Operator

_SAME_SECOND = "graphs of the same second overwrite each other, so run this operator alone"


def find_graph(log_file: str, operator: Operator, listed: list[Node]) -> Graph | str:
    """The operator's graph, or what to do to get it."""
    name = operator.graph_name
    if not name:
        return "it names no graph file; check the TaskGraph_*.dot that HCCL-VM writes to its data folder"
    if log_file == STDIN:
        return f"save the log to a file and put {name} beside it"
    plain = os.path.join(os.path.dirname(log_file), name)
    file = next((path for path in (plain, plain + ".gz") if os.path.isfile(path)), None)
    if file is None:
        return f"put {name}, from HCCL-VM's data folder, beside the log"
    try:
        graph = next(graphs(Source(file)), None)
    except InputError as error:
        return f"its graph cannot be read ({error.at(file)}); copy it again"
    if graph is None or not graph.closed:
        return f"its graph {file} is cut off or is no task graph; copy it again"
    kernel_nodes = [node for line, text in operator.listing if (node := parse_node(text, line))]
    if difference := _difference(graph, operator, [*listed, *kernel_nodes], len(listed)):
        return f"{file} is the graph of another operator ({difference}); {_SAME_SECOND}"
    if operator.graph_overwritten and not _covers_kernels(graph, kernel_nodes):
        return f"the next operator wrote its graph over {name}; {_SAME_SECOND}"
    return graph


def _difference(graph: Graph, operator: Operator, logged: list[Node], required: int) -> str | None:
    """The first `required` of the logged nodes must be in the graph; a kernel's may be out of its reach."""
    if len(graph.nodes) != operator.graph_nodes:
        return f"it has {len(graph.nodes)} nodes, not {operator.graph_nodes}"
    by_id = {node.id: node for node in graph.nodes.values() if node}
    for index, node in enumerate(logged):
        twin = by_id.get(node.id)
        if (index < required) if twin is None else _essence(twin) != _essence(node):
            return f"its node {node.id} is not the task of line {node.line}"
    return None


def _essence(node: Node) -> object:
    action = node.action
    # The two files need not show the same member of a batch.
    data = () if action.kind in BATCHES else (action.src, action.dst, action.reduce)
    return node.rank, node.stream, action.kind, action.notify, action.event, data


def _covers_kernels(graph: Graph, kernel_nodes: list[Node]) -> bool:
    """Whether the log lists every task of the graph's kernels, so that the graph is as good as this operator's."""
    inside = {
        node.id
        for node in graph.nodes.values()
        if node and node.action.die is not None and node.action.kind not in BOUNDARIES
    }
    return bool(inside) and inside <= {node.id for node in kernel_nodes}
