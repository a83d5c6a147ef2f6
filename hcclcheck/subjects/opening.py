"""From what a user names to its subject. Only this file asks which kind it is."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import parse_number
from hcclcheck.generate import catalog
from hcclcheck.generate.builder import Algorithm
from hcclcheck.generate.user_code import file_and_function, names_a_file
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.readers.folders import TRACE_EXTENSIONS, scan_folder
from hcclcheck.record.folders import DATABASE_NAME
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.in_python import BuiltIn, Function, FunctionInFile
from hcclcheck.subjects.subject import Subject

# A function, a built-in's name, `file.py:function`, a C++ operator's folder or a compile_commands.json.
Named = Algorithm | str | os.PathLike[str]

# Those of two sides may be kept in one folder, under longer names.
_DATABASE = re.compile(r".*compile_commands.*\.json")
_CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".h", ".hpp")


def open_all(algorithms: Sequence[Named | None], settings: Settings, progress: Callable[[str], None]) -> list[Subject]:
    """Each once. All compile_commands.json are of one library. Raises InputError for a setting that none uses."""
    paths = [os.fspath(name) for name in algorithms if isinstance(name, str | os.PathLike)]
    builds = list(filter(_names_a_build, paths))
    if settings.builds and not builds:
        raise InputError("--build is for a library; name its compile_commands.json too")
    settings = settings._replace(builds=(*builds[1:], *settings.builds))
    algorithms = [name for name in algorithms if name not in builds[1:] or name == builds[0]]
    subjects = [open_subject(algorithm, settings, progress) for algorithm in dict.fromkeys(algorithms)]
    if settings != Settings() and not any(subject.machine for subject in subjects):
        raise InputError(
            "-D, -I, --entry, --soc, --dies and the other flags for C++ are for the folder of a C++ operator"
        )
    if (settings.select or settings.engines[1:]) and not any(subject.registered for subject in subjects):
        raise InputError("--select, and more than one --engine, are for a library that registers its algorithms")
    return subjects


def open_subject(
    algorithm: Named | None, settings: Settings | None = None, progress: Callable[[str], None] = lambda _: None
) -> Subject:
    """None stands for the default built-in algorithm. C++ is built here."""
    if algorithm is None:
        return BuiltIn(None)
    if callable(algorithm):
        return Function(algorithm)
    path = os.fspath(algorithm)
    # A built-in algorithm wins over a folder of its name. `./ring` names the folder.
    if _names_a_build(path) or (os.path.isdir(path) and not (isinstance(algorithm, str) and catalog.is_built_in(path))):
        return _built(path, settings or Settings(), progress)
    if path.lower().endswith(_CPP_SUFFIXES):
        raise InputError("name the operator's folder, not one of its files", path)
    if names_a_file(path):
        return FunctionInFile(path)
    if os.sep in path and not os.path.exists(path):
        raise InputError("there is no such folder", path)
    return BuiltIn(path)


def _built(path: str, settings: Settings, progress: Callable[[str], None]) -> Subject:
    # Imported late, so that other algorithms do not pay for it.
    from hcclcheck.record.recording import build_library, build_operator
    from hcclcheck.subjects.in_cpp import CppOperator
    from hcclcheck.subjects.in_library import Library

    if _names_a_build(path):
        return Library(build_library(path, settings, progress))
    return CppOperator(build_operator(path, settings, progress))


def _names_a_build(path: str) -> bool:
    """Whether it is a compile_commands.json, or a folder with one. In an operator's folder, that is for an editor."""
    if os.path.isdir(path):
        return os.path.isfile(os.path.join(path, DATABASE_NAME)) and not os.path.isdir(os.path.join(path, "op_host"))
    return bool(_DATABASE.fullmatch(os.path.basename(path)))


def names_an_algorithm(path: str) -> bool:
    """For a command that takes traces too. A file or a folder of traces wins."""
    if _names_a_build(path):
        return True
    if os.path.isdir(path):
        return scan_folder(path).is_operator
    if os.path.lexists(path):
        return path.lower().endswith(".py")
    return ".py:" in path.lower() or catalog.is_built_in(path)


def names_traces(path: str) -> bool:
    """For `assert_correct`, to which every folder is an algorithm."""
    if _names_a_build(path) or path.lower().endswith(".py"):
        return False
    return os.path.isfile(path) or path.lower().endswith(TRACE_EXTENSIONS)


def folder_of(algorithm: str) -> str | None:
    """The folder that it is, or that its file lies in. None if there is no such file, as for a built-in one."""
    path = file_and_function(algorithm)[0] if names_a_file(algorithm) else algorithm
    if not os.path.exists(path):
        return None
    return path if os.path.isdir(path) else os.path.dirname(path) or "."


def built_ins_for(collective: str) -> list[Subject]:
    catalog.choose(collective, None)
    return [BuiltIn(name) for name in catalog.algorithms()[collective]]


def build_trace(algorithm: Named, collective: str, *, ccl_size: int | str | None = None, **params: Any) -> Trace:
    """The trace of an algorithm: a function of a `Rank`, a built-in's name, `file.py:function`, or the folder of
    a C++ operator, which is then built and run.

    `params` are keys of the trace format, such as `ranks`, `topology` and `count`, with the defaults of `gen`.
    """
    from hcclcheck.readers.params_file import parse_params

    given = parse_params({"collective": collective, **params})
    if ccl_size is not None:
        given = given.overridden_by(Params(buffers={CCL: parse_number(str(ccl_size))}))
    return open_subject(algorithm).trace(given)
