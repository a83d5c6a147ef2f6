"""Remembers which cases of a sweep failed, so that the next sweep can start with them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from hcclcheck.base.errors import InputError
from hcclcheck.record.folders import cache_folder
from hcclcheck.writers.atomic import atomic_text_file


class LastFailures:
    """It changes only the order of the work, so a cache that cannot be used is no error."""

    def __init__(self, algorithms: Sequence[str]) -> None:
        key = blake2b(repr(list(map(os.path.abspath, algorithms))).encode(errors="replace"), digest_size=16)
        self._file: Path = cache_folder() / f"{key.hexdigest()}-failures"

    def read(self) -> set[str]:
        with suppress(OSError):
            return set(self._file.read_text(encoding="utf-8", errors="replace").splitlines())
        return set()

    def write(self, names: Sequence[str]) -> None:
        with suppress(OSError, InputError):
            if not names:
                self._file.unlink()
                return
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with atomic_text_file(str(self._file)) as file:
                file.writelines(f"{name}\n" for name in names)
