"""Hardware loops: what the words of a group say, and how its loops and clones run."""

from collections.abc import Iterator, Sequence
from typing import cast

from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import Hint
from hcclcheck.record.engines.ccu.folding import (
    BROKEN_RANGE,
    SHARED_BUFFER,
    SHARED_EVENT,
    Loop,
    buffers_of,
    why_not_foldable,
)
from hcclcheck.record.engines.ccu.instructions import Executor, Turn
from hcclcheck.record.engines.ccu.program import WORD
from hcclcheck.record.engines.ccu.records import Add, BitSignal, Group, Instruction, Store, Transfer
from hcclcheck.record.play.scheduler import Mark, Routine
from hcclcheck.record.play.tracer import Place
from hcclcheck.record.stops import Stop, cannot_judge, misuse

MAX_UNROLLED_TASKS = 600_000

# Bit fields, as (lowest bit, width).
_TURNS, _TURN_STEP, _ENGINE = (0, 13), (13, 32), (45, 8)
_LOOPS_RUN, _FIRST_CLONED, _EXTRA_CLONES = (41, 7), (48, 7), (55, 7)
_EVENT_STEP, _BUFFER_STEP, _CLONE_STEP = (0, 10), (10, 11), (21, 32)


def run_group(executor: Executor, record: Group) -> Routine:
    """Runs the group's loops and clones side by side. The kernel goes on when all have ended."""
    loops = _loops(executor, record)
    if not loops:
        return
    world, at = executor.world, executor.at
    # With one turn there is nothing to fold.
    is_short = sum(loop.slices for loop in loops) == 1
    obstacle = "it is short" if is_short else why_not_foldable(executor, loops, record.source)
    _check_declared(executor, loops, record)
    if obstacle:
        _count_unrolled(executor, loops, obstacle, record)
        executor.chip.hints.update(_hints(loops, obstacle, record))
    else:
        executor.kernel.note_folded({buffer for loop in loops for buffer in buffers_of(executor, loop)}, record.source)
    nop = Task(Op.NOP, source=record.source)
    start = world.tracer.add(at.call, at.lane, nop, f"{at.context}, start of a loop group")
    ends = []
    for loop in loops:
        for clone in range(loop.clones) if obstacle else [None]:
            ends.append(Mark())
            world.scheduler.spawn(_run_clone(executor, loop, clone, start, ends[-1], nop))
    places = []
    for end in ends:
        places.append((yield from world.scheduler.place_of(end)))
    join = world.tracer.add(at.call, at.lane, nop, f"{at.context}, end of a loop group")
    for place in places:
        world.tracer.order(place, join)
    executor.forget_slot_uses()


def _loops(executor: Executor, record: Group) -> list[Loop]:
    """The loops of the group that take at least one turn."""
    parallel = executor.number(record.parallel, "the `parallel` word of ccu::LoopGroup", record.source)
    offsets = executor.number(record.offsets, "the `offsets` word of ccu::LoopGroup", record.source)
    words, bodies = record.words, [executor.kernel.program.bodies[body] for body in record.bodies]
    running = _field(parallel, _LOOPS_RUN)
    if running > len(words):
        message = f"the `parallel` word of ccu::LoopGroup runs {running} loops, but the group lists {len(words)}"
        raise misuse(executor.rank, message, record.source)
    loops = []
    for number in range(running):
        word = executor.number(words[number], f"the word of loop {number}", record.source)
        loop = Loop(
            number,
            # The runtime lets no block or group into a body.
            body=cast(list[Instruction], bodies[number]),
            turns=_field(word, _TURNS),
            clones=1 + _field(parallel, _EXTRA_CLONES) if number >= _field(parallel, _FIRST_CLONED) else 1,
            turn_step=_field(word, _TURN_STEP),
            clone_step=Turn(*(_field(offsets, bits) for bits in (_CLONE_STEP, _BUFFER_STEP, _EVENT_STEP))),
        )
        if change := next((step for step in loop.body if isinstance(step, Add | Store)), None):
            raise cannot_judge("sets a variable in the body of a ccu::Loop, which is not modelled", change.source)
        if loop.turns:
            loops.append(loop)
            if _field(word, _ENGINE):
                message = f"the word of loop {number} already names a loop engine, in its bits 45 to 52"
                note = "each run of a group adds the engine's number there, so set the word again before each run"
                executor.misuse("drift", message, record.source, note, "the loop is presumed to get a wrong engine")
        # The engine's real number is not known, so 1 stands for it.
        if words[number] in executor.kernel.registers:
            executor.kernel.registers[words[number]] = (word + (1 << _ENGINE[0])) % WORD
    return loops


