"""Runs the plain instructions of a kernel: all but its branches and loops."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from typing_extensions import assert_never

from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op, Slice, Task
from hcclcheck.model.trace import NotifyKey
from hcclcheck.record.engines.ccu.chip import Chip, Kernel, Unset, Value, buffers_in
from hcclcheck.record.engines.ccu.program import BUFFER_BYTES, WORD, SlotId, bits_of, is_buffer, number_of
from hcclcheck.record.engines.ccu.records import (
    Add,
    EventSignal,
    Instruction,
    NotifySignal,
    Opaque,
    SendVariable,
    Store,
    TagSignal,
    Transfer,
)
from hcclcheck.record.engines.ccu.tokens import note_wrong_token, token_of
from hcclcheck.record.play.records import Movement
from hcclcheck.record.play.scheduler import OnArrival, Routine
from hcclcheck.record.play.tracer import Lane
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.stops import cannot_judge, misuse

MAX_BUFFER_TRANSFER_BYTES = 64 << 20
_SLOTS, _SLOT_BYTES = 8, 8
# Stands for the registers that a value is sent from. Nothing writes it.
_VALUES = Slice("sent variables", 0, _SLOT_BYTES)
# Stands for the registers that a slot is read into. Each lane has its own bytes.
_VARIABLES = "variables"
_CHANNEL_SLOTS = "channel slots"
_BEYOND = "what lies there is presumed to belong to another kernel, or to the library"


class Turn(NamedTuple):
    """What a loop adds to the operands of its body."""

    address: int = 0
    buffer: int = 0
    event: int = 0
    # If set, the body stands for so many turns at once, and each buffer is scratch of its own.
    folded: int = 0
    # How many of those turns each clone takes, one after another.
    in_a_row: int = 1


@cache
def _slot_bytes(slot: SlotId) -> Slice:
    return Slice(_CHANNEL_SLOTS, (slot.channel * _SLOTS + slot.slot) * _SLOT_BYTES, _SLOT_BYTES)


@cache
def _notify_names(index: int, mask: int, label: str) -> tuple[str, ...]:
    return tuple(f"channel notify {index} bit {bit}{label}" for bit in bits_of(mask))


class Executor:
    """Runs instructions on one lane of one launch."""

    def __init__(self, world: World, chips: Sequence[Chip], kernel: Kernel, at: Cursor) -> None:
        self.world, self.kernel, self.at = world, kernel, at
        self.rank = at.lane.rank
        self.chip = chips[self.rank]
        self.turn = Turn()
        self.in_loop = False
        self._chips = chips
        self._side = world.tracer.lane(self.rank, f"{at.lane.name} transfers", beside=True, ordered=False)
        # Uses of a slot with no post or wait between them race with the same writes, so the first stands for all.
        self._slots_used: set[SlotId] = set()
        self._variables = Slice(_VARIABLES, at.lane.id * _SLOT_BYTES, _SLOT_BYTES)
        self.chip.buffer_names |= {_VALUES.buffer, _VARIABLES, _CHANNEL_SLOTS}

    def on_lane(self, lane: Lane) -> "Executor":
        return Executor(self.world, self._chips, self.kernel, self.at._replace(lane=lane))

    def run(self, record: Instruction) -> Routine:
        match record:
            case Add():
                self.add(record)
            case Transfer():
                self.transfer(record)
            case EventSignal():
                yield from self._signal_event(record)
            case NotifySignal():
                yield from self.signal_peer(record)
            case TagSignal():
                yield from self._signal_tag(record)
            case Store():
                self._store(record)
            case Opaque():
                raise cannot_judge(f"uses {record.what}", record.source)
            case _:
                assert_never(record)

    def forget_slot_uses(self) -> None:
        self._slots_used.clear()

    def number(self, handle: int, role: str, source: Stack) -> int:
        """The value of a register or slot. Raises Stop, which names it by its `role`, if it is not set."""
        value = self._value(handle, source)
        if isinstance(value, int):
            return value
        first_read = " < ".join(map(str, value.first_read[:3]))
        notes = [f"it is first read at {first_read}"] if value.first_read not in (source, ()) else []
        raise misuse(self.rank, f"{role} comes from {value.what}", source, f"in {self.at.context}", *notes)

    def length(self, record: Transfer) -> int:
        return self.number(record.length, f"the length of {record.function}", record.source)

    def misuse(self, kind: str, message: str, source: Stack, *notes: str) -> None:
        """Notes a fault that stops nothing. One kind of fault on one line is one cause."""
        cause = kind, source[:1]
        self.chip.faults.misuse(cause, message, *notes, f"in {self.at.context}", at=self.at, stack=source)

    def check_declared(self, record: Transfer, last: Turn, size: int) -> None:
        """Notes a transfer that leaves the kernel's own buffers or events. `last` is what the last clone adds."""
        declared = self.kernel.declared
        for handle in (record.dst, *record.sources) if size else ():
            if is_buffer(handle) and (end := buffers_in(number_of(handle) + last.buffer, size).stop) > declared.buffers:
                self._note_excess(record, "ccu::CcuBuffer", end, declared.buffers, by_clones=last.buffer > 0)
        if record.mask and (end := number_of(record.event) + last.event + 1) > declared.events:
            self._note_excess(record, "ccu::Event", end, declared.events, by_clones=True)

    def _note_excess(self, record: Transfer, kind: str, needed: int, declared: int, *, by_clones: bool) -> None:
        subject = f"the last clone of {record.function}" if by_clones else record.function
        message = f"{subject} runs past the {declared} {kind} that {self.kernel.name} declares; it needs {needed}"
        # The cause is the declaration, which all transfers of the kernel share.
        cause = kind, self.kernel.declared.source
        self.chip.faults.misuse(cause, message, _BEYOND, at=self.at, stack=record.source)

    def _value(self, handle: int, source: Stack) -> Value:
        value = self.kernel.registers.get(handle)
        if value is not None:
            return value
        slot = self.kernel.program.slots.get(handle)
        if slot is None:
            return Unset("a variable or address that is never set", source)
        if slot not in self._slots_used:
            self._slots_used.add(slot)
            self._add_slot_task(
                Task(Op.COPY, src=_slot_bytes(slot), dst=self._variables, source=source), self.rank, slot
            )
        value = self.chip.slots.get(slot)
        if value is not None:
            return value
        peer = self.world.channels[self.rank][slot.channel].peer
        return Unset(
            f"slot {slot.slot} of the channel to rank {peer}, which is read before a wait for its value", source
        )

    def add(self, record: Add) -> None:
        total: Value = 0
        for handle in record.operands:
            value = self._value(handle, record.source)
            if isinstance(total, int):
                total = (total + value) % WORD if isinstance(value, int) else value
        self.assign(record.dst, total, record.source)

    def assign(self, handle: int, value: Value, source: Stack) -> None:
        """Sets a register, or this end's slot of a channel."""
        slot = self.kernel.program.slots.get(handle)
        if slot is None:
            self.kernel.registers[handle] = value
            return
        self.chip.slots[slot] = value
        self._add_slot_task(Task(Op.COPY, src=_VALUES, dst=_slot_bytes(slot), source=source), self.rank, slot)

    def _store(self, record: Store) -> None:
        size = record.variables * _SLOT_BYTES
        address = self.number(record.address, "the address of ccu::Store", record.source)
        copy = Movement(function="ccu::Store", op="copy", source=record.source)
        values = self._scratch(_VALUES.buffer, 0, size)
        self.world.add(self.at, self.world.move(self.rank, copy, dst=address, src=values, size=size))

    def transfer(self, record: Transfer) -> None:
        size = self.length(record)
        # A loop group checks its bodies itself, for all clones at once.
        if not self.in_loop:
            self.check_declared(record, self.turn, size)
        if not size:
            note = "HCCL-VM fails such a transfer, and a device is presumed to; put it under CCU_IF(length != 0)"
            self.misuse("empty", f"{record.function} moves 0 bytes", record.source, note)
        self.kernel.largest_transfer = max(self.kernel.largest_transfer, size)
        size *= max(1, self.turn.folded)
        event, bits = number_of(record.event) + self.turn.event, bits_of(record.mask)
        touched: set[int] = set()
        work = []
        for handle in record.sources if size else ():
            src = self._operand(record, handle, "source", size, touched, reads=True)
            dst = self._operand(record, record.dst, "destination", size, touched, reads=record.reduce is not None)
            work.append(self.world.move(self.rank, record, dst=dst, src=src, size=size))
        if work:
            self._check_tokens(record, work[0])
        for bit in bits:
            name = self.kernel.event_name(event, bit)
            work.append(Task(Op.POST, notify=name, source=record.source))
            self.world.scheduler.post(NotifyKey(self.rank, self.rank, name))
            self.kernel.in_flight[event, bit] |= touched
        if not bits:
            self.kernel.in_flight[None] |= touched
        if work:
            self.world.tracer.start(self.at.call, self.at.lane, self._side, work, self.at.context)
        if self.turn.in_a_row > 1:
            self.chip.folded_tasks.update((id(task), (task, self.turn.in_a_row)) for task in work)

    def _check_tokens(self, record: Transfer, move: Task) -> None:
        for role, handle, owner in (
            ("source", record.src_token, move.src_rank(self.rank)),
            ("destination", record.dst_token, move.dst_rank(self.rank)),
        ):
            if handle and (token := self.kernel.registers.get(handle)) != token_of(owner):
                note_wrong_token(self.chip.faults, self.at, record, role, token, owner)

    def _operand(
        self, record: Transfer, handle: int, role: str, size: int, touched: set[int], *, reads: bool
    ) -> int | Slice:
        if not is_buffer(handle):
            return (self.number(handle, f"the {role} of {record.function}", record.source) + self.turn.address) % WORD
        first = number_of(handle) + self.turn.buffer
        if self.turn.folded:
            return self._scratch(self.kernel.scratch_name(first), 0, size)
        if size > MAX_BUFFER_TRANSFER_BYTES:
            message = f"{record.function} moves {size:,} bytes through a ccu::CcuBuffer, which holds {BUFFER_BYTES:,}"
            raise misuse(self.rank, message, record.source)
        self.kernel.note_access(first, size, reads=reads)
        used = buffers_in(first, size)
        if reads and not self.kernel.stale_buffers.isdisjoint(used):
            message = f"{record.function} reads a ccu::CcuBuffer that this launch has not written"
            note = "a kernel of another round has run since the last launch, and is presumed to have changed it"
            self.misuse("stale", message, record.source, note)
        self.kernel.stale_buffers.difference_update(used)
        touched.update(used)
        return self._scratch(self.kernel.scratch_name(), first * BUFFER_BYTES, size)

    def _signal_event(self, record: EventSignal) -> Routine:
        event = number_of(record.event) + self.turn.event
        for bit in bits_of(record.mask):
            yield from self._signal_here(record, self.kernel.event_name(event, bit))
            if not record.posts:
                self.kernel.in_flight.pop((event, bit), None)
        self.forget_slot_uses()

    def _signal_tag(self, record: TagSignal) -> Routine:
        name = self.chip.tag_name(self.kernel, record.tag)
        for bit in bits_of(record.mask):
            yield from self._signal_here(record, f"{name} bit {bit}")
        self.forget_slot_uses()

    def signal_peer(self, record: NotifySignal) -> Routine:
        channel = self.world.channels[self.rank][record.channel]
        delivery = None
        if record.posts:
            far_chip = self._chips[channel.peer]
            far_channel = far_chip.channel_to(self.rank, channel.key)
            if isinstance(record, SendVariable):
                slot = SlotId(far_channel, record.slot)
                far_chip.send(slot, self._value(record.variable, record.source))
                write = Task(Op.WRITE, channel.peer, src=_VALUES, dst=_slot_bytes(slot), source=record.source)
                self._add_slot_task(write, channel.peer, slot)
            delivery = far_chip.delivery(far_channel)
        for notify in _notify_names(record.index, record.mask, channel.label):
            if record.posts:
                self._post(channel.peer, notify, record.source, delivery)
            else:
                yield from self._wait(channel.peer, notify, record.source)
        self.forget_slot_uses()

    def _signal_here(self, record: EventSignal | TagSignal, notify: str) -> Routine:
        if record.posts:
            self._post(None, notify, record.source)
        else:
            yield from self._wait(None, notify, record.source)

    def _post(self, peer: int | None, notify: str, source: Stack, on_arrival: OnArrival = None) -> None:
        self.world.add(self.at, Task(Op.POST, peer, notify, source=source))
        self.world.scheduler.post(NotifyKey(self.rank, self.rank if peer is None else peer, notify), on_arrival)

    def _wait(self, peer: int | None, notify: str, source: Stack) -> Routine:
        self.world.add(self.at, Task(Op.WAIT, peer, notify, source=source))
        key = NotifyKey(self.rank if peer is None else peer, self.rank, notify)
        has_post = yield from self.world.scheduler.take(key)
        if not has_post:
            self.chip.faults.is_past_hang = True

    def _add_slot_task(self, task: Task, owner: int, slot: SlotId) -> None:
        call, lane, context = self.at.call, self.at.lane, self.at.context
        peer = self.world.channels[owner][slot.channel].peer
        self.world.tracer.add(call, lane, task, f"{context}, slot {slot.slot} of rank {owner}'s channel to rank {peer}")

    def _scratch(self, buffer: str, offset: int, size: int) -> Slice:
        self.chip.buffer_names.add(buffer)
        return Slice(buffer, offset, size)
