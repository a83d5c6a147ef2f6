"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from hcclcheck.model.errors import InputError


def refuse_overwriting(path: str, inputs: Iterable[str]) -> None:
    """Raise InputError if `path` is one of the command's own inputs, under any name. `-` is standard input."""
    for source in inputs:
        with suppress(OSError):
            target = os.stat(path)
            same = os.path.samestat(target, os.fstat(0) if source == "-" else os.stat(source))
            if same and stat.S_ISREG(target.st_mode):
                raise InputError("this is an input of the command; name another file to write", path)


@contextmanager
def atomic_text_file(path: str, inputs: Iterable[str] = ()) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` only if the block ends without an exception."""
    refuse_overwriting(path, inputs)
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe cannot be replaced, only written.
            with open(path, "w", encoding="utf-8", errors="replace", newline="\n") as file:
                yield file
            return
        target = os.path.realpath(path)
        draft = os.path.join(os.path.dirname(target), f".hcclcheck-{os.urandom(6).hex()}.tmp")
        try:
            with open(draft, "x", encoding="utf-8", errors="replace", newline="\n") as file:
                yield file
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(draft, target)
        finally:
            with suppress(OSError):
                os.unlink(draft)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror or error}", path) from None
