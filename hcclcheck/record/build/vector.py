"""Builds AIV kernels as plain C++, into one library with the simulated cores that run them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.record.build.cache import Cache
from hcclcheck.record.build.compiler import Compiled, Compiler
from hcclcheck.record.build.flags import STACK_FLAGS, abi_flags
from hcclcheck.record.build.operator import Build
from hcclcheck.record.build.project import VECTOR_LIBRARY, Unit
from hcclcheck.record.build.recipe import Compilation
from hcclcheck.record.folders import HEADER_FOLDERS, RUNTIME, VECTOR_RUNTIME

_CALLERS = VECTOR_RUNTIME / "kernel_callers.h"
HOST_FLAGS = ("-include", str(RUNTIME / "include" / "stand_in" / "acl_for_vector_cores.h"))

_ARCHITECTURES = {"Ascend950": ("-D__CCE_AICORE__=310", "-D__DAV_C310__")}
_OLDER_ARCHITECTURE = ("-D__CCE_AICORE__=220", "-D__DAV_C220__")
# The compiler then calls the core before each access through a pointer, so none in device memory goes unseen.
_HOOKS = ("-fno-sanitize=address,leak", "-fsanitize=kernel-address", "-fsanitize-recover=kernel-address")
_HOOK_OPTIONS = ("asan-instrumentation-with-call-threshold=0", "asan-stack=0", "asan-globals=0")
_TOKEN = re.compile(
    r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'"""
    r"|\bnamespace\s*(?P<namespace>[\w:]*)\s*\{|(?P<open>\{)|(?P<close>\})|(?P<launch>(?<!operator)<<<)"
    r"|(?P<template>\btemplate\s*<[^;{}]*?)?__attribute__\(\(used, used\)\)"
    r"[^;{}]*?\b(?P<kernel>\w+)\s*\((?!\()[^;{}]*(?=\{)"
)
_LINE_MARK = re.compile(r"^#.*", re.MULTILINE)
_BINARY_NAME = re.compile(rb"(?<=\0)(?:\./|/)?((?:[\w-]+/)*[\w-][\w.-]*\.o)(?=\0)")


def add_vector_library(build: Build, units: Sequence[Unit]) -> list[InputWarning]:
    """Returns the compiler's warnings. Raises InputError, and its subclass UserCodeError."""
    build.progress("building the AIV kernels")
    compiling = [build.pool.submit(_compile_kernels, build, unit) for unit in units]
    cores = build.pool.submit(_compile_cores, build.compiler)
    kernels = [future.result() for future in compiling]
    warnings = build.add_library(VECTOR_LIBRARY, [*(compiled for compiled, _ in kernels), cores.result()])
    # Only now, since a library's build goes on without kernels that fail.
    build.recipe.objects |= {compiled.path: made_from for compiled, made_from in kernels}
    return warnings


def binary_names(libraries: Iterable[Path]) -> list[str]:
    """The .o files that the host may open, as paths under the toolkit's home. That is its working folder too."""
    cache = Cache()

    def names_in(library: Path) -> list[str]:
        return list(map(os.fsdecode, _BINARY_NAME.findall(library.read_bytes())))

    # A built library has a new name whenever it changes.
    names = {name for path in libraries for name in cache.value(f"{path.name}-binaries", partial(names_in, path))}
    return sorted(names | {f"lib64/{name}" for name in names})


def _compile_cores(compiler: Compiler) -> Compiled:
    abi = abi_flags(compiler.user_flags)
    stack = ["-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-stack-clash-protection"]
    flags = ["-std=c++17", "-w", "-O2", "-fPIC", "-fvisibility=hidden", *stack, *abi, f"-I{RUNTIME / 'include'}"]
    return compiler.compile(VECTOR_RUNTIME / "cores.cc", flags)


def _compile_kernels(build: Build, unit: Unit) -> tuple[Compiled, Compilation]:
    compiler = build.compiler
    if compiler.is_clang:
        hooks = [word for option in _HOOK_OPTIONS for word in ("-mllvm", f"-{option}")]
    else:
        # On a device each file is a binary of its own, so two may have different classes of one name.
        hooks = [*(f"--param={option}" for option in _HOOK_OPTIONS), "-fno-weak"]
    folders = [f"-I{folder}" for folder in (VECTOR_RUNTIME / "include", *HEADER_FOLDERS)]
    chip = _ARCHITECTURES.get(build.settings.soc, _OLDER_ARCHITECTURE)
    flags = [*build.flags.operator, *chip, *unit.flags, *compiler.user_flags, *folders, *STACK_FLAGS, *_HOOKS, *hooks]
    flags += ["-include", str(VECTOR_RUNTIME / "include" / "kernel_types.h")]
    flags.append(f"-DHCCLCHECK_KERNELS={_listed_kernels(unit.source, compiler, flags)}")
    compiled = compiler.compile(_CALLERS, [*flags, "-include", unit.source])
    return compiled, Compilation([unit.source], flags, compiled.files, last_flags=_HOOKS, ending=[_CALLERS])


def _listed_kernels(source: Path, compiler: Compiler, flags: Sequence[str]) -> str:
    """A call of the macro HCCLCHECK_KERNEL for each kernel of the source."""

    def list_file(preprocessed: bytes) -> Path:
        kernels = _kernels_in(preprocessed.decode(errors="replace"), source)
        listed = "".join(f"HCCLCHECK_KERNEL({name},{qualified})" for name, qualified in kernels)
        return compiler.cache.file_with(listed, "-kernels.txt")

    return compiler.from_preprocessed("kernels", [*flags, "-x", "c++", source], list_file).path.read_text()


def _kernels_in(preprocessed: str, source: Path) -> Iterator[tuple[str, str]]:
    """The name of each __global__ function that is no template, and that name with its namespaces."""
    scopes: list[str] = []
    for token in _TOKEN.finditer(_LINE_MARK.sub("", preprocessed)):
        if token["launch"]:
            message = "a launch with <<<...>>> is not C++; launch from the host with aclrtLaunchKernelWithHostArgs"
            raise InputError(message, str(source))
        if token["namespace"] is not None or token["open"]:
            scopes.append(token["namespace"] or "")
        elif token["close"]:
            del scopes[-1:]
        elif token["kernel"] and not token["template"]:
            yield token["kernel"], "::".join(["", *filter(None, scopes), token["kernel"]])
