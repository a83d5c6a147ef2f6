"""From a program to a trace: each tb is a stream, and each step a few tasks.

A send writes into a range of the receiver's `fifo` buffer that no other message uses, and posts a notify of its own.
Dependencies and back-pressure are edges.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from hcclcheck.base.limits import check_limit
from hcclcheck.model.params import Params
from hcclcheck.model.task import Op, Slice, Stream, Task, TaskId
from hcclcheck.model.trace import Trace
from hcclcheck.readers.msccl import advice, phrases
from hcclcheck.readers.msccl.call import describe_call
from hcclcheck.readers.msccl.fifo import MAX_MESSAGE_ENDS, Pacing, messages, pacing
from hcclcheck.readers.msccl.loader import Instruction, Loaded, load
from hcclcheck.readers.msccl.memory import FIFO, PARTIAL_SUM, Memory
from hcclcheck.readers.msccl.program import Connection, Program, Step, ThreadBlock

_NOP = Task(Op.NOP)


def lower(name: str, file: str, program: Program, in_place: bool, given: Params) -> Trace:
    call = describe_call(program, in_place, given)
    loaded = load(program)
    memory = Memory(program, call)
    lowering = _Lowering(program, loaded, memory, pacing(program, loaded, call.loop_chunks, call.stated_bytes))
    streams = [lowering.stream(block) for block in loaded]
    only_messages = all(task.peer is not None for stream in streams for task in stream.tasks if task.op is Op.WAIT)
    wording = phrases.wording(call.chunk_size, memory.names, only_messages=only_messages)
    is_unstated = program.in_place is None and program.out_of_place is None and given.in_place is None
    as_in_place = partial(lower, name, file, program, True, given)
    return Trace(
        name,
        memory.params,
        streams,
        file,
        program.line,
        lowering.edges(),
        isolated=True,
        wording=wording,
        nominal_sizes=True,
        only_labelled=True,
        input_is_scratch=True,
        runtime_buffers=frozenset({FIFO, PARTIAL_SUM}),
        runtime_notifies=True,
        hints=tuple(advice.hints(program, call)),
        other_reading=(as_in_place, advice.IF_IN_PLACE) if is_unstated else None,
        warnings=tuple(advice.refusals(program)),
    )


class _Part(NamedTuple):
    """The share of an instruction that one message carries."""

    instruction: Instruction
    first: int
    chunks: int


@dataclass
class _Fifo:
    """Each list is in the order of the FIFO."""

    sent: list[_Part] = field(default_factory=list)
    received: list[_Part] = field(default_factory=list)
    slots: dict[int, Slice] = field(default_factory=dict)


class _Tasks:
    """A stream in the making."""

    def __init__(self, block: ThreadBlock) -> None:
        self.block = block
        self.tasks: list[Task] = []
        self.steps: list[Step] = []
        self.texts: list[str] = []

    @property
    def last(self) -> TaskId:
        return TaskId(self.block.gpu, self.block.id, len(self.tasks) - 1)

    def add(self, task: Task, step: Step, text: str) -> TaskId:
        self.tasks.append(task)
        self.steps.append(step)
        self.texts.append(text)
        return self.last

    def block_forever(self, notify: str, step: Step, text: str) -> None:
        self.add(Task(Op.WAIT, notify=notify), step, text)

    def finish(self) -> Stream:
        lines, numbers = [step.line for step in self.steps], [step.position for step in self.steps]
        return Stream(self.block.gpu, self.block.id, self.tasks, lines, steps=numbers, texts=self.texts)


class _Lowering:
    def __init__(self, program: Program, loaded: Loaded, memory: Memory, pacing: Pacing) -> None:
        self._program, self._loaded, self._memory, self._pacing = program, loaded, memory, pacing
        self._fifos: dict[Connection, _Fifo] = {}
        # The place of each part in the FIFO that it sends on, and in the one that it receives on.
        self._sent_as: dict[_Part, int] = {}
        self._received_as: dict[_Part, int] = {}
        self._ends: dict[Instruction | _Part, TaskId] = {}
        self._gates: list[tuple[Instruction | _Part, TaskId]] = []
        for instructions in loaded.values():
            for instruction in instructions:
                self._enqueue(instruction)

    def stream(self, block: ThreadBlock) -> Stream:
        tasks = _Tasks(block)
        steps_sent: list[Instruction] = []
        for instruction in self._loaded[block]:
            self._wait_for_dependencies(tasks, instruction)
            if instruction.incoming or instruction.outgoing:
                self._transfer(tasks, instruction, steps_sent)
            elif not instruction.last.chunks:
                tasks.add(_NOP, instruction.last, instruction.last.type)
            else:
                self._run_locally(tasks, instruction)
            self._ends[instruction] = tasks.last
        return tasks.finish()

    def edges(self) -> list[tuple[TaskId, TaskId]]:
        return [(self._ends[earlier], gate) for earlier, gate in self._gates]

    def _parts(self, instruction: Instruction) -> list[_Part]:
        return [_Part(instruction, *message) for message in messages(instruction, self._pacing.chunks_in_message)]

    def _enqueue(self, instruction: Instruction) -> None:
        for part in self._parts(instruction):
            if instruction.outgoing:
                sent = self._fifos.setdefault(instruction.outgoing, _Fifo()).sent
                self._sent_as[part] = len(sent)
                sent.append(part)
            if instruction.incoming:
                received = self._fifos.setdefault(instruction.incoming, _Fifo()).received
                self._received_as[part] = len(received)
                received.append(part)
        check_limit("sends and receives", max(len(self._sent_as), len(self._received_as)), MAX_MESSAGE_ENDS)

    def _wait_for_dependencies(self, tasks: _Tasks, instruction: Instruction) -> None:
        for step, releaser in zip(instruction.waits, instruction.releasers, strict=True):
            if releaser is None:
                text = phrases.unreleased_text(self._program, tasks.block.gpu, step)
                tasks.block_forever(f"depid={step.depid} deps={step.deps}", step, text)
            else:
                self._gates.append((releaser, tasks.add(_NOP, step, phrases.dependency_text(step, releaser))))

    def _run_locally(self, tasks: _Tasks, instruction: Instruction) -> None:
        gpu, chunks, memory, last = tasks.block.gpu, instruction.last.chunks, self._memory, instruction.last
        assert last.dst is not None
        dst = memory.slice(gpu, last.dst, 0, chunks)
        sources = [(step, step.src, phrases.step_text(instruction, step)) for step in instruction.steps if step.src]
        if last.type == "cpy" or any(memory.overlap_in_part(gpu, src, last.dst, chunks) for _, src, _ in sources):
            for step, src, text in sources:
                op = Op.COPY if step.type == "cpy" else Op.REDUCE
                tasks.add(Task(op, src=memory.slice(gpu, src, 0, chunks), dst=dst), step, text)
            return
        # A kernel loads, adds and stores. A reduce straight into dst would pass for atomic, and its race for a warning.
        total = memory.fresh(gpu, PARTIAL_SUM, chunks)
        tasks.add(Task(Op.COPY, src=dst, dst=total), sources[0][0], sources[0][2])
        for step, src, text in sources:
            tasks.add(Task(Op.REDUCE, src=memory.slice(gpu, src, 0, chunks), dst=total), step, text)
        tasks.add(Task(Op.COPY, src=total, dst=dst), last, sources[-1][2])

    def _transfer(self, tasks: _Tasks, instruction: Instruction, steps_sent: list[Instruction]) -> None:
        step, incoming, outgoing = instruction.last, instruction.incoming, instruction.outgoing
        text = phrases.step_text(instruction, step) + self._unequal_counts(instruction)
        self._require_own_connections(tasks, instruction, text)
        parts = self._parts(instruction)
        for index, part in enumerate(parts):
            if incoming:
                tasks.add(Task(Op.WAIT, incoming.sender, _notify(incoming, self._received_as[part])), step, text)
            if outgoing and (blocker := self._message_in_the_way(part, steps_sent)) is not None:
                received = self._fifos[outgoing].received
                room = phrases.room_text(text, outgoing, self._pacing, index, len(parts))
                if blocker < len(received):
                    self._gates.append((received[blocker], tasks.add(_NOP, step, room)))
                else:
                    tasks.block_forever(f"room for send={outgoing.receiver} chan={outgoing.channel}", step, room)
            for task in self._moves(part):
                tasks.add(task, step, text)
            if outgoing:
                tasks.add(Task(Op.POST, outgoing.receiver, _notify(outgoing, self._sent_as[part])), step, text)
            self._ends[part] = tasks.last
        if outgoing:
            steps_sent.append(instruction)

    def _unequal_counts(self, instruction: Instruction) -> str:
        if instruction.incoming:
            sent, number = self._fifos[instruction.incoming].sent, self._received_as[self._parts(instruction)[0]]
            if number < len(sent) and (sender := sent[number].instruction.last).chunks != instruction.last.chunks:
                return f", but the send of line {sender.line} has cnt {sender.chunks}"
        return ""

    def _require_own_connections(self, tasks: _Tasks, instruction: Instruction, text: str) -> None:
        block, channels = instruction.block, self._program.channels
        for connection in filter(None, (instruction.incoming, instruction.outgoing)):
            fifo, channel = self._fifos[connection], connection.channel
            owner = (fifo.sent if connection.sender == block.gpu else fifo.received)[0].instruction.block
            if channels is not None and channel >= channels:
                reason = f"chan {channel} is not connected, as nchannels is {channels}"
            elif owner is not block:
                reason = f"tb {owner.id} has the same peer on chan {channel}, and two tbs cannot share a FIFO"
            else:
                continue
            tasks.block_forever(f"a FIFO of chan={channel}", instruction.last, f"{text}, but {reason}")

    def _message_in_the_way(self, part: _Part, steps_sent: list[Instruction]) -> int | None:
        """The number of the message that must be received before this part can be sent."""
        depth = self._pacing.depth
        if self._pacing.hanging_calls:
            return self._sent_as[part] - depth if self._sent_as[part] >= depth else None
        # Only what holds in small calls too, where a step is one message.
        if part.first or len(steps_sent) < depth:
            return None
        return self._sent_as[self._parts(steps_sent[-depth])[-1]]

    def _moves(self, part: _Part) -> list[Task]:
        instruction, memory = part.instruction, self._memory
        gpu, step = instruction.block.gpu, instruction.last
        src, dst = (address and memory.slice(gpu, address, part.first, part.chunks) for address in (step.src, step.dst))
        moves, value = [], src
        if instruction.incoming:
            arrived = self._slot(instruction.incoming, self._received_as[part])
            # The first move takes the message at the size that was sent, so that unequal counts show there, once.
            value = arrived._replace(size=memory.size(part.chunks))
            if step.src and step.dst and memory.overlap_in_part(gpu, step.src, step.dst, step.chunks):
                whole_src, whole_dst = (memory.slice(gpu, address, 0, step.chunks) for address in (step.src, step.dst))
                moves.append(Task(Op.COPY, src=whole_src, dst=whole_dst))
            if src:
                moves.append(Task(Op.REDUCE, src=src, dst=arrived))
            if dst:
                moves.append(Task(Op.COPY, src=value if src else arrived, dst=dst))
        if instruction.outgoing and value:
            slot = self._slot(instruction.outgoing, self._sent_as[part])
            moves.append(Task(Op.WRITE, instruction.outgoing.receiver, src=value, dst=slot))
        return moves

    def _slot(self, connection: Connection, number: int) -> Slice:
        fifo = self._fifos[connection]
        if number not in fifo.slots:
            sizes = [parts[number].chunks for parts in (fifo.sent, fifo.received) if number < len(parts)]
            room = self._memory.fresh(connection.receiver, FIFO, max(sizes))
            fifo.slots[number] = room._replace(size=self._memory.size(sizes[0]))
        return fifo.slots[number]


def _notify(connection: Connection, number: int) -> str:
    return f"message {number + 1} of chan={connection.channel}"
