"""The kinds of record that runtime/ccu_program.cc and runtime/ccu_host.cc send. Operands are handles."""

from collections.abc import Sequence
from dataclasses import dataclass

from hcclcheck.record.play.records import Movement
from hcclcheck.record.run.records import Record, Work


@dataclass(eq=False)
class Add(Record):
    """With one operand, an assignment."""

    dst: int
    operands: Sequence[int]


@dataclass(eq=False)
class Store(Record):
    address: int
    variables: int  # how many


@dataclass(eq=False)
class Transfer(Movement):
    """When it completes, it sets the bits of `mask` in its event."""

    dst: int
    sources: Sequence[int]
    length: int
    event: int
    mask: int
    # The registers that hold the tokens. A buffer has none.
    dst_token: int = 0
    src_token: int = 0


@dataclass(eq=False)
class BitSignal(Record):
    """The base of the kinds that set the bits of `mask`, or wait for them."""

    posts: bool
    mask: int


@dataclass(eq=False)
class EventSignal(BitSignal):
    event: int


@dataclass(eq=False)
class TagSignal(BitSignal):
    tag: str


@dataclass(eq=False)
class NotifySignal(BitSignal):
    channel: int
    index: int


@dataclass(eq=False)
class SendVariable(NotifySignal):
    variable: int
    slot: int


@dataclass(eq=False)
class Opaque(Record):
    """An instruction that makes the case inconclusive if it is run."""

    what: str


@dataclass(eq=False)
class Condition(Record):
    variable: int
    equal: bool
    value: int


class If(Condition):
    """It opens a block, as do While, Else, Do and LoopBody."""


@dataclass(eq=False)
class While(Condition):
    ends_do: bool


class Else(Record):
    """It directly follows the End of its If."""


class Do(Record):
    """A While directly follows its End."""


class LoopBody(Record):
    """A kernel's bodies are numbered in this order."""


class End(Record):
    """Closes the innermost block."""


@dataclass(eq=False)
class Group(Record):
    parallel: int
    offsets: int
    words: Sequence[int]  # of each loop
    bodies: Sequence[int]


@dataclass(eq=False)
class LoadArg(Record):
    variable: int
    index: int


@dataclass(eq=False)
class Constant(Record):
    handle: int
    value: int


@dataclass(eq=False)
class Slot(Record):
    handle: int
    channel: int
    slot: int


class ProgramStart(Record):
    """A kernel's function is called."""


@dataclass(eq=False)
class Registered(Record):
    """The kernel's function has returned success. It declares so many resources of each kind."""

    name: str
    die: int
    instance: int
    is_sized: bool  # the operator chose the resources of that instance
    round: int  # counts over all instances
    variables: int
    addresses: int
    events: int
    buffers: int
    loops: int

    @property
    def pool(self) -> tuple[int, int]:
        """Where its resources come from."""
        return self.instance, self.die


@dataclass(eq=False)
class TokenRequest(Record):
    address: int
    size: int


@dataclass(eq=False)
class Launch(Work):
    kernel: int
    arguments: Sequence[int]


Instruction = Add | Store | Transfer | EventSignal | TagSignal | NotifySignal | SendVariable | Opaque
Structure = If | While | Else | Do | LoopBody | End | Group | LoadArg | Constant | Slot
CcuRecord = Instruction | Structure | ProgramStart | Registered | TokenRequest | Launch
