"""Names an ordering that is missing, and the post or wait that comes closest to giving it."""

from typing import NamedTuple

from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, Frontier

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


def missing_order_notes(facts: Facts, names: Names, first: int, second: int, shown: int | None = None) -> list[str]:
    """`shown` is the task to name in place of `second`."""
    one, other = names.cite(first), names.cite(second if shown is None else shown)
    return [f"missing: an order from {one} to {other}", f"closest: {_closest(facts, names, first, second, other)}"]


def _closest(facts: Facts, names: Names, first: int, second: int, other: str) -> str:
    graph, words, cite, pairing = facts.graph, names.words, names.cite, facts.schedule.pairing
    one, ahead = cite(first), facts.frontier(first, budget=_BUDGET)
    if misses := near_misses(ahead, facts.frontier(second, forward=False, budget=_BUDGET)):
        learns, leads = misses[0]
        if learns == first:
            return f"{cite(leads)} lets {other} go ahead, but comes before {one} on {names.stream(first)}"
        if leads == second:
            return f"{names.stream(second)} learns of {one} at {cite(learns)}, only after {other}"
        late = f"only after {cite(leads)} has let {other} go ahead"
        return f"{names.stream(learns)} learns of {one} at {cite(learns)}, {late}"
    rank = graph.rank_of(second)
    nearby = next((task for task in ahead.reached.values() if task != first and graph.rank_of(task) == rank), None)
    if nearby is not None:
        never = f"but {words.stream} {graph.run_of(second).stream.id} never waits for that"
        return f"{names.stream(nearby)} learns of {one} at {cite(nearby)}, {never}"
    post = next(filter(pairing.is_post, range(first + 1, graph.lane_ends[graph.lane[first]])), None)
    if post is None:
        return f"none; no {words.post} follows {one} on {names.stream(first)}"
    fate = f"no {words.wait} takes it" if pairing.wait_of[post] < 0 else "it leads elsewhere"
    return f"{cite(post)} is the next {words.post} after {one}, but {fate}"
