"""A C++ operator's folder as a subject."""

import copy
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from hcclcheck.generate.defaults import with_defaults
from hcclcheck.generate.options import Option
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.record import recording
from hcclcheck.record.settings import CCL_SIZE, SWEPT_CORES, SWEPT_DIE_LAYOUTS, Settings, default_ccl_size, engine_of
from hcclcheck.subjects.subject import Setup, Subject, Unseen, Variant
from hcclcheck.subjects.workshop import Workshop

# Flags often take turns in two halves, and then only a third call meets those of the first.
_VECTOR_CALLS = 3


class CppOperator(Subject):
    takes_addresses = True

    def __init__(self, operator: recording.Operator) -> None:
        self.operator = operator
        self.warnings = operator.warnings
        self.files = sorted(operator.files)
        self.has_vector_cores = operator.has_vector_kernels
        self.machine = self._as_run(operator.settings).machine
        if self.has_vector_cores:
            self.machine += f"; {operator.settings.cores} vector cores"
        if not operator.checks_behaviour:
            self.unchecked = ["the checks for undefined behaviour"]
            self.rebuilds_slowly = True

    def collectives(self) -> list[str]:
        return recording.served_collectives(self.operator)

    def label(self, collective: str, options: Sequence[Option] = ()) -> str:
        self.entries(collective)
        return re.sub(r"\W", "_", self.operator.target or self.operator.name)

    def title(self, collective: str, options: Sequence[Option] = ()) -> str:
        return self.operator.folder

    def ccl_size(self, options: Sequence[Option] = ()) -> int:
        return default_ccl_size({**os.environ, **dict(options)})

    def repeat_of(self, algorithm: str) -> int:
        runs_on_vector_cores = engine_of(algorithm) == "AIV" if self.registered else self.has_vector_cores
        return _VECTOR_CALLS if runs_on_vector_cores else super().repeat_of(algorithm)

    def entries(self, collective: str) -> Sequence[str]:
        return recording.entries_of(self.operator, collective)

    def variants(self, sample: Trace) -> Sequence[Variant]:
        layouts = SWEPT_DIE_LAYOUTS if sample.ccu else ()
        cores = SWEPT_CORES if sample.vector_cores else ()
        machines = [*(Variant("dies", layout) for layout in layouts), *(Variant("cores", count) for count in cores)]
        return [machine for machine in machines if machine.value != getattr(self.operator.settings, machine.key)]

    @contextmanager
    def watched(self, options: Sequence[Option]) -> Iterator[Callable[[], Unseen]]:
        def unseen() -> Unseen:
            # hcclcheck reads HCCL_BUFFSIZE in the place of the library.
            read = {*watch.variables_read(), "HCCL_BUFFSIZE"}
            return Unseen(watch.unrun_lines(), [option.name for option in options if option.name not in read])

        unwatched = self.operator
        with recording.watching(unwatched) as watch:
            self.operator = watch.operator
            try:
                yield unseen
            finally:
                self.operator = unwatched

    def workshop(self) -> Workshop:
        def subject_of(operator: recording.Operator) -> Subject:
            subject = copy.copy(self)
            subject.operator = operator
            return subject

        return Workshop(self.operator, subject_of)

    def traces(self, calls: Sequence[Call], setup: Setup) -> list[Trace]:
        return recording.record_calls(self._operator_for(setup), self.operator.name, self._completed(calls, setup))

    def _operator_for(self, setup: Setup) -> recording.Operator:
        changes: dict[str, Any] = dict(setup.machine)
        settings = self._as_run(self.operator.settings._replace(**changes))
        return replace(self.operator, environment=setup.options, settings=settings)

    def _as_run(self, settings: Settings) -> Settings:
        return settings

    def _completed(self, calls: Sequence[Call], setup: Setup) -> list[Call]:
        ccl_size = self.ccl_size(setup.options)
        return [call._replace(params=with_operator_defaults(call.params, ccl_size)) for call in calls]


def with_operator_defaults(given: Params, ccl_size: int = CCL_SIZE) -> Params:
    ranks = given.stated_ranks or 0
    if given.collective == "sendrecv" and given.pairs is None:
        # As in HCCL's own example. Many operators keep one context, and so one peer.
        given = replace(given, pairs=tuple((rank, rank + 1) for rank in range(0, ranks - 1, 2)) or None)
    return with_defaults(replace(given, buffers={CCL: ccl_size, **given.buffers}))
