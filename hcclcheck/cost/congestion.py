"""Ports that several ranks use at once while a transfer of the critical path goes through them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.cost.network import Resource
from hcclcheck.cost.path import Leg
from hcclcheck.cost.timing import Flow, Timing
from hcclcheck.engine import Facts

# Bytes that take less than this many times their time alone have only met others in passing.
_LEAST_SLOWDOWN = 1.5
_TIE = 1e-6


class Congestion(NamedTuple):
    """`peers` all send into the port, which is an incast, or all receive from it."""

    port: Resource
    peers: set[int]
    both_ends: bool  # the port at the transfer's other end is as slow
    seconds: float  # in which the transfer's bytes flow

    @property
    def is_incast(self) -> bool:
        return self.port.src is None

    @property
    def is_real(self) -> bool:
        """Not so if a rank only talks to its two neighbours at once, as in a double ring."""
        return len(self.peers) > (2 if self.both_ends else 1)


def congested_tasks(facts: Facts, timing: Timing, path: Sequence[Leg]) -> dict[int, Congestion]:
    """The congestion on the path, by the number of the task that it holds up."""
    by_task: dict[int, Congestion] = {}
    slowed: dict[Resource, list[tuple[Flow, Congestion]]] = defaultdict(list)
    for leg in path:
        flows = timing.flows(leg.number) if leg.shared else []
        if len(flows) < 2:
            continue
        leaving, arriving = flows
        both_ends = abs(leaving.end - arriving.end) <= _TIE * leg.seconds
        slower = arriving if both_ends or arriving.end > leaving.end else leaving
        latency = slower.start - timing.start[leg.number]
        if slower.end - slower.start >= _LEAST_SLOWDOWN * (timing.alone(leg.number) - latency):
            by_task[leg.number] = Congestion(
                slower.resource, set(), both_ends, leg.seconds - timing.latency(leg.number)
            )
            slowed[slower.resource].append((slower, by_task[leg.number]))
    if slowed:
        _add_peers(facts, timing, slowed)
    return {task: congestion for task, congestion in by_task.items() if congestion.is_real}


def _add_peers(facts: Facts, timing: Timing, slowed: dict[Resource, list[tuple[Flow, Congestion]]]) -> None:
    """The flows of one port are in the order of time and do not overlap, as they are all on one path."""
    ends = {port: [flow.end for flow, _ in on_port] for port, on_port in slowed.items()}
    spaces = facts.layout.spaces
    for task, move in facts.moves.items():
        for other in timing.flows(task):
            if other.resource not in slowed:
                continue
            on_port = slowed[other.resource]
            for index in range(bisect_right(ends[other.resource], other.start), len(on_port)):
                flow, congestion = on_port[index]
                if flow.start >= other.end:
                    break
                if min(flow.end, other.end) - max(flow.start, other.start) > _TIE * (other.end - other.start):
                    congestion.peers.add(spaces[move.src if congestion.is_incast else move.dst].rank)
