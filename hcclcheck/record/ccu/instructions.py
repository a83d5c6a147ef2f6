"""Runs the plain instructions of a kernel: all but its branches and loops."""

from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op, Slice, Task
from hcclcheck.model.trace import NotifyKey
from hcclcheck.record.ccu.chip import Chip, Kernel, Unset, Value, buffers_in
from hcclcheck.record.ccu.program import BUFFER_BYTES, TRANSFERS, WORD, SlotId, bits_of, is_buffer, number_of
from hcclcheck.record.records import Record
from hcclcheck.record.scheduler import Routine
from hcclcheck.record.stops import cannot_judge, misuse
from hcclcheck.record.tracer import Lane
from hcclcheck.record.world import Cursor, World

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
    """For one lane of one launch."""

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

    def run(self, record: Record) -> Routine:
        if record.op == "add":
            self._add(record)
        elif record.op in TRANSFERS:
            self._transfer(record)
        elif record.op == "store":
            self._store(record)
        elif record.op == "unknown":
            raise cannot_judge(f"uses {record.text}", record.source)
        else:
            yield from self._signal(record)
            self.forget_slot_uses()

    def forget_slot_uses(self) -> None:
        self._slots_used.clear()

    def number(self, handle: int, role: str, source: Stack) -> int:
        """Raises Stop if the value is not set."""
        value = self._value(handle, source)
        if isinstance(value, int):
            return value
        notes = [f"it is first read at {' < '.join(map(str, value.first_read[:3]))}"] * (value.first_read != source)
        raise misuse(self.rank, f"{role} comes from {value.what}", source, f"in {self.at.context}", *notes)

    def warn_of_undeclared(self, record: Record, last: Turn, size: int) -> None:
        """For a transfer that leaves the kernel's own buffers or events. `last` is what the last clone adds.

        It is no fault, as nothing says what lies there.
        """
        counts = self.kernel.program.counts
        buffers = filter(is_buffer, (record.dst, *record.values) if size else ())
        ends = {
            "ccu::CcuBuffer": (
                max((buffers_in(number_of(it) + last.buffer, size).stop for it in buffers), default=0),
                counts.buffers,
            ),
            "ccu::Event": ((number_of(record.event) + last.event + 1) * bool(record.mask), counts.events),
        }
        for kind, (end, declared) in ends.items():
            if end > declared and record.source:
                message = f"{record.text} runs past the {declared} {kind} that {self.kernel.name} declares"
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

    def _add(self, record: Record) -> None:
        total: Value = 0
        for handle in record.values:
            value = self._value(handle, record.source)
            if isinstance(total, int):
                total = (total + value) % WORD if isinstance(value, int) else value
        slot = self.kernel.program.slots.get(record.dst)
        if slot is None:
            self.kernel.registers[record.dst] = total
            return
        self.chip.slots[slot] = total
        self._add_slot_task(Task(Op.COPY, source=record.source), self.rank, slot)

    def _store(self, record: Record) -> None:
        size = record.count * _SLOT_BYTES
        address = self.number(record.dst, "the address of ccu::Store", record.source)
        copy = Record("move", op="copy", text="ccu::Store", source=record.source)
        self.world.add(self.at, self.world.move(self.rank, copy, address, self._scratch(_VALUES.buffer, 0, size), size))

    def _transfer(self, record: Record) -> None:
        size = self.number(record.size, f"the length of {record.text}", record.source)
        # A loop group checks its bodies itself, for all clones at once.
        if not self.in_loop:
            self.warn_of_undeclared(record, self.turn, size)
        self.kernel.largest_transfer = max(self.kernel.largest_transfer, size)
        size *= max(1, self.turn.folded)
        event, bits = number_of(record.event) + self.turn.event, bits_of(record.mask)
        touched: set[int] = set()
        work = []
        for handle in record.values if size else ():
            src = self._operand(record, handle, "source", size, touched, reads=True)
            dst = self._operand(record, record.dst, "destination", size, touched, reads=record.reduce is not None)
            work.append(self.world.move(self.rank, record, dst, src, size))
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
        self, record: Record, handle: int, role: str, size: int, touched: set[int], *, reads: bool
    ) -> int | Slice:
        if not is_buffer(handle):
            return (self.number(handle, f"the {role} of {record.text}", record.source) + self.turn.address) % WORD
        first = number_of(handle) + self.turn.buffer
        if self.turn.folded:
            return self._scratch(f"{self.kernel.buffer}_all_turns_of_{first}", 0, size)
        if size > MAX_BUFFER_TRANSFER_BYTES:
            message = f"{record.text} moves {size:,} bytes through a ccu::CcuBuffer, which holds {BUFFER_BYTES:,}"
            raise misuse(self.rank, message, record.source)
        self.kernel.note_access(first, size, reads=reads)
        touched.update(buffers_in(first, size))
        return self._scratch(self.kernel.buffer, first * BUFFER_BYTES, size)

    def _signal(self, record: Record) -> Routine:
        world, source = self.world, record.source
        peer, names = self._notifies(record)
        if record.op.endswith("wait"):
            for bit, name in names.items():
                yield from world.wait(self.at, peer, name, source)
                if record.op == "event_wait":
                    self.kernel.in_flight.pop((number_of(record.event) + self.turn.event, bit), None)
            return
        delivery = None
        if peer is not None:
            far_chip = self._chips[peer]
            far_channel = far_chip.channel_to(self.rank, world.channels[self.rank][record.channel or 0].key)
            if record.op == "send":
                slot = SlotId(far_channel, record.slot)
                far_chip.send(slot, self._value(record.src, source))
                self._add_slot_task(Task(Op.WRITE, peer, source=source), peer, slot)
            delivery = far_chip.delivery(far_channel)
        for name in names.values():
            world.post(self.at, peer, name, source, delivery)

    def _notifies(self, record: Record) -> tuple[int | None, dict[int, str]]:
        """The peer, and the name of the notify for each bit."""
        bits = bits_of(record.mask)
        if record.channel is not None:
            channel = self.world.channels[self.rank][record.channel]
            return channel.peer, {bit: f"channel notify {record.index} bit {bit}{channel.label}" for bit in bits}
        if record.op.startswith("event"):
            return None, {bit: self.kernel.event_name(number_of(record.event) + self.turn.event, bit) for bit in bits}
        die = self.kernel.program.die
        if self.chip.tag_dies.setdefault(record.text, die) != die:
            what = f"uses the event '{record.text}' on both dies, and HCCL's reference offers that only within one"
            raise cannot_judge(what, record.source)
        return None, {bit: f"event '{record.text}' bit {bit}" for bit in bits}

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
