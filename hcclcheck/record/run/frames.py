"""From the code addresses of a call stack to the operator's own lines."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from hcclcheck.model.stack import MAX_FRAMES, Frame, Stack
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.build.stand_in import RUNTIME
from hcclcheck.record.build.tools import Tools
from hcclcheck.record.run.records import RankRun

_PLACE = re.compile(r"(.+):([1-9][0-9]*)(?: \(discriminator [0-9]+\))?")
_NOT_THE_USERS = re.compile(rf"{re.escape(str(RUNTIME))}/|.*/include/c\+\+/|/usr/(?:include|lib)/")
_BRACKETS = re.compile(r"<[^<>]*>|\([^()]*\)")
_MOST_SOURCE_BYTES = 16 << 20


class Frames:
    """A code is the offset in a library times the number of libraries, plus the number of that library."""

    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self._known: dict[int, list[Frame]] = {}
        self._stacks: dict[tuple[int, ...], Stack] = {}
        self._lines: dict[str, list[bytes]] = {}

    def add_sources(self, runs: Sequence[RankRun]) -> None:
        new = {code for run in runs for codes in run.stacks.values() for code in codes} - self._known.keys()
        libraries = self._operator.libraries
        for number, (_, library) in enumerate(libraries):
            if codes := [code for code in new if code % len(libraries) == number]:
                self._look_up(library, codes)
        for run in runs:
            stacks = {number: self._stack(tuple(codes)) for number, codes in run.stacks.items()}
            for record in filter(None, (*run.records, run.ending)):
                record.source = stacks.get(record.stack, ())

    def _stack(self, codes: tuple[int, ...]) -> Stack:
        if codes not in self._stacks:
            self._stacks[codes] = tuple(frame for code in codes for frame in self._known.get(code, ()))[:MAX_FRAMES]
        return self._stacks[codes]

    def _look_up(self, library: Path, codes: Sequence[int]) -> None:
        offsets = "".join(f"{code // len(self._operator.libraries):#x}\n" for code in codes).encode()
        output = os.fsdecode(Tools().run(["addr2line", "-a", "-f", "-i", "-C", "-e", library], offsets).stdout)
        # Each address is echoed, and followed by a function and a place for each frame there.
        for code, answer in zip(codes, re.split(r"(?m)^0x[0-9a-f]+\n", output)[1:], strict=False):
            lines = answer.split("\n")
            self._known[code] = list(self._users_frames(zip(lines[::2], lines[1::2], strict=False)))

    def _users_frames(self, answers: Iterable[tuple[str, str]]) -> Iterable[Frame]:
        for function, place in answers:
            if match := _PLACE.fullmatch(place):
                path, line = os.path.normpath(match[1]), int(match[2])
                if Path(path).is_relative_to(self._operator.root) or not _NOT_THE_USERS.match(path):
                    yield Frame(self._operator.shown(path), line, _plain_name(function), self._text(path, line))

    def _text(self, path: str, line: int) -> str:
        if path not in self._lines:
            try:
                with open(path, "rb") as file:
                    self._lines[path] = file.read(_MOST_SOURCE_BYTES).splitlines()
            except OSError:
                self._lines[path] = []
        raw = b"".join(self._lines[path][line - 1 : line])
        try:
            text = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = raw.decode("gb18030", errors="replace")
        return text.expandtabs(4).strip()


@lru_cache(maxsize=16)
def frames_of(operator: Operator) -> Frames:
    """One for all combinations of a sweep. The libraries are named by their content, so an edit gives a new one."""
    return Frames(operator)


def _plain_name(function: str) -> str:
    """`Push` for `ops::Push<float>(int, Slice const&)`."""
    if "operator()" in function:
        return "lambda"
    while _BRACKETS.search(function):
        function = _BRACKETS.sub("", function)
    return "".join(function.removesuffix(" const").rpartition("::")[2].split()[-1:]).strip("?")
