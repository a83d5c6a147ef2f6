"""What holds an algorithm up: the time of its critical path, by cause."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.cost.congestion import Congestion, congested_tasks
from hcclcheck.cost.network import ENGINES, PORTS, Network
from hcclcheck.cost.path import Leg
from hcclcheck.cost.timing import Timing
from hcclcheck.cost.usage import Load, Usage
from hcclcheck.engine import Facts
from hcclcheck.model.wording import Wording

# By what a move occupies.
_CAUSES = {
    "in_server": "mesh-links",
    "between_servers": "server-ports",
    "between_pods": "pod-ports",
    "copy": "local-copies",
    "reduce": "local-reduces",
}
_LOCAL_HELP = {
    "copy": "read the input and write the output directly, or copy on a side stream while transfers run",
    "reduce": "reduce in the transfer, with read_reduce or write_reduce, or on a side stream while transfers run",
}


class Holdup(NamedTuple):
    """One cause. The seconds of all causes add up to the estimated time."""

    kind: str  # latency, incast, fan-out, or a value of `_CAUSES`
    seconds: float
    message: str
    help: str


def holdups(facts: Facts, network: Network, timing: Timing, path: Sequence[Leg], usage: Usage) -> list[Holdup]:
    """The causes of the path's time. The largest comes first."""
    by_task = congested_tasks(facts, timing, path)
    latency = 0.0
    flowing: dict[str, float] = defaultdict(float)  # by what the moves occupy
    congested: dict[bool, list[Congestion]] = defaultdict(list)  # by whether it is an incast
    for leg in path:
        if leg.kind == "notify":
            latency += leg.seconds
            continue
        latency += timing.latency(leg.number)
        if congestion := by_task.get(leg.number):
            congested[congestion.is_incast].append(congestion)
        else:
            kind = timing.flows(leg.number)[0].resource.kind
            flowing[kind] += leg.seconds - timing.latency(leg.number)
    causes = [_latency(path, latency)]
    causes += (_congested(group, usage, facts.calls[0].wording) for group in congested.values())
    for kind, seconds in flowing.items():
        if kind in ENGINES:
            size = sum(facts.moves[leg.number].size for leg in path if leg.kind == kind)
            causes.append(_local(kind, seconds, size))
        else:
            causes.append(_transfers(kind, seconds, network, usage))
    return sorted((cause for cause in causes if cause.seconds > 0), key=lambda cause: -cause.seconds)


def _latency(path: Sequence[Leg], seconds: float) -> Holdup:
    waits = sum(leg.kind == "notify" for leg in path)
    message = f"latency: the fixed time of {plural(len(path) - waits, 'move')}"
    if waits:
        message += f" and {plural(waits, 'wait')}"
    if len(path) > 1:
        message += ", one after another"
    return Holdup("latency", seconds, message, "use fewer steps, each with more data")


def _local(kind: str, seconds: float, size: int) -> Holdup:
    cause = _CAUSES[kind]
    return Holdup(cause, seconds, f"{cause.replace('-', ' ')} of {byte_size(size)}", _LOCAL_HELP[kind])


def _congested(group: list[Congestion], usage: Usage, words: Wording) -> Holdup:
    """One cause for the whole group. It names the port that costs the most time."""
    worst = max(group, key=lambda congestion: congestion.seconds)
    seconds = sum(congestion.seconds for congestion in group)
    kind, role = ("incast", "senders") if worst.is_incast else ("fan-out", "receivers")
    message = f"{kind}: {len(worst.peers):,} {role} ({words.ranks(worst.peers)}) share {worst.port}"
    if others := len({congestion.port for congestion in group}) - 1:
        message += f"; the same at {plural(others, 'more port')}"
    if worst.both_ends:
        advice = "the senders' ports are full too, so send fewer bytes through the ports"
    elif _take_turns([load for load in usage.loads if load.resource.kind == worst.port.kind], seconds):
        advice = f"change the order, so that the {role} do not all choose the same rank at the same time"
    else:
        advice = "pass a part of the data through other ranks, so that their ports work too"
    return Holdup(kind, seconds, message, advice)


def _take_turns(loads: list[Load], seconds: float) -> bool:
    """Whether even the busiest of the links or ports is idle for much of the time that they cost together."""
    return max(load.seconds for load in loads) < 0.6 * seconds


def _transfers(kind: str, seconds: float, network: Network, usage: Usage) -> Holdup:
    loads = [load for load in usage.loads if load.resource.kind == kind]
    # A link or port counts once, whichever way it is used.
    used = len({frozenset((load.resource.src, load.resource.dst)) for load in loads})
    if kind in PORTS:
        noun, where, total = "port", kind.replace("_", " "), network.topology.ranks
    else:
        noun, where, total = "link", "inside a server", sum(comb(len(ranks), 2) for ranks in network.topology.servers)
    if _take_turns(loads, seconds):
        advice = f"these transfers use different {noun}s, one after another; overlap them, in pieces or on side streams"
    elif used < total:
        advice = f"spread the data over more {noun}s"
    else:
        advice = f"send fewer bytes over these {noun}s, or do the other steps at the same time"
    message = f"transfers {where}, on {'only ' if used < total else ''}{used:,} of {plural(total, noun)}"
    return Holdup(_CAUSES[kind], seconds, message, advice)
