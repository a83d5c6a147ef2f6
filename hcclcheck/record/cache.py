"""Built files, named by all that went into them. Each appears whole or not at all, so runs can share the cache."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hcclcheck.base.errors import InputError

_KEPT_SECONDS = 30 * 24 * 3600


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode(errors="backslashreplace")
        hashed.update(b"%d:%b" % (len(data), data))
    return hashed.hexdigest()[:32]


class Cache:
    def __init__(self) -> None:
        base = os.environ.get("XDG_CACHE_HOME", "")
        self.folder = Path(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "hcclcheck").absolute()
        with self._errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def find(self, name: str) -> Path | None:
        path = self.folder / name
        try:
            # Its time says when it was last used.
            os.utime(path)
        except OSError:
            return None
        return path

    def get(self, name: str, make: Callable[[Path], None]) -> Path:
        """If it is not there, `make` writes a file or a folder at the path that it is given."""
        if found := self.find(name):
            return found
        path, draft = self.folder / name, self.folder / f"draft-{os.urandom(8).hex()}"
        try:
            with self._errors():
                make(draft)
                try:
                    draft.replace(path)
                except OSError:
                    # Another run has made the same folder in the meantime.
                    if not path.is_dir():
                        raise
        finally:
            _remove(draft)
        return path

    def drop_unused(self) -> None:
        for path in self.folder.iterdir():
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    _remove(path)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"cannot write the cache: {error.strerror}; set XDG_CACHE_HOME to another folder"
            raise InputError(message, str(self.folder)) from None


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
