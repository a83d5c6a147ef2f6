"""A kernel's program, from the records of its registration."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from typing_extensions import assert_never

from hcclcheck.model.stack import Stack
from hcclcheck.record.engines.ccu import records
from hcclcheck.record.engines.ccu.records import CcuRecord, Group, If, Instruction, Registered, Structure, While

WORD = 1 << 64
BUFFER_BYTES = 4096
# As runtime/ccu_program.cc puts a handle together.
_KIND_SHIFT, _KIND_MASK, _BUFFER_KIND = 32, 0xFF, 3


def number_of(handle: int) -> int:
    """Among the kernel's resources of its kind."""
    return handle & ((1 << _KIND_SHIFT) - 1)


def is_buffer(handle: int) -> bool:
    return handle >> _KIND_SHIFT & _KIND_MASK == _BUFFER_KIND


def bits_of(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


@dataclass(eq=False)
class Block:
    """A CCU_IF, a CCU_WHILE, or a CCU_DO with the CCU_WHILE that ends it."""

    test: If | While
    body: list["Step"] = field(default_factory=list)
    otherwise: list["Step"] = field(default_factory=list)


Step = Instruction | Group | Block


def all_records(steps: Iterable[Step]) -> Iterator[Instruction | Group | If | While]:
    """Those of the steps, and of all that their blocks hold."""
    for step in steps:
        if isinstance(step, Block):
            yield step.test
            yield from all_records((*step.body, *step.otherwise))
        else:
            yield step


class SlotId(NamedTuple):
    channel: int
    slot: int


@dataclass
class Program:
    steps: list[Step] = field(default_factory=list)
    bodies: list[list[Step]] = field(default_factory=list)  # of its loops
    constants: dict[int, int] = field(default_factory=dict)
    slots: dict[int, SlotId] = field(default_factory=dict)  # by the handles that name them
    arguments: dict[int, int] = field(default_factory=dict)  # the id that each variable starts as
    loops: int = 0  # the most that one group may run


def read_programs(sent: Iterable[CcuRecord]) -> Iterator[tuple[Registered, Program]]:
    """The kernels whose registration succeeded, in the order of their numbers."""
    reader = _Reader()
    for record in sent:
        if isinstance(record, records.ProgramStart):
            reader = _Reader()
        elif isinstance(record, Registered):
            _drop_callers(reader.program, record.source)
            yield record, reader.program
        elif isinstance(record, Instruction):
            reader.open_lists[-1].append(record)
        elif not isinstance(record, records.Launch):
            reader.add(record)


class _Reader:
    def __init__(self) -> None:
        self.program = Program()
        self.open_lists = [self.program.steps]
        self._last_closed: list[Step] = []

    def add(self, record: Structure) -> None:
        program, steps = self.program, self.open_lists[-1]
        match record:
            case records.Constant():
                program.constants[record.handle] = record.value
            case records.Slot():
                program.slots[record.handle] = SlotId(record.channel, record.slot)
            case records.LoadArg():
                # It acts at the start of the launch, wherever it stands.
                program.arguments[record.variable] = record.index
            case Group():
                steps.append(record)
                program.loops = max(program.loops, record.most_loops)
            case While() if record.ends_do:
                steps.append(Block(record, self._last_closed))
                self.open_lists.append([])
            case If() | While():
                self.open_lists.append([])
                steps.append(Block(record, self.open_lists[-1]))
            case records.Else():
                assert isinstance(steps[-1], Block)
                self.open_lists.append(steps[-1].otherwise)
            case records.Do():
                self.open_lists.append([])
            case records.LoopBody():
                self.open_lists.append([])
                program.bodies.append(self.open_lists[-1])
            case records.End():
                self._last_closed = self.open_lists.pop()
            case _:
                assert_never(record)


def _drop_callers(program: Program, registration: Stack) -> None:
    """The host code that registers a kernel is the same for all its instructions, and is not what runs them."""
    depth = len(registration)
    for record in all_records(chain(program.steps, *program.bodies)):
        if len(record.source) > depth > 0 and record.source[-depth:] == registration:
            record.source = record.source[:-depth]
