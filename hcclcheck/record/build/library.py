"""From a user's compile_commands.json to the libraries of both sides, and the recorder that runs them."""

import os
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from hcclcheck.base.errors import InputError, InputWarning, UserCodeError
from hcclcheck.base.workers import processors
from hcclcheck.record.build.cache import digest
from hcclcheck.record.build.database import Target
from hcclcheck.record.build.flags import STACK_FLAGS, abi_flags
from hcclcheck.record.build.hooks import RECORDERS_SYMBOLS, has_registry, hooks_source
from hcclcheck.record.build.operator import Build, Operator, Progress
from hcclcheck.record.build.pieces import Texts
from hcclcheck.record.build.project import DEVICE_LIBRARY, HOST_LIBRARY, Project
from hcclcheck.record.build.roles import config_names, find_roles
from hcclcheck.record.build.targets import BuiltTarget, build_targets
from hcclcheck.record.build.tools import demangled
from hcclcheck.record.build.vector import add_vector_library, binary_names
from hcclcheck.record.build.vector_commands import find_kernel_units
from hcclcheck.record.folders import RUNTIME
from hcclcheck.record.settings import Settings

# The checks for undefined behaviour would make a larger build take several times as long.
MOST_FILES_WITH_CHECKS = 50


def build_library(path: str, settings: Settings, progress: Progress = lambda _: None) -> Operator:
    """`path` is a compile_commands.json or its folder. Raises InputError, and its subclass UserCodeError."""
    texts = Texts()
    roles = find_roles(path, settings, texts)
    mains = {HOST_LIBRARY: roles.host} | ({DEVICE_LIBRARY: roles.device} if roles.device else {})
    sources = [source for target in mains.values() for source in target.sources]
    root = Path(os.path.commonpath([source.parent for source in sources]))
    has_checks = len(sources) <= MOST_FILES_WITH_CHECKS
    project = Project(path, root, [], config_names(roles.host, texts), checks_behaviour=has_checks, counts_lines=False)
    with closing(Build(project, settings, progress, workers=processors())) as build:
        sides = [_Side(build, texts, main) for main in build_targets(build, list(mains.values()), texts)]
        for side in sides:
            side.add_needed(roles.others)
        left_out = _add_unasked(sides, roles.others)
        for name, side in zip(mains, sides, strict=True):
            side.add_libraries(name)
        if roles.device is None:
            message = "it loads an AICPU kernel, but no target defines one; name the kernel's compile_commands.json too"
            build.failures[DEVICE_LIBRARY] = InputError(message, path)
        host = sides[0]
        binaries = _add_vector_kernels(build, host, roles.databases)
        build.files.update(roles.databases)
        build.warnings += _omissions([built.target for side in sides for built in side.targets], left_out)
        operator = build.finish(host.entry_candidates(), binaries)
    return replace(operator, target=roles.host.name, has_registry=has_registry(host.hooks))


