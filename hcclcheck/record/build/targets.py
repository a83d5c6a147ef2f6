"""Compiles and links the targets of a user's build, each into a shared library."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from hcclcheck.base.phrases import plural
from hcclcheck.record.build.cache import digest
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.database import Options, Target, is_toolkit_folder
from hcclcheck.record.build.flags import STACK_FLAGS, for_linking
from hcclcheck.record.build.operator import Progress
from hcclcheck.record.build.pieces import Batch, Piece, Texts
from hcclcheck.record.build.recipe import Compilation, Recipe
from hcclcheck.record.build.tools import words_of
from hcclcheck.record.folders import HEADER_FOLDERS, RUNTIME
from hcclcheck.record.settings import Settings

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


class TargetBuilder:
    def __init__(
        self,
        *,
        compiler: Compiler,
        pool: ThreadPoolExecutor,
        texts: Texts,
        flags: Sequence[str],
        settings: Settings,
        root: Path,
        progress: Progress,
    ) -> None:
        self._compiler, self._pool, self._texts = compiler, pool, texts
        self.recipe = Recipe()
        self._flags, self._settings, self._root, self._progress = flags, settings, root, progress

    def build(self, targets: Sequence[Target]) -> list[BuiltTarget]:
        """Raises UserCodeError at the first file that does not compile."""
        pieces: list[list[Piece]] = [[] for _ in targets]
        jobs: list[tuple[int, Batch, list[Path]]] = []
        for number, target in enumerate(targets):
            for batch in self._batches(target):
                kept, groups = batch.plan()
                pieces[number] += self._noted(kept, batch)
                jobs += [(number, batch, group) for group in groups]
        futures = {self._pool.submit(batch.compile, group): (number, batch, group) for number, batch, group in jobs}
        estimate = _Estimate([source for _, _, group in jobs for source in group], self._texts)
        try:
            if jobs:
                self._progress(estimate.after([]))
            for future in as_completed(futures):
                number, batch, group = futures[future]
                pieces[number] += self._noted(future.result(), batch)
                self._progress(estimate.after(group))
        finally:
            for future in futures:
                future.cancel()
        return list(self._pool.map(self._link, targets, pieces))

    def _noted(self, pieces: list[Piece], batch: Batch) -> list[Piece]:
        for piece in pieces:
            self.recipe.objects[piece.path] = Compilation(piece.sources, batch.flags, piece.files)
        return pieces

    def _batches(self, target: Target) -> list[Batch]:
        by_options: dict[Options, list[Path]] = defaultdict(list)
        for source, options in target.sources.items():
            by_options[options].append(source)
        return [
            Batch(self._compiler, self._texts, self._flags_for(options), sources)
            for options, sources in by_options.items()
        ]

    def _flags_for(self, options: Options) -> list[str]:
        """The toolkit's folders come after ours, so they give only the headers that we lack."""
        toolkit = [folder for folder in options.folders if is_toolkit_folder(folder, self._root)]
        own = [folder for folder in options.folders if folder not in toolkit]
        ahead = [*map(os.path.abspath, self._settings.includes), *own]
        return [
            *self._flags,
            "-w",
            *options.words,
            *(f"-D{define}" for define in self._settings.defines),
            *words_of("CXXFLAGS"),
            *(f"-I{folder}" for folder in (*ahead, *_OUR_FOLDERS)),
            *(f"-idirafter{folder}" for folder in toolkit),
            *STACK_FLAGS,
        ]

    def _link(self, target: Target, pieces: Sequence[Piece]) -> BuiltTarget:
        cache = self._compiler.cache
        listed = f"{{ {'; '.join(_REPLACEABLE)}; }};\n"
        replaceable = cache.get(f"{digest(listed)}.list", lambda draft: draft.write_text(listed))
        command = [
            "-shared",
            f"-Wl,--dynamic-list={replaceable}",
            # So the targets of a side share their static variables.
            "-Wl,--dynamic-list-data",
            "-Wl,--wrap=dlopen,--wrap=dlsym",
            *(str(piece.path) for piece in sorted(pieces, key=lambda piece: piece.sources[0])),
            *for_linking(words_of("CXXFLAGS")),
        ]
        name = f"{digest(self._compiler.identity, command)}-target.so"
        path = cache.get(name, lambda draft: self._compiler.run([*command, "-o", draft]))
        self.recipe.links[path] = command
        return BuiltTarget(target, path, {file for piece in pieces for file in piece.files})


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
