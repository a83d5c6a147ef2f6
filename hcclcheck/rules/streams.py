"""Side streams that are not forked and joined."""

from collections.abc import Iterator

from hcclcheck.engine import Facts
from hcclcheck.rules.findings import Finding, order_may_be_missing


class BadShape(Finding):
    """The task is the stream's first, or else its last."""

    at_start: bool


def stream_shapes(facts: Facts) -> Iterator[Finding]:
    tasks, signals = facts.graph.tasks, facts.schedule.pairing.signal
    for run in facts.graph.runs:
        first, end, stream = run.start, run.end, run.stream
        if not stream.id or not stream.ordered or stream.beside:
            continue
        # Tasks with no effect do not count.
        while first < end and not signals[first] and first not in facts.moves:
            first += 1
        if first == end:
            continue
        last = end - 1
        while not signals[last] and last not in facts.moves:
            last -= 1
        local = None, stream.rank
        if not (signals[first] < 0 and tasks[first].peer in local):
            curable = order_may_be_missing(facts)
            yield BadShape(code="stream-shape", ranks=(stream.rank,), tasks=(first,), curable=curable, at_start=True)
        if not (signals[last] > 0 and tasks[last].peer in local):
            yield BadShape(code="stream-shape", ranks=(stream.rank,), tasks=(last,), at_start=False)
