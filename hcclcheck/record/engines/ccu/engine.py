"""Interprets each launch of a kernel, on the chips of all ranks together."""

from collections.abc import Sequence
from typing import get_args

from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import Trace, Turns
from hcclcheck.record.engines.ccu.chip import Chip
from hcclcheck.record.engines.ccu.faults import Faults
from hcclcheck.record.engines.ccu.launch import run_launch
from hcclcheck.record.engines.ccu.records import CcuRecord, Launch
from hcclcheck.record.play.engine import Engine
from hcclcheck.record.play.scheduler import Routine
from hcclcheck.record.play.world import Cursor, World


class Ccu(Engine):
    kinds = get_args(CcuRecord)
    # The `match` in program.py covers these.
    read_ahead = tuple(kind for kind in kinds if kind is not Launch)

    def __init__(self, *, folds: bool) -> None:
        self._folds = folds
        # The loop groups that an earlier play should not have folded.
        self._unrolled: set[Stack] = set()

    def begin(self, world: World, records: Sequence[Sequence[CcuRecord]]) -> None:
        self._world = world
        self._faults = Faults()
        self._chips = [
            Chip(rank, of_rank, world.channels[rank], faults=self._faults, folds=self._folds, unrolled=self._unrolled)
            for rank, of_rank in enumerate(records)
        ]

    def lower(self, at: Cursor, work: Launch) -> Routine:
        return run_launch(self._world, self._chips, at, work)

    def finish(self, call: int, trace: Trace) -> None:
        chips = self._chips
        trace.ccu = tuple(die for chip in chips for die in chip.resources())
        trace.runtime_buffers |= {name for chip in chips for name in chip.buffer_names}
        trace.hints += tuple(hint for chip in chips for hint in chip.hints)
        trace.needs += tuple(need for chip in chips for need in chip.needs())
        trace.incidents += self._faults.incidents_of(call)
        trace.doubts += self._faults.doubts_of(call)
        trace.turns = tuple(
            Turns(stream.rank, stream.id, position, folded[id(task)][1])
            for stream in trace.streams
            if not stream.ordered and (folded := chips[stream.rank].folded_tasks)
            for position, task in enumerate(stream.tasks)
            if id(task) in folded
        )
