"""How a test in the analyzer's log ended, and what it printed besides its tasks."""

import re
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

from hcclcheck.model.trace import Doubt
from hcclcheck.model.vocabulary import PARAMETERS_MARK, TEST_FAILED

ERROR_MARK = "[ERROR]"

_MOST_LINES = 8
_MOST_LINE_CHARS = 240
_TAIL_CHARS = 1 << 13
_NOT_ITS_OWN = re.compile(
    r"rankIdx:\d|\[rankId:\d+, queueId:\d+, index:\d+\] \w+\[|threadIdx ?:|rankId is|(?:rank|queue) id is \d"
    rf"|[-=]{{40}}|\[ (?:RUN     | FAILED |      OK| SKIPPED) \]|{PARAMETERS_MARK}"
)
# What shells, the C++ library, sanitizers and googletest print.
_CRASH = re.compile(
    r"Segmentation fault|Bus error|Illegal instruction|Floating point exception|core dumped|terminate called"
    r"|\b(?:Aborted|Killed|Terminated)(?:$|\s{2})|ERROR: \w+Sanitizer|Assertion .* failed|:\d+: Failure$"
)


class Ending(Enum):
    OK = auto()
    FAILED = auto()
    DIED = auto()  # it has no closing line
    UNKNOWN = auto()  # it was skipped, or the log has no lines of googletest


@dataclass
class Outcome:
    """The dumps of one test share this."""

    ending: Ending = Ending.UNKNOWN
    has_errors: bool = False  # the analyzer printed an objection
    parameters: str = ""
    last_lines: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_LINES))
    # Its own output came after the last line of a dump, so the log does not just break off there.
    spoke_last: bool = False

    @property
    def confirms(self) -> bool:
        return self.ending is Ending.OK and not self.has_errors

    @property
    def shows_crash(self) -> bool:
        return self.spoke_last and any(map(_CRASH.search, self.last_lines))

    def hear(self, text: str) -> None:
        """Takes the next stretch of the test's output."""
        lines = text[-_TAIL_CHARS:].split("\n")
        if len(text) > _TAIL_CHARS:
            del lines[0]
        # The last piece has no line end. It is a prefix of googletest's line, or a line that is cut short.
        unfinished = lines.pop() if lines else ""
        if _CRASH.search(unfinished):
            lines.append(unfinished)
        for line in filter(str.strip, lines):
            self.spoke_last = not _NOT_ITS_OWN.search(line)
            if self.spoke_last:
                self.last_lines.append(line.rstrip()[:_MOST_LINE_CHARS])

    def doubt(self, reason: str) -> Doubt:
        return Doubt(reason, tuple(f"it printed: {line}" for line in self.last_lines))

    def doubts_after_dump(self) -> tuple[Doubt, ...]:
        if self.ending is Ending.FAILED:
            return (self.doubt(TEST_FAILED),)
        if self.ending is Ending.DIED:
            return (self.doubt("this test died, or the log is cut off, so what it did next is not known"),)
        return ()
