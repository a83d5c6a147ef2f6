"""Builds what stands in for the toolkit: the recorder, and the toolkit's home folder."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from hcclcheck.record.build.cache import Cache, digest
from hcclcheck.record.build.compiler import COMMON_HEADER, Compiler
from hcclcheck.record.build.flags import FRAME_FLAGS, abi_flags
from hcclcheck.record.build.tools import Word
from hcclcheck.record.calls import stubs
from hcclcheck.record.folders import RUNTIME, VECTOR_RUNTIME

# Every record, or every block of the operator's code, passes through these. The others build sooner at -O0.
_OPTIMISED = ("report.cc", "libraries.cc", "watch.cc")
# Most files of the recorder include these, so they are parsed once.
_COMMON_HEADERS = ("algorithm", "array", "deque", "functional", "istream", "map", "optional", "set", "string", "vector")
_KERNEL_CONFIGS = Path("opp/vendors/cust/aicpu/config")


def build_recorder(
    compiler: Compiler, checks: Sequence[str], pool: ThreadPoolExecutor, progress: Callable[[str], None]
) -> Path:
    cache = compiler.cache
    files = sorted(path for path in RUNTIME.rglob("*") if path.is_file() and VECTOR_RUNTIME not in path.parents)
    abi = abi_flags(compiler.user_flags)
    flags = ["-std=c++17", "-w", *abi, "-fPIC", *FRAME_FLAGS, f"-I{RUNTIME}"]
    key = digest(compiler.identity, flags, checks, _OPTIMISED, stubs(), *(path.read_bytes() for path in files))

    def compiled(source: Path, header: Path) -> Path:
        progress("building the recorder, which is needed only once")
        more: list[Word] = ["-O2"] if source.name in _OPTIMISED else [*checks, "-include", header]
        return compiler.output(f"{digest(key, source)}.o", [*flags, *more, "-c", source])

    def link(draft: Path) -> None:
        sources = [cache.file_with(stubs(), "-stubs.cc"), *(path for path in files if path.suffix == ".cc")]
        with cache.draft() as folder:
            compiler.precompile(_COMMON_HEADERS, [*flags, *checks], folder)
            objects = list(pool.map(partial(compiled, header=folder / COMMON_HEADER), sources))
        # At a random address, it could lie where AddressSanitizer wants its heap. Bound now, no rank binds it again.
        compiler.run([*objects, *abi, *checks, "-no-pie", "-Wl,-z,now", "-rdynamic", "-ldl", "-pthread", "-o", draft])

    return cache.get(f"{key}-recorder", link)


def toolkit_home(cache: Cache, config_names: Iterable[str], binary_names: Sequence[str]) -> Path:
    """Operators look for their kernel's .json or .o file there. None needs what is in it."""
    names = sorted({"aicpu_kernel.json", *config_names})

    def make(draft: Path) -> None:
        for name in names:
            path = draft / name if name.startswith("opp/") else draft / _KERNEL_CONFIGS / os.path.basename(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        for name in binary_names:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text("This stands for a binary of AIV kernels.\n")

    return cache.get(f"{digest(names, binary_names)}-home", make)
