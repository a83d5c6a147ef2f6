"""Runs a tiny trace in every interleaving, as hardware would: no pairing, no "before", one bit for each notify."""

from collections import Counter
from itertools import combinations

from tests.naive.graph import CALLERS, unroll
from tests.naive.memory import Memory
from tests.naive.model import accesses, counted_notifies
from tests.naive.spec import Spec


class TooManyStatesError(Exception):
    pass


def explore(trace, repeat=1, deterministic=False, most_states=20_000):
    """What goes wrong in some schedule: nothing, if the trace is right.

    An rdma notify between two streams counts its posts, since that is the condition on which such a trace passes.
    """
    spec = Spec(trace)
    nodes = unroll(trace, spec, repeat)
    counted = counted_notifies(nodes) | counted_notifies(nodes, trace.params.counters or ())
    start = frozenset(), frozenset(), frozenset()
    seen, pending, troubles = {start}, [start], set()
    while pending:
        done, flags, cells = pending.pop()
        raised = Counter(dict(flags))
        ready = [
            node
            for node in nodes
            if node not in done and done.issuperset(node.ahead) and (node.op != "wait" or raised[node.notify])
        ]
        if any(_collide(first, second) for first, second in combinations(ready, 2)):
            troubles.add("collision")
        if len(done) == len(nodes):
            memory = Memory(spec, cells)
            troubles |= memory.data_codes(repeat)
            if deterministic and memory.trees_differ(repeat):
                troubles.add("results differ")
            if raised:
                troubles.add("notify left set")
        elif not ready:
            troubles.add("hang")
        for node in ready:
            memory, after = Memory(spec, cells), raised.copy()
            if node.op == "post" and raised[node.notify] and node.notify not in counted:
                troubles.add("post lost")
            elif node.notify:
                after[node.notify] += 1 if node.op == "post" else -1
            elif node.moves:
                troubles |= memory.move(node)
                if _is_outside_the_call(node, nodes, done):
                    troubles.add("access outside the call")
            state = done | {node}, frozenset((+after).items()), frozenset(memory.cells.items())
            if state not in seen:
                seen.add(state)
                pending.append(state)
        if len(seen) > most_states:
            raise TooManyStatesError
    return troubles


def _collide(first, second):
    """Whether two tasks that can run at the same moment disturb each other."""
    return any(
        byte == other and {kind, other_kind} not in ({"read"}, {"reduce"})
        for byte, kind in accesses(first)
        for other, other_kind in accesses(second)
    )


def _is_outside_the_call(node, nodes, done):
    """Whether the owner of the bytes has not begun its call, or has ended it."""
    for owner in {rank for (rank, buffer, _, _), _ in accesses(node) if buffer in CALLERS}:
        main = [other for other in nodes if (other.call, other.rank, other.stream) == (node.call, owner, 0)]
        if node not in main and (done.isdisjoint(main) or done.issuperset(main)):
            return True
    return False
