"""Tasks and the streams that run them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from hcclcheck.model.stack import Stack

INPUT = "input"
OUTPUT = "output"
CCL = "ccl"
# hcomm has one CCL buffer for each direction, each of the size that is set for `ccl`.
CCL_HALVES = ("input_ccl", "output_ccl")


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


READS = frozenset({Op.READ, Op.READ_REDUCE})
WRITES = frozenset({Op.WRITE, Op.WRITE_REDUCE})
REDUCES = frozenset({Op.REDUCE, Op.READ_REDUCE, Op.WRITE_REDUCE})
# Those with a src and a dst. `zero` has only a dst.
MOVES = READS | WRITES | {Op.COPY, Op.REDUCE}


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
    # For formats in which one step becomes several tasks: the step's own number, and the step in the format's words.
    steps: Sequence[int] = ()
    texts: Sequence[str] = ()
    # By position, for tasks that one line issues many times: which time it is, as "kernel Gather, loop 0 turn 2".
    contexts: dict[int, str] = field(default_factory=dict)
