"""The one entry for the layers above: builds an operator, says what it serves, and records its calls."""

import os
from collections.abc import Sequence
from typing import get_args

from hcclcheck.base.limits import check_limit
from hcclcheck.model.call import Call
from hcclcheck.model.device import machine_limits
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import OPERATOR_WORDING
from hcclcheck.record.build.folder import find_project
from hcclcheck.record.build.library import build_library
from hcclcheck.record.build.operator import Operator, Progress
from hcclcheck.record.build.units import build_project
from hcclcheck.record.engines.aicpu.engine import Aicpu
from hcclcheck.record.engines.aiv.engine import Aiv
from hcclcheck.record.engines.ccu.engine import Ccu
from hcclcheck.record.play.playback import play
from hcclcheck.record.play.records import Common
from hcclcheck.record.run.entries import entries_of, served_collectives
from hcclcheck.record.run.outcomes import need_success
from hcclcheck.record.run.probing import LIBRARY_KINDS, Answers, probe, take_chosen
from hcclcheck.record.run.process import first_job, run_job
from hcclcheck.record.run.records import kinds_by_name
from hcclcheck.record.run.watching import Watch, watching
from hcclcheck.record.settings import ENGINE_VARIABLE, Settings
from hcclcheck.record.stops import Refusal, Stop

MAX_OPERATOR_RANKS = 1024
_KINDS = kinds_by_name(*get_args(Common), *LIBRARY_KINDS, *Aicpu.kinds, *Ccu.kinds, *Aiv.kinds)


def build_operator(folder: str, settings: Settings, progress: Progress = lambda _: None) -> Operator:
    """Raises InputError, and its subclass UserCodeError if the operator does not compile or link."""
    return build_project(find_project(folder, settings), settings, progress)


def record_calls(operator: Operator, name: str, calls: Sequence[Call], fold: bool = True) -> list[Trace]:
    """The trace of each call. Each rank makes them one after another. Without `fold`, CCU loops are always unrolled.

    If a call stops, the calls before it have whole traces. Its own trace and the later ones have only the cause.
    Raises InputError, and its subclass Refusal if the operator refuses a call.
    """
    environment = {**os.environ, **dict(operator.environment)}
    if operator.settings.engine:
        environment[ENGINE_VARIABLE] = operator.settings.engine
    machine = machine_limits(operator.settings.soc, environment, is_library=operator.has_registry)
    empty = [
        Trace(name, call.params, [], operator.folder, wording=OPERATOR_WORDING, fenced=True, machine=machine)
        for call in calls
    ]
    stopped: list[Trace] = []
    whole = len(calls)
    while whole:
        try:
            return [*_record(operator, calls[:whole], empty[:whole], fold), *stopped]
        except Stop as stop:
            # The first fault ends the run of all ranks, so the earlier calls are made again. They may stop too.
            whole = whole - 1 if stop.call is None else stop.call
            stopped = list(map(stop.trace, empty[whole:]))
    return stopped


def _record(operator: Operator, calls: Sequence[Call], empty: Sequence[Trace], fold: bool) -> list[Trace]:
    check_limit("ranks of a C++ operator", calls[0].params.stated_ranks or 1, MAX_OPERATOR_RANKS)
    job = first_job(operator, calls)
    runs = run_job(job, _KINDS)
    if operator.has_registry:
        for trace, algorithms in zip(empty, take_chosen(runs, len(calls)), strict=True):
            trace.algorithms = algorithms
    need_success(job, runs)
    return play(empty, runs, job.memory, [Aicpu(), Ccu(folds=fold), Aiv(job, runs)])


def probe_calls(operator: Operator, calls: Sequence[Call], whole: bool = False) -> Answers:
    """What a library chooses for each call. With `whole`, rank 0 goes on to the end of it. Raises InputError."""
    return probe(operator, calls, _KINDS, whole)
