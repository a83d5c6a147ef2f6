"""Finds the sources and the headers of an operator in a folder as people have it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit

HOST, DEVICE, CCU = "op_host", "op_kernel_aicpu", "op_kernel_ccu"
MAX_FOLDERS = 20_000
MAX_SOURCES = 500

_USUAL_FOLDERS = ("include", "inc", HOST, DEVICE, CCU)
_SOURCE_SUFFIXES = (".cc", ".cpp", ".cxx")
_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".tpp")
_NOT_THE_OPERATOR = re.compile(
    r"\..*|__MACOSX|CMakeFiles|_CPack_Packages|cmake-build.*|build([-_]out)?|testcases?|tests?"
)
_MAIN = re.compile(rb"^\s*int\s+main\s*\(", re.MULTILINE)
_MOST_NAMED = 4


class Project(NamedTuple):
    """All paths are absolute."""

    root: Path
    host_sources: list[Path]
    device_sources: list[Path]
    header_folders: list[Path]
    config_names: list[str]  # of its .json files
    has_ccu: bool


def find_project(folder: str) -> Project:
    root = _root(folder)
    folders = list(_folders(root))
    headers = _header_folders(root, folders)
    configs = [file.name for it in folders for file in _files(it, (".json",))]
    if (root / HOST).is_dir():
        host, device, ccu = (_sources_under(root / name, folders) for name in (HOST, DEVICE, CCU))
        project = Project(root, host + ccu, device, headers, configs, bool(ccu))
    else:
        # With no folders to tell them apart, each library gets every file.
        every = [it for it in _files(root, _SOURCE_SUFFIXES) if not _MAIN.search(_read(it))]
        project = Project(root, every, every, headers, configs, has_ccu=False)
    if not project.host_sources:
        raise InputError(
            f"it holds no operator: there are no .cc files in it, nor in an {HOST} folder below it", folder
        )
    check_limit("source files", len(project.host_sources) + len(project.device_sources), MAX_SOURCES)
    return project


def _root(folder: str) -> Path:
    top = Path(os.path.abspath(folder))
    if top.name in (HOST, DEVICE, CCU):
        return top.parent
    if (top / HOST).is_dir():
        return top
    folders = list(_folders(top))
    roots = [it.parent for it in folders if it.name == HOST] or [it for it in folders if _files(it, _SOURCE_SUFFIXES)]
    if len(roots) > 1 and top not in roots:
        names = ", ".join(str(it.relative_to(top)) for it in roots[:_MOST_NAMED]) + ", ..." * (len(roots) > _MOST_NAMED)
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


def _header_folders(root: Path, folders: list[Path]) -> list[Path]:
    """The usual ones come first, so that a header in `backup` cannot take the place of the one in `include`."""
    holders = [it for it in folders if _files(it, _HEADER_SUFFIXES)]
    # Their parents too, for `#include "my_op/common.h"`.
    wanted = {root, *holders, *(parent for it in holders for parent in it.parents)}
    usual = {root, *(it for it in folders for name in _USUAL_FOLDERS if it.is_relative_to(root / name))}
    return sorted((it for it in folders if it in wanted), key=lambda it: (it not in usual, len(it.parts)))


def _sources_under(top: Path, folders: list[Path]) -> list[Path]:
    return [file for it in folders if it.is_relative_to(top) for file in _files(it, _SOURCE_SUFFIXES)]


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """macOS leaves a hidden `._` file beside each one that it packs."""
    try:
        return sorted(
            it for it in folder.iterdir() if it.suffix.lower() in suffixes and it.name[0] != "." and it.is_file()
        )
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(folder)) from None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(file)) from None
