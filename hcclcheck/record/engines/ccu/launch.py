"""Runs one launch of a kernel: its branches and its loops."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from math import gcd

from hcclcheck.record.engines.ccu.chip import Chip, Unset
from hcclcheck.record.engines.ccu.groups import run_group
from hcclcheck.record.engines.ccu.instructions import Executor
from hcclcheck.record.engines.ccu.program import WORD, Block, Step, all_records
from hcclcheck.record.engines.ccu.records import Add, Condition, Group, If, Launch, NotifySignal, Transfer, While
from hcclcheck.record.engines.ccu.rounds import AT_ONCE, SHARED
from hcclcheck.record.engines.ccu.tokens import check_request
from hcclcheck.record.play.scheduler import Routine
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.stops import Stop, cannot_judge, crash

MAX_WHILE_TURNS = 200_000
MAX_INTERPRETED_TASKS = 1_000_000
# More turns than this would take hours on a device.
_ENDLESS_TURNS = 1 << 40


def run_launch(world: World, chips: Sequence[Chip], at: Cursor, launch: Launch) -> Routine:
    chip = chips[at.lane.rank]
    kernel = chip.kernels[launch.kernel]
    executor = Executor(world, chips, kernel, at._replace(context=kernel.name))
    for request in chip.token_requests[launch]:
        check_request(chip.faults, world.memory, at, request)
    _take_over_pool(executor, launch)
    for load in kernel.program.arguments:
        executor.assign(load.variable, launch.arguments[load.index], load.source)
    _meet_rivals(executor, launch, "start")
    kernel.is_running = True
    yield from _run(executor, kernel.program.steps)
    kernel.is_running = False
    _meet_rivals(executor, launch, "end")


def _take_over_pool(executor: Executor, launch: Launch) -> None:
    """Gives the die to this kernel. Kernels of other rounds lose what they have kept between their launches."""
    kernel = executor.kernel
    if kernel.was_displaced:
        what = "a register of an earlier launch, which a kernel of another round is presumed to have changed since"
        for handle in kernel.registers.keys() - kernel.program.constants.keys():
            kernel.registers[handle] = Unset(what, ())
        kernel.stale_buffers = set(range(kernel.declared.buffers))
    kernel.was_launched, kernel.was_displaced = True, False
    for other in executor.chip.kernels:
        if other.declared.pool == kernel.declared.pool and other.declared.round != kernel.declared.round:
            other.was_displaced = other.was_launched
            if not other.is_running and any(other.in_flight):
                message = f"{kernel.name} is launched while {other.name}, of another round, has not waited for an event"
                executor.misuse("pending", message, launch.source, AT_ONCE.text)


def _meet_rivals(executor: Executor, launch: Launch, end: str) -> None:
    chip = executor.chip
    for task in chip.rivals.tasks(launch):
        chip.buffer_names.add(SHARED)
        chip.hints.add(AT_ONCE)
        executor.world.add(executor.at._replace(context=f"{end} of {executor.kernel.name}"), task)


def _run(executor: Executor, steps: Sequence[Step]) -> Routine:
    for step in steps:
        try:
            # Most steps are of the first three kinds.
            if isinstance(step, NotifySignal):
                yield from executor.signal_peer(step)
            elif isinstance(step, Add):
                executor.add(step)
            elif isinstance(step, Transfer):
                executor.transfer(step)
            elif isinstance(step, Group):
                yield from run_group(executor, step)
            elif not isinstance(step, Block):
                yield from executor.run(step)
            elif isinstance(step.test, If):
                yield from _run(executor, step.body if _holds(executor, step.test, "CCU_IF") else step.otherwise)
            else:
                yield from _repeat(executor, step.test, step.body)
        except Stop as stop:
            executor.chip.faults.raise_unless_past_hang(stop)


def _holds(executor: Executor, test: Condition, macro: str) -> bool:
    return (executor.number(test.variable, f"the condition of {macro}", test.source) == test.value) == test.equal


def _repeat(executor: Executor, test: While, body: Sequence[Step]) -> Routine:
    outer = executor.at
    ends = None
    for turn in count():
        if (turn or not test.ends_do) and not _holds(executor, test, "CCU_WHILE"):
            break
        if turn == 1 and (ends := _will_end(executor, test, body)) is False:
            raise _endless(executor, test, "its variable does not reach a value that ends it")
        # Before its second turn, it is not known whether the loop ends.
        if turn > MAX_WHILE_TURNS or (turn and executor.world.tracer.task_count > MAX_INTERPRETED_TASKS):
            limit = f"the limit of {MAX_WHILE_TURNS:,} turns or {MAX_INTERPRETED_TASKS:,} tasks"
            if ends:
                raise cannot_judge(f"has a CCU_WHILE that passes {limit}, so check a smaller size", test.source)
            raise _endless(executor, test, f"it passes {limit}")
        executor.at = outer._replace(context=f"{outer.context}, turn {turn} of the CCU_WHILE")
        yield from _run(executor, body)
    executor.at = outer


def _endless(executor: Executor, test: While, why: str) -> Stop:
    return crash(executor.rank, f"has a CCU_WHILE in {executor.kernel.name} that does not end: {why}", test.source)


def _will_end(executor: Executor, test: While, body: Sequence[Step]) -> bool | None:
    """Whether a loop ends whose condition holds after its first turn. None if it does more than count."""
    program = executor.kernel.program
    changes = [record for record in all_records(body) if isinstance(record, Add)]
    # A step may be set in the body, if every turn sets it to the same constant and nothing else changes it.
    times = Counter(change.dst for change in changes)
    constant = {
        change.dst
        for change in changes
        if change in body and times[change.dst] == 1 and program.constants.keys() >= set(change.operands)
    }
    changed = (times.keys() - constant) | program.slots.keys()
    if test.variable in program.slots:
        return None
    step = 0
    for change in (change for change in changes if change.dst == test.variable):
        others = [operand for operand in change.operands if operand != test.variable]
        if change not in body or len(others) != 1 or len(change.operands) != 2 or others[0] in changed:
            return None
        step = (step + executor.number(others[0], "the step of CCU_WHILE", change.source)) % WORD
    if test.equal or not step:
        return bool(step)
    # Solves value + turns * step = target, where addition wraps.
    distance = (test.value - executor.number(test.variable, "the condition of CCU_WHILE", test.source)) % WORD
    common = gcd(step, WORD)
    modulus = WORD // common
    return not distance % common and distance // common * pow(step // common, -1, modulus) % modulus < _ENDLESS_TURNS
