"""Builds what stands in for the toolkit: the recorder, and the toolkit's home folder."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hcclcheck.record.build.cache import Cache, digest
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.tools import words_of
from hcclcheck.record.calls import stubs

RUNTIME = Path(__file__).parents[1] / "runtime"
HEADER_FOLDERS = [RUNTIME / "include" / name for name in ("", "hccl", "hcomm", "hcomm/ccu")]
# They follow the user's flags: a stack needs every frame, and a line for each.
STACK_FLAGS = ("-O0", "-fno-inline", "-fPIC", "-fasynchronous-unwind-tables")
_KERNEL_CONFIGS = Path("opp/vendors/cust/aicpu/config")


def build_recorder(compiler: Compiler, pool: ThreadPoolExecutor, progress: Callable[[str], None]) -> Path:
    cache = compiler.cache
    files = sorted(path for path in RUNTIME.rglob("*") if path.is_file())
    # The standard library's classes have to be laid out as they are in the operator.
    abi = [flag for flag in words_of("CXXFLAGS") if flag.startswith(("-D_GLIBCXX", "-stdlib"))]
    flags = ["-std=c++17", "-w", *abi, *STACK_FLAGS, f"-I{RUNTIME}"]
    key = digest(compiler.identity, abi, stubs(), *(path.read_bytes() for path in files))

    def compiled(source: Path) -> Path:
        progress("building the recorder, which is needed only once")
        return cache.get(f"{digest(key, source)}.o", lambda draft: compiler.run([*flags, "-c", source, "-o", draft]))

    def link(draft: Path) -> None:
        unknown_calls = cache.get(f"{key}-stubs.cc", lambda path: path.write_text(stubs()))
        objects = pool.map(compiled, [unknown_calls, *(path for path in files if path.suffix == ".cc")])
        compiler.run([*objects, *abi, "-rdynamic", "-ldl", "-pthread", "-o", draft])

    return cache.get(f"{key}-recorder", link)


def toolkit_home(cache: Cache, config_names: Iterable[str]) -> Path:
    """Operators look for their kernel's .json file there. None reads it."""
    names = sorted({"aicpu_kernel.json", *config_names})

    def make(draft: Path) -> None:
        (draft / _KERNEL_CONFIGS).mkdir(parents=True)
        for name in names:
            (draft / _KERNEL_CONFIGS / name).touch()

    return cache.get(f"{digest(names)}-home", make)
