"""Which records and waits of a graph become posts and waits, so that the reuse of their notifies is checked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from hcclcheck.readers.vm.dot import Edge
from hcclcheck.readers.vm.nodes import Node, Notify


def paired_notifies(nodes: dict[int, Node], edges: Iterable[Edge]) -> set[Notify]:
    """The AICPU notifies whose pairing adds no order: each wait has an edge from a record of its own.

    One with more waits than records is among them too, as that is a deadlock whatever the edges are.
    """
    counts = Counter((node.action.notify, node.action.kind) for node in nodes.values() if node.action.notify)
    records: dict[Notify, set[int]] = defaultdict(set)
    waits: dict[Notify, set[int]] = defaultdict(set)
    for notify, (record, wait) in _handshakes(nodes, edges):
        records[notify].add(record)
        waits[notify].add(wait)
    return {
        notify
        for notify, _ in counts
        if not min(len(records[notify]), len(waits[notify])) < counts[notify, "WAIT"] <= counts[notify, "RECORD"]
    }


def edges_that_hide_reuse(nodes: dict[int, Node], edges: Iterable[Edge], paired: set[Notify]) -> list[Edge]:
    """An edge makes a wait start after its record, where it only ends after it.

    That matters when two streams wait on one notify. Pairing gives the same order, or else finds the notify reused.
    """
    streams: dict[Notify, set[int]] = defaultdict(set)
    handshakes = [(notify, edge) for notify, edge in _handshakes(nodes, edges) if notify in paired]
    for notify, (_, wait) in handshakes:
        streams[notify].add(nodes[wait].stream)
    return [
        (record, wait)
        for notify, (record, wait) in handshakes
        if len(streams[notify]) > 1
        and (nodes[record].rank, nodes[record].stream) != (nodes[wait].rank, nodes[wait].stream)
    ]


def _handshakes(nodes: dict[int, Node], edges: Iterable[Edge]) -> Iterator[tuple[Notify, Edge]]:
    for edge in edges:
        record, wait = nodes[edge[0]].action, nodes[edge[1]].action
        if record.notify and record.notify == wait.notify and (record.kind, wait.kind) == ("RECORD", "WAIT"):
            yield record.notify, edge
