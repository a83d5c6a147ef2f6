"""From an operator's folder to its libraries, and the recorder that runs them."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from hcclcheck.base.errors import InputError, InputWarning, UserCodeError
from hcclcheck.base.workers import processors
from hcclcheck.record.build.compiler import Compiled, Compiler
from hcclcheck.record.build.flags import STACK_FLAGS, choose_flags, for_linking
from hcclcheck.record.build.project import HOST_LIBRARY, VECTOR_LIBRARY, Library, Project, Unit
from hcclcheck.record.build.recipe import Compilation, Recipe
from hcclcheck.record.build.stand_in import build_recorder, toolkit_home
from hcclcheck.record.build.tools import Tools, demangled, words_of
from hcclcheck.record.build.vector import binary_names, build_vector_library
from hcclcheck.record.folders import HEADER_FOLDERS, is_users
from hcclcheck.record.settings import Settings

_MOST_COMPILERS = 8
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


def build_project(project: Project, settings: Settings, progress: Progress = lambda _: None) -> Operator:
    """Raises InputError, and its subclass UserCodeError if the operator does not compile or link."""
    compiler = Compiler(lambda text: as_written(text, project.folder, project.root))
    compiler.cache.drop_unused()
    with ThreadPoolExecutor(min(_MOST_COMPILERS, processors())) as pool:
        try:
            flags = choose_flags(compiler, project)
            build = _Build(compiler, flags.operator, progress)
            build.add_libraries(project.libraries, pool)
            if project.vector_units:
                build.add_vector_library(project.vector_units, settings.soc, pool)
            recorder = build_recorder(compiler, flags.recorder, pool, progress)
        finally:
            compiler.tools.stop()
            pool.shutdown(cancel_futures=True)
    binaries = binary_names([build.libraries[HOST_LIBRARY]]) if project.vector_units else []
    return Operator(
        folder=project.folder,
        root=project.root,
        settings=settings,
        recorder=recorder,
        toolkit_home=toolkit_home(compiler.cache, project.config_names, binaries),
        opens_binaries=bool(binaries),
        libraries=tuple(build.libraries.items()),
        failures=build.failures,
        recipe=build.recipe,
        functions=_functions(build.libraries[HOST_LIBRARY]),
        files=frozenset(map(os.path.abspath, build.files)),
        warnings=(*flags.warnings, *_about_users_files(build.warnings, project)),
    )


class _Build:
    """Builds the operator's libraries, and keeps what it learns on the way."""

    def __init__(self, compiler: Compiler, flags: Sequence[str], progress: Progress) -> None:
        self.libraries: dict[str, Path] = {}
        self.failures: dict[str, InputError] = {}  # of the optional libraries
        self.files: set[str] = set()
        self.warnings: list[InputWarning] = []
        self.recipe = Recipe()
        self._compiler = compiler
        self._flags = flags
        self._user_flags = words_of("CXXFLAGS")
        self._progress = progress
        self._objects: dict[Unit, Future[Compiled]] = {}

    def add_libraries(self, libraries: Sequence[Library], pool: ThreadPoolExecutor) -> None:
        units = dict.fromkeys(unit for library in libraries for unit in (*library.units, *library.spare_units))
        self._objects = {unit: pool.submit(self._compile, unit) for unit in units}
        self.files.update(str(unit.source) for unit in units)
        for library in libraries:
            try:
                self.libraries[library.name] = self._link(library)
            except UserCodeError as error:
                if not library.is_optional:
                    raise
                self.failures[library.name] = error.with_traceback(None)
        self._warn_of_unused(dict.fromkeys(unit for library in libraries for unit in library.spare_units))

    def add_vector_library(self, units: Sequence[Unit], soc: str, pool: ThreadPoolExecutor) -> None:
        self._progress("building the AIV kernels")
        library = build_vector_library(units, compiler=self._compiler, flags=self._flags, soc=soc, pool=pool)
        self.libraries[VECTOR_LIBRARY] = library.path
        library.add_to(self.recipe)
        for kernels in library.kernels:
            self.files.update(kernels.compiled.files)
            self.warnings += kernels.compiled.warnings

    def _compile(self, unit: Unit) -> Compiled:
        self._progress(f"building {unit.source.name}")
        # The operator's folders come before ours, as "hccl.h" may be its own.
        flags = [*self._flags, *unit.flags, *self._user_flags, *(f"-I{folder}" for folder in HEADER_FOLDERS)]
        compiled = self._compiler.compile(unit.source, [*flags, *STACK_FLAGS])
        self.recipe.objects[compiled.path] = Compilation([unit.source], [*flags, *STACK_FLAGS], compiled.files)
        return compiled

    def _link(self, library: Library) -> Path:
        objects = [self._objects[unit].result() for unit in library.units]
        spares = [self._objects[unit].result() for unit in library.spare_units if not self._error_of(unit)]
        inputs = [compiled.path for compiled in objects]
        if spares:
            inputs.append(self._compiler.archive([compiled.path for compiled in spares]))
            self.recipe.archives[inputs[-1]] = [compiled.path for compiled in spares]
        inputs += [self.libraries[name] for name in library.needs]
        command = ["-shared", "-Wl,-Bsymbolic", *map(str, inputs), *for_linking(self._user_flags)]
        linked = self._compiler.link(f"{library.name}.so", command)
        self.recipe.links[linked.path] = command
        self.files.update(linked.files)
        for compiled in (*objects, *spares):
            self.files.update(compiled.files)
            self.warnings += compiled.warnings
        return linked.path

    def _error_of(self, unit: Unit) -> UserCodeError | None:
        try:
            self._objects[unit].result()
        except UserCodeError as error:
            return error
        return None

    def _warn_of_unused(self, spare_units: Iterable[Unit]) -> None:
        for unit in spare_units:
            source = str(unit.source)
            if error := self._error_of(unit):
                self.warnings.append(InputWarning(f"it is left out: {error}", source))
            # A library holds the names of its sources, for its stacks.
            elif not any(os.fsencode(source) in path.read_bytes() for path in self.libraries.values()):
                self.warnings.append(InputWarning("it is left out, as the operator uses nothing of it", source))


def _about_users_files(warnings: Iterable[InputWarning], project: Project) -> list[InputWarning]:
    """Each once, with its file as the user spelt it."""
    shown = []
    for warning in warnings:
        path = os.path.normpath(warning.file or "")
        if is_users(path, project.root):
            shown.append(warning._replace(file=as_written(path, project.folder, project.root)))
    return list(dict.fromkeys(shown))


def _functions(library: Path) -> dict[str, str]:
    listed = Tools().run(["nm", "-D", "--defined-only", library]).stdout.decode(errors="replace")
    return functions_among(sorted(line.split()[-1] for line in listed.splitlines() if line.strip()))


def functions_among(symbols: Sequence[str]) -> dict[str, str]:
    """An entry whose `extern "C"` declaration is not in sight has a mangled symbol."""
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
