"""From an operator's folder to its two libraries, and the recorder that runs them."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from hcclcheck.base.errors import InputError, UserCodeError
from hcclcheck.base.workers import processors
from hcclcheck.record.build_errors import build_error
from hcclcheck.record.cache import Cache, digest
from hcclcheck.record.project import DEVICE, Project, find_project
from hcclcheck.record.settings import Settings
from hcclcheck.record.tools import Tools, Word, find_compiler, words_of

RUNTIME = Path(__file__).parent / "runtime"
_HEADERS = [RUNTIME / "include" / name for name in ("", "hccl", "hcomm", "hcomm/ccu")]
_BASE_FLAGS = ("-std=c++17", "-w")
# They follow the user's flags: a stack needs every frame, and a line for each.
_STACK_FLAGS = ("-O0", "-fno-inline", "-fPIC", "-fasynchronous-unwind-tables")
_KERNEL_CONFIGS = Path("opp/vendors/cust/aicpu/config")
_MOST_COMPILERS = 8


@dataclass(frozen=True)
class Operator:
    """A built operator. It can be sent to another process."""

    folder: str  # as the user wrote it
    root: Path
    settings: Settings
    recorder: Path
    host_library: Path
    # An error here matters only if the host loads the library.
    device_library: Path | InputError = field(compare=False)
    toolkit_home: Path
    symbols: frozenset[str]  # those that the host library defines
    environment: tuple[tuple[str, str], ...] = ()  # variables that it gets besides ours

    @property
    def name(self) -> str:
        return Path(os.path.abspath(self.folder)).name or "operator"

    def shown(self, text: str) -> str:
        return _as_written(text, self.folder, self.root)


def build_operator(folder: str, settings: Settings, progress: Callable[[str], None] = lambda _: None) -> Operator:
    """Raises InputError, and its subclass UserCodeError if the operator does not compile or link."""
    project = find_project(folder)
    builder = _Builder(folder, project, settings, progress)
    with ThreadPoolExecutor(min(_MOST_COMPILERS, processors())) as pool:
        try:
            return builder.build(pool)
        finally:
            builder.tools.stop()
            pool.shutdown(cancel_futures=True)


class _Builder:
    def __init__(self, folder: str, project: Project, settings: Settings, progress: Callable[[str], None]) -> None:
        self.tools = Tools()
        self._folder, self._project, self._settings, self._progress = folder, project, settings, progress
        self._compiler = find_compiler()
        self._cache = Cache()
        self._version = self._run(["--version"]) + self._run(["-dumpmachine"])
        # Else g++ gives both libraries one copy of the static variables of inline functions and templates.
        self._own_globals = [] if b"clang" in self._version else ["-fno-gnu-unique"]
        for include in settings.includes:
            if not os.path.isdir(include):
                raise InputError("-I names a folder that is not there", include)

    def build(self, pool: ThreadPoolExecutor) -> Operator:
        project = self._project
        self._cache.drop_unused()
        objects = {
            it: pool.submit(self._object, it) for it in dict.fromkeys(project.host_sources + project.device_sources)
        }
        host = self._library("host", [objects[it].result() for it in project.host_sources])
        device: Path | InputError = InputError(
            f"it loads an AICPU kernel, but has no sources in {DEVICE}", self._folder
        )
        try:
            if project.device_sources:
                device = self._library("device", [objects[it].result() for it in project.device_sources])
        except UserCodeError as error:
            if not project.has_ccu:
                raise
            device = error.with_traceback(None)
        listed = self.tools.run(["nm", "-D", "--defined-only", host]).stdout.decode(errors="replace")
        symbols = frozenset(line.split()[-1] for line in listed.splitlines() if line.strip())
        recorder, home = self._recorder(pool), self._toolkit_home()
        return Operator(self._folder, project.root, self._settings, recorder, host, device, home, symbols)

    def _object(self, source: Path) -> Path:
        self._progress(f"building {source.name}")
        # The operator's own folders come before ours, as "hccl.h" is its own.
        folders = [source.parent, *self._project.header_folders, *map(os.path.abspath, self._settings.includes)]
        flags: list[Word] = [
            *_BASE_FLAGS,
            *self._own_globals,
            *(f"-I{it}" for it in folders),
            *(f"-D{it}" for it in self._settings.defines),
        ]
        flags += [*words_of("CXXFLAGS"), *(f"-I{it}" for it in _HEADERS), *_STACK_FLAGS, "-x", "c++", source]
        # The preprocessed text holds every header, with its path and its lines.
        text = self._run([*flags, "-E"])

        def make(draft: Path) -> None:
            self._run([*flags, "-g1", "-c", "-o", draft])
            if self._run([*flags, "-E"]) != text:
                raise InputError("it was changed while it was being compiled; run the command again", str(source))

        return self._cache.get(f"{digest(self._version, self._compiler, flags, text)}.o", make)

    def _library(self, kind: str, objects: Sequence[Path]) -> Path:
        command: list[Word] = ["-shared", "-Wl,-Bsymbolic", *objects, *words_of("CXXFLAGS"), "-Wl,-z,lazy", "-pthread"]
        return self._linked(f"{digest(command)}-{kind}.so", command)

    def _recorder(self, pool: ThreadPoolExecutor) -> Path:
        files = sorted(it for it in RUNTIME.rglob("*") if it.is_file())
        # The standard library's classes have to be laid out as they are in the operator.
        abi = [it for it in words_of("CXXFLAGS") if it.startswith(("-D_GLIBCXX", "-stdlib"))]
        key = digest(self._version, self._compiler, abi, *(it.read_bytes() for it in files))

        def compiled(source: Path) -> Path:
            self._progress("building the recorder, which is needed only once")
            return self._linked(f"{key}-{source.stem}.o", [*_BASE_FLAGS, *abi, *_STACK_FLAGS, "-c", source])

        if found := self._cache.find(f"{key}-recorder"):
            return found
        objects = pool.map(compiled, [it for it in files if it.suffix == ".cc"])
        return self._linked(f"{key}-recorder", [*objects, *abi, "-rdynamic", "-ldl", "-pthread"])

    def _toolkit_home(self) -> Path:
        """Operators look for their kernel's .json file there. None reads it."""
        names = sorted({"aicpu_kernel.json", *self._project.config_names})

        def make(draft: Path) -> None:
            (draft / _KERNEL_CONFIGS).mkdir(parents=True)
            for name in names:
                (draft / _KERNEL_CONFIGS / name).touch()

        return self._cache.get(f"{digest(names)}-home", make)

    def _linked(self, name: str, arguments: Sequence[Word]) -> Path:
        def make(draft: Path) -> None:
            self._run([*arguments, "-o", draft])

        return self._cache.get(name, make)

    def _run(self, arguments: Sequence[Word]) -> bytes:
        done = self.tools.run([*self._compiler, *arguments])
        if done.returncode:
            raise build_error(done.stderr, lambda text: _as_written(text, self._folder, self._project.root))
        return done.stdout


def _as_written(text: str, folder: str, root: Path) -> str:
    """The text, with paths in the project spelt as the user spelt its folder."""
    written = os.path.normpath(os.path.join(folder, os.path.relpath(root, os.path.abspath(folder))))
    return text.replace(os.path.join(root, ""), "" if written == "." else os.path.join(written, ""))
