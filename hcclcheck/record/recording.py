"""From a built operator and the parameters of consecutive calls to their traces."""

from collections.abc import Sequence
from dataclasses import replace

from hcclcheck.base.limits import check_limit
from hcclcheck.model.collectives import Collective
from hcclcheck.model.params import Params
from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import Wording
from hcclcheck.record.building import Operator
from hcclcheck.record.ccu.chip import Chip, MustUnroll
from hcclcheck.record.channels import paired_channels
from hcclcheck.record.frames import frames_of
from hcclcheck.record.job import Job, Limits
from hcclcheck.record.memory import Memory
from hcclcheck.record.outcomes import need_success
from hcclcheck.record.playback import play
from hcclcheck.record.process import run_ranks
from hcclcheck.record.records import RankRun
from hcclcheck.record.stops import Stop, cannot_judge
from hcclcheck.record.stream_hints import stream_hints
from hcclcheck.record.tracer import Tracer
from hcclcheck.record.world import World

MAX_OPERATOR_RANKS = 1024
LIMITS = Limits()
# Once an operator has used up its time, the other combinations of a sweep need not wait so long for the same end.
_LIMITS_AFTER_A_TIMEOUT = LIMITS._replace(cpu_seconds=1, wall_seconds=4)
_WORDING = Wording(stream="thread", bare_local_notifies=True, bare_remote_notifies=True, streams_by_name=True)

_timed_out: set[Operator] = set()


def record_calls(operator: Operator, name: str, calls: Sequence[Params], fold: bool = True) -> list[Trace]:
    """The calls are made one after another in each rank's process. Without `fold`, CCU loops are always unrolled.

    Raises InputError, and its subclass Unsupported if the operator refuses a call.
    """
    collectives = [Collective(params, params.stated_ranks or 1) for params in calls]
    check_limit("ranks of a C++ operator", collectives[0].ranks, MAX_OPERATOR_RANKS)
    memory = Memory(collectives)
    limits = _LIMITS_AFTER_A_TIMEOUT if operator in _timed_out else LIMITS
    runs = run_ranks(Job(operator, collectives, memory, limits, {}))
    if runs[-1].last.timed_out:
        _timed_out.add(operator)
    frames_of(operator, str(operator.device_library)).add_sources(runs)
    empty = [Trace(name, params, [], operator.folder, wording=_WORDING, fenced=True) for params in calls]
    try:
        need_success(operator, collectives, runs)
        return _traces(empty, runs, memory, fold)
    except Stop as stop:
        return [stop.trace(trace) for trace in empty]


def _traces(empty: Sequence[Trace], runs: Sequence[RankRun], memory: Memory, fold: bool) -> list[Trace]:
    channels = paired_channels(runs)
    if stalled := next((run.last for run in runs if run.last.kind == "stall"), None):
        raise cannot_judge("asks for memory that its peer offers only after a query of its own", stalled.source)
    unrolled: set[Stack] = set()
    while True:
        traces = [replace(it, streams=[], edges=[], edges_from_before=[]) for it in empty]
        chips = [Chip(run, channels[run.rank], unrolled if fold else None) for run in runs]
        try:
            play(World(memory, channels, Tracer(traces)), runs, chips)
            break
        except MustUnroll as found:
            unrolled.add(found.group)
    hints = {hint for chip in chips for hint in chip.hints} | {hint for run in runs for hint in stream_hints(run)}
    for trace in traces:
        trace.streams.sort(key=lambda stream: (stream.rank, stream.id))
        trace.ccu = tuple(die for chip in chips for die in chip.resources())
        trace.runtime_buffers = frozenset(name for chip in chips for name in chip.buffer_names)
        trace.hints = tuple(sorted(hints, key=lambda hint: hint.text))
        trace.warnings = tuple(sorted({warning for chip in chips for warning in chip.warnings}))
        trace.channels = tuple(it.use for own in channels for it in own)
    return traces
