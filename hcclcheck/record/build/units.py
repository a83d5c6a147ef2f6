"""Builds a `Project` unit by unit: one object for each source, and from those its libraries."""

import os
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace

from hcclcheck.base.errors import InputWarning, UserCodeError
from hcclcheck.base.workers import processors
from hcclcheck.record.build.compiler import Compiled
from hcclcheck.record.build.flags import STACK_FLAGS
from hcclcheck.record.build.operator import Build, Operator, Progress, as_written
from hcclcheck.record.build.project import HOST_LIBRARY, Project, Unit
from hcclcheck.record.build.recipe import Compilation
from hcclcheck.record.build.symbols import symbols_of
from hcclcheck.record.build.vector import add_vector_library, binary_names
from hcclcheck.record.folders import HEADER_FOLDERS, is_users
from hcclcheck.record.settings import Settings

_MOST_COMPILERS = 8


def build_project(project: Project, settings: Settings, progress: Progress = lambda _: None) -> Operator:
    """Raises InputError, and its subclass UserCodeError if the operator does not compile or link."""
    with closing(Build(project, settings, progress, workers=min(_MOST_COMPILERS, processors()))) as build:
        warnings = _add_libraries(build)
        host = dict(build.libraries)[HOST_LIBRARY]
        binaries: list[str] = []
        if project.vector_units:
            warnings += add_vector_library(build, project.vector_units)
            binaries = binary_names([host])
        build.warnings += _about_users_files(warnings, project)
        operator = build.finish(symbols_of(host, build.compiler.cache).defined, binaries)
    return replace(operator, opens_binaries=bool(binaries))


def _add_libraries(build: Build) -> list[InputWarning]:
    """Returns the compiler's warnings, and one for each spare unit that is left out."""
    libraries = build.project.libraries
    units = dict.fromkeys(unit for library in libraries for unit in (*library.units, *library.spare_units))
    compiling = {unit: build.pool.submit(_compile, build, unit) for unit in units}
    build.files.update(str(unit.source) for unit in units)
    warnings: list[InputWarning] = []
    for library in libraries:
        try:
            objects = [compiling[unit].result() for unit in library.units]
            spares = [compiling[unit].result() for unit in library.spare_units if not _error_of(compiling[unit])]
            warnings += build.add_library(library.name, objects, spares, library.needs)
        except UserCodeError as error:
            if not library.is_optional:
                raise
            build.failures[library.name] = error.with_traceback(None)
    for unit in dict.fromkeys(unit for library in libraries for unit in library.spare_units):
        source = str(unit.source)
        if failure := _error_of(compiling[unit]):
            warnings.append(InputWarning(f"it is left out: {failure}", source))
        # A library holds the names of its sources, for its stacks.
        elif not any(os.fsencode(source) in path.read_bytes() for _, path in build.libraries):
            warnings.append(InputWarning("it is left out, as the operator uses nothing of it", source))
    return warnings


def _compile(build: Build, unit: Unit) -> Compiled:
    build.progress(f"building {unit.source.name}")
    # The operator's folders come before ours, as "hccl.h" may be its own.
    ours = [f"-I{folder}" for folder in HEADER_FOLDERS]
    flags = [*build.flags.operator, *unit.flags, *build.compiler.user_flags, *ours, *STACK_FLAGS]
    compiled = build.compiler.compile(unit.source, flags)
    build.recipe.objects[compiled.path] = Compilation([unit.source], flags, compiled.files)
    return compiled


def _error_of(compiling: Future[Compiled]) -> UserCodeError | None:
    try:
        compiling.result()
    except UserCodeError as error:
        return error
    return None


def _about_users_files(warnings: Iterable[InputWarning], project: Project) -> list[InputWarning]:
    """Each once, with its file as the user spelt it."""
    shown = []
    for warning in warnings:
        path = os.path.normpath(warning.file or "")
        if is_users(path, project.root):
            shown.append(warning._replace(file=as_written(path, project.folder, project.root)))
    return list(dict.fromkeys(shown))
