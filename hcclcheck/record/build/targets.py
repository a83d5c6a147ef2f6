"""Compiles and links the targets of a user's build, each into a shared library."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hcclcheck.base.phrases import plural
from hcclcheck.record.build.database import Options, Target, is_toolkit_folder
from hcclcheck.record.build.flags import STACK_FLAGS, for_linking
from hcclcheck.record.build.operator import Build
from hcclcheck.record.build.pieces import Batch, Piece, Texts
from hcclcheck.record.build.symbols import Symbols, symbols_of
from hcclcheck.record.folders import HEADER_FOLDERS, RUNTIME

# The toolkit's own build puts this folder on the path too.
_OUR_FOLDERS = (*HEADER_FOLDERS, RUNTIME / "include" / "acl")
# The recorder and the hooks take the place of these, though the library defines them. Other calls are bound at once.
_REPLACEABLE = (
    "Hccl*", "Hcomm*", "Ccu*", "_Ccu*", "acl*", "Dlog*", "dlog*",
    "*8RegisterE*", "*GetAlgExec*", "*Selector*3RunE*", "*AicpuReduce*",
)  # fmt: skip
_TOLD_AFTER_SECONDS = 5


class BuiltTarget(NamedTuple):
    target: Target
    path: Path
    files: set[str]  # all that went into it
    symbols: Symbols


def build_targets(build: Build, targets: Sequence[Target], texts: Texts) -> list[BuiltTarget]:
    """Raises UserCodeError at the first file that does not compile."""
    pieces: list[list[Piece]] = [[] for _ in targets]
    jobs: list[tuple[int, Batch, list[Path]]] = []
    for number, target in enumerate(targets):
        for batch in _batches(build, target, texts):
            kept, groups = batch.plan()
            pieces[number] += kept
            jobs += [(number, batch, group) for group in groups]
    futures = {build.pool.submit(batch.compile, group): (number, group) for number, batch, group in jobs}
    estimate = _Estimate([source for _, _, group in jobs for source in group], texts)
    try:
        if jobs:
            build.progress(estimate.after([]))
        for future in as_completed(futures):
            number, group = futures[future]
            pieces[number] += future.result()
            build.progress(estimate.after(group))
    finally:
        for future in futures:
            future.cancel()
    build.recipe.objects |= {piece.path: piece.made_from for of_target in pieces for piece in of_target}
    return list(build.pool.map(partial(_link, build), targets, pieces))


def _batches(build: Build, target: Target, texts: Texts) -> list[Batch]:
    by_options: dict[Options, list[Path]] = defaultdict(list)
    for source, options in target.sources.items():
        by_options[options].append(source)
    return [Batch(build.compiler, texts, _flags(build, options), sources) for options, sources in by_options.items()]


def _flags(build: Build, options: Options) -> list[str]:
    """The toolkit's folders come after ours, so they give only the headers that we lack."""
    toolkit = [folder for folder in options.folders if is_toolkit_folder(folder, build.project.root)]
    users = [folder for folder in options.folders if folder not in toolkit]
    ahead = [*map(os.path.abspath, build.settings.includes), *users]
    return [
        *build.flags.operator,
        "-w",
        *options.words,
        *(f"-D{define}" for define in build.settings.defines),
        *build.compiler.user_flags,
        *(f"-I{folder}" for folder in (*ahead, *_OUR_FOLDERS)),
        *(f"-idirafter{folder}" for folder in toolkit),
        *STACK_FLAGS,
    ]


def _link(build: Build, target: Target, pieces: Sequence[Piece]) -> BuiltTarget:
    compiler = build.compiler
    replaceable = compiler.cache.file_with(f"{{ {'; '.join(_REPLACEABLE)}; }};\n", ".list")
    command = [
        "-shared",
        f"-Wl,--dynamic-list={replaceable}",
        # So the targets of a side share their static variables.
        "-Wl,--dynamic-list-data",
        "-Wl,--wrap=dlopen,--wrap=dlsym",
        *(str(piece.path) for piece in sorted(pieces, key=lambda piece: piece.made_from.sources[0])),
        *for_linking(compiler.user_flags),
    ]
    linked = compiler.link("target.so", command)
    build.recipe.links[linked.path] = command
    files = {*linked.files, *(file for piece in pieces for file in piece.made_from.files)}
    return BuiltTarget(target, linked.path, files, symbols_of(linked.path, compiler.cache))


class _Estimate:
    """The time that is left, from the bytes of source that are done."""

    def __init__(self, sources: Sequence[Path], texts: Texts) -> None:
        self._texts = texts
        self._files, self._bytes = len(sources), sum(len(texts[source]) for source in sources)
        self._done_files = self._done_bytes = 0
        self._start = time.monotonic()

    def after(self, sources: Sequence[Path]) -> str:
        self._done_files += len(sources)
        self._done_bytes += sum(len(self._texts[source]) for source in sources)
        text = f"built {self._done_files} of {plural(self._files, 'file')}"
        spent = time.monotonic() - self._start
        if spent < _TOLD_AFTER_SECONDS or not self._done_bytes:
            return text
        left = spent * (self._bytes - self._done_bytes) / self._done_bytes
        return f"{text}, about {left / 60:.0f} min left" if left > 90 else f"{text}, about {left:.0f} s left"
