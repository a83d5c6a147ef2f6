"""Which cases a command works on, and with which parameters."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.patterns import filter_matches, glob_matches
from hcclcheck.inference.complete import complete
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Case, Trace
from hcclcheck.readers.folders import trace_files
from hcclcheck.readers.formats import read_cases


class Selected(NamedTuple):
    """A case that is not parsed yet, with the parameters that the user gave for it."""

    case: Case
    given: Params

    @property
    def name(self) -> str:
        return self.case.name

    def parse(self) -> Trace:
        """The trace as its file and the user state it."""
        try:
            return self.case.parse(self.given)
        except InputError as error:
            raise error.at(self.case.file) from None

    def load(self) -> Trace:
        """The trace with its other parameters inferred."""
        return complete(self.parse())


@dataclass(frozen=True)
class Selection:
    name_filter: str
    flags: Params
    params_file: str | None

    def cases(self, paths: Iterable[str]) -> Iterator[Selected | InputError]:
        """The selected cases, and an error for each file that cannot be read and for a filter that matches nothing."""
        by_glob = self._params_by_glob()
        found = matched = 0
        for path in paths:
            files = trace_files(path) if os.path.isdir(path) else [path]
            if not files:
                yield InputError("this folder holds no trace file", path)
            for file in files:
                if file != path and self.params_file and os.path.samefile(file, self.params_file):
                    continue
                try:
                    for case in read_cases(file):
                        found += 1
                        if filter_matches(self.name_filter, case.name):
                            matched += 1
                            given = next((it for glob, it in by_glob if glob_matches(glob, case.name)), Params())
                            yield Selected(case, given.overridden_by(self.flags))
                except InputError as error:
                    yield error.at(file)
        if found and not matched:
            yield InputError(
                f"the filter '{self.name_filter}' matches none of the {found} cases; `run --list` names them"
            )

    def traces(self, paths: Iterable[str]) -> Iterator[Trace | InputError]:
        """As `cases`, parsed and with parameters inferred."""
        for item in self.cases(paths):
            try:
                yield item if isinstance(item, InputError) else item.load()
            except InputError as error:
                yield error

    def only_trace(self, path: str) -> Trace:
        """For commands that answer about one case."""
        chosen = []
        for item in self.cases([path]):
            if isinstance(item, InputError):
                raise item
            chosen.append(item)
            if len(chosen) > 1:
                raise InputError(f"it has several cases; choose one, as in --filter '{chosen[0].name}-*#*'", path)
        return chosen[0].load()

    def inputs(self, paths: Iterable[str]) -> list[str]:
        """Every file that the command reads, so that it never writes over one."""
        files = [file for path in paths for file in (trace_files(path) if os.path.isdir(path) else [path])]
        return [*files, self.params_file] if self.params_file else files

    def _params_by_glob(self) -> list[tuple[str, Params]]:
        if self.params_file is None:
            return []
        from hcclcheck.readers.params_file import read_params_file

        return read_params_file(self.params_file)