def _field(word: int, field: tuple[int, int]) -> int:
    lowest, width = field
    return word >> lowest & ((1 << width) - 1)


def _check_declared(executor: Executor, loops: Sequence[Loop], group: Group) -> None:
    """Notes a misuse if the clones need more buffers, events or loop engines than the kernel has declared."""
    clones, engines = sum(loop.clones for loop in loops), executor.kernel.declared.loops
    if clones > engines:
        message = f"ccu::LoopGroup runs {clones} loops, counting the clones, but `maxLoops` reserves only {engines}"
        note = "each clone takes a loop engine, and one that is not reserved is presumed to be another kernel's"
        executor.misuse("engines", message, group.source, note)
    for loop in loops:
        step, extra = loop.clone_step, loop.clones - 1
        last = Turn(buffer=step.buffer * extra, event=step.event * extra)
        for record in loop.transfers:
            executor.check_declared(record, last, executor.length(record))


def _hints(loops: Sequence[Loop], obstacle: str, record: Group) -> Iterator[Hint]:
    """A hint with the group's steps, if the obstacle is a likely cause of a fault. Tasks do not show them."""
    step, turn_steps = loops[0].clone_step, " and ".join(f"{loop.turn_step:,}" for loop in loops)
    causes = {
        SHARED_BUFFER: (("race", "unordered-reduce"), f"each clone adds {step.buffer} to the buffers' numbers"),
        SHARED_EVENT: (("notify-reuse",), f"each clone adds {step.event} to the events' numbers"),
        BROKEN_RANGE: (("race", "missing-data"), f"each clone adds {step.address:,} bytes, and each turn {turn_steps}"),
    }
    if obstacle in causes and record.source:
        codes, words = causes[obstacle]
        yield Hint(f"in the loop group of {record.source[0].file}:{record.source[0].line}, {obstacle}: {words}", codes)


def _count_unrolled(executor: Executor, loops: Sequence[Loop], obstacle: str, record: Group) -> None:
    """Counts the tasks that unrolling adds. Raises Stop if they pass the rank's equal share of the limit."""
    for loop in loops:
        tasks = sum(step.mask.bit_count() for step in loop.body if isinstance(step, BitSignal | Transfer))
        tasks += sum(1 + len(transfer.sources) for transfer in loop.transfers)
        executor.chip.unrolled_tasks += (tasks + 1) * (loop.slices - 1)
    if executor.chip.unrolled_tasks * len(executor.world.channels) > MAX_UNROLLED_TASKS:
        what = f"has a loop group that cannot be folded, because {obstacle}; "
        what += f"unrolled, it passes the limit of {MAX_UNROLLED_TASKS:,} tasks, so check a smaller size"
        raise cannot_judge(what, record.source)


def _numbers_below(count: int) -> str:
    return f"0-{count - 1}" if count > 1 else "0"


def _run_clone(parent: Executor, loop: Loop, clone: int | None, start: Place, end: Mark, nop: Task) -> Routine:
    """Runs the turns of one clone on its lane. A clone of None stands for all of them, folded."""
    tracer, at, step = parent.world.tracer, parent.at, loop.clone_step
    name = f"loop {loop.number}" + ("" if clone is None else f" clone {clone}")
    executor = parent.on_lane(tracer.lane(parent.rank, f"{at.lane.name} {name}", beside=True))
    executor.in_loop = True
    lane = executor.at.lane
    tracer.order(start, tracer.add(at.call, lane, nop, at.context))
    for turn in range(1 if clone is None else loop.turns):
        if clone is None:
            executor.turn = Turn(folded=loop.slices, in_a_row=loop.turns)
            context = f"{name}, clones {_numbers_below(loop.clones)}, turns {_numbers_below(loop.turns)}"
        else:
            executor.turn = Turn(clone * step.address + turn * loop.turn_step, clone * step.buffer, clone * step.event)
            context = f"{name} turn {turn}"
        executor.at = executor.at._replace(context=f"{at.context}, {context}")
        for record in loop.body:
            try:
                yield from executor.run(record)
            except Stop as stop:
                executor.chip.faults.raise_unless_past_hang(stop)
    parent.world.scheduler.reach(end, tracer.add(at.call, lane, nop, at.context))
