"""Builds an operator from edited sources, in a folder of its own. The user's files and the cache stay as they are."""

import os
import re
import shutil
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.workers import processors
from hcclcheck.record.build.cache import digest
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.flags import ADDRESSES
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.build.pieces import inclusion
from hcclcheck.record.build.recipe import Compilation
from hcclcheck.record.build.stand_in import build_recorder
from hcclcheck.record.build.tools import Tools, Word, find_compiler
from hcclcheck.record.folders import RUNTIME, is_users

_PLACE = re.compile(r"^(/[^:\n]+):([0-9]+):(?:[0-9]+:)? +(?:fatal )?(error|note|required from|in )(.*)", re.MULTILINE)
_UNKNOWN_NAME = re.compile(r"'(\w+)' (?:was not declared|is not captured)")
_OUT_OF_MEMORY = re.compile(r"^(\w+: out of memory|virtual memory exhausted)", re.MULTILINE)
_FOLDER_FLAG = re.compile(r"(-I|-iquote|-isystem|-idirafter|)(/.*)")
_MOST_OBJECTS_TO_UNCHECK = 12
_EFFORT_PER_USERS_BYTE, _LINKED_BYTES_PER_EFFORT = 6, 4
# An edit can make a template instantiate itself without end. This stops the compiler at 4 GiB.
_WITH_BOUNDED_MEMORY = ("sh", "-c", 'ulimit -v 4194304; exec "$@"', "sh")
_SWITCHED = ("-g0", "-include", str(RUNTIME / "switch.h"))


class Purpose(Enum):
    """The flags that follow those of the first build."""

    CHECKING = ("-g1",)
    DEBUGGING = ("-g",)
    SWITCHING = (*_SWITCHED, "-fno-sanitize=all")
    SWITCHING_WITH_CHECKS = _SWITCHED


class Complaint(NamedTuple):
    """The lines that one error of the compiler names: where it is, and then how it came about."""

    lines: list[tuple[str, int]]
    unknown_name: str  # if that is the error. The compiler reports it only once in a function.


class NotBuilt(Exception):
    def __init__(self, complaints: Sequence[Complaint]) -> None:
        self.complaints = complaints


