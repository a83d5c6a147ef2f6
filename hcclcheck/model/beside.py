"""Transfers that run beside the stream that starts them, as RDMA writes and all CCU transfers do."""

from collections.abc import Sequence
from itertools import pairwise

from hcclcheck.model.task import Op, Stream, Task, TaskId
from hcclcheck.model.trace import Trace


def start_beside(trace: Trace, stream: Stream, position: int, side: Stream, work: Sequence[Task]) -> TaskId:
    """Adds `work` to `side`, and puts a nop that starts it at `position` of `stream`: over a task, or at the end.

    The stream goes on at once, so only a post among the work can order anything after it. `side` has to be marked as
    `beside`. If it is ordered, it is a queue; else each piece of work runs on its own. Returns where the work starts.
    """
    stream.tasks[position : position + 1] = [Task(Op.NOP, source=work[0].source)]
    places = [TaskId(side.rank, side.id, len(side.tasks) + offset) for offset in range(len(work))]
    side.tasks += work
    trace.edges.append((TaskId(stream.rank, stream.id, position), places[0]))
    if not side.ordered:
        trace.edges += pairwise(places)
    return places[0]
