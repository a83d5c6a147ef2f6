"""Which of the user's lines ran, and which variables were read. runtime/watch.cc takes the notes."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from hcclcheck.record.build.lines import blocks_of
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.run.frames import source_lines

_CODE_BYTES_PER_MARK = 4  # as in runtime/watch.cc
_READ = "read-"
# A brace has code too, such as the destructors that only an exception would run.
_NO_STATEMENT = re.compile(rb"[\s{}();]*(?:else[\s{]*)?(?://.*)?")
_TESTS_FOR_ERROR = re.compile(
    rb"\bif\b.*(?:!=\s*(?:\w+::)?(?:\w*SUCCESS|EOK|ACL_ERROR_NONE)\b|SUCCESS\s*!=|\b(?:ret|rc|err)\w*\s*(?:!=\s*0|\)))"
    rb"|\bcatch\s*\("
)
_ENDS_HANDLER = re.compile(rb"\s*(?:return|throw)\b")
_MOST_HANDLER_LINES = 6


class Watch:
    """Record with its `operator`, in any process. It answers during its `with` block and after it."""

    def __init__(self, operator: Operator, folder: Path) -> None:
        self.operator = replace(operator, watch_folder=folder)
        self._folder = folder
        self._kept: dict[str, bytes] | None = None
        for number, (_, library) in enumerate(operator.libraries):
            with open(folder / f"marks-{number}", "wb") as marks:
                marks.truncate(library.stat().st_size // _CODE_BYTES_PER_MARK + 1)

    def variables_read(self) -> set[str]:
        """The variables that were read, of those in the `environment` of an operator that was recorded."""
        return {name.removeprefix(_READ) for name in self._notes() if name.startswith(_READ)}

    def lines(self) -> dict[str, dict[int, bool]]:
        """By path, for each line with code, whether it ran."""
        notes = self._notes()
        files: dict[str, dict[int, bool]] = {}
        for number, (_, library) in enumerate(self.operator.libraries if self.operator.counts_lines else ()):
            marks = notes[f"marks-{number}"]
            for path, blocks in blocks_of(library, self.operator.root).items():
                lines = files.setdefault(path, {})
                for line, offsets in blocks.items():
                    ran = any(marks[offset // _CODE_BYTES_PER_MARK] for offset in offsets)
                    lines[int(line)] = ran or lines.get(int(line), False)
        return files

    def unrun_lines(self) -> dict[str, list[int]]:
        """By file, as it is shown. Lines that only handle an error of a call are left out."""
        unrun = {path: _worth_naming(source_lines(path), lines) for path, lines in self.lines().items()}
        return {self.operator.shown(path): sorted(lines) for path, lines in sorted(unrun.items()) if lines}

    def keep_notes(self) -> None:
        self._kept = self._notes()

    def _notes(self) -> dict[str, bytes]:
        return self._kept or {path.name: path.read_bytes() for path in self._folder.iterdir()}


@contextmanager
def watching(operator: Operator) -> Iterator[Watch]:
    """Watch a whole sweep, or one case. What is recorded for one watch does not count for another."""
    with tempfile.TemporaryDirectory(prefix="hcclcheck-") as folder:
        watch = Watch(operator, Path(os.path.abspath(folder)))
        yield watch
        watch.keep_notes()


def _worth_naming(text: Sequence[bytes], ran: dict[int, bool]) -> list[int]:
    handlers = {
        line for test, words in enumerate(text, 1) if _TESTS_FOR_ERROR.search(words) for line in _handler(text, test)
    }
    unrun = (line for line in ran if not ran[line] and line not in handlers and line <= len(text))
    return [line for line in unrun if not _NO_STATEMENT.fullmatch(text[line - 1])]


def _handler(text: Sequence[bytes], test: int) -> range:
    """The lines after a test for an error, if they are few and give up. Other lines are a second way to do the work."""
    if b"return" not in text[test - 1]:
        for line, words in enumerate(text[test : test + _MOST_HANDLER_LINES], test + 1):
            if _ENDS_HANDLER.match(words):
                return range(test + 1, line + 1)
            if words.lstrip().startswith(b"}"):
                break
    return range(0)
