"""Compiles hundreds of files quickly. A piece is one object, made from several sources with the same flags.

Most of the time for a file goes into its headers and their templates, which the files of a piece share. A piece is
used again for as long as all that went into it has the same bytes.
"""

import json
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hcclcheck.base.errors import InputError, UserCodeError
from hcclcheck.record.build.cache import digest
from hcclcheck.record.build.compiler import COMMON_HEADER, PROBED_HEADER, Compiler, prerequisites
from hcclcheck.record.build.recipe import Compilation
from hcclcheck.record.folders import RUNTIME

# Larger pieces build a library sooner, and smaller ones rebuild it sooner after an edit.
PIECE_BYTES = 140_000
# Up to so many edited files get a piece each, so that the next edit is quick.
_MOST_EDITED = 4
_FEWEST_FOR_PRECOMPILING = 12
_COMMON_HEADERS = (
    "algorithm", "array", "atomic", "chrono", "cmath", "functional", "iostream", "list", "map", "memory", "mutex",
    "numeric", "set", "sstream", "string", "unordered_map", "unordered_set", "vector",
)  # fmt: skip
# Stands for the place of our headers, so that another copy of hcclcheck can use the same pieces.
_STAND_IN = "/usr/include/hcclcheck"
_OF_THE_COMPILER = re.compile(r".*/include/(?:[^/]+/)?c\+\+/|/usr/lib/gcc/")
_MACRO = re.compile(rb"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
# What a file may define for itself alone. Another file of its piece would see it too.
_PRIVATE_NAME = re.compile(
    rb"^(?:static|constexpr|const|inline|thread_local)\b[^=;({\n]*?[ *&](\w+)\s*[=;({[]"
    rb"|^(?:struct|class|enum(?: class)?|using) (\w+)\s*[{:=]",
    re.MULTILINE,
)
_UNNAMED_NAMESPACE = re.compile(rb"^( *)namespace\s*\{(.*?)(?:^\1\}\s*//|^\1\}\s*\Z|\Z)", re.MULTILINE | re.DOTALL)
_DEFINED_NAME = re.compile(rb"^\w[\w:<>,*& ]*[ *&](\w+)\s*[=({[]", re.MULTILINE)
# A macro ahead of an #include may be meant for that header, which a piece reads only once.
_SETS_UP_A_HEADER = re.compile(rb"^[ \t]*#[ \t]*(?:define|undef)\b(?s:.*?)^[ \t]*#[ \t]*include", re.MULTILINE)


class Piece(NamedTuple):
    path: Path  # of the object
    made_from: Compilation


class _Stored(NamedTuple):
    folder: Path
    sources: Sequence[Path]
    marks: dict[str, str]  # of the files that went into it
    last_use: int


@dataclass
class _Group:
    sources: list[Path]
    size: int
    private_names: set[bytes]
    words: set[bytes]

    def can_take(self, other: "_Group") -> bool:
        return (
            self.size + other.size < PIECE_BYTES
            and self.private_names.isdisjoint(other.words)
            and other.private_names.isdisjoint(self.words)
        )

    def take(self, other: "_Group") -> None:
        self.sources += other.sources
        self.size += other.size
        self.private_names |= other.private_names
        self.words |= other.words


class Texts:
    """Reads each file once."""

    def __init__(self) -> None:
        self.started = time.time_ns()
        self._texts: dict[str, bytes] = {}

    def __getitem__(self, path: str | Path) -> bytes:
        """Empty if the file cannot be read. The compiler will say why."""
        name = os.fspath(path)
        if name not in self._texts:
            try:
                self._texts[name] = Path(name).read_bytes()
            except OSError:
                self._texts[name] = b""
        return self._texts[name]


class Batch:
    """The sources that have the same flags. `compile` may be called from several threads."""

    def __init__(self, compiler: Compiler, texts: Texts, flags: Sequence[str], sources: Sequence[Path]) -> None:
        self._compiler, self._texts, self._sources = compiler, texts, sources
        self._given_flags = flags
        self._flags = [*flags, f"-fdebug-prefix-map={RUNTIME}={_STAND_IN}", "-g1"]
        self._key = digest(compiler.identity, list(map(_portable, self._flags)), compiler.search_paths)
        searched = [re.sub("^-I|^-idirafter", "", flag) for flag in flags if flag.startswith(("-I", "-idirafter"))]
        self._folders = dict.fromkeys([*searched, *(str(source.parent) for source in sources)])
        self._holders: dict[str, list[str]] = defaultdict(list)  # by a name, the folders that have it
        for folder in self._folders:
            with suppress(OSError):
                for name in os.listdir(folder):
                    self._holders[name].append(folder)
        self._marks: dict[str, str] = {}
        self._lock = threading.Lock()

    def plan(self) -> tuple[list[Piece], list[list[Path]]]:
        """The pieces that are still good, and the groups of sources that have to be compiled."""
        stored = sorted(self._stored(), key=lambda piece: -piece.last_use)
        wanted = set(self._sources)
        good = [piece for piece in stored if wanted.issuperset(piece.sources) and self._is_current(piece)]
        # Pieces overlap. Those of the last run fit together, and so may large ones that an undone edit brings back.
        covers = (_without_overlaps(good), _without_overlaps(sorted(good, key=lambda piece: -len(piece.sources))))
        pieces = [
            Piece(piece.folder / "piece.o", Compilation(piece.sources, self._given_flags, list(piece.marks)))
            for piece in max(covers, key=lambda cover: sum(len(piece.sources) for piece in cover))
            if self._compiler.cache.find(piece.folder.name)
        ]
        left = sorted(wanted.difference(*(piece.made_from.sources for piece in pieces)))
        compiled_texts: dict[Path, set[str]] = defaultdict(set)
        for piece in stored:
            for source in piece.sources:
                compiled_texts[source].add(piece.marks.get(str(source), ""))
        edited = [
            source
            for source in left
            if source in compiled_texts and self._mark(str(source)) not in compiled_texts[source]
        ]
        alone = edited if len(edited) <= _MOST_EDITED else []
        groups = [*self._grouped(source for source in left if source not in alone), *([source] for source in alone)]
        return pieces, groups

    def compile(self, sources: Sequence[Path]) -> list[Piece]:
        """Sources that clash are taken apart. Raises UserCodeError if one does not compile by itself."""
        try:
            return [self._compile_together(sources)]
        except UserCodeError as error:
            if len(sources) == 1:
                raise
            complaint = "\n".join(error.traceback)
        # The file with the first error goes first, so that a true error shows soon.
        mentioned = [source for source in sources if f"{source.name}:" in complaint]
        first = sorted(mentioned, key=lambda source: complaint.index(f"{source.name}:"))[:1]
        first = first or list(sources[: len(sources) // 2])
        return [*self.compile(first), *self.compile([source for source in sources if source not in first])]

    def _stored(self) -> Iterator[_Stored]:
        for folder in self._compiler.cache.folder.glob(f"{self._key}-*.piece"):
            with suppress(OSError, ValueError):
                sources, marks = json.loads((folder / "made-from.json").read_bytes())
                marks = {_actual(file): mark for file, mark in marks.items()}
                yield _Stored(folder, list(map(Path, sources)), marks, folder.stat().st_mtime_ns)

    def _is_current(self, piece: _Stored) -> bool:
        return all(self._mark(file) == mark for file, mark in piece.marks.items())

    def _grouped(self, sources: Iterable[Path]) -> list[list[Path]]:
        """Neighbours stay together, as they share most headers. No file joins one that uses a private name of it."""
        groups: list[_Group] = []
        alone: list[list[Path]] = []
        for source in sorted(sources):
            text = self._texts[source]
            if _SETS_UP_A_HEADER.search(text):
                alone.append([source])
                continue
            file = _Group([source], len(text), _private_names(text), set(re.findall(rb"\w+", text)))
            if group := next((group for group in groups if group.can_take(file)), None):
                group.take(file)
            else:
                groups.append(file)
        return [*(group.sources for group in groups), *alone]

    def _compile_together(self, sources: Sequence[Path]) -> Piece:
        cache = self._compiler.cache
        with cache.draft() as folder:
            folder.mkdir()
            joined, rule = folder / "joined.cc", folder / "rule"
            joined.write_bytes(b"".join(inclusion(source, self._texts[source]) for source in sources))
            plain_name = f"-fdebug-prefix-map={folder}={_STAND_IN}"
            outputs = ["-MD", "-MT", "object", "-MF", str(rule), "-c", "-o", str(folder / "piece.o")]
            self._compiler.run([*self._precompiled(), *self._flags, plain_name, "-pipe", joined, *outputs])
            files = [
                os.path.normpath(file)
                for file in prerequisites(rule)
                if not _OF_THE_COMPILER.match(file) and cache.folder not in Path(file).parents
            ]
            marks = {_portable(file): self._mark(file) for file in files}
            for file in files:
                if not os.path.exists(file) or os.stat(file).st_ctime_ns > self._texts.started:
                    raise InputError("it was changed while it was being compiled; run the command again", file)
            (folder / "made-from.json").write_text(json.dumps([list(map(str, sources)), marks]))
            kept = cache.get(f"{self._key}-{digest(sources, marks)}.piece", folder.replace)
        return Piece(kept / "piece.o", Compilation(sources, self._given_flags, files))

    def _precompiled(self) -> list[str]:
        """The flags that bring in the standard library's common headers, parsed once."""
        if len(self._sources) < _FEWEST_FOR_PRECOMPILING or "-include" in self._flags:
            return []
        # Libraries that differ only in macros of their own can share it.
        flags = [flag for flag in self._flags if re.match(r"-[DU]_|-[DU]NDEBUG|-[fgOm]|-std|--param", flag)]
        flags = [flag for flag in flags if not flag.startswith("-fdebug-prefix-map")]
        name = f"{digest(self._compiler.identity, flags, _COMMON_HEADERS)}-pch"
        with self._lock:
            folder = self._compiler.cache.get(name, partial(self._compiler.precompile, _COMMON_HEADERS, flags))
        return ["-include", str(folder / COMMON_HEADER)]

    def _mark(self, file: str) -> str:
        """It changes with the file's bytes, and when another file appears that an #include could find in its place."""
        if file not in self._marks:
            text = self._texts[file]
            slashes = (at for at, char in enumerate(file) if char == "/")
            names = [file[at + 1 :] for at in slashes if file[:at] in self._folders]
            names += [os.path.basename(file), *map(os.fsdecode, PROBED_HEADER.findall(text))]
            paths = {os.path.join(folder, name) for name in names for folder in self._holders[name.partition("/")[0]]}
            self._marks[file] = digest(text, sorted(_portable(path) for path in paths if os.path.isfile(path)))
        return self._marks[file]


def inclusion(source: Path, text: bytes) -> bytes:
    """The text that includes the file. Its macros end with it, as they would in a unit of its own."""
    macros = dict.fromkeys(_MACRO.findall(text))
    saved = b"".join(b'#pragma push_macro("%b")\n' % name for name in macros)
    restored = b"".join(b'#pragma pop_macro("%b")\n' % name for name in macros)
    return b'%b#include "%b"\n%b' % (saved, os.fsencode(source), restored)


def _without_overlaps(pieces: Iterable[_Stored]) -> list[_Stored]:
    """The pieces that share no source with an earlier one that is kept."""
    kept: list[_Stored] = []
    covered: set[Path] = set()
    for piece in pieces:
        if covered.isdisjoint(piece.sources):
            kept.append(piece)
            covered.update(piece.sources)
    return kept


def _private_names(text: bytes) -> set[bytes]:
    names = {variable or kind for variable, kind in _PRIVATE_NAME.findall(text)}
    for _, body in _UNNAMED_NAMESPACE.findall(text):
        lines = [line for line in body.splitlines() if line.strip()]
        # Lines that are indented further than the first lie within a function.
        depth = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
        outer = b"\n".join(line[depth:] for line in lines if not line[depth : depth + 1].isspace())
        names.update(_DEFINED_NAME.findall(outer))
    return names


def _portable(text: str) -> str:
    return text.replace(str(RUNTIME), _STAND_IN)


def _actual(text: str) -> str:
    return text.replace(_STAND_IN, str(RUNTIME))
