"""Runs the plain instructions of a kernel: all but its branches and loops."""

from collections.abc import Sequence
from typing import NamedTuple

from typing_extensions import assert_never

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op, Slice, Task
from hcclcheck.model.trace import NotifyKey
from hcclcheck.record.engines.ccu.chip import Chip, Kernel, Unset, Value, buffers_in
from hcclcheck.record.engines.ccu.program import BUFFER_BYTES, WORD, SlotId, bits_of, is_buffer, number_of
from hcclcheck.record.engines.ccu.records import (
    Add,
    BitSignal,
    EventSignal,
    Instruction,
    NotifySignal,
    Opaque,
    SendVariable,
    Store,
    TagSignal,
    Transfer,
)
from hcclcheck.record.play.records import Movement
from hcclcheck.record.play.scheduler import OnArrival, Routine
from hcclcheck.record.play.tracer import Lane
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.stops import cannot_judge, misuse

MAX_BUFFER_TRANSFER_BYTES = 64 << 20
_SLOTS, _SLOT_BYTES = 8, 8
# Stands for the registers that a value is sent from. Nothing writes it.
_VALUES = Slice("ccu_values", 0, _SLOT_BYTES)


class Turn(NamedTuple):
    """What a loop adds to the operands of its body."""

    address: int = 0
    buffer: int = 0
    event: int = 0
    # If set, the body stands for so many turns at once, and each buffer is scratch of its own.
    folded: int = 0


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

    def on_lane(self, lane: Lane) -> "Executor":
        return Executor(self.world, self._chips, self.kernel, self.at._replace(lane=lane))

    def run(self, record: Instruction) -> Routine:
        match record:
            case Add():
                self._add(record)
            case Transfer():
                self._transfer(record)
            case EventSignal():
                yield from self._signal_event(record)
            case NotifySignal():
                yield from self._signal_peer(record)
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
        """Raises Stop if the value is not set."""
        value = self._value(handle, source)
        if isinstance(value, int):
            return value
        first_read = " < ".join(map(str, value.first_read[:3]))
        notes = [f"it is first read at {first_read}"] if value.first_read != source else []
        raise misuse(self.rank, f"{role} comes from {value.what}", source, f"in {self.at.context}", *notes)

    def warn_of_undeclared(self, record: Transfer, last: Turn, size: int) -> None:
        """For a transfer that leaves the kernel's own buffers or events. `last` is what the last clone adds.

        It is no fault, as nothing says what lies there.
        """
        counts = self.kernel.declared
        buffers = filter(is_buffer, (record.dst, *record.sources) if size else ())
        ends = {
            "ccu::CcuBuffer": (
                max((buffers_in(number_of(handle) + last.buffer, size).stop for handle in buffers), default=0),
                counts.buffers,
            ),
            "ccu::Event": (number_of(record.event) + last.event + 1 if record.mask else 0, counts.events),
        }
        for kind, (end, declared) in ends.items():
            if end > declared and record.source:
                message = f"{record.function} runs past the {declared} {kind} that {self.kernel.name} declares"
                frame = record.source[0]
                self.chip.warnings.add(
                    InputWarning(f"{message}, where another kernel's may lie", frame.file, frame.line)
                )

    def _value(self, handle: int, source: Stack) -> Value:
        slot = self.kernel.program.slots.get(handle)
        if slot is None:
            return self.kernel.registers.get(handle, Unset("a variable or address that is never set", source))
        if slot not in self._slots_used:
            self._slots_used.add(slot)
            registers = self._scratch(f"ccu_registers_{self.at.lane.id}", 0, _SLOT_BYTES)
            self._add_slot_task(Task(Op.COPY, dst=registers, source=source), self.rank, slot)
        peer = self.world.channels[self.rank][slot.channel].peer
        what = f"slot {slot.slot} of the channel to rank {peer}, which is read before a wait for its value"
        return self.chip.slots.get(slot, Unset(what, source))

    def _add(self, record: Add) -> None:
        total: Value = 0
        for handle in record.operands:
            value = self._value(handle, record.source)
            if isinstance(total, int):
                total = (total + value) % WORD if isinstance(value, int) else value
        slot = self.kernel.program.slots.get(record.dst)
        if slot is None:
            self.kernel.registers[record.dst] = total
            return
        self.chip.slots[slot] = total
        self._add_slot_task(Task(Op.COPY, source=record.source), self.rank, slot)

    def _store(self, record: Store) -> None:
        size = record.variables * _SLOT_BYTES
        address = self.number(record.address, "the address of ccu::Store", record.source)
        copy = Movement(function="ccu::Store", op="copy", source=record.source)
        values = self._scratch(_VALUES.buffer, 0, size)
        self.world.add(self.at, self.world.move(self.rank, copy, dst=address, src=values, size=size))

    def _transfer(self, record: Transfer) -> None:
        size = self.number(record.length, f"the length of {record.function}", record.source)
        # A loop group checks its bodies itself, for all clones at once.
        if not self.in_loop:
            self.warn_of_undeclared(record, self.turn, size)
        self.kernel.largest_transfer = max(self.kernel.largest_transfer, size)
        size *= max(1, self.turn.folded)
        event, bits = number_of(record.event) + self.turn.event, bits_of(record.mask)
        touched: set[int] = set()
        work = []
        for handle in record.sources if size else ():
            src = self._operand(record, handle, "source", size, touched, reads=True)
            dst = self._operand(record, record.dst, "destination", size, touched, reads=record.reduce is not None)
            work.append(self.world.move(self.rank, record, dst=dst, src=src, size=size))
        for bit in bits:
            name = self.kernel.event_name(event, bit)
            work.append(Task(Op.POST, notify=name, source=record.source))
            self.world.scheduler.post(NotifyKey(self.rank, self.rank, name))
            self.kernel.in_flight[event, bit] |= touched
        if not bits:
            self.kernel.in_flight[None] |= touched
        if work:
            self.world.tracer.start(self.at.call, self.at.lane, self._side, work, self.at.context)

    def _operand(
        self, record: Transfer, handle: int, role: str, size: int, touched: set[int], *, reads: bool
    ) -> int | Slice:
        if not is_buffer(handle):
            return (self.number(handle, f"the {role} of {record.function}", record.source) + self.turn.address) % WORD
        first = number_of(handle) + self.turn.buffer
        if self.turn.folded:
            return self._scratch(f"{self.kernel.buffer}_all_turns_of_{first}", 0, size)
        if size > MAX_BUFFER_TRANSFER_BYTES:
            message = f"{record.function} moves {size:,} bytes through a ccu::CcuBuffer, which holds {BUFFER_BYTES:,}"
            raise misuse(self.rank, message, record.source)
        self.kernel.note_access(first, size, reads=reads)
        touched.update(buffers_in(first, size))
        return self._scratch(self.kernel.buffer, first * BUFFER_BYTES, size)

    def _signal_event(self, record: EventSignal) -> Routine:
        event = number_of(record.event) + self.turn.event
        for bit in bits_of(record.mask):
            yield from self._signal(record, self.kernel.event_name(event, bit))
            if not record.posts:
                self.kernel.in_flight.pop((event, bit), None)
        self.forget_slot_uses()

    def _signal_tag(self, record: TagSignal) -> Routine:
        die = self.kernel.declared.die
        if self.chip.tag_dies.setdefault(record.tag, die) != die:
            what = f"uses the event '{record.tag}' on both dies, and HCCL's reference offers that only within one"
            raise cannot_judge(what, record.source)
        for bit in bits_of(record.mask):
            yield from self._signal(record, f"event '{record.tag}' bit {bit}")
        self.forget_slot_uses()

    def _signal_peer(self, record: NotifySignal) -> Routine:
        channel = self.world.channels[self.rank][record.channel]
        far_chip = self._chips[channel.peer]
        far_channel = far_chip.channel_to(self.rank, channel.key)
        if isinstance(record, SendVariable):
            slot = SlotId(far_channel, record.slot)
            far_chip.send(slot, self._value(record.variable, record.source))
            self._add_slot_task(Task(Op.WRITE, channel.peer, source=record.source), channel.peer, slot)
        for bit in bits_of(record.mask):
            notify = f"channel notify {record.index} bit {bit}{channel.label}"
            yield from self._signal(record, notify, channel.peer, far_chip.delivery(far_channel))
        self.forget_slot_uses()

    def _signal(self, record: BitSignal, notify: str, peer: int | None = None, delivery: OnArrival = None) -> Routine:
        if record.posts:
            self.world.post(self.at, peer, notify, record.source, delivery)
        else:
            yield from self.world.wait(self.at, peer, notify, record.source)

    def _add_slot_task(self, task: Task, owner: int, slot: SlotId) -> None:
        """The task reads or writes the slot, on the side that it leaves open."""
        place = self._scratch("ccu_slots", (slot.channel * _SLOTS + slot.slot) * _SLOT_BYTES, _SLOT_BYTES)
        task.src, task.dst = (place, task.dst) if task.dst.size else (self._scratch(*_VALUES), place)
        peer = self.world.channels[owner][slot.channel].peer
        context = f"{self.at.context}, slot {slot.slot} of rank {owner}'s channel to rank {peer}"
        self.world.add(self.at._replace(context=context), task)

    def _scratch(self, buffer: str, offset: int, size: int) -> Slice:
        self.chip.buffer_names.add(buffer)
        return Slice(buffer, offset, size)
