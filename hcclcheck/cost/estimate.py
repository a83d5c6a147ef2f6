"""Everything that `cost` says of one case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hcclcheck.checking import check_calls
from hcclcheck.cost.bounds import Bound, lower_bound
from hcclcheck.cost.handshakes import needless_handshakes
from hcclcheck.cost.network import Network, Speeds
from hcclcheck.cost.timing import Timing
from hcclcheck.cost.usage import Usage, nominal_size, usage
from hcclcheck.cost.waste import Waste, duplicate_transfers, unused_moves
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, analyse
from hcclcheck.model.result import Result, Witness, error_codes
from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options


class Leg(NamedTuple):
    """A task of the critical path that takes time. For a wait, that is the flight of its post."""

    task: Witness
    kind: str  # transfer, copy, reduce or notify
    start: float
    seconds: float
    shared: bool  # other moves slowed it down


@dataclass(frozen=True)
class Estimate:
    """With no `seconds` the case could not be timed, and `notes` says why."""

    result: Result
    network: Network
    notes: Sequence[str] = ()
    seconds: float | None = None
    bound: Bound | None = None
    size: int | None = None
    bus_factor: float = 1
    usage: Usage | None = None
    path: Sequence[Leg] = ()
    waste: Sequence[Waste] | None = None  # None if it was not looked for
    seconds_without_handshakes: float | None = None

    @property
    def algorithm_bandwidth(self) -> float | None:
        return self.size / self.seconds if self.size is not None and self.seconds else None

    @property
    def bus_bandwidth(self) -> float | None:
        return self.algorithm_bandwidth and self.algorithm_bandwidth * self.bus_factor

    @property
    def times_the_bound(self) -> float | None:
        return self.seconds / self.bound.seconds if self.seconds and self.bound and self.bound.seconds else None


def network_for(trace: Trace, speeds: Speeds) -> Network:
    """With no topology, all ranks are in one server."""
    return Network(trace.params.topology or Topology.parse(trace.ranks), speeds)


def why_untimed(facts: Facts) -> str | None:
    graph = facts.graph
    if not facts.schedule.finished:
        return "it hangs, or lacks tasks that it waits for"
    if any((task.peer or 0) >= graph.call_ranks[0] for task in graph.tasks):
        return "it names a rank that does not exist"
    return None


def estimate(trace: Trace, speeds: Speeds, waste: bool | None = None) -> tuple[Estimate, Facts, Timing | None]:
    """`waste` is True for a full search, and None for as much of one as is quick."""
    result, facts, _ = check_calls([trace], Options(fixes=False))
    network = network_for(trace, speeds)
    if reason := why_untimed(facts):
        return Estimate(result, network, [f"it cannot be timed: {reason}"]), facts, None
    timing, collective = Timing(facts, network), facts.layout.collectives[0]
    size, bus_factor = nominal_size(collective) or (None, 1)
    found = Estimate(
        result, network, _caveats(trace, result), timing.seconds,
        lower_bound(collective, network) if collective.known else None, size, bus_factor,
        usage(facts, network), _legs(facts, timing),
    )  # fmt: skip
    is_right = collective.known and all(it.severity == "warning" for it in result.diagnostics)
    if waste is not False and is_right:
        found = _with_waste(found, facts, timing, in_full=bool(waste))
    return found, facts, timing


def _caveats(trace: Trace, result: Result) -> list[str]:
    notes = []
    if errors := error_codes(result):
        notes.append(f"the trace is wrong ({', '.join(errors)}), so its time says little; `hcclcheck run` shows why")
    if "incomplete-trace" in result.codes:
        notes.append("tasks are missing or opaque, so the real time is longer")
    if "unknown-collective" in result.codes:
        notes.append("the collective is not known, so there is no lower bound; give --collective and --count")
    if trace.params.topology is None and trace.ranks > 1:
        notes.append("no topology is given, so all ranks are taken to be in one server")
    if trace.chunk_size:
        notes.append(f"a chunk is taken to be {trace.chunk_size:,} bytes; --count sets the size of the call")
    return notes


def _legs(facts: Facts, timing: Timing) -> list[Leg]:
    spaces, legs, reached = facts.layout.spaces, [], 0.0
    names = Names(facts)
    for task in timing.critical_path():
        seconds, move = timing.end[task] - reached, facts.moves.get(task)
        if move:
            kind = (
                "transfer" if spaces[move.src].rank != spaces[move.dst].rank else "reduce" if move.reduces else "copy"
            )
            legs.append(Leg(names.witness(task), kind, reached, seconds, seconds > 1.001 * timing.alone(task)))
        elif seconds > 1e-9 * timing.seconds:
            legs.append(Leg(names.witness(task), "notify", reached, seconds, False))
        reached = timing.end[task]
    return legs


def _with_waste(found: Estimate, facts: Facts, timing: Timing, in_full: bool) -> Estimate:
    needless = needless_handshakes(facts, timing.critical_waits, in_full)
    return replace(
        found,
        waste=[*unused_moves(facts), *duplicate_transfers(facts), *needless.found],
        notes=[*found.notes, *filter(None, [needless.note])],
        seconds_without_handshakes=Timing(analyse(needless.trace), found.network).seconds if needless.trace else None,
    )
