"""A kernel's program, from the records of its registration."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from hcclcheck.model.stack import Stack
from hcclcheck.record.records import Record

WORD = 1 << 64
BUFFER_BYTES = 4096
TRANSFERS = frozenset({"copy", "reduce", "read", "read_reduce", "write", "write_reduce"})
_BLOCKS = frozenset({"CCU_IF", "CCU_ELSE", "CCU_WHILE", "CCU_DO", "do_while", "body"})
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
class Step:
    """An instruction, or a block. A CCU_DO has the record of the CCU_WHILE that ends it."""

    record: Record
    body: list["Step"] = field(default_factory=list)
    otherwise: list["Step"] = field(default_factory=list)

    def and_all_inside(self) -> Iterator["Step"]:
        yield self
        for step in (*self.body, *self.otherwise):
            yield from step.and_all_inside()


class SlotId(NamedTuple):
    channel: int
    slot: int


class Counts(NamedTuple):
    variables: int = 0
    addresses: int = 0
    events: int = 0
    buffers: int = 0


@dataclass
class Program:
    name: str = ""
    die: int = 0
    steps: list[Step] = field(default_factory=list)
    bodies: dict[int, list[Step]] = field(default_factory=dict)  # of its loops
    constants: dict[int, int] = field(default_factory=dict)
    slots: dict[int, SlotId] = field(default_factory=dict)  # by the handles that name them
    arguments: dict[int, int] = field(default_factory=dict)  # the id that each variable starts as
    counts: Counts = field(default_factory=Counts)
    loops: int = 0  # the most that one group may run


def read_programs(records: Iterable[Record]) -> Iterator[Program]:
    """Those whose registration succeeded, in the order of their ids."""
    program = Program()
    open_lists = [program.steps]
    for record in records:
        if record.kind == "program":
            program = Program()
            open_lists = [program.steps]
        elif record.kind == "constant":
            program.constants[record.dst] = record.src
        elif record.kind == "slot":
            program.slots[record.dst] = SlotId(record.channel or 0, record.slot)
        elif record.kind == "instruction":
            _add(program, open_lists, record)
        elif record.kind == "resources":
            program.counts = Counts(*record.values)
        elif record.kind == "kernel":
            program.name, program.die = record.text, record.die
            _drop_callers(program, record.source)
            yield program


def _add(program: Program, open_lists: list[list[Step]], record: Record) -> None:
    steps = open_lists[-1]
    match record.op:
        case "end":
            open_lists.pop()
        case "load_arg":
            # It acts at the start of the launch, wherever it stands.
            program.arguments[record.dst] = record.index
        case "body":
            open_lists.append(program.bodies.setdefault(record.id, []))
        case "CCU_ELSE":
            open_lists.append(steps[-1].otherwise)
        case "do_while":
            steps[-1].record = record
            open_lists.append([])
        case _:
            steps.append(Step(record))
            if record.op in _BLOCKS:
                open_lists.append(steps[-1].body)
            elif record.op == "group":
                program.loops = max(program.loops, record.count)


def _drop_callers(program: Program, registration: Stack) -> None:
    """The host code that registers a kernel is the same for all its instructions, and is not what runs them."""
    depth = len(registration)
    for outer in (*program.steps, *chain(*program.bodies.values())):
        for record in (step.record for step in outer.and_all_inside()):
            if len(record.source) > depth > 0 and record.source[-depth:] == registration:
                record.source = record.source[:-depth]
