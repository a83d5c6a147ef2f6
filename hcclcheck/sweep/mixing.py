"""Consecutive calls that differ, which show what an algorithm wrongly keeps from one call to the next."""

from collections.abc import Iterator, Sequence

from hcclcheck.model.call import Call
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.sweep.grid import Draft
from hcclcheck.sweep.ground import Ground, changed, enlarged, topology_of


def mixed(ground: Ground) -> Iterator[Draft]:
    """Small, large, small on each shape. On one, also large, small, large with the unusual values first."""
    for number, shape in enumerate(ground.shapes):
        if roots := ground.grid.roots_of(ground.collective, topology_of(shape).ranks):
            turns = (roots[0], roots[-1], roots[len(roots) // 2 - (len(roots) == 2)])
            first, second, third = (changed(shape, count=1, root=root) for root in turns)
            unusual = enlarged(_unusual(ground, second, number))
            yield _row(ground, "mixed", [first, unusual, third], plain=[first, enlarged(second), third])
    base = ground.bases[0]
    large, unusual = enlarged(base), enlarged(_unusual(ground, base, len(ground.shapes)))
    yield _row(ground, "mixed_large", [unusual, base, large], plain=[large, base, large])


def alternating(grounds: Sequence[Ground]) -> Iterator[Draft]:
    """Where a subject has several entries: each follows the one before it, and is followed by that one."""
    if len(grounds) < 2:
        return
    for topology in dict.fromkeys(topology_of(base) for ground in grounds for base in ground.bases):
        calls = [draft for ground in grounds if (draft := ground.on(topology)) and ground.accepts(draft)]
        if len(calls) > 1:
            row = [draft.call for draft in (*calls, *reversed(calls[:-1]))]
            yield Draft(row[0], words=["entries"], mixed=[row])


def _unusual(ground: Ground, draft: Draft, turn: int) -> Draft:
    """With another type, operator and placement, as far as the subject accepts each. `turn` chooses among them."""
    base, size = ground.bases[0], draft.call.params.element_size
    dtypes = [dtype for dtype in ground.accepted_dtypes if DTYPE_SIZES[dtype] != size] or ground.accepted_dtypes
    operators = [operator for operator in ground.other_operators if ground.accepts(changed(base, reduce=operator))]
    if dtypes:
        draft = changed(draft, dtype=dtypes[turn % len(dtypes)])
    if operators:
        draft = changed(draft, reduce=operators[turn % len(operators)])
    if ground.may_try_in_place and ground.accepts(changed(base, in_place=True)):
        draft = changed(draft, in_place=True)
    return draft


def _row(ground: Ground, word: str, varied: Sequence[Draft], plain: Sequence[Draft]) -> Draft:
    """The plain calls stand in if the subject refuses the unusual values together."""

    def calls(drafts: Sequence[Draft]) -> list[Call]:
        streams = 2 if ground.subject.takes_addresses else 1
        return [draft.call._replace(stream=number % streams) for number, draft in enumerate(drafts)]

    largest = max(plain, key=lambda draft: draft.call.params.count or 0)
    rows = [calls(varied)] if varied == plain else [calls(varied), calls(plain)]
    return largest._replace(words=[word, *largest.words], mixed=rows)