class _Side:
    """The targets that are loaded together: that of the entries or of the kernels, and those that it works with."""

    def __init__(self, build: Build, texts: Texts, main: BuiltTarget) -> None:
        self._build, self._texts, self.main = build, texts, main
        self.targets = [main]
        self.hooks = ""  # their source, once `add_libraries` has written it

    def has(self, target: Target) -> bool:
        return any(built.target is target for built in self.targets)

    def likeness(self, target: Target) -> tuple[bool, int]:
        """A file that is built for both sides has other macros on each."""
        main = self.main.target
        return target.database == main.database, -len(_macros(target) ^ _macros(main))

    def add_needed(self, candidates: Sequence[Target]) -> None:
        """Only a target whose text has a missing name is built, as others may need much more of the toolkit."""
        untried = list(candidates)
        while untried and (missing := self._missing()):
            names = {name.rpartition("::")[2].encode() for name in demangled(sorted(missing), "--no-params")}
            hopeful = [target for target in untried if any(self._may_define(file, names) for file in target.sources)]
            if not hopeful:
                return
            target = max(hopeful, key=self.likeness)
            untried = [other for other in untried if other is not target]
            (built,) = build_targets(self._build, [target], self._texts)
            if not missing.isdisjoint(built.symbols.defined):
                self.targets.append(built)

    def add_user(self, target: Target) -> None:
        """Adds the target if it builds, and uses something that this side defines."""
        with suppress(UserCodeError):
            (built,) = build_targets(self._build, [target], self._texts)
            needed = built.symbols.needed - RECORDERS_SYMBOLS
            if any(not needed.isdisjoint(member.symbols.defined) for member in self.targets):
                self.targets.append(built)

    def entry_candidates(self) -> list[str]:
        words = ("Hccl", *self._build.settings.entries)
        plain = re.compile(rf"(?!_Z)|_Z[0-9]+(?:{'|'.join(map(re.escape, words))})")
        return list(filter(plain.match, self.main.symbols.defined - self.main.symbols.weak))

    def add_libraries(self, name: str) -> None:
        """Gives the build the library to load, which has the hooks and brings in the targets, and then those."""
        build, compiler = self._build, self._build.compiler
        self.hooks = hooks_source([built.symbols for built in self.targets])
        headers = [path.read_bytes() for path in sorted((RUNTIME / "include" / "stand_in").glob("library_*"))]
        flags = ["-std=c++17", "-w", *abi_flags([*sorted(_macros(self.main.target)), *compiler.user_flags])]
        flags += [*STACK_FLAGS, "-shared", "-Wl,-z,lazy,--no-as-needed", *(str(built.path) for built in self.targets)]

        source = compiler.cache.file_with(self.hooks, "-hooks.cc")
        command = [str(source), f"-I{RUNTIME / 'include'}", *flags, "-ldl"]
        loader = compiler.output(f"{digest(compiler.identity, self.hooks, headers, flags)}-{name}.so", command)
        build.recipe.links[loader] = command
        build.libraries += [(name, loader), *((f"{name}: {built.target.name}", built.path) for built in self.targets)]
        build.files.update(file for built in self.targets for file in built.files)

    def _missing(self) -> set[str]:
        needed = {name for built in self.targets for name in built.symbols.needed} - RECORDERS_SYMBOLS
        return {name for name in needed if not any(name in built.symbols.defined for built in self.targets)}

    def _may_define(self, source: Path, names: set[bytes]) -> bool:
        """A definition starts near the start of its line, and a call is indented."""
        heads = re.findall(
            rb"^(?: {0,4}\w[^\n(=]*?)?(\w+)\s*(?:\([^;{}]*\)[^;{}]*\{|=)", self._texts[source], re.MULTILINE
        )
        return not names.isdisjoint(heads)


def _add_unasked(sides: Sequence[_Side], candidates: Sequence[Target]) -> list[Target]:
    """Nothing calls an object library whose algorithms register themselves. Returns the targets that are left out."""
    left_out = []
    for target in (target for target in candidates if not any(side.has(target) for side in sides)):
        side = max(sides, key=lambda side: side.likeness(target))
        if not target.is_shared and target.sources.keys() != side.main.target.sources.keys():
            side.add_user(target)
        if not side.has(target):
            left_out.append(target)
    return left_out


def _add_vector_kernels(build: Build, host: _Side, databases: Sequence[str]) -> list[str]:
    """Returns the binaries that the host may open, or none if the build has no commands for them."""
    if build.settings.engines and "AIV" not in build.settings.engines:
        return []
    binaries = binary_names(built.path for built in host.targets)
    units = find_kernel_units(databases, build.project.root, build.settings, binaries) if binaries else []
    if not units:
        return []
    try:
        add_vector_library(build, units)
    except UserCodeError as error:
        build.warnings.append(InputWarning(f"the AIV kernels are left out: {error}", build.project.folder))
    return binaries


def _macros(target: Target) -> set[str]:
    return {word for options in target.sources.values() for word in options.words if not word.endswith("_EXPORTS")}


def _omissions(used: Sequence[Target], left_out: Sequence[Target]) -> list[InputWarning]:
    warnings = [
        InputWarning(f"the target {target.name} is left out, as no entry or kernel uses it", target.database)
        for target in left_out
    ]
    for target in used:
        if names := [file.name for file in target.other_files]:
            message = f"the target {target.name} is built without {', '.join(names)}, as only C++ is compiled"
            warnings.append(InputWarning(message, target.database))
    return warnings
