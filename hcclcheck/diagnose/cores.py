"""Why two tasks of AIV kernels have no order, in the words of cores, pipes and flags."""

from collections.abc import Callable

from hcclcheck.engine import Facts
from hcclcheck.model.wording import FLAG_WRITES

_BARRIER = "PipeBarrier<PIPE_ALL>()"


def why_unordered(facts: Facts, cite: Callable[[int], str], first: int, second: int) -> str:
    """`first` is a task of a core, and should be before `second`."""
    graph = facts.graph
    run, other = graph.run_of(first), graph.run_of(second)
    if run is other:
        return f"a core's copies can overtake each other, even on one pipe; put {_BARRIER} between them"
    later = range(first + 1, run.end)
    flag = next((task for task in later if run.stream.contexts.get(task - run.start, "").startswith(FLAG_WRITES)), None)
    if flag is not None and facts.order.unordered([(first, flag), (flag, second)]) == {(first, flag)}:
        return f"the flag that {cite(flag)} writes can overtake the data; put {_BARRIER} before it"
    if run.stream.rank == other.stream.rank and run.call == other.call:
        return "the cores of a launch run side by side; only SyncAll or a flag orders them"
    return (
        f"no flag that is written after {cite(first)} is awaited before {cite(second)}; "
        "a wait that an old value of the flag can end orders nothing"
    )
