"""Reads a compile_commands.json into its targets: their sources, macros and include folders."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.record.folders import RUNTIME

MAX_DATABASE_BYTES = 256 << 20
_CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".C")
# Where CMake and Meson put the objects of a target.
_TARGET = re.compile(r"CMakeFiles/([^/]+)\.dir/|([^/]+)\.p/")
_FOLDER_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter")
_FILE_FLAGS = ("-include", "-imacros")
_WITH_VALUE = re.compile(r"(-D|-U|-I|-isystem|-iquote|-idirafter|-include|-imacros|-o)(.*)", re.DOTALL)
# The other flags are about warnings, speed or the target's processor.
_OF_THE_LANGUAGE = re.compile(r"-std=.*|-fpermissive|-f(?:un)?signed-char|-fno-access-control|-fms-extensions")
# A library has headers of these names itself.
_NOT_ONLY_THE_TOOLKITS = ("hccl.h", "hccl_mc2.h", "base.h")
_ONLY_THE_TOOLKITS = frozenset({"acl_rt.h", "hccl_types.h", "hcomm_primitives.h"})


class Options(NamedTuple):
    """What a command says about the meaning of its source."""

    words: tuple[str, ...]  # macros, forced includes and the language's version
    folders: tuple[str, ...]  # searched for headers, in this order


class Target(NamedTuple):
    name: str
    database: str  # as the user wrote it
    sources: dict[Path, Options]  # those in C++
    other_files: list[Path]

    @property
    def is_shared(self) -> bool:
        """CMake gives each shared library such a macro."""
        return any(word.endswith("_EXPORTS") for options in self.sources.values() for word in options.words)


def read_targets(database: str) -> list[Target]:
    """Raises InputError if the file is no compilation database."""
    targets: dict[object, Target] = {}
    for number, entry in enumerate(_entries(database), 1):
        try:
            directory = os.path.join(os.path.dirname(os.path.abspath(database)), entry["directory"])
            source = Path(os.path.normpath(os.path.join(directory, entry["file"])))
            options, output = _parse(_words(entry, directory), directory)
            named = _TARGET.search(entry.get("output", output))
        except KeyError as error:
            raise InputError(f"entry {number} has no {error}, so this is no compile_commands.json", database) from None
        except (TypeError, ValueError, AttributeError, OSError) as error:
            raise InputError(f"entry {number} is no command of a compiler: {error}", database) from None
        # Other tools name no target. There, the files of one library share their macros.
        key = (named[1] or named[2]) if named else frozenset(options.words)
        name = key if isinstance(key, str) else f"of {source.name}"
        target = targets.setdefault(key, Target(name, database, {}, []))
        if source.suffix in _CPP_SUFFIXES:
            target.sources.setdefault(source, options)
        else:
            target.other_files.append(source)
    return list(targets.values())


def is_toolkit_folder(folder: str, root: Path) -> bool:
    """Whether it has headers that ours stand in for. `root` holds the library's sources."""
    names = _ONLY_THE_TOOLKITS if Path(folder).is_relative_to(root) else _our_header_names()
    for subfolder in ("", "acl", "hccl", "hcomm", "base"):
        with suppress(OSError):
            if not names.isdisjoint(os.listdir(os.path.join(folder, subfolder))):
                return True
    return False


@cache
def _our_header_names() -> frozenset[str]:
    names = {path.name for path in (RUNTIME / "include").rglob("*.h*") if path.parent.name != "stand_in"}
    return frozenset(names.difference(_NOT_ONLY_THE_TOOLKITS))


def _entries(database: str) -> list[dict[str, str]]:
    try:
        check_limit("bytes of a compile_commands.json", os.path.getsize(database), MAX_DATABASE_BYTES)
        entries = json.loads(Path(database).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", database) from None
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON: {error.msg}", database, error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON: {error}", database) from None
    if not isinstance(entries, list) or not entries:
        raise InputError("it lists no command; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", database)
    return entries


def _words(entry: dict[str, str], directory: str) -> Iterator[str]:
    for word in entry["arguments"] if "arguments" in entry else split_command(entry["command"]):
        if word.startswith("@"):
            yield from split_command(os.fsdecode(Path(directory, word[1:]).read_bytes()))
        else:
            yield word


def split_command(command: str) -> list[str]:
    """shlex takes seconds for the commands of a large library, so it gets only the words that need it."""
    words = re.findall(r"""(?:[^\s"'\\]+|\\.|"(?:[^"\\]|\\.)*"|'[^']*'|["'\\])+""", command, re.DOTALL)
    return [shlex.split(word)[0] if '"' in word or "'" in word or "\\" in word else word for word in words]


def _parse(words: Iterable[str], directory: str) -> tuple[Options, str]:
    """Returns the name of the object too."""
    kept: list[str] = []
    folders: dict[str, list[str]] = {flag: [] for flag in ("-iquote", *_FOLDER_FLAGS)}
    output = ""
    rest = iter(words)
    for word in rest:
        # Nearly all words are of this kind.
        if word.startswith("-I/"):
            folders["-I"].append(word[2:])
        elif _OF_THE_LANGUAGE.fullmatch(word):
            kept.append(word)
        elif match := _WITH_VALUE.fullmatch(word):
            flag, value = match[1], match[2] or next(rest, "")
            if flag == "-o":
                output = value
            elif flag in _FOLDER_FLAGS:
                folders[flag].append(value)
            elif flag in _FILE_FLAGS:
                path = os.path.join(directory, value)
                kept += [flag, path if os.path.isfile(path) else value]
            else:
                kept.append(flag + value)
    searched = tuple(folder for listed in folders.values() for folder in listed)
    return Options(tuple(kept), _absolute(searched, directory)), output


@cache
def _absolute(folders: Sequence[str], directory: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(os.path.normpath(os.path.join(directory, folder)) for folder in folders))
