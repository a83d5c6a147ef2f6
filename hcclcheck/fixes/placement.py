"""Where a missing move can stand: after all that it needs, and before all that needs it."""

from collections.abc import Iterator

from hcclcheck.engine import Facts, Run
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.edits import Gap, Insertion
from hcclcheck.fixes.move_changes import as_reduce, slice_at
from hcclcheck.fixes.remedies import Delivery
from hcclcheck.model.task import Op, Slice, Task


def placed(facts: Facts, delivery: Delivery, call: int, budget: Budget) -> Insertion | None:
    """None if the posts and waits that are there leave no safe place for it."""
    # What reads its destination in between is either meant for older bytes, or lacks these too.
    pivots = [delivery.before, delivery.since] if delivery.since or delivery.reduces else [delivery.since]
    for pivot in dict.fromkeys(pivots):
        budget.spend(len(facts.graph.tasks) / 4)
        if insertion := _placed(facts, delivery._replace(before=pivot), call):
            return insertion
    return None


def _placed(facts: Facts, delivery: Delivery, call: int) -> Insertion | None:
    sender, receiver = (facts.layout.spaces[space].rank for space in (delivery.src, delivery.dst))
    runs = [run for run in facts.graph.runs if run.call == call and run.stream.rank in (sender, receiver)]
    runs = [run for run in runs if run.stream.ordered and not run.stream.beside]
    earlier, later = _neighbours(facts, delivery, call)
    probes = dict.fromkeys(task for run in runs for task in range(run.start, run.end))
    is_late_enough = _reached(facts, earlier, probes, forward=True)
    is_early_enough = _reached(facts, later, probes, forward=False)
    gaps = [
        (_oddness(facts, run, gap, receiver if run.stream.rank == sender else sender), gap, run)
        for run in runs
        for gap, ahead, behind in _gaps(run)
        if (not earlier or ahead in is_late_enough) and (not later or behind in is_early_enough)
    ]
    if not gaps:
        return None
    _, gap, run = min(gaps, key=lambda entry: entry[:2])
    task = _move(facts, delivery, run, sender, receiver)
    return Insertion(gap, task) if task else None


def _neighbours(facts: Facts, delivery: Delivery, call: int) -> tuple[list[int], list[int]]:
    """The tasks that touch its bytes and come first, and those that come later."""
    earlier: list[int] = []
    later: list[int] = []
    start, end = delivery.start, delivery.end
    src_start, src_end = start - delivery.delta, end - delivery.delta
    for step, move in enumerate(facts.timeline):
        if move.dst == delivery.src and move.start < src_end and src_start < move.end:
            (earlier if step <= delivery.after else later).append(move.task)
        writes = move.dst == delivery.dst and move.start < end and start < move.end
        if writes or (move.src == delivery.dst and move.src_start < end and start < move.src_end):
            (earlier if step < delivery.before else later).append(move.task)
    for space in (delivery.src, delivery.dst):
        owner = facts.layout.spaces[space]
        if not owner.is_scratch and (main := facts.graph.find_run(owner.rank, 0, call)) and main.end - main.start > 1:
            earlier.append(main.start)
            later.append(main.end - 1)
    return earlier, later


def _reached(facts: Facts, tasks: list[int], probes: dict[int, None], forward: bool) -> set[int]:
    """The probed tasks that have all those tasks before them, or else after them. A task counts for itself."""
    seeds = {task: 1 << bit for bit, task in enumerate(dict.fromkeys(tasks))}
    flow = facts.order.seeds_before(seeds, probes) if forward else facts.order.seeds_after(seeds, probes)
    return {task for task, bits in flow if (bits | seeds.get(task, 0)).bit_count() == len(seeds)}


def _gaps(run: Run) -> Iterator[tuple[Gap, int | None, int | None]]:
    """Each with the tasks on its two sides. A side stream has to keep its first and last task."""
    yield from ((Gap(task, after=True), task, task + 1) for task in range(run.start, run.end - 1))
    if run.stream.id == 0:
        yield Gap(run.start, after=False), None, run.start
        yield Gap(run.end - 1, after=True), run.end - 1, None


def _oddness(facts: Facts, run: Run, gap: Gap, other: int) -> tuple[bool, bool, int]:
    """A transfer belongs between a wait for its peer and a post to it, and goes the way that its rank's others go."""
    tasks = facts.graph.tasks
    ahead, behind = tasks[gap.task], tasks[min(gap.task + 1, run.end - 1)]
    if other == run.stream.rank:
        return False, not any(task.dst.size for task in run.stream.tasks), ahead.op is Op.POST
    framed = (ahead.op is not Op.POST and ahead.peer == other) + (behind.op is not Op.WAIT and behind.peer == other)
    return all(task.peer != other for task in run.stream.tasks), False, -framed


def _move(facts: Facts, delivery: Delivery, run: Run, sender: int, receiver: int) -> Task | None:
    like = Slice("", 0, delivery.end - delivery.start)
    src = slice_at(facts, run.start, delivery.src, delivery.start - delivery.delta, like)
    dst = slice_at(facts, run.start, delivery.dst, delivery.start, like)
    if src is None or dst is None:
        return None
    if sender == receiver:
        task = Task(Op.COPY, src=src, dst=dst)
    else:
        op, peer = (Op.WRITE, receiver) if run.stream.rank == sender else (Op.READ, sender)
        link = next((task.link for task in run.stream.tasks if task.peer == peer), "sdma")
        task = Task(op, peer, link=link, src=src, dst=dst)
    return as_reduce(task) if delivery.reduces else task
