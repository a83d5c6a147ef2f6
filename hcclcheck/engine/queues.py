"""The calls as they are if an RDMA write or post only starts on its stream, and then runs on a queue for its peer."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from typing_extensions import assert_never

from hcclcheck.engine.graph import Graph
from hcclcheck.engine.order import Order
from hcclcheck.engine.schedule import Schedule
from hcclcheck.model.beside import start_beside
from hcclcheck.model.task import WRITES, Op, Stream, TaskId
from hcclcheck.model.trace import Trace


class Queued(NamedTuple):
    """Tasks that stay on their streams keep their places."""

    calls: list[Trace]
    started_at: dict[tuple[int, TaskId], TaskId]  # by call and place on a queue, the place on the stream


def with_rdma_queues(graph: Graph, schedule: Schedule, order: Order) -> Queued | None:
    """None if no write would leave its stream. The calls have to finish."""
    if not any(task.link == "rdma" and task.op in WRITES for task in graph.tasks):
        return None
    calls = [_copy(trace) for trace in graph.calls]
    streams = {(call, stream.rank, stream.id): stream for call, trace in enumerate(calls) for stream in trace.streams}
    first_id = 1 + max(stream.id for stream in streams.values())
    started_at: dict[tuple[int, TaskId], TaskId] = {}
    for number, tasks in enumerate(_queues(graph, schedule, order), first_id):
        for task in tasks:
            call, place = graph.call_of(task), graph.task_id(task)
            if (call, place.rank, number) not in streams:
                streams[call, place.rank, number] = Stream(place.rank, number, beside=True)
                calls[call].streams.append(streams[call, place.rank, number])
            stream, queue = streams[call, place.rank, place.stream], streams[call, place.rank, number]
            started_at[call, start_beside(calls[call], stream, place.position, queue, [graph.tasks[task]])] = place
    # What the trace puts after such a task is after its end.
    moved = {(call, place): queued for (call, queued), place in started_at.items()}
    for call, trace in enumerate(graph.calls):
        calls[call].edges += ((moved[call, first], second) for first, second in trace.edges if (call, first) in moved)
    return Queued(calls, started_at)


def _copy(trace: Trace) -> Trace:
    streams = [replace(stream, tasks=list(stream.tasks)) for stream in trace.streams]
    return replace(trace, streams=streams, edges=list(trace.edges))


def _goes_on_a_queue(op: Op) -> bool:
    match op:
        case Op.WRITE | Op.WRITE_REDUCE | Op.POST:
            return True
        case Op.COPY | Op.REDUCE | Op.READ | Op.READ_REDUCE | Op.ZERO | Op.WAIT | Op.NOP:
            return False
    assert_never(op)


def _queues(graph: Graph, schedule: Schedule, order: Order) -> list[list[int]]:
    """The tasks of each queue, in its order."""
    by_pair: dict[tuple[int, int], list[int]] = {}
    for number in schedule.order:
        task = graph.tasks[number]
        if task.link == "rdma" and task.peer is not None and _goes_on_a_queue(task.op):
            by_pair.setdefault((graph.rank_of(number), task.peer), []).append(number)
    neighbours = (pair for tasks in by_pair.values() for pair in pairwise(tasks))
    unordered = order.unordered(pair for pair in neighbours if not order.plainly_before(*pair))
    queues: dict[tuple[int, int, int | None], list[int]] = {}
    for (rank, peer), tasks in by_pair.items():
        # Streams that feed one queue in no fixed order can count on nothing but their own order in it.
        in_turn = unordered.isdisjoint(pairwise(tasks))
        for number in tasks:
            queues.setdefault((rank, peer, None if in_turn else graph.lane[number]), []).append(number)
    return list(queues.values())
