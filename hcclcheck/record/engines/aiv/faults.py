"""Puts the faults that the cores found into the traces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import Doubt, Incident, Trace
from hcclcheck.record.engines.aiv.records import CoreFault
from hcclcheck.record.engines.aiv.simulation import Witness
from hcclcheck.record.play.tracer import Lane, Tracer
from hcclcheck.record.stops import INCOMPLETE, Stop

Faults = Sequence[tuple[CoreFault, Sequence[Witness]]]


class Hang(Stop):
    """Some cores wait for ever. The trace has only the tasks that show why."""

    def __init__(self, faults: Faults) -> None:
        hang, witnesses = next(pair for pair in faults if pair[0].code == "deadlock")
        super().__init__(Incident(hang.code, hang.message))
        self.call = witnesses[0].call
        self._faults = [pair for pair in distinct(faults) if pair[0].code != INCOMPLETE]

    def trace(self, empty: Trace) -> Trace:
        trace = replace(empty, streams=[])
        tracer = Tracer([trace])
        for fault, witnesses in self._faults:
            add_fault(trace, tracer, 0, fault, witnesses)
        return trace


def core_lane(tracer: Tracer, rank: int, core: int | None) -> Lane:
    """The lane of a core, or of the host for None. Only edges order its tasks, as the pipes run side by side."""
    if core is None:
        return tracer.lane(rank, "host thread 0", beside=True, ordered=False)
    return tracer.lane(rank, f"core {core}", beside=True, ordered=False, core="vector")


def distinct(faults: Faults) -> Iterator[tuple[CoreFault, Sequence[Witness]]]:
    """The first fault of each kind and line. A helper that is called from many lines shows its fault at each."""
    firsts: dict[object, CoreFault] = {}
    for fault, witnesses in faults:
        first = firsts.setdefault((fault.code, frozenset(witness.source[:1] for witness in witnesses)), fault)
        first.ranks = sorted({*first.ranks, *fault.ranks})
    return (pair for pair in faults if pair[0] in firsts.values())


def call_of(witnesses: Sequence[Witness]) -> int:
    return max(witness.call for witness in witnesses)


def add_fault(trace: Trace, tracer: Tracer, call: int, fault: CoreFault, witnesses: Sequence[Witness]) -> None:
    """Adds a doubt, or an incident with a nop for each witness. `call` is the place of the trace in the tracer."""
    if fault.code == INCOMPLETE:
        notes = tuple(f"{_named(witness)}: {witness.action}" for witness in witnesses)
        trace.doubts += (Doubt(f"the operator {fault.message}", notes, witnesses[0].source),)
        return
    tasks = []
    for witness in witnesses:
        action = witness.action
        if witness.call != call_of(witnesses):
            action += f" (this is in call {witness.call + 1})"
        lane = core_lane(tracer, witness.rank, witness.core)
        tasks.append(tracer.add(call, lane, Task(Op.NOP, source=witness.source), action).task)
    incident = Incident(
        code=fault.code,
        message=fault.message,
        ranks=tuple(fault.ranks),
        notes=(fault.note,) if fault.note else (),
        stops=fault.code == "deadlock",
        tasks=tuple(tasks),
    )
    trace.incidents += (incident,)


def _named(witness: Witness) -> str:
    """`rank 0 core 1, at kernel.asc:12`."""
    who = "host" if witness.core is None else f"core {witness.core}"
    return f"rank {witness.rank} {who}" + "".join(f", at {frame.file}:{frame.line}" for frame in witness.source[:1])
