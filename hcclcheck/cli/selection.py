"""Which cases a command works on, and with which parameters: the flags that all reading commands share."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import click

from hcclcheck.cli import values
from hcclcheck.inference.complete import complete
from hcclcheck.model.errors import InputError
from hcclcheck.model.names import filter_matches, glob_matches
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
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


_OPTIONS = values.with_options(
    values.filter_option,
    click.option("--collective", type=values.COLLECTIVE, help="allgather, allreduce, reducescatter, ..."),
    click.option("--ranks", type=values.RANKS, help="The number of ranks."),
    click.option("--topology", type=values.TOPOLOGY, help="2x8, 2x2x8, 8+4 or a TopoMeta list."),
    click.option("--count", type=values.NUMBER, help="Elements in one block."),
    click.option("--dtype", type=values.DTYPE, help="fp32, bfp16, int8, ..."),
    click.option("--reduce", type=values.OPERATOR, help="sum, prod, max or min."),
    click.option("--root", type=values.NUMBER, help="The root of a rooted collective."),
    click.option("--in-place", is_flag=True, help="Input and output share their bytes."),
    click.option("--ccl-size", type=values.NUMBER, metavar="SIZE", help="The size of the CCL buffer, as in 200MiB."),
    click.option(
        "--params", "params_file", metavar="FILE", help="YAML or JSON: {case glob: {keys}}. Flags win over it."
    ),
)


def selection_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the filter and parameter flags, and passes them to the command as `selection`."""

    @functools.wraps(command)
    def with_selection(
        *, name_filter: str, params_file: str | None, in_place: bool, ccl_size: int | None, **flags: Any
    ) -> Any:
        stated = {
            key: flags.pop(key) for key in ("collective", "ranks", "topology", "count", "dtype", "reduce", "root")
        }
        params = Params(**stated, in_place=in_place or None, buffers={} if ccl_size is None else {CCL: ccl_size})
        return command(selection=Selection(name_filter, params, params_file), **flags)

    return _OPTIONS(with_selection)
