"""HCCL-VM's checker log. Each operator is a case; one with kernels is read from the graph file beside the log."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hcclcheck.base.errors import placed
from hcclcheck.documents.source import Source
from hcclcheck.model.params import Params
from hcclcheck.model.task import INPUT, OUTPUT, Stream, Task
from hcclcheck.model.trace import Case, Trace
from hcclcheck.readers.vm.graph_trace import graph_trace
from hcclcheck.readers.vm.join import find_graph
from hcclcheck.readers.vm.layout import read_layout, settle_placement
from hcclcheck.readers.vm.log_lines import Summary, parse_summary
from hcclcheck.readers.vm.nodes import KERNELS, MOVES, NOP, Node, move_task, signal_task
from hcclcheck.readers.vm.operators import Operator, operators
from hcclcheck.readers.vm.task_list import TaskList, read_task_list


def read(source: Source) -> Iterator[Case]:
    for number, operator in enumerate(operators(source), 1):
        name = source.case_name(number)
        yield Case(name, source.file, partial(_parse, name, source.file, operator))


def _parse(name: str, file: str, operator: Operator, given: Params) -> Trace:
    with placed(file, operator.line):
        summary = parse_summary(operator.summary[1] if operator.summary else "")
    layout, tasks = read_layout(operator.layout), read_task_list(operator)
    own = replace(
        summary.params,
        in_place=layout.in_place,
        buffers=layout.buffers,
        incomplete=tasks.missing or _why_ranks_are_absent(summary),
    )
    trace = _trace(name, file, operator, tasks, own.overridden_by(given))
    trace.addresses = layout.addresses
    trace.may_hide_reduces = True
    if operator.listed_ranks is not None and operator.listed_ranks < (summary.callers or 0):
        trace.maybe_incomplete = (
            f"only {operator.listed_ranks} of the {summary.callers} ranks that called the operator have tasks; "
            "see why the others issued none"
        )
    settle_placement(trace, layout)
    # In place, a slice may run on from one buffer into the other under the first one's name.
    exempt = {*given.buffers, INPUT, OUTPUT} if layout.in_place or trace.params.in_place else given.buffers
    trace.sizes = {key: size for key, size in layout.sizes.items() if key[1] not in exempt}
    return trace


def _why_ranks_are_absent(summary: Summary) -> str | None:
    params, callers = summary
    due = params.ranks
    if params.collective == "sendrecv":
        due = len({rank for pair in params.pairs or () for rank in pair})
    if callers is None or callers >= (due or 0):
        return None
    return f"only {callers} of {due} ranks called this operator; see in the test program why the others did not"


def _trace(name: str, file: str, operator: Operator, tasks: TaskList, params: Params) -> Trace:
    nodes = tasks.nodes
    kernel = next((node for node in nodes if node.action.kind in KERNELS), None)
    unread = None
    if kernel and not tasks.missing:
        graph = find_graph(file, operator, nodes)
        if not isinstance(graph, str):
            trace = graph_trace(name, graph, params)
            trace.file, trace.line, trace.tasks_file = file, operator.line, graph.file
            return trace
        unread = f"the log does not show the order inside the {kernel.action.kind[:3]} kernel of line {kernel.line}; "
        unread += graph

    streams = []
    shared: dict[Task, Task] = {}
    for queue in tasks.queues:
        if queue.nodes:
            first = queue.nodes[0]
            stream = Stream(first.rank, first.stream, lines=[node.line for node in queue.nodes])
            for node in queue.nodes:
                task = _task(node)
                if isinstance(task, str):
                    unread, task = unread or f"the task of line {node.line} {task}", NOP
                stream.tasks.append(shared.setdefault(task, task))
            streams.append(stream)
    return Trace(name, replace(params, incomplete=params.incomplete or unread), streams, file, operator.line)


def _task(node: Node) -> Task | str:
    """The task, or why there is none."""
    action = node.action
    if action.notify:
        return signal_task(node.rank, action.kind, action.notify)
    if action.kind in MOVES:
        return move_task(node.rank, action)
    return f"is of the kind {action.kind[:40]}, which cannot be judged from a log; check the graph file instead"
