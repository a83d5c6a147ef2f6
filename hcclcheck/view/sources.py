"""The lines of C++ or Python around those that a case's call stacks name.

A page is passed on to others, and a trace file may come from anyone. So a trace file cannot pick just any file.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.documents.source import STDIN, Source
from hcclcheck.model.result import Diagnostic, Location, SourceHunk
from hcclcheck.model.stack import Frame, Stack
from hcclcheck.model.task import Task
from hcclcheck.model.trace import Trace
from hcclcheck.reports.plain import printable, without_controls

_SUFFIXES = (".py", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".tpp")
_LINES_AROUND = 4
_MOST_FILE_CHARS = 4_000_000
_MOST_LINE_CHARS = 240

_NOT_THERE = "This is not a source file in the folder of the trace, or in the folder where the page was made."
_OTHER_FILE = "This file does not have the functions that the trace names, so its lines are left out."
_UNREADABLE = "This file could not be read."
_NEWER = "This file is newer than the trace, so its lines may have moved."


class _File(NamedTuple):
    lines: Sequence[str] = ()
    note: str = ""


class Sources:
    """The source files of consecutive calls."""

    def __init__(self, traces: Sequence[Trace]) -> None:
        self._frames: dict[str, set[Frame]] = defaultdict(set)
        for frame in {frame for trace in traces for stack in _stacks(trace) for frame in stack}:
            self._frames[frame.file].add(frame)
        # No trace file can give a frame its text.
        self._was_just_run = any(frame.text for frames in self._frames.values() for frame in frames)
        self._trace_file = None if traces[0].file in ("", STDIN) else Path(traces[0].file)
        self._file = cache(self._read)

    def as_program(self, trace: Trace) -> Trace:
        """The trace as it was when it was recorded: its tasks go by their lines of source, and so do its fixes.

        It stays as it is unless each task has a line of source that can be shown.
        """
        tasks = {id(task): task for stream in trace.streams for task in stream.tasks}
        if self._was_just_run or not all(task.source for task in tasks.values()):
            return trace
        stacks = {stack: tuple(map(self._with_text, stack)) for stack in {task.source for task in tasks.values()}}
        if not all(any(frame.text for frame in stack) for stack in stacks.values()):
            return trace
        told: dict[int, Task] = {key: replace(task, source=stacks[task.source]) for key, task in tasks.items()}
        streams = [
            replace(stream, tasks=[told[id(task)] for task in stream.tasks], lines=()) for stream in trace.streams
        ]
        return replace(trace, streams=streams)

    def excerpts(self, diagnostics: Iterable[Diagnostic]) -> list[dict[str, Any]]:
        """For each file, the lines around those that the stacks and the diagnostics name, as (number, text)."""
        cited = {file: {frame.line for frame in frames} for file, frames in self._frames.items()}
        for diagnostic in diagnostics:
            hunks = diagnostic.source_fix.hunks if diagnostic.source_fix else ()
            places: list[Frame | Location | SourceHunk] = [*diagnostic.stack, *diagnostic.suspects, *hunks]
            for place in places:
                cited.setdefault(place.file, set()).add(place.line or 0)
        return [self._excerpt(file, cited[file] - {0}) for file in sorted(cited)]

    def _excerpt(self, name: str, cited: set[int]) -> dict[str, Any]:
        lines, note = self._file(name)
        near = {number for line in cited for number in range(line - _LINES_AROUND, line + _LINES_AROUND + 1)}
        shown = [(number, shown_line(lines[number - 1])) for number in sorted(near) if 1 <= number <= len(lines)]
        return {"file": printable(name), "lines": shown, "note": note}

    def _with_text(self, frame: Frame) -> Frame:
        lines = self._file(frame.file).lines
        return frame._replace(text=shown_line(lines[frame.line - 1]).strip()) if 0 < frame.line <= len(lines) else frame

    def _read(self, name: str) -> _File:
        try:
            path = self._find(name)
            if path is None:
                return _File(note=_NOT_THERE)
            lines = Source(str(path)).text(_MOST_FILE_CHARS).removesuffix("\n").split("\n")
            if self._was_just_run:
                return _File(lines)
            if not _has_a_function(lines, self._frames.get(name, ()), is_python=path.suffix.lower() == ".py"):
                return _File(note=_OTHER_FILE)
            is_newer = self._trace_file is not None and path.stat().st_mtime > self._trace_file.stat().st_mtime
            return _File(lines, _NEWER if is_newer else "")
        # A null character in a name is a ValueError, and a loop of links a RuntimeError.
        except (InputError, OSError, ValueError, RuntimeError):
            return _File(note=_UNREADABLE)

    def _find(self, name: str) -> Path | None:
        """The file, if it may be shown. Links are followed first, so none leads out or to another kind of file."""
        if self._was_just_run:
            return Path(name) if _is_source(Path(name)) else None
        folders = [Path.cwd(), self._trace_file.resolve().parent] if self._trace_file else [Path.cwd()]
        # The home folder, and those above it, hold far more than one project.
        projects = [folder for folder in folders if not Path.home().resolve().is_relative_to(folder)]
        paths = ((folder / name).resolve() for folder in folders)
        return next((path for path in paths if _is_in_sight(path, projects) and _is_source(path)), None)


def shown_line(text: str) -> str:
    text = text.expandtabs(4).rstrip()
    return without_controls(text if len(text) <= _MOST_LINE_CHARS else f"{text[:_MOST_LINE_CHARS]}…")


def _stacks(trace: Trace) -> Iterable[Stack]:
    # By identity, which is quicker than by value: equal stacks mostly share one object.
    of_tasks = {id(task.source): task.source for stream in trace.streams for task in stream.tasks}
    of_faults = [incident.stack for incident in trace.incidents]
    return [*of_tasks.values(), *of_faults, *(channel.stack for channel in trace.channels), trace.incomplete_at]


def _is_source(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_file()


def _is_in_sight(path: Path, folders: Sequence[Path]) -> bool:
    """Whether it is below one of the folders, and in no hidden one."""
    inner = (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))
    return any(not any(part.startswith(".") for part in below.parts) for below in inner)


def _has_a_function(lines: Sequence[str], frames: Iterable[Frame], is_python: bool) -> bool:
    """Whether the function of some frame is named at or above the frame's line, as it is in the trace's own source."""
    first_lines: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        for function in re.findall(r"\bdef (\w+)" if is_python else r"\b(\w+) ?\(", line):
            first_lines.setdefault(function, number)
    return any(first_lines.get(frame.function, len(lines) + 1) <= frame.line <= len(lines) for frame in frames)
