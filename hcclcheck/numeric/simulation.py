"""One case on real numbers, under several schedules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from hcclcheck.cases.checking import check_calls
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.result import Result, Status, Witness, error_codes
from hcclcheck.model.task import REDUCES
from hcclcheck.model.trace import Trace
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.numeric.arithmetic import Bytes, can_reduce, sample
from hcclcheck.numeric.comparison import Deviation, Reference
from hcclcheck.numeric.devices import carry_out, fresh_memory
from hcclcheck.numeric.memory import Memory
from hcclcheck.numeric.schedules import random_order
from hcclcheck.rules.options import Options

# Elements after which an input repeats. Primes, so that a wrong offset is unlikely to be a multiple.
_PERIODS = (4093, 1021, 251, 61, 13)
_MOST_ARRAY_BYTES = 200 << 20


@dataclass
class Simulation:
    """`checked` is the verdict for every schedule. Each list has the seeds of the schedules that went that way."""

    checked: Result
    seeds: Sequence[int] = ()
    period: int = 0
    tolerance: float = 0
    worst: Deviation | None = None
    worst_seed: int | None = None
    wrong: list[int] = field(default_factory=list)
    hung: list[int] = field(default_factory=list)
    untidy: list[int] = field(default_factory=list)  # a notify is left set
    witness: Witness | None = None  # of the first hang, or else of the first notify left set
    ranks_agree: bool | None = None
    schedules_agree: bool | None = None
    status: Status = "inconclusive"
    reason: str = ""

    @property
    def failing_seed(self) -> int | None:
        return self.worst_seed if self.wrong else next(iter(self.hung or self.untidy), None)

    @property
    def any_finished(self) -> bool:
        return len(self.seeds) > len(self.hung)

    def add_result(self, seed: int, worst: Deviation | None, ranks_agree: bool | None) -> None:
        if worst and worst.wrong:
            self.wrong.append(seed)
        if worst and (self.worst is None or (worst.wrong, worst.error) > (self.worst.wrong, self.worst.error)):
            self.worst, self.worst_seed = worst, seed
        if self.ranks_agree is not False:
            self.ranks_agree = ranks_agree

    def conclude(self, deterministic: bool) -> None:
        """Sets the status and its reason, once all schedules have run."""
        errors = error_codes(self.checked)
        failures = {"a wrong result": self.wrong, "a hang": self.hung, "a notify left set": self.untidy}
        told = [f"{what} in {len(seeds)} of {len(self.seeds)} schedules" for what, seeds in failures.items() if seeds]
        if deterministic and False in (self.ranks_agree, self.schedules_agree):
            told.append("the bits differ")
        if told:
            self.status, self.reason = "failed", "; ".join(told)
        elif errors or self.checked.status == "inconclusive":
            # A few schedules on a few values prove nothing, and must not outvote a proof.
            verdict = f"finds {', '.join(errors)}" if errors else "cannot pass the case; it says why"
            self.reason = f"these numbers are within the tolerance, but `hcclcheck run` {verdict}"
        else:
            self.status = "passed"


def simulate(trace: Trace, seeds: Sequence[int], options: Options) -> Simulation:
    checked, facts, _ = check_calls([trace], options)
    dtype, operator = trace.params.dtype or "uint8", trace.params.reduce or "sum"
    used = {task.dtype or dtype for task in facts.graph.tasks if task.op in REDUCES}
    if reason := _why_not_run(facts, checked, used):
        return Simulation(checked, reason=reason)
    widest = max(DTYPE_SIZES[name] for name in (dtype, *used))
    arrays = trace.ranks * options.repeat + sum(move.reduces for move in facts.moves.values())
    elements = next((count for count in _PERIODS if count * widest * arrays <= _MOST_ARRAY_BYTES), _PERIODS[-1])
    period = elements * widest
    terms = max([trace.ranks, *(len(output.sources) for output in trace.params.outputs or ())])

    @cache
    def values(call: int, rank: int) -> Bytes:
        return sample(np.random.default_rng((call, rank)), period, dtype, operator, terms)

    reference = Reference(facts, period, values)
    simulation = Simulation(checked, seeds, period=period // DTYPE_SIZES[dtype], tolerance=reference.tolerance)
    first: Memory | None = None
    for seed in seeds:
        order = random_order(facts, seed)
        if order.stuck:
            if not simulation.hung:
                simulation.witness = Names(facts).witness(order.stuck[0], "never finishes")
            simulation.hung.append(seed)
            continue
        if order.left_set and "unconsumed-post" not in (trace.params.allow or ()):
            simulation.witness = simulation.witness or Names(facts).witness(order.left_set[0], "no wait takes it")
            simulation.untidy.append(seed)
        memory = fresh_memory(facts, period, values, stale=values(options.repeat, 0))
        carry_out(facts, order.tasks, memory)
        simulation.add_result(seed, reference.worst(memory), reference.ranks_agree(memory))
        if first is None:
            first = memory
        elif simulation.schedules_agree is not False:
            simulation.schedules_agree = reference.same_results(first, memory)
    simulation.conclude(options.deterministic)
    return simulation


def _why_not_run(facts: Facts, checked: Result, reduced_types: set[str]) -> str:
    trace = facts.calls[0]
    if trace.params.incomplete is not None or (trace.maybe_incomplete and "incomplete-trace" in checked.codes):
        return "tasks are missing or opaque, so it cannot be run"
    if not facts.layout.collectives[0].known:
        return "the required result is not known; give --collective and its parameters"
    if unknown := sorted(name for name in reduced_types if not can_reduce(name)):
        return f"no library here computes in {unknown[0]}"
    return ""
