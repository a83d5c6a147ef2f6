"""An algorithm file as it is written."""

from dataclasses import dataclass, field
from typing import NamedTuple

MOST_CHUNKS_IN_STEP = 71

SENDS = frozenset({"s", "rcs", "rrs", "rrcs"})
RECEIVES = frozenset({"r", "rcs", "rrs", "rrc", "rrcs"})
USES_SRC = frozenset({"s", "rrs", "rrc", "rrcs", "cpy", "re"})
USES_DST = frozenset({"r", "rcs", "rrc", "rrcs", "cpy", "re"})
STEP_TYPES = ("s", "r", "rcs", "rrs", "rrc", "rrcs", "cpy", "re", "nop")


class Address(NamedTuple):
    buffer: str  # i, o or s
    chunk: int


class Step(NamedTuple):
    type: str
    src: Address | None  # None where the type leaves it unused
    dst: Address | None
    chunks: int
    depid: int
    deps: int
    hasdep: bool
    position: int
    line: int


class Connection(NamedTuple):
    """One FIFO."""

    sender: int
    receiver: int
    channel: int


@dataclass(eq=False)
class ThreadBlock:
    gpu: int
    id: int
    outgoing: Connection | None
    incoming: Connection | None
    line: int
    steps: list[Step] = field(default_factory=list)


class Gpu(NamedTuple):
    input_chunks: int
    output_chunks: int
    scratch_chunks: int
    line: int


class Copy(NamedTuple):
    """A `<copy>` element, which no run time executes."""

    gpu: int
    output_chunk: int
    line: int


@dataclass
class Program:
    """None stands for an attribute that the file leaves out."""

    line: int
    protocol: str
    collective: str | None
    gpu_count: int | None
    channels: int | None
    chunks_per_loop: int | None
    in_place: bool | None
    out_of_place: bool | None
    min_bytes: int | None
    max_bytes: int | None
    # It has a mark of the 2021 generators, whose run time took a nop for an ordinary step.
    old_dialect: bool
    gpus: dict[int, Gpu] = field(default_factory=dict)
    blocks: dict[tuple[int, int], ThreadBlock] = field(default_factory=dict)
    copies: list[Copy] = field(default_factory=list)

    @property
    def ranks(self) -> int:
        return self.gpu_count or max(self.gpus) + 1

    @property
    def placements(self) -> tuple[bool, ...]:
        """Whether the call is in place, for each kind of call that the file serves."""
        if not self.in_place:
            return (False,)
        return (True, False) if self.out_of_place else (True,)
