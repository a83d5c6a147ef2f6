"""Posts that are left over, and notifies that are used again too early."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hcclcheck.engine import Facts
from hcclcheck.rules.findings import Finding, order_may_be_missing


class LeftOverPost(Finding):
    is_local: bool
    closes_stream: bool  # it is the post by which a side stream says that it has finished


class Excuse(Enum):
    """Why a notify may be used again early."""

    COUNTER = auto()
    RDMA = auto()  # it is right if such posts are counted
    AMBIGUOUS = auto()  # it may stand for several notifies


class Reuse(Finding):
    """The tasks are a wait, and the next post or wait on its notify."""

    excuse: Excuse | None


class _Doubt(NamedTuple):
    """`wait` has to be before one of `ahead`, or `later` comes too early."""

    wait: int
    later: int
    ahead: Sequence[int]


def unconsumed_posts(facts: Facts) -> Iterator[Finding]:
    pairing = facts.schedule.pairing
    for post in sorted(pairing.left_over):
        # After a deadlock, a post may only look left over, because its wait is stuck.
        if pairing.surplus(post) > 0:
            key, run = pairing.key(post), facts.graph.run_of(post)
            local = key.poster == key.waiter
            closes = local and run.stream.id != 0 and not run.stream.beside and post == run.end - 1
            yield LeftOverPost(
                code="unconsumed-post", ranks=(key.poster,), tasks=(post,), is_local=local, closes_stream=closes
            )


def reused_notifies(facts: Facts) -> Iterator[Finding]:
    doubts = list(_doubts(facts))
    unordered = facts.order.unordered((doubt.wait, task) for doubt in doubts for task in doubt.ahead)
    excuses: dict[int, Excuse | None] = {}
    too_early = [(wait, later) for wait, later, ahead in doubts if all((wait, task) in unordered for task in ahead)]
    for wait, later in sorted(too_early):
        notify = facts.schedule.pairing.signal[wait]
        if notify not in excuses:
            excuses[notify] = _excuse(facts, wait)
        if excuses[notify] is not Excuse.COUNTER:
            yield Reuse(
                code="notify-reuse",
                ranks=(facts.graph.rank_of(wait),),
                tasks=(wait, later),
                level="warning" if excuses[notify] else None,
                curable=order_may_be_missing(facts),
                excuse=excuses[notify],
            )


def _doubts(facts: Facts) -> Iterator[_Doubt]:
    """What a short walk does not settle."""
    schedule, pairing = facts.schedule, facts.schedule.pairing
    lane, latest_source, post_of = facts.graph.lane, schedule.edges.latest_source, pairing.post_of
    plainly_before = facts.order.plainly_before

    def second_waiter(wait: int, later: int, ahead: Sequence[int]) -> Iterator[_Doubt]:
        if not any(task == wait or plainly_before(wait, task) for task in ahead):
            yield _Doubt(wait, later, ahead)

    for wait, later in zip(pairing.earlier_waits, pairing.later_waits, strict=True):
        post, waiting_lane = post_of[later], lane[wait]
        answer = latest_source[post]
        if not (answer >= wait and lane[answer] == waiting_lane) and not plainly_before(wait, post):
            yield _Doubt(wait, post, (post,))
        if lane[later] != waiting_lane:
            # The post ends the wait. It is ahead of its start only if it is also before it in another way.
            ahead = list(schedule.predecessors(later))
            ahead.remove(post)
            yield from second_waiter(wait, later, ahead)
    for post in pairing.left_over:
        wait = pairing.last_wait[pairing.signal[post]]
        if wait >= 0 and not plainly_before(wait, post):
            yield _Doubt(wait, post, (post,))
    # A wait that has begun and gets no post. Another stream may have taken it.
    for stuck in filter(pairing.is_wait, schedule.stuck):
        wait = pairing.last_wait[-pairing.signal[stuck]]
        if wait >= 0 and all(map(schedule.ran, schedule.predecessors(stuck))):
            yield from second_waiter(wait, stuck, schedule.predecessors(stuck))


def _excuse(facts: Facts, wait: int) -> Excuse | None:
    graph, pairing = facts.graph, facts.schedule.pairing
    key, posts, waits = pairing.key(wait), pairing.posts_like(wait), pairing.waits_like(wait)
    # With more streams, or one that is not ordered, counting would not say which post a wait takes.
    sides = [[graph.run_of(task).stream for task in side] for side in (posts, waits)]
    countable = all(stream.ordered and stream.id == side[0].id for side in sides for stream in side)
    using = {graph.call_of(task) for task in (*posts, *waits)}
    if countable and all(key.notify in (facts.calls[call].params.counters or ()) for call in using):
        return Excuse.COUNTER
    if any(key in trace.ambiguous_notifies for trace in facts.calls):
        return Excuse.AMBIGUOUS
    return Excuse.RDMA if countable and all(graph.tasks[post].link == "rdma" for post in posts) else None
