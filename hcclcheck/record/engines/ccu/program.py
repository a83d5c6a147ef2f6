"""A kernel's program, from the records of its registration."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import NamedTuple

from typing_extensions import assert_never

from hcclcheck.model.stack import Stack
from hcclcheck.record.engines.ccu import records
from hcclcheck.record.engines.ccu.records import CcuRecord, Group, If, Instruction, Registered, Structure, While
from hcclcheck.record.run.records import Record

WORD = 1 << 64
BUFFER_BYTES = 4096
# As runtime/ccu_program.cc puts a handle together.
_KIND_SHIFT, _KIND_MASK, _BUFFER_KIND = 32, 0xFF, 3


def number_of(handle: int) -> int:
    """The number of a resource, among those of its kind in its kernel."""
    return handle & ((1 << _KIND_SHIFT) - 1)


def is_buffer(handle: int) -> bool:
    return handle >> _KIND_SHIFT & _KIND_MASK == _BUFFER_KIND


@cache
def bits_of(mask: int) -> tuple[int, ...]:
    return tuple(bit for bit in range(mask.bit_length()) if mask >> bit & 1)


@dataclass(eq=False)
class Block:
    """A CCU_IF, a CCU_WHILE, or a CCU_DO with the CCU_WHILE that ends it."""

    test: If | While
    body: list["Step"] = field(default_factory=list)
    otherwise: list["Step"] = field(default_factory=list)


Step = Instruction | Group | Block


def all_records(steps: Iterable[Step]) -> Iterator[Instruction | Group | If | While]:
    """The records of the steps, and of all that their blocks hold."""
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
    arguments: list[records.LoadArg] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    # How many slots and notifies its channels must have, each with the first instruction that needs so many.
    slots_needed: tuple[int, Stack] = (0, ())
    notifies_needed: tuple[int, Stack] = (0, ())

    def note_slot(self, record: records.Slot | records.SendVariable) -> None:
        if record.slot >= self.slots_needed[0]:
            self.slots_needed = record.slot + 1, record.source

    def note_signal(self, record: records.BitSignal) -> None:
        if isinstance(record, records.TagSignal):
            self.tags.add(record.tag)
        elif isinstance(record, records.NotifySignal) and record.index >= self.notifies_needed[0]:
            self.notifies_needed = record.index + 1, record.source
        if isinstance(record, records.SendVariable):
            self.note_slot(record)


def read_programs(sent: Iterable[CcuRecord]) -> Iterator[tuple[Registered, Program]]:
    """The kernels whose registration succeeded, in the order of their numbers."""
    reader = _Reader()
    for record in sent:
        if isinstance(record, Instruction):
            reader.open_lists[-1].append(record)
            if isinstance(record, records.BitSignal):
                reader.program.note_signal(record)
        elif isinstance(record, records.ProgramStart):
            reader = _Reader()
        elif isinstance(record, Registered):
            _drop_callers(reader.program, record.source)
            yield record, reader.program
        elif not isinstance(record, (records.Launch, records.TokenRequest)):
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
                program.note_slot(record)
            case records.LoadArg():
                # It acts at the start of the launch, wherever it stands.
                program.arguments.append(record)
            case Group():
                steps.append(record)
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
    """Cuts the frames of the registration off each instruction's stack, as that host code does not run them."""
    depth = len(registration)
    record: Record
    for record in chain(program.arguments, all_records(chain(program.steps, *program.bodies))):
        if len(record.source) > depth > 0 and record.source[-depth:] == registration:
            record.source = record.source[:-depth]
