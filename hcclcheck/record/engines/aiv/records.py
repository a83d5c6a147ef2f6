"""What the hosts send of AIV kernels, and what the simulated cores send back."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from hcclcheck.record.run.records import Record, Work


@dataclass(eq=False)
class VectorContext(Record):
    address: int
    size: int
    reach: int  # no other context starts within so many bytes


@dataclass(eq=False)
class HostWrite(Record):
    """The host writes device memory at once, and not on a stream."""

    address: int
    size: int
    pattern: str  # in hex: all the bytes, or one that is repeated


@dataclass(eq=False)
class VectorLaunch(Work):
    kernel: str
    cores: int
    arguments: str  # in hex


HostRecord = VectorContext | HostWrite | VectorLaunch


class Site(Record):
    """A stack that steps refer to."""


class StepKind(IntEnum):
    """As in runtime/aiv/history.h."""

    START = 1
    END = 2
    SYNC_ALL = 3
    WAIT = 4
    SET = 5
    JOIN = 6
    LOAD = 7
    STORE = 8
    ON_V = 9
    ZERO = 10


class Step(NamedTuple):
    """A task of a core. An address in UB is an offset, and the address of a flag is `src`."""

    id: int
    core: int
    kind: int
    stack: int
    src: int
    dst: int
    size: int
    operator: int  # HCCL's number plus 1, or 0 for a plain copy
    dtype: int


@dataclass(eq=False)
class LaunchSteps(Record):
    launch: int  # its place in the plan
    words: list[int]

    def steps(self) -> Iterator[Step]:
        return map(Step._make, zip(*[iter(self.words)] * len(Step._fields), strict=True))


@dataclass(eq=False)
class StepEdges(Record):
    """It is sent only if every kernel has ended."""

    words: list[int]  # the ids of the earlier and the later step, edge after edge


@dataclass(eq=False)
class CoreFault(Record):
    """Its witnesses follow it."""

    code: str
    message: str
    note: str
    ranks: list[int]


@dataclass(eq=False)
class CoreWitness(Record):
    launch: int
    core: int
    action: str


@dataclass(eq=False)
class HostWitness(Record):
    write: int  # its place in the plan
    action: str


CoresRecord = Site | LaunchSteps | StepEdges | CoreFault | CoreWitness | HostWitness
