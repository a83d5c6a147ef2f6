"""Where the stand-in's headers lie, which files are the user's, and where built files are kept."""

import os
import re
from pathlib import Path

RUNTIME = Path(__file__).parent / "runtime"
DATABASE_NAME = "compile_commands.json"
# The simulated vector cores. They are built with AIV kernels, and are no part of the recorder.
VECTOR_RUNTIME = RUNTIME / "aiv"
HEADER_FOLDERS = [RUNTIME / "include" / name for name in ("", "hccl", "hcomm", "hcomm/ccu")]
_NOT_THE_USERS = re.compile(rf"{re.escape(str(RUNTIME))}/|.*/include/c\+\+/|/usr/(?:include|lib)/")


def is_users(path: str, root: Path) -> bool:
    """Whether the file lies in the user's `root`, or else is neither ours nor the system's."""
    return Path(path).is_relative_to(root) or not _NOT_THE_USERS.match(path)


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME", "")
    return Path(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "hcclcheck").absolute()
