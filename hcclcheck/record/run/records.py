"""What the recorder sends: one JSON object a line, whose `kind` is the name of a class. runtime/report.h writes them.

The kinds here tell how a rank's process went. Channels, threads and each engine have theirs in their own modules.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar, cast, get_args

from pydantic_core import from_json

from hcclcheck.model.stack import Stack

_LINE_START = b'{"kind":"'


@dataclass(eq=False, kw_only=True)
class Record:
    # Equal records of this kind are many, and may be one object.
    recurs: ClassVar[bool] = False

    stack: int = 0  # a key of RankRun.stacks
    source: Stack = ()  # the frames of that stack, once they have been looked up


@dataclass(eq=False)
class Work(Record):
    """The base of the kinds that put work on a thread, for an engine to lower."""

    thread: int


@dataclass(eq=False)
class Call(Record):
    """An entry is called."""

    number: int


class Done(Record):
    """Every entry returned success."""


class Stall(Record):
    """The rank asked what a peer offers, and that is not known yet."""


@dataclass(eq=False)
class EntryFailed(Record):
    result: str


class NoDeviceLibrary(Record):
    """The host loads a kernel library that was not built."""


@dataclass(eq=False)
class Fault(Record):
    message: str


class Misuse(Fault):
    """The operator breaks a rule of the API."""


class NotModelled(Fault):
    """The operator does something whose effect is not known."""


class Unloadable(Fault):
    """The loader refuses a library."""


@dataclass(eq=False)
class Crash(Fault):
    timed_out: bool = False


@dataclass(eq=False)
class Flood(Record):
    """The rank passed the limit on records. It ran on for a while, and its records were only counted."""

    limit: int
    records: int
    ends: bool
    repeats: bool  # the later ones were all like earlier ones


Ending = Done | Stall | EntryFailed | NoDeviceLibrary | Misuse | NotModelled | Unloadable | Crash | Flood
Kinds = Mapping[str, type[Record]]
Kind = TypeVar("Kind", bound=Record)


@dataclass
class RankRun:
    """All that one rank's process did, over all its calls."""

    rank: int
    records: list[Record] = field(default_factory=list)
    ending: Ending | None = None  # None if the process ended without a word
    stacks: dict[int, tuple[int, ...]] = field(default_factory=dict)
    output: str = ""  # the end of what it printed
    first_error: str = ""  # the first line of its last call that looks like one
    signal: int = 0  # the one that killed it

    @property
    def has_fault(self) -> bool:
        """An error code from the entry is none yet, as all ranks together may be refusing the call."""
        return not isinstance(self.ending, Done | Stall | EntryFailed)

    def select(self, kind: type[Kind]) -> list[Kind]:
        return [record for record in self.records if isinstance(record, kind)]

    def with_calls(self) -> Iterator[tuple[int, Record]]:
        """Each record, after the number of the call that sent it."""
        call = 0
        for record in self.records:
            if isinstance(record, Call):
                call = record.number
            yield call, record


def kinds_by_name(*classes: type[Record]) -> Kinds:
    """These kinds, and those of this module."""
    kinds: dict[str, type[Record]] = {}
    for kind in (Call, *get_args(Ending), *classes):
        if kinds.setdefault(kind.__name__, kind) is not kind:
            raise TypeError(f"two kinds of record are named {kind.__name__}")
    return kinds


def read_runs(lines: Iterable[bytes], kinds: Kinds) -> list[RankRun]:
    """Raises TypeError for a record of another kind, or with other fields than its class."""
    runs: list[RankRun] = []
    stacks: dict[tuple[int, ...], tuple[int, ...]] = {}  # the ranks share them
    endings = {name for name, kind in kinds.items() if issubclass(kind, Ending)}
    # By their lines. That holds as long as the ranks give each stack the same number.
    recurring: dict[bytes, Record] = {}
    numbered: dict[int, tuple[int, ...]] = {}
    for line in lines:
        if record := recurring.get(line):
            runs[-1].records.append(record)
            continue
        fields = _fields(line)
        name = fields.pop("kind")
        if name in endings:
            runs[-1].ending = cast(Ending, kinds[name](**fields))
        elif name in kinds:
            runs[-1].records.append(record := kinds[name](**fields))
            if record.recurs:
                recurring[line] = record
        elif name == "rank":
            runs.append(RankRun(**fields))
        elif name == "stack":
            number, frames = fields["id"], tuple(fields["frames"])
            runs[-1].stacks[number] = stacks.setdefault(frames, frames)
            if numbered.setdefault(number, frames) != frames:
                numbered[number] = frames
                recurring.clear()
        elif name == "exit":
            runs[-1].output, runs[-1].signal = fields["output"], fields["signal"]
            runs[-1].first_error = fields["first_error"]
        else:
            raise TypeError(f"the recorder sent a record of the unknown kind {name}")
    return runs


def _fields(line: bytes) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = from_json(line)
    except ValueError:
        # A process that is killed can leave half a line before the supervisor's, and any bytes can be printed.
        fields = from_json(line[line.rfind(_LINE_START) :].decode(errors="replace"))
    return fields


def without_flood(lines: Iterable[bytes]) -> Iterator[bytes]:
    """The lines that tell where a rank crashed. One that hit a limit may have sent a flood of others."""
    marks = tuple(b'%b%b"' % (_LINE_START, name) for name in (b"rank", b"stack", b"exit", b"Call", b"Crash", b"Flood"))
    return (line for line in lines if line.startswith(marks, line.rfind(_LINE_START)))
