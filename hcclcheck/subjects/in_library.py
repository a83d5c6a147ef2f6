"""A library, or a custom operator, that is built as its compile_commands.json says."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from hcclcheck.base.errors import InputError
from hcclcheck.generate.options import Option
from hcclcheck.model.call import Call, Choice
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Trace
from hcclcheck.record import recording
from hcclcheck.record.settings import ENGINE_VARIABLE, SWEPT_ENGINES, Settings, engine_of
from hcclcheck.subjects.in_cpp import CppOperator, with_operator_defaults
from hcclcheck.subjects.subject import Setup, case_name


class Library(CppOperator):
    """With no registry of algorithms, it is swept as an operator is."""

    def __init__(self, operator: recording.Operator) -> None:
        super().__init__(operator)
        self.registered, self.selected = self._read_registry(), operator.settings.select
        names = [name for names in self.registered.values() for name in names]
        if self.selected and self.selected not in names:
            close = get_close_matches(self.selected, names, n=1)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise InputError(f"--select: it registers no algorithm {self.selected}{hint}", operator.folder)

    def _read_registry(self) -> Mapping[str, Sequence[str]]:
        names: dict[str, list[str]] = {}
        if self.operator.has_registry:
            call = Call(with_operator_defaults(Params(super().collectives()[0], 2, count=1)))
            for collective, name in recording.probe_calls(self.operator, [call]).registered:
                names.setdefault(collective, []).append(name)
        return names

    def collectives(self) -> list[str]:
        selected = self.operator.settings.select
        return [name for name in super().collectives() if not selected or selected in self.registered.get(name, ())]

    def engines(self, options: Sequence[Option]) -> Sequence[str]:
        settings = self.operator.settings
        if settings.engines:
            return settings.engines
        if {**os.environ, **dict(options)}.get(ENGINE_VARIABLE):
            return [""]
        return [engine_of(settings.select)] if settings.select else SWEPT_ENGINES

    def choices(self, calls: Sequence[Call], setup: Setup, whole: bool = False) -> list[Choice]:
        return recording.probe_calls(self._operator_for(setup), self._completed(calls, setup), whole).choices

    def trace(self, call: Params, options: Sequence[Option] = ()) -> Trace:
        trace = super().trace(call, options)
        if not trace.algorithms:
            return trace
        return replace(trace, name="_".join([case_name(trace.params, trace.algorithms[0]), *map(str, options)]))

    def _as_run(self, settings: Settings) -> Settings:
        """HCCL has algorithms for pods. It takes a mesh on both dies to be split in halves."""
        if not self.operator.has_registry:
            return settings
        return settings._replace(
            fabric=settings.fabric or "pods",
            dies="halves" if settings.dies == "mixed" else settings.dies,
            engine=settings.engine or (engine_of(settings.select) if settings.select else ""),
        )
