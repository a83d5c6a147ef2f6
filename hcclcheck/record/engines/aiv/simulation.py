"""Runs the plan on simulated cores, and sorts what they send."""

from typing import NamedTuple, get_args

from typing_extensions import assert_never

from hcclcheck.model.stack import Stack
from hcclcheck.record.engines.aiv import records
from hcclcheck.record.engines.aiv.plan import Plan, RegionKind
from hcclcheck.record.engines.aiv.records import CoreFault, CoresRecord, LaunchSteps
from hcclcheck.record.run.job import Job, Limits
from hcclcheck.record.run.outcomes import raise_undefined
from hcclcheck.record.run.process import run_job
from hcclcheck.record.run.records import Call, Crash, Done, Fault, Misuse, NotModelled, RankRun, kinds_by_name
from hcclcheck.record.stops import cannot_judge, crash, misuse

# For all cores of all ranks.
LIMITS = Limits(cpu_seconds=60, wall_seconds=600, memory_bytes=8 << 30, records=10_000_000)
# No kernel that ends needs the host's own limit of time for so few cores and bytes.
_FEW_CORES, _FEW_BYTES = 500, 1 << 20
_KINDS = kinds_by_name(*get_args(CoresRecord))


class Witness(NamedTuple):
    rank: int
    call: int
    core: int | None  # None for the host
    source: Stack
    action: str


class Simulation:
    def __init__(self, plan: Plan, job: Job) -> None:
        """Runs the cores. Raises Stop if a kernel crashes, misuses the API or cannot be judged."""
        self.steps: dict[int, LaunchSteps] = {}
        self.edges: list[int] | None = None  # None if a kernel hangs
        self.sources: dict[int, Stack] = {0: ()}
        self.faults: list[tuple[CoreFault, list[Witness]]] = []
        self._plan = plan
        self._is_small = sum(launch.record.cores for launch in plan.launches) <= _FEW_CORES and all(
            region.size <= _FEW_BYTES for region in plan.regions if region.kind is RegionKind.CALLERS
        )
        limits = LIMITS._replace(cpu_seconds=job.limits.cpu_seconds) if self._is_small else LIMITS
        (run,) = run_job(job._replace(limits=limits, vector_plan=plan.text(job.operator.settings)), _KINDS)
        if not isinstance(run.ending, Done):
            raise_undefined(job.operator, run.ending.message if isinstance(run.ending, Fault) else run.output)
            self._stop(run)
        for record in run.records:
            if isinstance(record, CoresRecord):
                self._take(record)

    def _take(self, record: CoresRecord) -> None:
        match record:
            case records.Site():
                self.sources[record.stack] = record.source
            case LaunchSteps():
                self.steps[record.launch] = record
            case records.StepEdges():
                self.edges = record.words
            case CoreFault():
                self.faults.append((record, []))
            case records.CoreWitness():
                rank, call, _ = self._plan.launches[record.launch]
                self.faults[-1][1].append(Witness(rank, call, record.core, record.source, record.action))
            case records.HostWitness():
                write = self._plan.writes[record.write]
                self.faults[-1][1].append(Witness(write.rank, write.call, None, write.record.source, record.action))
            case _:
                assert_never(record)

    def _stop(self, run: RankRun) -> None:
        """Raises Stop, for the launch that ran last. The cores announce each launch as a `Call`."""
        launch = self._plan.launches[run.select(Call)[-1].number if run.select(Call) else 0]
        ending = run.ending
        source = (ending.source if ending else ()) or launch.record.source
        where = f"this is in the kernel {launch.record.kernel}, in call {launch.call + 1}"
        if isinstance(ending, NotModelled):
            stop = cannot_judge(ending.message, source)
        elif isinstance(ending, Misuse):
            stop = misuse(launch.rank, ending.message, source, where)
        elif isinstance(ending, Crash) and (self._is_small or not ending.timed_out):
            stop = crash(launch.rank, ending.message, source, where)
        else:
            stop = cannot_judge("has kernels that pass hcclcheck's limit of time or memory for all cores", source)
        stop.call = launch.call
        raise stop
