"""Proposals for what one move does wrong all by itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from hcclcheck.engine import BadOperand, Facts, Touch
from hcclcheck.fixes.edits import Change, Edit, Removal
from hcclcheck.fixes.move_changes import as_copy, resized
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.rules.bounds import PastTheEnd
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.slices import BadMove, OtherReduction


def slice_proposals(facts: Facts, findings: Sequence[Finding]) -> Iterator[Proposal]:
    """For the findings of one fault."""
    tasks = facts.graph.tasks

    def each(mistake: Mistake, change: Callable[[int], Edit]) -> Proposal:
        return Proposal(mistake, [change(task) for task in dict.fromkeys(it.tasks[0] for it in findings)])

    first = findings[0]
    if isinstance(first, OtherReduction):
        right = {first.key: first.wanted}
        yield each(Mistake.OPERATOR, lambda task: Change(task, replace(tasks[task], **right)))  # type: ignore[arg-type]
    elif isinstance(first, BadMove) and first.code == "size-mismatch":
        for mistake, pick in ((Mistake.TOO_SHORT, max), (Mistake.TOO_LONG, min)):
            sizes = {it.tasks[0]: pick(tasks[it.tasks[0]].src.size, tasks[it.tasks[0]].dst.size) for it in findings}
            yield Proposal(mistake, [Change(task, resized(tasks[task], size)) for task, size in sizes.items()])
    elif isinstance(first, PastTheEnd):
        room = {it.access.task: it.limit - it.access.start for it in findings if isinstance(it, PastTheEnd)}
        yield Proposal(Mistake.TOO_LONG, [_cut(facts, task, size) for task, size in room.items()])


def operand_proposals(facts: Facts, operands: Sequence[BadOperand]) -> Iterator[Proposal]:
    """For reduces of undefined bytes that do no harm to the result."""
    first_copies: dict[int, Edit] = {}
    cuts: dict[int, Edit] = {}
    for operand in operands:
        move = facts.moves[operand.task]
        side = move.reading if move.reads(operand.space, operand.start) else move.writing
        if operand.input_offset is None and side.touch is Touch.REDUCE and operand.start == side.start:
            first_copies[move.task] = Change(move.task, as_copy(facts.graph.tasks[move.task]))
        elif operand.input_offset is None:
            cuts.setdefault(move.task, _cut(facts, move.task, operand.start - side.start))
    if first_copies:
        yield Proposal(Mistake.REDUCE_FOR_COPY, list(first_copies.values()))
    if cuts:
        whole = all(isinstance(edit, Removal) for edit in cuts.values())
        yield Proposal(Mistake.SURPLUS_MOVE if whole else Mistake.TOO_LONG, list(cuts.values()))


def _cut(facts: Facts, task: int, size: int) -> Edit:
    return Change(task, resized(facts.graph.tasks[task], size)) if size > 0 else Removal(task)
