"""Names an ordering that is missing, and the post or wait that comes closest to giving it."""

from collections.abc import Callable
from typing import NamedTuple

from hcclcheck.diagnose.cores import why_unordered
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, Frontier

_BUDGET = 20_000


class NearMiss(NamedTuple):
    """In one lane, `follower` is the first task after the one task, and `leader` the last one before the other."""

    follower: int
    leader: int


def near_misses(forward: Frontier, backward: Frontier) -> list[NearMiss]:
    """The lanes in which swapping two tasks would put the one start before the other, the closest first."""
    first, ahead, second, behind = forward.start, forward.reached, backward.start, backward.reached
    misses = [NearMiss(task, behind[lane]) for lane, task in ahead.items() if lane in behind and task > behind[lane]]
    return sorted(
        misses, key=lambda miss: (miss.leader != second and miss.follower != first, miss.follower - miss.leader)
    )


def missing_order_notes(facts: Facts, names: Names, first: int, second: int, shown: int | None = None) -> list[str]:
    """`shown` is the task to name in place of `second`."""
    call = facts.graph.call_of(first)

    def cite(task: int) -> str:
        return names.cite(task, with_call=not facts.graph.call_of(task) == facts.graph.call_of(second) == call)

    one, other = cite(first), cite(second if shown is None else shown)
    if facts.graph.run_of(first).stream.core == "vector":
        reason = why_unordered(facts, cite, first, second)
    else:
        reason = _closest(facts, names, cite, first, second, other)
    return [f"nothing makes {other} wait for {one}", reason]


def _closest(facts: Facts, names: Names, cite: Callable[[int], str], first: int, second: int, other: str) -> str:
    graph, words, pairing = facts.graph, names.words, facts.schedule.pairing
    one, ahead = cite(first), facts.frontier(first, budget=_BUDGET)

    def kind(task: int) -> str:
        return words.wait if pairing.is_wait(task) else words.post if pairing.is_post(task) else "task"

    def follows(task: int) -> str:
        return f"the {kind(task)} at {cite(task)} waits for {one}"

    if misses := near_misses(ahead, facts.frontier(second, forward=False, budget=_BUDGET)):
        follower, leader = misses[0]
        # An engine such as the CCU gives one line two tasks: one issues the transfer, and one is the transfer.
        source = graph.tasks[leader].source
        if kind(leader) == "task" and source and source == graph.tasks[second].source:
            before = one if follower == first else f"the {kind(follower)} at {cite(follower)}, which waits for {one}"
            return f"{other} can start once {names.stream(leader)} has issued it, and that is before {before}"
        if follower == first:
            return f"{other} waits for the {kind(leader)} at {cite(leader)}, but that comes before {one}"
        if leader == second:
            return f"{follows(follower)}, but it comes after {other}"
        return f"{follows(follower)}, but {other} waits only for the earlier {kind(leader)} at {cite(leader)}"
    rank = graph.rank_of(second)
    nearby = next((task for task in ahead.reached.values() if task != first and graph.rank_of(task) == rank), None)
    if nearby is not None:
        return f"{follows(nearby)}, but it is not on {names.stream(second)}"
    post = next(filter(pairing.is_post, range(first + 1, graph.lane_ends[graph.lane[first]])), None)
    if post is None:
        return f"no {words.post} follows {one} on {names.stream(first)}"
    fate = f"no {words.wait} takes it" if pairing.wait_of[post] < 0 else f"{other} does not wait for it"
    return f"{cite(post)} is the next {words.post} after {one}, but {fate}"
