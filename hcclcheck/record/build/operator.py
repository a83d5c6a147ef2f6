"""A built operator, and the steps that every build takes: of a folder, of a library and of AIV kernels."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.record.build.compiler import Compiled, Compiler
from hcclcheck.record.build.flags import choose_flags, for_linking
from hcclcheck.record.build.project import VECTOR_LIBRARY, Project
from hcclcheck.record.build.recipe import Recipe
from hcclcheck.record.build.stand_in import build_recorder, toolkit_home
from hcclcheck.record.build.tools import demangled
from hcclcheck.record.settings import Settings

# The first parameter of every entry is a pointer.
_CPP_ENTRY = re.compile(r"(\w+)\([^,]*\*[,)]")

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Operator:
    """A built operator. It can be sent to another process."""

    folder: str  # as the user wrote it
    root: Path
    settings: Settings
    recorder: Path
    toolkit_home: Path
    libraries: tuple[tuple[str, Path], ...]  # name and file
    # By name, why an optional library was not built. That matters only if it is loaded.
    failures: Mapping[str, InputError] = field(compare=False)
    # The symbol of each function of the host library that could be an entry.
    functions: Mapping[str, str] = field(compare=False)
    # All that it was built from: sources, headers and linked libraries.
    files: frozenset[str] = field(compare=False)
    environment: tuple[tuple[str, str], ...] = ()  # variables that it gets besides ours
    # The compiler's about the user's files, and ours about the build.
    warnings: tuple[InputWarning, ...] = field(default=(), compare=False)
    watch_folder: Path | None = field(default=None, compare=False)  # where it notes what runs
    target: str = ""  # that of the entries, if it is built from a compile_commands.json
    has_registry: bool = False  # it registers algorithms by name, and chooses among them
    checks_behaviour: bool = True
    counts_lines: bool = True
    opens_binaries: bool = False  # it may look for .o files in its working folder
    recipe: Recipe = field(default_factory=Recipe, compare=False, repr=False)

    @property
    def name(self) -> str:
        return Path(os.path.abspath(self.folder)).name or "operator"

    @property
    def has_vector_kernels(self) -> bool:
        return VECTOR_LIBRARY in dict(self.libraries)

    def shown(self, text: str) -> str:
        return as_written(text, self.folder, self.root)


class Build:
    """The tools of one build, and what it has made so far. Close it to stop the compilers that still run."""

    def __init__(self, project: Project, settings: Settings, progress: Progress, workers: int) -> None:
        for include in settings.includes:
            if not os.path.isdir(include):
                raise InputError("-I names a folder that is not there", include)
        self.project, self.settings, self.progress = project, settings, progress
        self.compiler = Compiler(lambda text: as_written(text, project.folder, project.root))
        self.compiler.cache.drop_unused()
        self.flags = choose_flags(self.compiler, project)
        self.pool = ThreadPoolExecutor(workers)
        # These become the fields of the Operator.
        self.libraries: list[tuple[str, Path]] = []
        self.failures: dict[str, InputError] = {}
        self.files: set[str] = set()
        self.warnings = list(self.flags.warnings)
        self.recipe = Recipe()

    def close(self) -> None:
        self.compiler.tools.stop()
        self.pool.shutdown(cancel_futures=True)

    def add_library(
        self, name: str, objects: Sequence[Compiled], spares: Sequence[Compiled] = (), needs: Sequence[str] = ()
    ) -> list[InputWarning]:
        """Links it with the spares that it uses and the libraries that it needs. Returns the compiler's warnings."""
        inputs = [compiled.path for compiled in objects]
        if members := [compiled.path for compiled in spares]:
            archive = self.compiler.archive(members)
            self.recipe.archives[archive] = members
            inputs.append(archive)
        inputs += [dict(self.libraries)[needed] for needed in needs]
        command = ["-shared", "-Wl,-Bsymbolic", *map(str, inputs), *for_linking(self.compiler.user_flags)]
        linked = self.compiler.link(f"{name}.so", command)
        self.recipe.links[linked.path] = command
        self.libraries.append((name, linked.path))
        self.files.update(linked.files, *(compiled.files for compiled in (*objects, *spares)))
        return [warning for compiled in (*objects, *spares) for warning in compiled.warnings]

    def finish(self, host_symbols: Collection[str], binaries: Sequence[str]) -> Operator:
        """Builds the recorder. The entries are among `host_symbols`, and the host may open the `binaries`."""
        return Operator(
            folder=self.project.folder,
            root=self.project.root,
            settings=self.settings,
            recorder=build_recorder(self.compiler, self.flags.recorder, self.pool, self.progress),
            toolkit_home=toolkit_home(self.compiler.cache, self.project.config_names, binaries),
            libraries=tuple(self.libraries),
            failures=self.failures,
            functions=_functions_among(sorted(host_symbols)),
            files=frozenset(map(os.path.abspath, self.files)),
            warnings=tuple(self.warnings),
            checks_behaviour=self.project.checks_behaviour,
            counts_lines=self.project.counts_lines,
            recipe=self.recipe,
        )


def _functions_among(symbols: Sequence[str]) -> dict[str, str]:
    """The symbol of each possible entry. It is mangled where no `extern "C"` declaration is in sight."""
    functions: dict[str, str] = {}
    for symbol, signature in zip(symbols, demangled(symbols), strict=True):
        if signature == symbol:
            functions[symbol] = symbol
        elif entry := _CPP_ENTRY.match(signature):
            functions.setdefault(entry[1], symbol)
    return functions


def as_written(text: str, folder: str, root: Path) -> str:
    """The text, with paths in the project spelt as the user spelt its folder."""
    written = os.path.normpath(os.path.join(folder, os.path.relpath(root, os.path.abspath(folder))))
    return text.replace(os.path.join(root, ""), "" if written == "." else os.path.join(written, ""))
