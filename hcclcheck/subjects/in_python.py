"""Algorithms that are functions of a `Rank`: the user's, and the built-in ones."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.generate import catalog
from hcclcheck.generate.builder import Algorithm, build_streams
from hcclcheck.generate.defaults import DEFAULT_CCL_SIZE, with_defaults
from hcclcheck.generate.options import Option
from hcclcheck.generate.user_code import as_theirs, file_and_function, function_name, load_algorithm, need_algorithm
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Trace
from hcclcheck.subjects.subject import Setup, Subject


class InPython(Subject):
    topologies = (*Subject.topologies, "1", "4", "7", "2x3", "2x2x2", "3+2")

    @abstractmethod
    def _function(self, collective: str, keywords: Sequence[str]) -> tuple[str, Algorithm]:
        """Its name and its function. Raises InputError if it does not take these keywords."""

    def label(self, collective: str, options: Sequence[Option] = ()) -> str:
        return self._function(collective, [option.name for option in options])[0]

    def ccl_size(self, options: Sequence[Option] = ()) -> int:
        return DEFAULT_CCL_SIZE

    def traces(self, calls: Sequence[Call], setup: Setup) -> list[Trace]:
        # The function has no memory, so a call that comes again gives the same tasks.
        traces: list[Trace] = []
        for number, call in enumerate(calls):
            first = calls.index(call)
            traces.append(traces[first] if first < number else self._trace(with_defaults(call.params), setup.options))
        return traces

    def _trace(self, params: Params, options: Sequence[Option]) -> Trace:
        keywords = {option.name: option.value for option in options}
        name, function = self._function(params.collective or "", list(keywords))
        file = next(iter(self.files), "")
        try:
            with collector_paused(), as_theirs(file) if file else nullcontext():
                streams = build_streams(params, partial(function, **keywords))
        except Unsupported as refusal:
            raise Unsupported(f"{name} cannot serve this {params.collective}: {refusal.message}") from None
        return Trace(name, params, streams, file=file)


@dataclass(frozen=True)
class BuiltIn(InPython):
    name: str | None  # None is the first of each collective

    def collectives(self) -> list[str]:
        if self.name is None:
            raise InputError("name a collective, as in `hcclcheck gen allgather --ranks 8`; --list shows them all")
        family = catalog.built_in_name(self.name)
        return [collective for collective, families in catalog.algorithms().items() if family in families]

    def _function(self, collective: str, keywords: Sequence[str]) -> tuple[str, Algorithm]:
        name, function = catalog.choose(collective, self.name)
        if keywords:
            raise InputError(f"{name} takes no option '{keywords[0]}': --option is for your own algorithms")
        return name, function


@dataclass(frozen=True)
class Function(InPython):
    function: Algorithm

    def collectives(self) -> list[str]:
        raise InputError(f"say which collective {function_name(self.function)} is, as in --collective allgather")

    def _function(self, collective: str, keywords: Sequence[str]) -> tuple[str, Algorithm]:
        need_algorithm(self.function, keywords)
        return function_name(self.function), self.function


@dataclass(unsafe_hash=True)
class FunctionInFile(InPython):
    spec: str  # `file.py:function`

    def __post_init__(self) -> None:
        self.files = file_and_function(self.spec)[:1]

    def title(self, collective: str, options: Sequence[Option] = ()) -> str:
        return self.spec

    def collectives(self) -> list[str]:
        raise InputError(f"say which collective {self.spec} is, as in --collective allgather")

    def _function(self, collective: str, keywords: Sequence[str]) -> tuple[str, Algorithm]:
        return file_and_function(self.spec)[1], load_algorithm(self.spec, keywords)
