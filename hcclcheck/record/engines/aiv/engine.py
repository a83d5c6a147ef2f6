"""Lowers what the simulated cores did: a core is a stream, a copy a task, and a poll an edge."""

from collections.abc import Sequence
from itertools import chain
from typing import get_args

from hcclcheck.model.task import INPUT, Op, Slice, Task
from hcclcheck.model.trace import Hint, Trace
from hcclcheck.model.vocabulary import HCCL_DTYPES, OPERATORS
from hcclcheck.model.wording import ADDS_TO_FLAG, SETS_FLAG
from hcclcheck.record.engines.aiv.faults import Hang, add_fault, call_of, core_lane, distinct
from hcclcheck.record.engines.aiv.plan import Plan, RegionKind, other_engines_move_data
from hcclcheck.record.engines.aiv.records import HostRecord, HostWrite, Step, StepKind, VectorContext, VectorLaunch
from hcclcheck.record.engines.aiv.simulation import Simulation
from hcclcheck.record.play.engine import Engine
from hcclcheck.record.play.scheduler import Routine
from hcclcheck.record.play.tracer import Place
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.run.job import Job
from hcclcheck.record.run.records import RankRun
from hcclcheck.record.stops import cannot_judge

# The cores' own memory. Each value has bytes of its own there, so its offsets are not those of the kernel.
UB = "ub"
_BYTES_HINT = Hint(
    "the kernels read one byte for each element; if the entry takes its count in bytes, give --count-in-bytes",
    ("missing-data", "reduce-missing-rank"),
)


class Aiv(Engine):
    kinds = get_args(HostRecord)
    read_ahead = (VectorContext, HostWrite)

    def __init__(self, job: Job, runs: Sequence[RankRun]) -> None:
        self._job, self._runs = job, runs
        self._simulation: Simulation | None = None

    def begin(self, world: World, records: Sequence[Sequence[HostRecord]]) -> None:
        self._world = world
        self._places: dict[int, Place] = {}  # by the id of a step
        # By call, the end of the furthest bytes that are read of an input.
        self._input_ends = [0] * len(world.memory.calls)
        writes = (record for record in chain(*records) if isinstance(record, HostWrite))
        into_ccl = next((write for write in writes if world.memory.locate(write.address)), None)
        if into_ccl and other_engines_move_data(self._runs):
            raise cannot_judge("writes from the host into the ccl, where its tasks can keep data", into_ccl.source)
        if self._simulation is None and any(run.select(VectorLaunch) for run in self._runs):
            self._plan = Plan(self._runs, world.memory, world.channels)
            self._numbers = {launch.record: number for number, launch in enumerate(self._plan.launches)}
            self._simulation = Simulation(self._plan, self._job)
            if self._simulation.edges is None:
                raise Hang(self._simulation.faults)

    def lower(self, at: Cursor, work: VectorLaunch) -> Routine:
        assert self._simulation
        tracer, sources = self._world.tracer, self._simulation.sources
        lanes = [core_lane(tracer, at.lane.rank, core) for core in range(work.cores)]
        start = tracer.add(at.call, at.lane, Task(Op.NOP, source=work.source), f"launches {work.kernel}")
        end = tracer.add(at.call, at.lane, Task(Op.NOP, source=work.source), f"waits for the cores of {work.kernel}")
        for step in self._simulation.steps[self._numbers[work]].steps():
            if step.kind in (StepKind.START, StepKind.END):
                self._places[step.id] = start if step.kind == StepKind.START else end
            else:
                task, context = self._task(at, step)
                task.source = sources[step.stack]
                self._places[step.id] = tracer.add(at.call, lanes[step.core], task, context)
        yield from ()

    def finish(self, call: int, trace: Trace) -> None:
        tracer = self._world.tracer
        if self._simulation is None:
            return
        if call == 0:
            steps = map(self._places.__getitem__, self._simulation.edges or ())
            for earlier, later in zip(steps, steps, strict=True):
                tracer.order(earlier, later)
        for fault, witnesses in distinct(self._simulation.faults):
            if call_of(witnesses) == call:
                add_fault(trace, tracer, call, fault, witnesses)
        contexts = {region.name for region in self._plan.regions if region.kind is RegionKind.CONTEXT}
        trace.runtime_buffers |= {UB, *contexts}
        cores = [launch.record.cores for launch in self._plan.launches if launch.call == call]
        trace.vector_cores = max(cores, default=0)
        input_size = self._world.memory.size(call, 0, INPUT)
        if trace.params.element_size > 1 and self._input_ends[call] * trace.params.element_size == input_size:
            trace.hints += (_BYTES_HINT,)

    def _task(self, at: Cursor, step: Step) -> tuple[Task, str]:
        """The task of a step, and the words that a report shows beside it."""
        in_ub = Slice(UB, step.dst, step.size)
        match step.kind:
            case StepKind.LOAD:
                peer, src = self._slice(at, step.src, step.size)
                if src.buffer == INPUT:
                    self._input_ends[at.call] = max(self._input_ends[at.call], src.end)
                return Task(Op.COPY if peer is None else Op.READ, peer, src=src, dst=in_ub), "MTE2"
            case StepKind.STORE:
                peer, dst = self._slice(at, step.dst, step.size)
                return _move(step, peer, dst), "MTE3"
            case StepKind.ON_V:
                return _move(step, None, in_ub), "V"
            case StepKind.ZERO:
                return Task(Op.ZERO, dst=in_ub), "V"
            case StepKind.WAIT:
                return Task(Op.NOP), f"waits for the flag at {self._flag(step)}"
            case StepKind.SET:
                return Task(Op.NOP), f"{ADDS_TO_FLAG if step.operator else SETS_FLAG} at {self._flag(step)}"
            case StepKind.SYNC_ALL:
                return Task(Op.NOP), "meets all cores in SyncAll"
            case StepKind.JOIN:
                return Task(Op.NOP), "the pipe's work so far is done"
        raise TypeError(f"the cores sent a step of the unknown kind {step.kind}")

    def _flag(self, step: Step) -> str:
        region = self._plan.region_at(step.src)
        return f"rank {region.rank} {region.name}[{step.src - region.start:#x}]"

    def _slice(self, at: Cursor, address: int, size: int) -> tuple[int | None, Slice]:
        """The peer that has these bytes, or None for this rank, and their slice."""
        region = self._plan.region_at(address)
        peer = None if region.rank == at.lane.rank else region.rank
        return peer, Slice(region.name, address - region.start, size)


def _move(step: Step, peer: int | None, dst: Slice) -> Task:
    src = Slice(UB, step.src, step.size)
    if not step.operator:
        return Task(Op.COPY if peer is None else Op.WRITE, peer, src=src, dst=dst)
    op = Op.REDUCE if peer is None else Op.WRITE_REDUCE
    return Task(op, peer, src=src, dst=dst, reduce=OPERATORS[step.operator - 1], dtype=HCCL_DTYPES[step.dtype])
