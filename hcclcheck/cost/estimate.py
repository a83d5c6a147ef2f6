"""Everything that `cost` says of one case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hcclcheck.cases.checking import check_calls
from hcclcheck.cost.bounds import Bound, lower_bound
from hcclcheck.cost.handshakes import needless_handshakes
from hcclcheck.cost.holdups import Holdup, holdups
from hcclcheck.cost.network import Network, Speeds, speeds_for
from hcclcheck.cost.path import Leg, critical_legs
from hcclcheck.cost.savings import Saving, find_savings
from hcclcheck.cost.timing import Timing
from hcclcheck.cost.usage import NominalSize, Usage, nominal_size, usage
from hcclcheck.engine import Facts
from hcclcheck.model.result import Result, error_codes
from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options

NO_TOPOLOGY = "no topology is given, so all ranks are taken to be in one server; --topology sets it"


@dataclass(frozen=True)
class Estimate:
    """With no `seconds` the case could not be timed, and `notes` says why."""

    result: Result
    network: Network
    notes: Sequence[str] = ()
    seconds: float | None = None
    bound: Bound | None = None
    nominal: NominalSize | None = None
    usage: Usage | None = None
    path: Sequence[Leg] = ()
    holdups: Sequence[Holdup] = ()
    savings: Sequence[Saving] | None = None  # None if waste was not looked for

    @property
    def algorithm_bandwidth(self) -> float | None:
        return self.nominal.size / self.seconds if self.nominal and self.seconds else None

    @property
    def bus_bandwidth(self) -> float | None:
        return self.nominal.size * self.nominal.bus_factor / self.seconds if self.nominal and self.seconds else None

    def seconds_saved(self, saving: Saving) -> float | None:
        if self.seconds is None or saving.seconds_after is None:
            return None
        saved = self.seconds - saving.seconds_after
        return saved if saved > 1e-9 * self.seconds else 0.0

    @property
    def times_the_bound(self) -> float | None:
        return self.seconds / self.bound.seconds if self.seconds and self.bound and self.bound.seconds else None


def network_for(trace: Trace, speeds: Speeds) -> Network:
    """The network that times this trace. With no topology, all ranks are in one server."""
    return Network(trace.params.topology or Topology.parse(trace.ranks), speeds_for(trace, speeds))


def why_untimed(facts: Facts) -> str | None:
    graph = facts.graph
    if not facts.schedule.finished:
        return "it hangs, or lacks tasks that it waits for"
    if any((task.peer or 0) >= graph.call_ranks[0] for task in graph.tasks):
        return "it names a rank that does not exist"
    return None


class Timed(NamedTuple):
    estimate: Estimate
    facts: Facts
    timing: Timing | None


def estimate(trace: Trace, speeds: Speeds, waste: bool | None = None) -> Timed:
    """Checks and times the trace. `waste` is True for a full search for waste, and None for a short one."""
    result, facts, _ = check_calls([trace], Options(fixes=False))
    network = network_for(trace, speeds)
    if reason := why_untimed(facts):
        return Timed(Estimate(result, network, [f"it cannot be timed: {reason}"]), facts, None)
    timing, collective = Timing(facts, network), facts.layout.collectives[0]
    used, path = usage(facts, network), critical_legs(facts, network, timing)
    notes, savings = _caveats(trace, result), None
    is_right = collective.known and all(diagnostic.severity == "warning" for diagnostic in result.diagnostics)
    if waste is not False and is_right:
        needless = needless_handshakes(facts, timing, in_full=bool(waste))
        savings = find_savings(facts, network, timing, needless, in_full=bool(waste))
        if needless.note:
            notes.append(needless.note)
    figures = Estimate(
        result,
        network,
        notes=notes,
        seconds=timing.seconds,
        bound=lower_bound(collective, network) if collective.known else None,
        nominal=nominal_size(collective),
        usage=used,
        path=path,
        holdups=holdups(facts, network, timing, path, used),
        savings=savings,
    )
    return Timed(figures, facts, timing)


def _caveats(trace: Trace, result: Result) -> list[str]:
    notes = []
    if errors := error_codes(result):
        notes.append(f"the trace is wrong ({', '.join(errors)}), so its time says little; `hcclcheck run` shows why")
    if "incomplete-trace" in result.codes:
        notes.append("tasks are missing or opaque, so the real time is longer")
    if "unknown-collective" in result.codes:
        notes.append("the collective is not known, so there is no lower bound; give --collective and --count")
    if trace.params.topology is None and trace.ranks > 1:
        notes.append(NO_TOPOLOGY)
    if trace.wording.chunk_size:
        notes.append(f"a chunk is taken to be {trace.wording.chunk_size:,} bytes; --count sets the size of the call")
    return notes
