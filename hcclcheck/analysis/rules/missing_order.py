"""Names an ordering that is missing, and the post or wait that comes closest to giving it."""

from typing import NamedTuple

from hcclcheck.analysis.chains import Frontier
from hcclcheck.analysis.execution import Execution

_BUDGET = 20_000


class NearMiss(NamedTuple):
    """In one lane, `learns` is the first task after the one task, and `leads` the last before the other."""

    learns: int
    leads: int


def near_misses(forward: Frontier, backward: Frontier) -> list[NearMiss]:
    """The lanes in which swapping two tasks would put the one start before the other, the closest first."""
    first, ahead, second, behind = forward.start, forward.reached, backward.start, backward.reached
    misses = [NearMiss(task, behind[lane]) for lane, task in ahead.items() if lane in behind and task > behind[lane]]
    return sorted(misses, key=lambda miss: (miss.leads != second and miss.learns != first, miss.learns - miss.leads))


def missing_order_notes(execution: Execution, first: int, second: int, shown: int | None = None) -> list[str]:
    """`shown` is the task to name in place of `second`."""
    graph, words = execution.graph, execution.graph.wording
    cite = graph.cite
    one, other = cite(first), cite(second if shown is None else shown)
    notes = [f"missing: an order from {one} to {other}"]
    ahead = Frontier(execution.schedule, first, budget=_BUDGET)
    if misses := near_misses(ahead, Frontier(execution.schedule, second, forward=False, budget=_BUDGET)):
        learns, leads = misses[0]
        if learns == first:
            notes.append(
                f"closest: {cite(leads)} lets {other} go ahead, but comes before {one} on {graph.stream_name(first)}"
            )
        elif leads == second:
            notes.append(f"closest: {graph.stream_name(second)} learns of {one} at {cite(learns)}, only after {other}")
        else:
            late = f"only after {cite(leads)} has let {other} go ahead"
            notes.append(f"closest: {graph.stream_name(learns)} learns of {one} at {cite(learns)}, {late}")
        return notes
    rank = graph.rank_of(second)
    nearby = [task for task in ahead.reached.values() if task != first and graph.rank_of(task) == rank]
    signals = execution.schedule.signal
    posts = (task for task in range(first + 1, graph.lane_ends[graph.lane[first]]) if signals[task] > 0)
    if nearby:
        never = f"but {words.stream} {graph.run_of(second).stream.id} never waits for that"
        notes.append(f"closest: {graph.stream_name(nearby[0])} learns of {one} at {cite(nearby[0])}, {never}")
    elif (post := next(posts, None)) is not None:
        fate = f"no {words.wait} takes it" if execution.schedule.partner[post] < 0 else "it leads elsewhere"
        notes.append(f"closest: {cite(post)} is the next {words.post} after {one}, but {fate}")
    else:
        notes.append(f"closest: none; no {words.post} follows {one} on {graph.stream_name(first)}")
    return notes
