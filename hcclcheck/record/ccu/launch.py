"""Runs one launch of a kernel: its branches and its loops."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from math import gcd

from hcclcheck.record.ccu.chip import Chip
from hcclcheck.record.ccu.groups import run_group
from hcclcheck.record.ccu.instructions import Executor
from hcclcheck.record.ccu.program import WORD, Step
from hcclcheck.record.records import Record
from hcclcheck.record.scheduler import Routine
from hcclcheck.record.stops import Stop, cannot_judge, crash
from hcclcheck.record.world import Cursor, World

MAX_WHILE_TURNS = 200_000
MAX_INTERPRETED_TASKS = 1_000_000
# More turns than this would take hours on a device.
_ENDLESS_TURNS = 1 << 40


def run_launch(world: World, chips: Sequence[Chip], at: Cursor, launch: Record) -> Routine:
    rank = at.lane.rank
    kernel = chips[rank].kernels[launch.id]
    for handle, argument in kernel.program.arguments.items():
        kernel.registers[handle] = launch.values[argument]
    return _run(Executor(world, chips, kernel, at._replace(context=kernel.name)), kernel.program.steps)


def _run(executor: Executor, steps: Sequence[Step]) -> Routine:
    for step in steps:
        record = step.record
        if record.op == "CCU_IF":
            yield from _run(executor, step.body if _holds(executor, record) else step.otherwise)
        elif record.op in ("CCU_WHILE", "do_while"):
            yield from _repeat(executor, step)
        elif record.op == "group":
            yield from run_group(executor, record)
        else:
            yield from executor.run(record)


def _holds(executor: Executor, test: Record) -> bool:
    name = "CCU_IF" if test.op == "CCU_IF" else "CCU_WHILE"
    return (executor.number(test.src, f"the condition of {name}", test.source) == test.dst) == bool(test.equal)


def _repeat(executor: Executor, loop: Step) -> Routine:
    test, outer = loop.record, executor.at
    ends = None
    for turn in count():
        if (turn or test.op == "CCU_WHILE") and not _holds(executor, test):
            break
        if turn == 1 and (ends := _will_end(executor, loop)) is False:
            raise _endless(executor, test, "its variable does not reach a value that ends it")
        # Before its second turn, it is not known whether the loop ends.
        if turn > MAX_WHILE_TURNS or (turn and executor.world.tracer.task_count > MAX_INTERPRETED_TASKS):
            limit = f"the limit of {MAX_WHILE_TURNS:,} turns or {MAX_INTERPRETED_TASKS:,} tasks"
            if ends:
                raise cannot_judge(f"has a CCU_WHILE that passes {limit}, so check a smaller size", test.source)
            raise _endless(executor, test, f"it passes {limit}")
        executor.at = outer._replace(context=f"{outer.context}, turn {turn} of the CCU_WHILE")
        yield from _run(executor, loop.body)
    executor.at = outer


def _endless(executor: Executor, test: Record, why: str) -> Stop:
    return crash(executor.rank, f"has a CCU_WHILE in {executor.kernel.name} that does not end: {why}", test.source)


def _will_end(executor: Executor, loop: Step) -> bool | None:
    """For a loop that only counts, and whose condition holds after its first turn. None for any other."""
    test, program = loop.record, executor.kernel.program
    changes = [it for step in loop.body for it in step.and_all_inside() if it.record.op == "add"]
    # A step may be set in the body, if every turn sets it to the same constant and nothing else changes it.
    times = Counter(it.record.dst for it in changes)
    constant = {
        it.record.dst
        for it in changes
        if it in loop.body and times[it.record.dst] == 1 and all(one in program.constants for one in it.record.values)
    }
    changed = (times.keys() - constant) | program.slots.keys()
    if test.src in program.slots:
        return None
    step = 0
    for change in (it for it in changes if it.record.dst == test.src):
        others = [it for it in change.record.values if it != test.src]
        if change not in loop.body or len(others) != 1 or len(change.record.values) != 2 or others[0] in changed:
            return None
        step = (step + executor.number(others[0], "the step of CCU_WHILE", change.record.source)) % WORD
    if test.equal or not step:
        return bool(step)
    # Solves value + turns * step = target, where addition wraps.
    distance = (test.dst - executor.number(test.src, "the condition of CCU_WHILE", test.source)) % WORD
    common = gcd(step, WORD)
    modulus = WORD // common
    return not distance % common and distance // common * pow(step // common, -1, modulus) % modulus < _ENDLESS_TURNS
