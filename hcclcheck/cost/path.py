"""The critical path, task by task and in groups."""

from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.cost.network import ENGINES, Network
from hcclcheck.cost.timing import Timing
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.result import Location, Witness

_WHERE = {
    "copy": "on one rank",
    "in_server": "inside a server",
    "between_servers": "between servers",
    "between_pods": "between pods",
}


class Leg(NamedTuple):
    """A task of the critical path that takes time. For a wait, that is the flight of its post."""

    number: int  # of the task in the graph
    task: Witness
    kind: str  # transfer, copy, reduce or notify
    step: str  # in words, as in "read between servers"
    start: float
    seconds: float
    shared: bool  # other moves slowed it down


class LegGroup(NamedTuple):
    """The legs of one source line. Without a `source`, those of one kind of step."""

    source: Location | None
    legs: list[Leg]

    @property
    def seconds(self) -> float:
        return sum(leg.seconds for leg in self.legs)

    @property
    def steps(self) -> list[str]:
        return list(dict.fromkeys(leg.step for leg in self.legs))


def critical_legs(facts: Facts, network: Network, timing: Timing) -> list[Leg]:
    graph, names = facts.graph, Names(facts)
    legs, reached = [], 0.0
    for number in timing.critical_path():
        seconds, task = timing.end[number] - reached, graph.tasks[number]
        if number in facts.moves:
            kind = timing.flows(number)[0].resource.kind
            if kind in ENGINES:
                buffers = (names.words.buffers.get(name, name) for name in (task.src.buffer, task.dst.buffer) if name)
                step = f"{task.op} {' -> '.join(buffers)}"
            else:
                kind, step = "transfer", f"{task.op} {_WHERE[kind]}"
            shared = seconds > 1.001 * timing.alone(number)
            legs.append(Leg(number, names.witness(number), kind, step, reached, seconds, shared))
        elif seconds > 1e-9 * timing.seconds:
            poster = graph.rank_of(facts.schedule.pairing.post_of[number])
            step = f"{names.words.wait} {_WHERE[network.kind(poster, graph.rank_of(number))]}"
            legs.append(Leg(number, names.witness(number), "notify", step, reached, seconds, shared=False))
        reached = timing.end[number]
    return legs


def leg_groups(path: Sequence[Leg]) -> list[LegGroup]:
    """The legs by source line, or else by kind of step. The slowest group comes first."""
    groups: dict[Location | str, LegGroup] = {}
    for leg in path:
        focus = leg.task.focus
        source = Location(focus.file, focus.line) if focus else None
        groups.setdefault(source or leg.step, LegGroup(source, [])).legs.append(leg)
    return sorted(groups.values(), key=lambda group: -group.seconds)
