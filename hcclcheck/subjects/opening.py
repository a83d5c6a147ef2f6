"""From what a user names to its subject. Only this file asks which kind it is."""

import os
import re
from collections.abc import Callable
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import parse_number
from hcclcheck.generate import catalog
from hcclcheck.generate.builder import Algorithm
from hcclcheck.generate.user_code import names_a_file
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.readers.folders import scan_folder
from hcclcheck.record.folders import DATABASE_NAME
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.in_python import BuiltIn, Function, FunctionInFile
from hcclcheck.subjects.subject import Subject

# A function, a built-in's name, `file.py:function`, a C++ operator's folder or a compile_commands.json.
Named = Algorithm | str | os.PathLike[str]

# Those of two sides may be kept in one folder, under longer names.
_DATABASE = re.compile(r".*compile_commands.*\.json")
_CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".h", ".hpp")


def open_subject(
    algorithm: Named | None, settings: Settings | None = None, progress: Callable[[str], None] = lambda _: None
) -> Subject:
    """None stands for the default built-in algorithm. C++ is built here."""
    if algorithm is None:
        return BuiltIn(None)
    if callable(algorithm):
        return Function(algorithm)
    path = os.fspath(algorithm)
    if names_a_build(path):
        from hcclcheck.subjects.in_library import Library

        return Library(path, settings or Settings(), progress)
    # A built-in algorithm wins over a folder of its name. `./ring` names the folder.
    if os.path.isdir(path) and not (isinstance(algorithm, str) and catalog.is_built_in(path)):
        # Imported late, so that other algorithms do not pay for it.
        from hcclcheck.subjects.in_cpp import CppOperator

        return CppOperator(path, settings or Settings(), progress)
    if path.lower().endswith(_CPP_SUFFIXES):
        raise InputError("name the operator's folder, not one of its files", path)
    if names_a_file(path):
        return FunctionInFile(path)
    if os.sep in path and not os.path.exists(path):
        raise InputError("there is no such folder", path)
    return BuiltIn(path)


def names_a_build(path: str) -> bool:
    """Whether it is a compile_commands.json, or a folder with one. In an operator's folder, that is for an editor."""
    if os.path.isdir(path):
        return os.path.isfile(os.path.join(path, DATABASE_NAME)) and not os.path.isdir(os.path.join(path, "op_host"))
    return bool(_DATABASE.fullmatch(os.path.basename(path)))


def names_an_algorithm(path: str) -> bool:
    """For a command that takes traces too. A file or a folder of traces wins."""
    if names_a_build(path):
        return True
    if os.path.isdir(path):
        return scan_folder(path).is_operator
    if os.path.lexists(path):
        return path.lower().endswith(".py")
    return ".py:" in path.lower() or catalog.is_built_in(path)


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
