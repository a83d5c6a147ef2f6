"""Tasks and the streams that run them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import Literal, NamedTuple

from typing_extensions import assert_never

from hcclcheck.model.stack import Stack

INPUT = "input"
OUTPUT = "output"
CCL = "ccl"
# hcomm has one CCL buffer for each direction, each of the size that is set for `ccl`.
CCL_HALVES = ("input_ccl", "output_ccl")

# Plain C++ on the AICPU core, and AIV kernels on a vector core.
Core = Literal["aicpu", "vector"]


class Op(str, Enum):
    COPY = "copy"
    REDUCE = "reduce"
    READ = "read"
    READ_REDUCE = "read_reduce"
    WRITE = "write"
    WRITE_REDUCE = "write_reduce"
    POST = "post"
    WAIT = "wait"
    NOP = "nop"
    ZERO = "zero"

    def __str__(self) -> str:
        return self.value


class _Effect(NamedTuple):
    moves: bool = False  # the task has a src and a dst
    reduces: bool = False
    zeros: bool = False  # it has only a dst, and writes zeros there
    on_peer: Literal["src", "dst", None] = None


def _effect(op: Op) -> _Effect:
    """Each dispatch on Op uses the sets below, or is a `match` like this one, so that mypy finds a new Op."""
    match op:
        case Op.COPY | Op.REDUCE:
            return _Effect(moves=True, reduces=op is Op.REDUCE)
        case Op.READ | Op.READ_REDUCE:
            return _Effect(moves=True, reduces=op is Op.READ_REDUCE, on_peer="src")
        case Op.WRITE | Op.WRITE_REDUCE:
            return _Effect(moves=True, reduces=op is Op.WRITE_REDUCE, on_peer="dst")
        case Op.POST | Op.WAIT | Op.NOP | Op.ZERO:
            return _Effect(zeros=op is Op.ZERO)
    assert_never(op)


MOVES = frozenset(op for op in Op if _effect(op).moves)
ZEROS = frozenset(op for op in Op if _effect(op).zeros)
REDUCES = frozenset(op for op in Op if _effect(op).reduces)
READS = frozenset(op for op in Op if _effect(op).on_peer == "src")
WRITES = frozenset(op for op in Op if _effect(op).on_peer == "dst")


@cache
def keys_of(op: Op) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The keys that a task must have, and those that it must not."""
    no_operator = () if op in REDUCES else ("reduce",)
    match op:
        case Op.COPY | Op.REDUCE:
            return ("src", "dst"), ("notify", "peer", *no_operator)
        case Op.READ | Op.READ_REDUCE | Op.WRITE | Op.WRITE_REDUCE:
            return ("src", "dst", "peer"), ("notify", *no_operator)
        case Op.ZERO:
            return ("dst",), ("peer", "notify", "src", "reduce")
        case Op.POST | Op.WAIT:
            return ("notify",), ("src", "dst", "reduce")
        case Op.NOP:
            return (), ("peer", "notify", "src", "dst", "reduce")
    assert_never(op)


class Slice(NamedTuple):
    """Bytes of one buffer."""

    buffer: str
    offset: int
    size: int

    @property
    def end(self) -> int:
        return self.offset + self.size


NO_SLICE = Slice("", 0, 0)


@dataclass(slots=True, unsafe_hash=True)
class Task:
    """What a task does, apart from where it stands.

    Equal tasks may share one object, so never change one: use `dataclasses.replace`. It is not frozen only because
    frozen dataclasses take three times as long to build.
    """

    op: Op
    peer: int | None = None  # None means this rank
    notify: str = ""
    link: str = "sdma"
    src: Slice = NO_SLICE
    dst: Slice = NO_SLICE
    reduce: str | None = None  # None means the case's
    dtype: str | None = None
    source: Stack = ()

    def src_rank(self, rank: int) -> int:
        """Whose memory `src` is, when the task runs on `rank`."""
        return self.peer if self.peer is not None and self.op in READS else rank

    def dst_rank(self, rank: int) -> int:
        """Whose memory `dst` is, when the task runs on `rank`."""
        return self.peer if self.peer is not None and self.op in WRITES else rank


class TaskId(NamedTuple):
    """Where a task stands in its trace: `position` indexes `Stream.tasks`."""

    rank: int
    stream: int
    position: int


@dataclass(slots=True)
class Stream:
    """The tasks of one stream of one rank. The other sequences are empty or run parallel to `tasks`."""

    rank: int
    id: int = 0
    tasks: list[Task] = field(default_factory=list)
    lines: Sequence[int] = ()
    ordered: bool = True
    name: str = ""
    # It holds work that other streams start, so it needs no fork or join, and nothing holds it between two calls.
    beside: bool = False
    # It is a core, which computes by itself. The limits of the engines that move data do not hold for it.
    core: Core | None = None
    # For formats in which one step becomes several tasks: the step's own number, and the step in the format's words.
    steps: Sequence[int] = ()
    texts: Sequence[str] = ()
    # By position, for tasks that one line issues many times: which time it is, as "kernel Gather, loop 0 turn 2".
    contexts: dict[int, str] = field(default_factory=dict)
