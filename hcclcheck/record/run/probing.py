"""Asks a library which algorithms it has, and which one it chooses for a call. Only rank 0 runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

from hcclcheck.base.errors import InputError
from hcclcheck.model.call import Call, Choice
from hcclcheck.record.build.cache import Cache, digest
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.run.outcomes import REFUSALS, need_success
from hcclcheck.record.run.process import LIMITS, first_job, run_once
from hcclcheck.record.run.records import Kinds, RankRun, Record
from hcclcheck.record.stops import Stop

# By the numbers of HcclCMDType.
_COLLECTIVES = {
    1: "broadcast", 2: "allreduce", 3: "reduce", 4: "sendrecv", 5: "sendrecv", 6: "allgather", 7: "reducescatter",
    8: "alltoallv", 9: "alltoallvc", 10: "alltoall", 12: "scatter", 13: "batchsendrecv", 16: "allgatherv",
    17: "reducescatterv",
}  # fmt: skip
# As `Probing` in runtime/job.h.
_UNTIL_CHOSEN, _WHOLE_CALL = 1, 2


@dataclass(eq=False)
class Chosen(Record):
    """The library looks up the algorithm for this call."""

    name: str


@dataclass(eq=False)
class Offered(Record):
    """The library has registered this algorithm."""

    command: int
    name: str


@dataclass(eq=False)
class Probed(Record):
    call: int
    name: str
    has_fault: bool
    result: str


LIBRARY_KINDS = get_args(Chosen | Offered | Probed)


class Answers(NamedTuple):
    registered: list[tuple[str, str]]  # the collective, or "" for another command, and the algorithm
    choices: list[Choice]


def probe(operator: Operator, calls: Sequence[Call], kinds: Kinds, whole: bool) -> Answers:
    """The calls share their topology and their CCL size, and each is the first of its process. Answers are cached."""
    environment = {name: value for name, value in os.environ.items() if name.startswith(("HCCL", "ASCEND"))}
    key = digest(
        operator.recorder, operator.libraries, operator.settings, operator.environment, environment, calls, whole
    )

    def ask() -> Answers:
        job = first_job(replace(operator, watch_folder=None), calls)
        job = job._replace(limits=LIMITS, probing=_WHOLE_CALL if whole else _UNTIL_CHOSEN)
        try:
            runs = run_once(job, kinds)
            need_success(job, runs)
        except Stop as stop:
            raise InputError(f"it cannot be started: {stop}", operator.folder) from None
        return _answers(runs[0], len(calls))

    registered, choices = Cache().value(f"{key}-probes", ask)
    return Answers([tuple(pair) for pair in registered], [Choice(*fields) for fields in choices])


def take_chosen(runs: Sequence[RankRun], calls: int) -> list[tuple[str, ...]]:
    """The algorithms of each call, on any rank. Their records are removed, as they order nothing."""
    names: list[dict[str, None]] = [{} for _ in range(calls)]
    for run in runs:
        for call, record in run.with_calls():
            if isinstance(record, Chosen):
                names[call][record.name] = None
        run.records = [record for record in run.records if not isinstance(record, Chosen)]
    return list(map(tuple, names))


def _answers(run: RankRun, calls: int) -> Answers:
    choices = [Choice()] * calls
    for probed in run.select(Probed):
        is_refused = probed.result in REFUSALS
        fails = bool(probed.has_fault) or not (is_refused or probed.result == "HCCL_SUCCESS")
        choices[probed.call] = Choice(algorithm=probed.name, is_refused=is_refused, fails=fails)
    return Answers([(_COLLECTIVES.get(offered.command, ""), offered.name) for offered in run.select(Offered)], choices)
