"""From the code addresses of a call stack to the operator's own lines."""

import os
import re
import subprocess
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from hcclcheck.model.stack import MAX_FRAMES, Frame, Stack, line_text
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.folders import is_users
from hcclcheck.record.run.records import RankRun
from hcclcheck.record.settings import Settings

_PLACE = re.compile(r"(.+):([1-9][0-9]*)(?: \(discriminator [0-9]+\))?")
_BRACKETS = re.compile(r"<[^<>]*>|\([^()]*\)")
# A library's files that only pass calls on to the toolkit, which they find at run time.
_FORWARDING = re.compile(r"dlsym[^/]*(?:/[^/]+){0,2}$|_dl\.\w+$")
_MOST_SOURCE_BYTES = 16 << 20


class _Addr2line:
    """It is kept running, since it reads all of a library's tables when it starts. It ends when its input closes."""

    def __init__(self, library: Path) -> None:
        command = ["addr2line", "-a", "-f", "-i", "-C", "-e", str(library)]
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True)
        assert process.stdin
        assert process.stdout
        self._questions, self._answers = process.stdin, process.stdout
        weakref.finalize(self, _end, process, os.getpid())

    def frames_at(self, offset: int) -> Iterable[tuple[str, str]]:
        """The function and the place of each frame there."""
        # Each address is echoed before its frames. The echo of 0, with its one frame, ends the answer.
        self._questions.write(b"%#x\n0\n" % offset)
        self._questions.flush()
        self._answers.readline()
        lines = []
        while (line := self._answers.readline()) and not line.startswith(b"0x"):
            lines.append(os.fsdecode(line).rstrip("\n"))
        self._answers.readline()
        self._answers.readline()
        return zip(lines[::2], lines[1::2], strict=False)


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with process:
            process.kill()


class Frames:
    """A code is the offset in a library times the number of libraries, plus the number of that library."""

    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self._known: dict[int, list[Frame]] = {}
        self._stacks: dict[tuple[int, ...], Stack] = {}
        self._lines: dict[str, list[bytes]] = {}
        self._readers: dict[Path, _Addr2line] = {}

    def add_sources(self, runs: Sequence[RankRun]) -> None:
        for run in runs:
            stacks = {number: self._stack(codes) for number, codes in run.stacks.items()}
            for record in filter(None, (*run.records, run.ending)):
                record.source = stacks.get(record.stack, ())

    def _stack(self, codes: tuple[int, ...]) -> Stack:
        if codes not in self._stacks:
            frames = [frame for code in codes for frame in self._frames(code)]
            if self._operator.has_registry:
                frames = [frame for frame in frames if not _FORWARDING.search(frame.file)] or frames
            self._stacks[codes] = tuple(frames[:MAX_FRAMES])
        return self._stacks[codes]

    def _frames(self, code: int) -> list[Frame]:
        if code not in self._known:
            offset, number = divmod(code, len(self._operator.libraries))
            _, library = self._operator.libraries[number]
            # Taken out while it is asked, so that an interrupted answer is not read as the next one.
            reader = self._readers.pop(library, None) or _Addr2line(library)
            self._known[code] = list(self._users_frames(reader.frames_at(offset)))
            self._readers[library] = reader
        return self._known[code]

    def _users_frames(self, answers: Iterable[tuple[str, str]]) -> Iterable[Frame]:
        for function, place in answers:
            if match := _PLACE.fullmatch(place):
                path, line = os.path.normpath(match[1]), int(match[2])
                if is_users(path, self._operator.root):
                    yield Frame(self._operator.shown(path), line, _plain_name(function), self._text(path, line))

    def _text(self, path: str, line: int) -> str:
        if path not in self._lines:
            self._lines[path] = source_lines(path)
        return line_text(b"".join(self._lines[path][line - 1 : line])).expandtabs(4).strip()


def source_lines(path: str) -> list[bytes]:
    """Empty if the file cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read(_MOST_SOURCE_BYTES).splitlines()
    except OSError:
        return []


def frames_of(operator: Operator) -> Frames:
    """One for all combinations of a sweep. The libraries are named by their content, so an edit gives a new one."""
    return _frames_of(replace(operator, environment=(), settings=Settings()), os.getpid())


@lru_cache(maxsize=4)
def _frames_of(operator: Operator, process: int) -> Frames:
    """A forked worker cannot share its parent's addr2line."""
    return Frames(operator)


def _plain_name(function: str) -> str:
    """`Push` for `ops::Push<float>(int, Slice const&)`."""
    if "operator()" in function:
        return "lambda"
    while _BRACKETS.search(function):
        function = _BRACKETS.sub("", function)
    return "".join(function.removesuffix(" const").rpartition("::")[2].split()[-1:]).strip("?")
