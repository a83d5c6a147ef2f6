"""The passes for what a move does wrong all by itself."""

from collections.abc import Iterator
from dataclasses import replace

from hcclcheck.fixes.edits import Change, Edit, Removal
from hcclcheck.fixes.move_changes import as_copy, resized
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.trial import Trial
from hcclcheck.rules.bounds import PastTheEnd
from hcclcheck.rules.races import Race
from hcclcheck.rules.slices import OtherReduction


def match_operator(trial: Trial) -> Iterator[Proposal]:
    """A reduce has another operator or type than its call."""
    changes: dict[int, Edit] = {}
    for error in trial.errors:
        if isinstance(error, OtherReduction):
            task = trial.facts.graph.tasks[error.tasks[0]]
            new = replace(task, reduce=error.wanted) if error.key == "reduce" else replace(task, dtype=error.wanted)
            changes.setdefault(error.tasks[0], Change(error.tasks[0], new))
    yield Proposal(Mistake.OPERATOR, list(changes.values()))


def match_sizes(trial: Trial) -> Iterator[Proposal]:
    """The two slices of a move differ in size."""
    tasks = trial.facts.graph.tasks
    moves = {error.tasks[0]: tasks[error.tasks[0]] for error in trial.errors if error.code == "size-mismatch"}
    for mistake, pick in ((Mistake.TOO_SHORT, max), (Mistake.TOO_LONG, min)):
        edits = [Change(number, resized(task, pick(task.src.size, task.dst.size))) for number, task in moves.items()]
        yield Proposal(mistake, edits)


def shorten(trial: Trial) -> Iterator[Proposal]:
    """The tail of a move is at fault, or all of it: it passes the buffer's end, races, or reduces undefined bytes."""
    sound_bytes: list[tuple[int, int]] = []  # of a task
    for error in trial.errors:
        if isinstance(error, PastTheEnd):
            sound_bytes.append((error.access.task, error.limit - error.access.start))
        elif isinstance(error, Race):
            sound_bytes += ((access.task, error.start - access.start) for access in (error.first, error.second))
    for operand in trial.undefined_operands:
        move = trial.facts.moves[operand.task]
        start = move.src_start if move.reads(operand.space, operand.start) else move.start
        sound_bytes.append((move.task, operand.start - start))
    sizes = {task: size for task, size in sorted(sound_bytes, reverse=True) if size > 0}
    edits = [Change(task, resized(trial.facts.graph.tasks[task], size)) for task, size in sorted(sizes.items())]
    yield Proposal(Mistake.TOO_LONG, edits)
    # A loop has a turn too many. A move that only races is needed, more likely than not.
    if not any(isinstance(error, Race) for error in trial.errors):
        yield Proposal(Mistake.SURPLUS_MOVE, [Removal(task) for task, size in sound_bytes if size <= 0])


def copy_first(trial: Trial) -> Iterator[Proposal]:
    """A sum starts with a reduce into undefined bytes."""
    changes: dict[int, Edit] = {}
    for operand in trial.undefined_operands:
        move = trial.facts.moves[operand.task]
        if (move.dst, move.start) == (operand.space, operand.start):
            changes[move.task] = Change(move.task, as_copy(trial.facts.graph.tasks[move.task]))
    yield Proposal(Mistake.REDUCE_FOR_COPY, list(changes.values()))
