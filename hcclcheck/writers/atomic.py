"""Writing a file whole or not at all."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, TextIO

from hcclcheck.base.errors import InputError

_MOST_HELD_BYTES = 32 << 20


@contextmanager
def whole_output(path: str) -> Iterator[TextIO]:
    """As `atomic_text_file`, but `-` is standard output, which also gets all of the text or none."""
    if path != "-":
        with atomic_text_file(path) as file:
            yield file
        return
    import shutil
    import tempfile

    class Spool(tempfile.SpooledTemporaryFile):  # type: ignore[type-arg]
        # A text wrapper asks for these, which Python 3.10 lacks.
        readable = writable = seekable = staticmethod(lambda: True)

    with _write_errors("standard output"), Spool(_MOST_HELD_BYTES) as held:
        with _text_over(held, compressed=False) as file:
            yield file
        held.seek(0)
        sys.stdout.flush()
        shutil.copyfileobj(held, sys.stdout.buffer)
        sys.stdout.buffer.flush()


@contextmanager
def atomic_text_file(path: str) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` only if the block ends without an exception.

    It is compressed if its name ends in `.gz`.
    """
    with _write_errors(path), _replacing(path) as raw, _text_over(raw, path.lower().endswith(".gz")) as file:
        yield file


@contextmanager
def atomic_binary_file(path: str) -> Iterator[IO[bytes]]:
    with _write_errors(path), _replacing(path) as raw:
        yield raw


@contextmanager
def _write_errors(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror or error}", path) from None


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        # A device or a pipe cannot be replaced, only written. For a folder, this gives the right error.
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise InputError("cannot write it: the file is read-only", path)
    draft = os.path.join(os.path.dirname(target), f".hcclcheck-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
        with suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.unlink(draft)


@contextmanager
def _text_over(raw: Any, compressed: bool) -> Iterator[TextIO]:
    """Leaves `raw` open."""
    with ExitStack() as stack:
        if compressed:
            import gzip

            raw = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=6, fileobj=raw, mtime=0))
        text = io.TextIOWrapper(raw, encoding="utf-8", errors="replace", newline="\n")
        stack.callback(text.detach)
        yield text
