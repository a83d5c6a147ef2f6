"""From an operator's folder to its libraries, and the recorder that runs them."""

import os
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from hcclcheck.base.errors import InputError, UserCodeError
from hcclcheck.base.workers import processors
from hcclcheck.record.build.cache import Built
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.project import HOST_LIBRARY, Project, Unit
from hcclcheck.record.build.stand_in import HEADER_FOLDERS, STACK_FLAGS, build_recorder, toolkit_home
from hcclcheck.record.build.tools import Tools, demangled, words_of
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

    @property
    def name(self) -> str:
        return Path(os.path.abspath(self.folder)).name or "operator"

    def shown(self, text: str) -> str:
        return _as_written(text, self.folder, self.root)


def build_project(project: Project, settings: Settings, progress: Progress = lambda _: None) -> Operator:
    """Raises InputError, and its subclass UserCodeError if the operator does not compile or link."""
    compiler = Compiler(lambda text: _as_written(text, project.folder, project.root))
    compiler.cache.drop_unused()
    with ThreadPoolExecutor(min(_MOST_COMPILERS, processors())) as pool:
        try:
            libraries, failures, files = _build_libraries(project, compiler, pool, progress)
            recorder = build_recorder(compiler, pool, progress)
        finally:
            compiler.tools.stop()
            pool.shutdown(cancel_futures=True)
    return Operator(
        folder=project.folder,
        root=project.root,
        settings=settings,
        recorder=recorder,
        toolkit_home=toolkit_home(compiler.cache, project.config_names),
        libraries=tuple(libraries.items()),
        failures=failures,
        functions=_functions(libraries[HOST_LIBRARY]),
        files=frozenset(map(os.path.abspath, files)),
    )


def _build_libraries(
    project: Project, compiler: Compiler, pool: ThreadPoolExecutor, progress: Progress
) -> tuple[dict[str, Path], dict[str, InputError], set[str]]:
    """Returns the libraries, the errors of the optional ones that failed, and the files that were read."""
    user_flags = words_of("CXXFLAGS")
    # Else g++ gives all libraries one copy of the static variables of inline functions and templates.
    separate_globals = [] if compiler.is_clang else ["-fno-gnu-unique"]

    def compiled(unit: Unit) -> Built:
        progress(f"building {unit.source.name}")
        # The operator's folders come before ours, as "hccl.h" may be its own.
        flags = ["-std=c++17", "-w", *separate_globals, *unit.flags, *user_flags]
        return compiler.compile(unit.source, [*flags, *(f"-I{folder}" for folder in HEADER_FOLDERS), *STACK_FLAGS])

    units = dict.fromkeys(unit for library in project.libraries for unit in library.units)
    compiling = {unit: pool.submit(compiled, unit) for unit in units}
    libraries: dict[str, Path] = {}
    failures: dict[str, InputError] = {}
    files = {str(unit.source) for unit in units}
    for library in project.libraries:
        try:
            objects = [compiling[unit].result() for unit in library.units]
            inputs = [*(built.path for built in objects), *(libraries[name] for name in library.needs)]
            command = ["-shared", "-Wl,-Bsymbolic", *map(str, inputs), *user_flags, "-Wl,-z,lazy", "-pthread"]
            linked = compiler.link(f"{library.name}.so", command)
        except UserCodeError as error:
            if not library.is_optional:
                raise
            failures[library.name] = error.with_traceback(None)
        else:
            libraries[library.name] = linked.path
            files.update(*(built.files for built in (*objects, linked)))
    return libraries, failures, files


def _functions(library: Path) -> dict[str, str]:
    """An entry whose `extern "C"` declaration is not in sight has a mangled symbol."""
    listed = Tools().run(["nm", "-D", "--defined-only", library]).stdout.decode(errors="replace")
    symbols = sorted(line.split()[-1] for line in listed.splitlines() if line.strip())
    functions: dict[str, str] = {}
    for symbol, signature in zip(symbols, demangled(symbols), strict=True):
        if signature == symbol:
            functions[symbol] = symbol
        elif entry := _CPP_ENTRY.match(signature):
            functions.setdefault(entry[1], symbol)
    return functions


def _as_written(text: str, folder: str, root: Path) -> str:
    """The text, with paths in the project spelt as the user spelt its folder."""
    written = os.path.normpath(os.path.join(folder, os.path.relpath(root, os.path.abspath(folder))))
    return text.replace(os.path.join(root, ""), "" if written == "." else os.path.join(written, ""))
