"""Which cases a command works on, and with which parameters."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from hcclcheck.base.errors import InputError, placed
from hcclcheck.base.patterns import filter_matches, hyphen_hint, wanted_names, without_number
from hcclcheck.inference.complete import complete
from hcclcheck.inference.stated import with_ccl_halves
from hcclcheck.model.params import Params
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.trace import Case, Trace
from hcclcheck.readers.folders import LEFT_OUT_RULE, Folder, scan_folder
from hcclcheck.readers.formats import read_cases

if TYPE_CHECKING:
    from hcclcheck.readers.params_file import ParamsFile


class Selected(NamedTuple):
    """A case that is not parsed yet, with the parameters that the user gave for it."""

    case: Case
    given: Params

    @property
    def name(self) -> str:
        return self.case.name

    def parse(self) -> Trace:
        """The trace as its file and the user state it."""
        with placed(self.case.file):
            return with_ccl_halves(self.case.parse(self.given), self.given)

    def load(self) -> Trace:
        """The trace with its other parameters inferred."""
        return complete(self.parse())


@dataclass(frozen=True)
class Selection:
    name_filter: str
    flags: Params
    params_file: str | None
    remarks: Remarks = field(default_factory=Remarks)
    # Where a command may run code: the cases of a path that names an algorithm, or None for any other path.
    cases_of_algorithm: Callable[[str], Iterable[Case] | None] = lambda path: None

    def cases(self, paths: Iterable[str], outputs: Sequence[str] = ()) -> Iterator[Selected | InputError]:
        """The selected cases, and an error for each file that cannot be read and for a filter that matches nothing.

        `outputs` are the files that the command is about to write.
        """
        params_file = self._read_params_file()
        unseen = wanted_names(self.name_filter)
        passed_over: list[str] = []
        matched = failed = False
        for case in self._found(paths, outputs):
            if isinstance(case, InputError):
                failed = True
                yield case
                continue
            given = params_file.params_of(case.name) if params_file and not case.is_rest else Params()
            if case.is_made or self._selects(case, unseen):
                matched = True
                if unseen:
                    unseen -= {case.name, without_number(case.name)}
                yield Selected(case, given.overridden_by(self.flags))
            elif not matched:
                passed_over.append(case.name)
        if passed_over and not matched:
            hint = hyphen_hint(self.name_filter, passed_over) or "; `run --list` names them"
            yield InputError(f"the filter '{self.name_filter}' matches none of the {len(passed_over)} cases{hint}")
        for warning in params_file.warnings() if params_file and not failed else ():
            self.remarks.warn(warning)

    def _selects(self, case: Case, unseen: set[str] | None) -> bool:
        """The lost rest of a file may have held any case that the filter still waits for."""
        if not case.is_rest:
            return filter_matches(self.name_filter, case.name)
        unwanted = self.name_filter.partition("-")[2]
        return unseen != set() and filter_matches(f"*-{unwanted}", case.name)

    def _found(self, paths: Iterable[str], outputs: Sequence[str]) -> Iterator[Case | InputError]:
        for path in paths:
            try:
                if (made := self.cases_of_algorithm(path)) is not None:
                    yield from made
                    continue
            except InputError as error:
                yield error
                continue
            folder = self._files_in(path, outputs)
            if folder.is_operator:
                yield InputError(
                    f"this holds C++ and no trace; to build and check it: hcclcheck sweep {shlex.quote(path)}", path
                )
                continue
            self.remarks.left_out += folder.left_out
            if not folder.traces:
                hint = f"; {LEFT_OUT_RULE}" if folder.left_out else ""
                yield InputError(f"this folder holds no trace file{hint}", path)
            for file in folder.traces:
                try:
                    yield from read_cases(file)
                except InputError as error:
                    yield error.at(file)

    def _files_in(self, path: str, outputs: Sequence[str]) -> Folder:
        if not os.path.isdir(path):
            return Folder([path], [])
        params_file = self.params_file and os.path.realpath(self.params_file)
        kept = (
            [file for file in files if os.path.realpath(file) != params_file] for files in scan_folder(path, outputs)
        )
        return Folder(*kept)

    def traces(self, paths: Iterable[str]) -> Iterator[Trace | InputError]:
        """As `cases`, parsed and with parameters inferred."""
        for item in self.cases(paths):
            try:
                yield item if isinstance(item, InputError) else item.load()
            except InputError as error:
                yield error

    def only_trace(self, path: str) -> Trace:
        """For commands that answer about one case."""
        chosen: list[Selected] = []
        for item in self.cases([path]):
            if isinstance(item, InputError):
                raise item
            if chosen and item.case.is_rest:
                continue
            chosen.append(item)
            if len(chosen) > 1:
                raise InputError(f"it has several cases; choose one, as in --filter '{chosen[0].name}-*#*'", path)
        return chosen[0].load()

    def _read_params_file(self) -> "ParamsFile | None":
        if self.params_file is None:
            return None
        from hcclcheck.readers.params_file import ParamsFile

        return ParamsFile(self.params_file)