class Rebuilder:
    """It works on a copy of the user's files, in `folder`, which has the same paths below it."""

    def __init__(self, operator: Operator, folder: Path) -> None:
        self._operator, self._folder, self._copy = operator, folder, folder / "copy"
        self._compiler, self._tools = find_compiler(), Tools(TMPDIR=str(folder))
        self._edited: set[str] = set()
        self._plain_recorder: Path | None = None
        self._compiled: set[str] = set()
        self._lock = threading.Lock()
        self.effort = 0  # of all builds, in bytes of standard headers that take as long to read
        # For each file of the user's, the objects that it went into.
        self.readers: dict[str, list[Path]] = defaultdict(list)
        for path, compilation in operator.recipe.objects.items():
            for file in dict.fromkeys(map(os.path.abspath, compilation.files)):
                if is_users(file, operator.root):
                    self.readers[file].append(path)

    def read_with(self, files: Collection[str]) -> list[str]:
        """The user's files and the API's headers that the compiler reads with these."""
        objects = dict.fromkeys(path for file in files for path in self.readers[file])
        return [file for file in self._files_of(objects) if file in self.readers or Path(file).is_relative_to(RUNTIME)]

    def build(self, texts: Mapping[str, bytes], purpose: Purpose) -> Operator:
        """With these texts in place of the files'. Raises NotBuilt."""
        recipe = self._operator.recipe
        checked = [path for path, compilation in recipe.objects.items() if ADDRESSES in compilation.flags]
        # Without AddressSanitizer a rank starts three times sooner, but then no object may call it.
        drops_checks = purpose is Purpose.SWITCHING and 0 < len(checked) <= _MOST_OBJECTS_TO_UNCHECK
        reading = [path for file in texts for path in self.readers[file]]
        stale = list(dict.fromkeys([*reading, *(checked if drops_checks else ())]))
        self._lay_out(texts, stale)
        if drops_checks and self._plain_recorder is None:
            with self._pool() as pool:
                self._plain_recorder = build_recorder(Compiler(str), [], pool, progress=lambda _: None)
        made = self._objects(stale, texts, purpose)

        def replaced(words: Iterable[Word]) -> list[Word]:
            return [new for word in words for new in made.get(str(word), [word])]

        for archive, members in recipe.archives.items():
            if made.keys() & set(map(str, members)):
                made[str(archive)] = [self._made(".a", ["ar", "rcs"], replaced(members))]
        for library, arguments in recipe.links.items():
            if made.keys() & set(arguments):
                made[str(library)] = [self._made(".so", [*self._compiler, "-o"], replaced(arguments))]
                self.effort += library.stat().st_size // _LINKED_BYTES_PER_EFFORT
        libraries = tuple((name, made.get(str(path), [path])[0]) for name, path in self._operator.libraries)
        recorder = self._plain_recorder if drops_checks else None
        return replace(self._operator, libraries=libraries, recorder=recorder or self._operator.recorder)

    @contextmanager
    def _pool(self) -> Iterator[ThreadPoolExecutor]:
        with ThreadPoolExecutor(processors()) as pool:
            try:
                yield pool
            except BaseException:
                self._tools.stop()
                pool.shutdown(cancel_futures=True)
                raise

    def _objects(self, stale: Sequence[Path], texts: Mapping[str, bytes], purpose: Purpose) -> dict[str, list[Path]]:
        """Those that take the place of each stale one. All are compiled, so that NotBuilt has every complaint."""
        parts = [(path, part) for path in stale for part in _apart(self._operator.recipe.objects[path], texts)]
        with self._pool() as pool:
            futures = [pool.submit(self._compile, part, texts, purpose) for _, part in parts]
            errors = [error for future in futures if isinstance(error := future.exception(), NotBuilt)]
        if errors:
            raise NotBuilt([complaint for error in errors for complaint in error.complaints])
        made: dict[str, list[Path]] = defaultdict(list)
        for (path, _), future in zip(parts, futures, strict=True):
            made[str(path)].append(future.result())
        return made

    def _files_of(self, objects: Iterable[Path]) -> Iterable[str]:
        compilations = (self._operator.recipe.objects[path] for path in objects)
        return dict.fromkeys(os.path.abspath(file) for compilation in compilations for file in compilation.files)

    def _in_copy(self, path: str) -> Path:
        return self._copy / os.path.normpath(path).lstrip("/")

    def _lay_out(self, texts: Mapping[str, bytes], objects: Sequence[Path]) -> None:
        """An #include looks beside its own file first, so all files of a unit have to be in the copy."""
        for file in self._edited - texts.keys():
            self._in_copy(file).unlink()
        self._edited = set(texts)
        for file in filter(self.readers.__contains__, self._files_of(objects)):
            copy = self._in_copy(file)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if file in texts:
                copy.write_bytes(texts[file])
            elif not copy.exists():
                shutil.copyfile(file, copy)

    def _compile(self, compilation: Compilation, texts: Mapping[str, bytes], purpose: Purpose) -> Path:
        files = list(map(os.path.abspath, compilation.files))
        name = digest(compilation, purpose, *(part for file in files if file in texts for part in (file, texts[file])))
        unit, *others = (*(self._in_copy(str(source)) for source in compilation.sources), *compilation.ending)
        if others:
            inclusions = b"".join(inclusion(source, source.read_bytes()) for source in (unit, *others))
            unit = self._folder / f"{name}.cc"
            unit.write_bytes(inclusions)
        # Stacks and messages name the user's files, and not the copies.
        ours = ["-w", "-fmax-errors=0", "-fdiagnostics-color=never", "-pipe", f"-ffile-prefix-map={self._copy}="]
        flags = [*self._redirected(compilation.flags), *purpose.value, *compilation.last_flags, *ours]
        with self._lock:
            if name not in self._compiled:
                self.effort += sum(
                    os.path.getsize(file) * (_EFFORT_PER_USERS_BYTE if file in self.readers else 1) for file in files
                )
            self._compiled.add(name)
        return self._made(
            f"-{name}.o", [*_WITH_BOUNDED_MEMORY, *self._compiler, "-o"], [*flags, "-c", "-x", "c++", unit]
        )

    def _redirected(self, flags: Sequence[str]) -> Iterator[str]:
        for flag in flags:
            match = _FOLDER_FLAG.fullmatch(flag)
            if match and is_users(os.path.join(match[2], ""), self._operator.root) and self._in_copy(match[2]).exists():
                flag = f"{match[1]}{self._in_copy(match[2])}"
            yield flag

    def _made(self, suffix: str, command: Sequence[Word], inputs: Sequence[Word]) -> Path:
        path = self._folder / f"{digest(inputs)}{suffix}"
        if not path.exists() and (done := self._tools.run([*command, path, *inputs])).returncode:
            output = os.fsdecode(done.stderr).replace(str(self._copy), "")
            if _OUT_OF_MEMORY.search(output):
                raise InputError("the compiler needs over 4 GiB for the edited source")
            raise NotBuilt(_complaints(output))
        return path


def _apart(compilation: Compilation, texts: Mapping[str, bytes]) -> Iterator[Compilation]:
    """Each edited source is compiled alone, so that the others of its object are compiled only once."""
    edited = [source for source in compilation.sources if str(source) in texts]
    others = [source for source in compilation.sources if source not in edited]
    for sources in filter(None, (*([source] for source in edited), others)):
        foreign = {str(source) for source in compilation.sources if source not in sources}
        yield compilation._replace(sources=sources, files=[file for file in compilation.files if file not in foreign])


def _complaints(output: str) -> list[Complaint]:
    """The compiler names the user of a template before the error, and that of a macro after it."""
    complaints: list[Complaint] = []
    before: list[tuple[str, int]] = []
    for file, line, kind, message in _PLACE.findall(output):
        place = (os.path.normpath(file), int(line))
        if kind == "error":
            unknown = _UNKNOWN_NAME.search(message)
            complaints.append(Complaint([place, *before], unknown[1] if unknown else ""))
            before = []
        elif kind == "note" and complaints:
            complaints[-1].lines.append(place)
        else:
            before.append(place)
    return complaints
