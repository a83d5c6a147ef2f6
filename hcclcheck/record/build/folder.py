"""Finds the sources and the headers of an operator in a folder as people have it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.base.phrases import first_few
from hcclcheck.record.build.project import DEVICE_LIBRARY, HOST_LIBRARY, Library, Project, Unit
from hcclcheck.record.build.vector import HOST_FLAGS
from hcclcheck.record.settings import Settings

HOST, DEVICE, CCU, VECTOR = "op_host", "op_kernel_aicpu", "op_kernel_ccu", "op_kernel"
MAX_FOLDERS = 20_000
MAX_SOURCES = 500

_SIDES = (HOST, DEVICE, CCU, VECTOR, "op_kernel_aiv")
_USUAL_FOLDERS = ("include", "inc", *_SIDES)
_KERNEL_SUFFIXES = (".asc", ".cce")
_SOURCE_SUFFIXES = (".cc", ".cpp", ".cxx")
_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".tpp")
_NOT_THE_OPERATOR = re.compile(
    r"\..*|__MACOSX|CMakeFiles|_CPack_Packages|cmake-build.*|build([-_]out)?|testcases?|tests?"
)
# A folder with one of these serves only `#include "..."`, since the standard library asks for them too.
_SYSTEM_HEADERS = (
    "alloca", "assert", "complex", "ctype", "dirent", "dlfcn", "endian", "errno", "fcntl", "features", "fenv", "float",
    "inttypes", "libintl", "limits", "locale", "malloc", "math", "memory", "poll", "pthread", "sched", "semaphore",
    "setjmp", "signal", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string", "strings", "syscall",
    "syslog", "time", "unistd", "wchar", "wctype", "sys/time", "sys/types", "sys/stat", "sys/mman", "debug/debug",
)  # fmt: skip
_OLD_COPY = re.compile(r"(?:.*[-_. ])?(?:backups?|bak|old|orig|copy)(?:[-_. 0-9].*)?", re.IGNORECASE)
_MAIN = re.compile(rb"^\s*int\s+main\s*\(", re.MULTILINE)
_MOST_NAMED = 4


def find_project(folder: str, settings: Settings) -> Project:
    root = _root(folder)
    folders = _without_other_operators(root, list(_folders(root)))
    if (root / HOST).is_dir():
        host, device, ccu = (_sources_under(root / name, folders) for name in (HOST, DEVICE, CCU))
        spare = _spare_sources(root, folders)
        vector = _vector_sources(root, folders)
    else:
        # With no folders to tell them apart, each library gets every file.
        host = device = [file for file in _files(root, _SOURCE_SUFFIXES) if not _MAIN.search(_read(file))]
        ccu, spare, vector = [], [], _files(root, _KERNEL_SUFFIXES)
    if not host + ccu:
        message = f"it holds no operator: there are no .cc files in it, nor in an {HOST} folder below it"
        raise InputError(message, folder)
    check_limit("source files", len({*host, *ccu, *device, *spare, *vector}), MAX_SOURCES)
    named = list(map(os.path.abspath, settings.includes))
    header_folders = _header_folders(root, folders)
    hiding = set(filter(_hides_system_header, header_folders))

    def unit(source: Path) -> Unit:
        searched = list(dict.fromkeys([source.parent, *header_folders]))
        flags = [f"-I{folder}" for folder in (*named, *searched) if folder not in hiding]
        if hiding:
            flags += [f"-iquote{folder}" for folder in (*named, *searched)]
        if vector and source not in vector:
            flags += HOST_FLAGS
        return Unit(source, (*flags, *(f"-D{define}" for define in settings.defines)))

    spare_units = list(map(unit, spare))
    libraries = [Library(HOST_LIBRARY, list(map(unit, host + ccu)), spare_units=spare_units)]
    if device:
        libraries.append(
            Library(DEVICE_LIBRARY, list(map(unit, device)), is_optional=bool(ccu), spare_units=spare_units)
        )
    configs = [file.name for path in folders for file in _files(path, (".json",))]
    return Project(folder, root, libraries, configs, vector_units=list(map(unit, vector)))


def _root(folder: str) -> Path:
    top = Path(os.path.abspath(folder))
    if top.name in _SIDES:
        return top.parent
    if (top / HOST).is_dir():
        return top
    folders = list(_folders(top))
    roots = [path.parent for path in folders if path.name == HOST]
    roots = roots or [path for path in folders if _files(path, _SOURCE_SUFFIXES)]
    if len(roots) > 1 and top not in roots:
        names = first_few((str(path.relative_to(top)) for path in roots), _MOST_NAMED)
        raise InputError(f"it holds {len(roots)} operators ({names}); name one of them", folder)
    return roots[0] if roots else top


def _folders(top: Path) -> Iterator[Path]:
    visited: set[str] = set()
    for parent, folders, files in os.walk(top, followlinks=True):
        is_cmake_output = "CMakeCache.txt" in files and "CMakeLists.txt" not in files
        real = os.path.realpath(parent)
        if real in visited or is_cmake_output:
            folders.clear()
            continue
        visited.add(real)
        check_limit("folders in the operator's folder", len(visited), MAX_FOLDERS)
        folders[:] = sorted(name for name in folders if not _NOT_THE_OPERATOR.fullmatch(name))
        yield Path(parent)


def _without_other_operators(root: Path, folders: list[Path]) -> list[Path]:
    """The folders, less those of operators below this one, which can have headers of the same names."""
    others = [path.parent for path in folders if path.name == HOST and path.parent != root]
    return [path for path in folders if not any(map(path.is_relative_to, others))]


def _vector_sources(root: Path, folders: list[Path]) -> list[Path]:
    """The files of the AIV kernels: their sources, or if there are none, the headers that define a kernel."""
    inside = [path for path in folders if any(path.is_relative_to(root / name) for name in (VECTOR, "op_kernel_aiv"))]
    sources = [file for path in inside for file in _files(path, (*_KERNEL_SUFFIXES, *_SOURCE_SUFFIXES))]
    return sources or [file for path in inside for file in _files(path, (".h",)) if b"__global__" in _read(file)]


def _header_folders(root: Path, folders: list[Path]) -> list[Path]:
    """The usual ones come first, so that a header in `backup` cannot take the place of the one in `include`."""
    holders = [path for path in folders if _files(path, _HEADER_SUFFIXES)]
    # Their parents too, for `#include "my_op/common.h"`.
    wanted = {root, *holders, *(parent for path in holders for parent in path.parents)}
    usual = {root, *(path for path in folders for name in _USUAL_FOLDERS if path.is_relative_to(root / name))}
    return sorted((path for path in folders if path in wanted), key=lambda path: (path not in usual, len(path.parts)))


def _hides_system_header(folder: Path) -> bool:
    return any(os.path.isfile(f"{folder}/{name}.h") for name in _SYSTEM_HEADERS)


def _spare_sources(root: Path, folders: list[Path]) -> list[Path]:
    """Those that belong to no side, as in `common`. Programs, old copies and other operators are left out."""
    sides = [path for path in folders if path.name in _SIDES]
    outside = [path for path in folders if not any(map(path.is_relative_to, sides))]
    files = [file for path in outside for file in _files(path, _SOURCE_SUFFIXES)]
    current = [file for file in files if not any(map(_OLD_COPY.fullmatch, file.parent.relative_to(root).parts))]
    return [file for file in current if not _MAIN.search(_read(file))]


def _sources_under(top: Path, folders: list[Path]) -> list[Path]:
    return [file for path in folders if path.is_relative_to(top) for file in _files(path, _SOURCE_SUFFIXES)]


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """macOS leaves a hidden `._` file beside each one that it packs."""
    try:
        return sorted(
            file
            for file in folder.iterdir()
            if file.suffix.lower() in suffixes and file.name[0] != "." and file.is_file()
        )
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(folder)) from None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(file)) from None
