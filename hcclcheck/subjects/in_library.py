"""A library, or a custom operator, that is built as its compile_commands.json says."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.generate.options import Option
from hcclcheck.model.call import Call, Choice
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Trace
from hcclcheck.record import recording
from hcclcheck.record.settings import ENGINE_VARIABLE, SWEPT_ENGINES, Settings, engine_of
from hcclcheck.subjects.in_cpp import VECTOR_CALLS, CppOperator, with_operator_defaults
from hcclcheck.subjects.subject import Setup, Variant, case_name


class Library(CppOperator):
    """With no registry of algorithms, it is swept as an operator is."""

    def __init__(self, path: str, settings: Settings, progress: Callable[[str], None]) -> None:
        """Builds it."""
        self.operator = recording.build_library(path, settings, progress)
        self.warnings = self.operator.warnings
        self.files = sorted(self.operator.files)
        self.machine = self._as_run(settings).machine
        self.registered, self.selected = self._read_registry(), settings.select
        self.has_vector_cores = self.operator.has_vector_kernels
        if self.has_vector_cores:
            self.machine += f"; {settings.cores} vector cores"
            self.repeat = self.repeat if self.registered else VECTOR_CALLS
        if not self.operator.checks_behaviour:
            self.unchecked = ["the checks for undefined behaviour"]
            self.rebuilds_slowly = True
        if settings.select:
            names = [name for names in self.registered.values() for name in names]
            if settings.select not in names:
                close = get_close_matches(settings.select, names, n=1)
                hint = f"; did you mean {close[0]}?" if close else ""
                raise InputError(f"--select: it registers no algorithm {settings.select}{hint}", path)

    def _read_registry(self) -> Mapping[str, Sequence[str]]:
        names: dict[str, list[str]] = {}
        if self.operator.has_registry:
            call = Call(with_operator_defaults(Params(super().collectives()[0], 2, count=1)))
            for collective, name in recording.probe_calls(self.operator, [call]).registered:
                names.setdefault(collective, []).append(name)
        return names

    def repeat_of(self, algorithm: str) -> int:
        return VECTOR_CALLS if engine_of(algorithm) == "AIV" else self.repeat

    def collectives(self) -> list[str]:
        selected = self.operator.settings.select
        return [name for name in super().collectives() if not selected or selected in self.registered.get(name, ())]

    def label(self, collective: str, options: Sequence[Option] = ()) -> str:
        self.entries(collective)
        return re.sub(r"\W", "_", self.operator.target)

    def engines(self, options: Sequence[Option]) -> Sequence[str]:
        settings = self.operator.settings
        if settings.engines:
            return settings.engines
        if {**os.environ, **dict(options)}.get(ENGINE_VARIABLE):
            return [""]
        return [engine_of(settings.select)] if settings.select else SWEPT_ENGINES

    def choices(self, calls: Sequence[Call], setup: Setup, whole: bool = False) -> list[Choice]:
        changes: dict[str, Any] = dict(self._with_defaults(setup).machine)
        settings = self.operator.settings._replace(**changes)
        operator = replace(self.operator, environment=setup.options, settings=settings)
        ccl_size = self.ccl_size(setup.options)
        filled = [call._replace(params=with_operator_defaults(call.params, ccl_size)) for call in calls]
        return recording.probe_calls(operator, filled, whole).choices

    def traces(self, calls: Sequence[Call], setup: Setup) -> list[Trace]:
        return super().traces(calls, self._with_defaults(setup))

    def trace(self, call: Params, options: Sequence[Option] = ()) -> Trace:
        trace = super().trace(call, options)
        if not trace.algorithms:
            return trace
        return replace(trace, name="_".join([case_name(trace.params, trace.algorithms[0]), *map(str, options)]))

    def _with_defaults(self, setup: Setup) -> Setup:
        changes: dict[str, Any] = dict(setup.machine)
        settings = self._as_run(self.operator.settings._replace(**changes))
        keys = ("dies", "fabric", "engine", "select", "cores")
        return setup._replace(machine=tuple(Variant(key, getattr(settings, key)) for key in keys))

    def _as_run(self, settings: Settings) -> Settings:
        """HCCL has algorithms for pods. It takes a mesh on both dies to be split in halves."""
        if not self.operator.has_registry:
            return settings
        return settings._replace(
            fabric=settings.fabric or "pods",
            dies="halves" if settings.dies == "mixed" else settings.dies,
            engine=settings.engine or (engine_of(settings.select) if settings.select else ""),
        )
