"""What a check finds, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.stack import Frame, Stack

Severity = Literal["error", "warning", "note"]
Status = Literal["passed", "failed", "inconclusive"]


@dataclass(frozen=True)
class Witness:
    """One task that a diagnostic cites."""

    rank: int
    stream: int
    index: int  # the task's number as its file counts, from 0
    position: int  # its place in `Stream.tasks`; the same as `index` unless one step becomes several tasks
    call: int  # from 0, under --repeat or --sequence
    file: str
    line: int | None
    place: str  # "rank 0 stream 1 #7"
    action: str  # "copy input[0x0,0x10) -> ccl[0x0,0x10)"
    remark: str = ""
    stack: Stack = ()
    focus: Frame | None = None  # the frame of `stack` that tells this task from its siblings
    has_own_line: bool = True  # else the task is in no trace file, and `file` and `line` are its innermost frame

    @property
    def shown_at(self) -> "Location":
        """The line to send a reader to."""
        if self.focus and not self.has_own_line:
            return Location(self.focus.file, self.focus.line)
        return Location(self.file, self.line)


class Location(NamedTuple):
    file: str
    line: int | None


class DiffLine(NamedTuple):
    """A task that a fix takes out (`-`) or puts in (`+`), or one that only shows the place (a space)."""

    sign: Literal["-", "+", " "]
    task: Witness


class SourceHunk(NamedTuple):
    """Whole lines of a source file, and the lines that take their place."""

    file: str
    line: int  # of the first old line; if there is none, the line that the first new one becomes
    old: tuple[str, ...]
    new: tuple[str, ...]


class SourceFix(NamedTuple):
    """A change to the user's source that removes a fault."""

    hunks: tuple[SourceHunk, ...]
    cases: int  # how many cases it was checked on


@dataclass(frozen=True)
class Diagnostic:
    """One fault. `ranks` has every rank folded into it; the range and `tasks` describe its first instance."""

    code: str
    severity: Severity
    message: str
    ranks: tuple[int, ...] = ()
    buffer: str | None = None
    offset: int | None = None
    size: int | None = None
    tasks: tuple[Witness, ...] = ()
    expected: str | None = None
    actual: str | None = None
    notes: tuple[str, ...] = ()
    help: str | None = None  # a fix that was checked on a copy of the trace
    edits: tuple[str, ...] = ()  # that edit at each place, of which `help` may spell out only the first
    stack: Stack = ()  # where it happened, for a fault that has no task
    cause: Witness | None = None  # the task to change
    effect_of: int | None = None  # the index of the diagnostic whose fix removes this one too
    diff: tuple[tuple[DiffLine, ...], ...] = ()  # the fix, as one hunk for each place
    suspects: tuple[Location, ...] = ()  # the lines of the user's source that may be wrong, the likeliest first
    source_fix: SourceFix | None = None
    known: bool = False  # the baseline has it, so it fails no case
    fingerprints: tuple[str, ...] = field(default=(), repr=False)  # what a later run knows it by
    unlisted: int = field(default=0, repr=False)  # the places past the limit of fingerprints


@dataclass(frozen=True)
class Result:
    """The verdict on one case."""

    name: str
    file: str
    status: Status
    collective: str | None
    ranks: int
    tasks: int
    diagnostics: tuple[Diagnostic, ...] = ()
    inferred: tuple[str, ...] = ()
    line: int | None = None
    description: str = ""  # "allreduce, 8 ranks, 1024 x fp32, sum"
    assumed: str = ""  # the inferred values, in words
    expect: tuple[str, ...] = ()
    reason: str = ""  # why the status is what it is, where the diagnostics do not show it
    warnings: tuple[InputWarning, ...] = ()  # about input that has no effect
    gone: tuple[str, ...] = ()  # the faults of the baseline that are no longer there, as "code: message"
    rerun: str = ""  # the command that checks only this case
    algorithms: tuple[str, ...] = ()  # those of a library that ran
    seconds: float | None = None  # its estimated time, if that was asked for
    # The fingerprints of what its faults hide, by which a later run tells whether they hide something new.
    hidden: tuple[str, ...] = field(default=(), repr=False)
    # The keys of a params file that give the same verdict with no inference.
    parameters: Mapping[str, object] = field(default_factory=dict, repr=False, compare=False)
    guessed: tuple[str, ...] = field(default=(), repr=False)  # those of them that may be wrong

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def codes(self) -> frozenset[str]:
        return frozenset(diagnostic.code for diagnostic in self.diagnostics)

    def unexcused(self, severity: Severity | None = None) -> list[Diagnostic]:
        """The diagnostics, or those of one severity, that are neither expected nor in the baseline."""
        return [
            diagnostic
            for diagnostic in self.diagnostics
            if severity in (None, diagnostic.severity) and not diagnostic.known and diagnostic.code not in self.expect
        ]


def error_codes(*results: Result) -> list[str]:
    diagnostics = (diagnostic for result in results for diagnostic in result.diagnostics)
    return sorted({diagnostic.code for diagnostic in diagnostics if diagnostic.severity == "error"})
