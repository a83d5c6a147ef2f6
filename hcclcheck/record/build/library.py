"""From a user's compile_commands.json to the libraries of both sides, and the recorder that runs them."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from hcclcheck.base.errors import InputError, InputWarning, UserCodeError
from hcclcheck.base.workers import processors
from hcclcheck.record.build.cache import digest
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.database import Target
from hcclcheck.record.build.flags import STACK_FLAGS, abi_flags, choose_flags
from hcclcheck.record.build.hooks import RECORDERS_SYMBOLS, has_registry, hooks_source
from hcclcheck.record.build.operator import Operator, Progress, as_written, functions_among
from hcclcheck.record.build.pieces import Texts
from hcclcheck.record.build.project import DEVICE_LIBRARY, HOST_LIBRARY, VECTOR_LIBRARY, Project
from hcclcheck.record.build.recipe import Recipe
from hcclcheck.record.build.roles import config_names, find_roles
from hcclcheck.record.build.stand_in import build_recorder, toolkit_home
from hcclcheck.record.build.symbols import symbols_of
from hcclcheck.record.build.targets import BuiltTarget, TargetBuilder
from hcclcheck.record.build.tools import demangled
from hcclcheck.record.build.vector import binary_names, build_vector_library
from hcclcheck.record.build.vector_commands import find_kernel_units
from hcclcheck.record.folders import RUNTIME
from hcclcheck.record.settings import Settings

# The checks for undefined behaviour would make a larger build take several times as long.
MOST_FILES_WITH_CHECKS = 50


def build_library(path: str, settings: Settings, progress: Progress = lambda _: None) -> Operator:
    """`path` is a compile_commands.json or its folder. Raises InputError, and its subclass UserCodeError."""
    for include in settings.includes:
        if not os.path.isdir(include):
            raise InputError("-I names a folder that is not there", include)
    texts = Texts()
    roles = find_roles(path, settings, texts)
    mains = {HOST_LIBRARY: roles.host} | ({DEVICE_LIBRARY: roles.device} if roles.device else {})
    sources = [source for target in mains.values() for source in target.sources]
    root = Path(os.path.commonpath([source.parent for source in sources]))
    project = Project(path, root, [], checks_behaviour=len(sources) <= MOST_FILES_WITH_CHECKS, counts_lines=False)
    compiler = Compiler(lambda text: as_written(text, path, root))
    compiler.cache.drop_unused()
    with ThreadPoolExecutor(processors()) as pool:
        try:
            flags = choose_flags(compiler, project)
            builder = TargetBuilder(
                compiler=compiler, pool=pool, texts=texts, flags=flags.operator, settings=settings, root=root,
                progress=progress,
            )  # fmt: skip
            sides = [
                _Side(name, built, compiler, texts)
                for name, built in zip(mains, builder.build(list(mains.values())), strict=True)
            ]
            for side in sides:
                side.add_needed(roles.others, builder)
            left_out = _add_unasked(sides, roles.others, builder)
            libraries = [library for side in sides for library in side.libraries(builder.recipe)]
            wants_kernels = "AIV" in settings.engines or not settings.engines
            binaries = binary_names(built.path for built in sides[0].targets) if wants_kernels else []
            units = find_kernel_units(roles.databases, root, settings, binaries) if binaries else []
            kernel_files: list[str] = []
            warnings = list(flags.warnings)
            if units:
                progress("building the AIV kernels")
                try:
                    vector = build_vector_library(
                        units, compiler=compiler, flags=flags.operator, soc=settings.soc, pool=pool
                    )
                    libraries.append((VECTOR_LIBRARY, vector.path))
                    vector.add_to(builder.recipe)
                    kernel_files = [file for kernels in vector.kernels for file in kernels.compiled.files]
                except UserCodeError as error:
                    warnings.append(InputWarning(f"the AIV kernels are left out: {error}", path))
            recorder = build_recorder(compiler, flags.recorder, pool, progress)
        finally:
            compiler.tools.stop()
            pool.shutdown(cancel_futures=True)
    no_kernels = InputError(
        "it loads an AICPU kernel, but no target defines one; name the kernel's compile_commands.json too", path
    )
    used = [built for side in sides for built in side.targets]
    return Operator(
        folder=path,
        root=root,
        settings=settings,
        recorder=recorder,
        toolkit_home=toolkit_home(compiler.cache, config_names(roles.host, texts), binaries if units else ()),
        libraries=tuple(libraries),
        failures={} if roles.device else {DEVICE_LIBRARY: no_kernels},
        functions=functions_among(sides[0].entry_candidates(settings)),
        files=frozenset(
            map(os.path.abspath, (*roles.databases, *kernel_files, *(file for built in used for file in built.files)))
        ),
        warnings=(*warnings, *_omissions([built.target for built in used], left_out)),
        recipe=builder.recipe,
        target=roles.host.name,
        has_registry=has_registry(sides[0].hooks),
        checks_behaviour=project.checks_behaviour,
        counts_lines=project.counts_lines,
    )


class _Side:
    """The targets that are loaded together: that of the entries or of the kernels, and those that it works with."""

    def __init__(self, name: str, main: BuiltTarget, compiler: Compiler, texts: Texts) -> None:
        self.name, self.targets, self.hooks = name, [main], ""
        self._compiler, self._texts = compiler, texts
        self._symbols = [symbols_of(main.path, compiler.cache)]

    def add(self, built: BuiltTarget) -> None:
        self.targets.append(built)
        self._symbols.append(symbols_of(built.path, self._compiler.cache))

    def has(self, target: Target) -> bool:
        return any(built.target is target for built in self.targets)

    def likeness(self, target: Target) -> tuple[bool, int]:
        """A file that is built for both sides has other macros on each."""
        main = self.targets[0].target
        return target.database == main.database, -len(_macros(target) ^ _macros(main))

    def add_needed(self, candidates: Sequence[Target], builder: TargetBuilder) -> None:
        """Only a target whose text has a missing name is built, as others may need much more of the toolkit."""
        untried = list(candidates)
        while untried and (missing := self._missing()):
            names = {name.rpartition("::")[2].encode() for name in demangled(sorted(missing), "--no-params")}
            hopeful = [target for target in untried if any(self._may_define(file, names) for file in target.sources)]
            if not hopeful:
                return
            target = max(hopeful, key=self.likeness)
            untried = [other for other in untried if other is not target]
            (built,) = builder.build([target])
            if not missing.isdisjoint(symbols_of(built.path, self._compiler.cache).defined):
                self.add(built)

    def is_used_by(self, built: BuiltTarget) -> bool:
        needed = symbols_of(built.path, self._compiler.cache).needed - RECORDERS_SYMBOLS
        return any(not needed.isdisjoint(symbols.defined) for symbols in self._symbols)

    def entry_candidates(self, settings: Settings) -> list[str]:
        words = ("Hccl", *settings.entries)
        plain = re.compile(rf"(?!_Z)|_Z[0-9]+(?:{'|'.join(map(re.escape, words))})")
        return sorted(filter(plain.match, self._symbols[0].defined - self._symbols[0].weak))

    def libraries(self, recipe: Recipe) -> list[tuple[str, Path]]:
        """First the one to load, which has the hooks and brings in the targets."""
        compiler = self._compiler
        self.hooks = hooks_source(self._symbols)
        headers = [path.read_bytes() for path in sorted((RUNTIME / "include" / "stand_in").glob("library_*"))]
        flags = ["-std=c++17", "-w", *abi_flags([*sorted(_macros(self.targets[0].target)), *compiler.user_flags])]
        flags += [*STACK_FLAGS, "-shared", "-Wl,-z,lazy,--no-as-needed", *(str(built.path) for built in self.targets)]

        source = compiler.cache.file_with(self.hooks, "-hooks.cc")
        command = [str(source), f"-I{RUNTIME / 'include'}", *flags, "-ldl"]
        name = f"{digest(compiler.identity, self.hooks, headers, flags)}-{self.name}.so"
        loader = compiler.output(name, command)
        recipe.links[loader] = command
        return [(self.name, loader), *((f"{self.name}: {built.target.name}", built.path) for built in self.targets)]

    def _missing(self) -> set[str]:
        missing = {name for symbols in self._symbols for name in symbols.needed} - RECORDERS_SYMBOLS
        return {name for name in missing if not any(name in symbols.defined for symbols in self._symbols)}

    def _may_define(self, source: Path, names: set[bytes]) -> bool:
        """A definition starts near the start of its line, and a call is indented."""
        heads = re.findall(
            rb"^(?: {0,4}\w[^\n(=]*?)?(\w+)\s*(?:\([^;{}]*\)[^;{}]*\{|=)", self._texts[source], re.MULTILINE
        )
        return not names.isdisjoint(heads)


def _add_unasked(sides: Sequence[_Side], candidates: Sequence[Target], builder: TargetBuilder) -> list[Target]:
    """Nothing calls an object library whose algorithms register themselves. Returns the targets that are left out."""
    left_out = []
    for target in (target for target in candidates if not any(side.has(target) for side in sides)):
        side = max(sides, key=lambda side: side.likeness(target))
        if not target.is_shared and target.sources.keys() != side.targets[0].target.sources.keys():
            with suppress(UserCodeError):
                (built,) = builder.build([target])
                if side.is_used_by(built):
                    side.add(built)
                    continue
        left_out.append(target)
    return left_out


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
