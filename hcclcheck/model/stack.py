"""Where in a program a task was issued."""

import re
from typing import NamedTuple

from hcclcheck.base.errors import InputError

MAX_FRAMES = 64
_FRAME = re.compile(r"(.+?):([0-9]{1,9})(?::[0-9]+)?(?:\s+(.*))?")


class Frame(NamedTuple):
    """One call of a stack. `text` is that line of source, which is known only where the program was just run."""

    file: str
    line: int
    function: str = ""
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.function}".rstrip()


# The innermost frame comes first.
Stack = tuple[Frame, ...]


def line_text(raw: bytes) -> str:
    """A line of source, which Chinese editors often save as GBK."""
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("gb18030", errors="replace")


def parse_frame(text: str) -> Frame:
    """From `exec_op.cc:27 Push`. The function may be left out."""
    found = _FRAME.fullmatch(text.strip())
    if found is None:
        raise InputError(f"'{text[:80]}' is not FILE:LINE FUNCTION, as in 'exec_op.cc:27 Push'")
    return Frame(found[1], int(found[2]), found[3] or "")
