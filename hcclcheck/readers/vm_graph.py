"""HCCL-VM's task graph, TaskGraph_*.dot, on its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hcclcheck.documents.source import Source
from hcclcheck.model.collectives import REDUCING
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Case, Trace
from hcclcheck.readers.vm.dot import Graph, graphs
from hcclcheck.readers.vm.graph_trace import graph_trace
from hcclcheck.readers.vm.layout import Layout, settle_placement


def read(source: Source) -> Iterator[Case]:
    for number, graph in enumerate(graphs(source), 1):
        name = source.case_name(number)
        yield Case(name, source.file, partial(_parse, name, graph))


def _parse(name: str, graph: Graph, given: Params) -> Trace:
    trace = graph_trace(name, graph, given)
    operators = {task.reduce for stream in trace.streams for task in stream.tasks if task.reduce}
    if given.collective in REDUCING and given.dtype and given.reduce is None and operators == {"sum"}:
        # As in a trace file, a call whose type is stated and whose operator is not is a sum.
        trace.params = replace(trace.params, reduce="sum")
    settle_placement(trace, Layout())
    return trace
