"""`--save-params`: adds cases to a params file, and keeps all that the file has."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.documents.loading import read_text
from hcclcheck.documents.source import Source
from hcclcheck.model.result import Result
from hcclcheck.readers.params_file import ParamsFile, entries_in, has_sections
from hcclcheck.writers.atomic import atomic_text_file
from hcclcheck.writers.params_file import HEADING, json_entries, yaml_entries


class SavedParams:
    def __init__(self, path: str) -> None:
        """Raises InputError if there is a file that is no params file."""
        self._path = path
        try:
            self._old = ParamsFile(path) if os.path.isfile(path) else None
        except InputError as error:
            message = f"--save-params adds to this file, but cannot read it: {error.message}"
            raise InputError(message, error.file, error.line) from None

    def add(self, results: Sequence[Result]) -> list[InputWarning]:
        """Saves the cases that no pattern of the file matches."""
        by_name: dict[str, Result] = {}
        warnings = []
        for result in results:
            if self._old and self._old.has(result.name):
                continue
            if by_name.setdefault(result.name, result).parameters != result.parameters:
                message = f"{result.name} comes twice with different parameters, and only the first are saved"
                warnings.append(InputWarning(message, result.file, result.line))
        # `Suite.name` matches `Suite.name#2` too, and the first match applies.
        new = sorted(by_name.values(), key=lambda result: (result.name.partition("#")[0], "#" not in result.name))
        if new:
            content = self._with(new)
            with atomic_text_file(self._path) as file:
                file.buffer.write(content)
        return warnings

    def _with(self, new: Sequence[Result]) -> bytes:
        text = read_text(Source(self._path)) if self._old else ""
        is_json = self._path.lower().removesuffix(".gz").endswith(".json")
        if is_json and (joined := _joined_json(text, new)):
            return joined.encode(errors="replace")
        if not text.strip():
            return (HEADING + yaml_entries(new)).encode()
        # The very bytes are kept, since comments may be in any encoding. Only UTF-16 and gzip hold a zero.
        old = Path(self._path).read_bytes()
        old = text.encode() if b"\0" in old else old.rstrip(b"\x1a")
        added = self._addition(text, new)
        return old + (added.replace("\n", "\r\n") if b"\r\n" in old else added).encode()

    def _addition(self, text: str, new: Sequence[Result]) -> str:
        """What to put after the file's text: the entries, or where that would not read well, a second document."""
        line_end = "" if text.endswith("\n") else "\n"
        added = line_end + yaml_entries(new)
        patterns = [entry.pattern for entry in entries_in(text, self._path)] + [result.name for result in new]
        with suppress(InputError):
            if [entry.pattern for entry in entries_in(text + added, self._path)] == patterns:
                return added
        return f"{line_end}---\n{yaml_entries(new)}"


def _joined_json(text: str, new: Sequence[Result]) -> str | None:
    """None unless the text is empty or plain JSON."""
    try:
        old = json.loads(text.strip() or "{}") or {}
    except ValueError:
        return None
    (old["cases"] if has_sections(old) else old).update(json_entries(new))
    return json.dumps(old, indent=1, ensure_ascii=False) + "\n"
