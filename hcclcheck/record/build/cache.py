"""Built files, named by all that went into them. Each appears whole or not at all, so runs can share the cache."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.record.folders import cache_folder

_KEPT_SECONDS = 30 * 24 * 3600
# A file system may give the same time to changes that lie this far apart.
_SETTLING_NANOSECONDS = 2 * 10**9


class Built(NamedTuple):
    path: Path
    files: Sequence[str]  # those outside the cache that went into it


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode(errors="backslashreplace")
        hashed.update(b"%d:%b" % (len(data), data))
    return hashed.hexdigest()[:32]


class Cache:
    def __init__(self) -> None:
        self.folder = cache_folder()
        with self.draft() as probe:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            probe.touch()

    def find(self, name: str) -> Path | None:
        path = self.folder / name
        try:
            # Its time says when it was last used.
            os.utime(path)
        except OSError:
            return None
        return path

    def get(self, name: str, make: Callable[[Path], object]) -> Path:
        """If it is not there, `make` writes a file or a folder at the path that it is given."""
        path = self.folder / name
        if not self.find(name):
            with self.draft() as draft:
                make(draft)
                try:
                    draft.replace(path)
                except OSError:
                    # Another run has made the same folder in the meantime.
                    if not path.is_dir():
                        raise
        return path

    def file_with(self, text: str, suffix: str) -> Path:
        return self.get(f"{digest(text)}{suffix}", lambda draft: draft.write_text(text))

    def value(self, name: str, compute: Callable[[], object]) -> Any:
        """What `compute` returns, now or in an earlier run. It is kept as JSON, so tuples come back as lists."""
        path = self.get(f"{name}.json", lambda draft: draft.write_text(json.dumps(compute())))
        return json.loads(path.read_bytes())

    def unless_unchanged(self, key: str, build: Callable[[], tuple[Built, set[str]]], more: Sequence[str]) -> Built:
        """The last result of `build`, if nothing that it depends on has been touched since. Else a new one.

        It depends on the files of its result, on the folders that `build` returns with it, and on `more`.
        """
        with suppress(OSError, ValueError):
            name, files, watched, times = json.loads((self.folder / f"{key}.json").read_bytes())
            if times == _change_times(watched) and (path := self.find(name)):
                return Built(path, files)
        settled = time.time_ns() - _SETTLING_NANOSECONDS
        built, folders = build()
        watched = [*built.files, *folders, *more]
        times = _change_times(watched)
        if max(times) < settled:
            with self.draft() as draft:
                draft.write_text(json.dumps([built.path.name, built.files, watched, times]))
                draft.replace(self.folder / f"{key}.json")
        return built

    def drop_unused(self) -> None:
        for path in self.folder.iterdir():
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    _remove(path)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A free path in the cache. What is left there is removed."""
        path = self.folder / f"draft-{os.urandom(8).hex()}"
        try:
            yield path
        except OSError as error:
            raise self.unwritable(error.strerror) from None
        finally:
            _remove(path)

    def unwritable(self, cause: str | None) -> InputError:
        return InputError(f"cannot write the cache: {cause}; set XDG_CACHE_HOME to another folder", str(self.folder))


def _change_times(paths: Sequence[str]) -> list[int]:
    """0 for a path that is not there. Unlike the time of modification, no program can set this one back."""
    return [os.stat(path).st_ctime_ns if os.access(path, os.F_OK) else 0 for path in paths]


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
