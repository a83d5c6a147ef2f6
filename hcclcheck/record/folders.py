"""Where the stand-in's headers lie, and where built files are kept."""

import os
from pathlib import Path

RUNTIME = Path(__file__).parent / "runtime"
DATABASE_NAME = "compile_commands.json"
# The simulated vector cores. They are built with AIV kernels, and are no part of the recorder.
VECTOR_RUNTIME = RUNTIME / "aiv"
HEADER_FOLDERS = [RUNTIME / "include" / name for name in ("", "hccl", "hcomm", "hcomm/ccu")]


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME", "")
    return Path(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "hcclcheck").absolute()
