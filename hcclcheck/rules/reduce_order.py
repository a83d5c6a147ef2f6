"""Ranks that combine the same floating-point values in different trees."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.engine import Blocks, Content, Facts, Sum
from hcclcheck.model.params import Params
from hcclcheck.model.task import Slice
from hcclcheck.model.vocabulary import FLOAT_DTYPES
from hcclcheck.rules.findings import Finding


class Holder(NamedTuple):
    """A rank that holds a reduction. An input offset less `shift` is the offset in `space`."""

    rank: int
    space: int
    shift: int
    tree: int


class OtherTree(Finding):
    holders: tuple[Holder, Holder]
    input_offset: int
    where: Slice  # on the second holder
    sums: dict[Sum, int]  # all trees, with their numbers


def order_matters(params: Params) -> bool:
    """Integers, maxima and minima come out the same in any order."""
    return params.dtype in FLOAT_DTYPES and params.reduce not in ("max", "min")


def differing_trees(facts: Facts) -> Iterator[Finding]:
    """The replay has to number its trees."""
    for call, collective in enumerate(facts.layout.collectives):
        if order_matters(collective.params):
            yield from _in_call(facts, call)


def _in_call(facts: Facts, call: int) -> Iterator[Finding]:
    # For each set of sources, by input offset, the first holder of each of their trees.
    holders: dict[object, Blocks[tuple[Holder, ...]]] = {}
    for rank, buffer, start, end, held in _reductions(facts, call):
        region, shift = facts.layout.region(call, rank, buffer), held.shift
        own = Holder(rank, region.space, shift, held.tree)
        seen = holders.setdefault((held.ranks, held.mixture), Blocks((), merge=False))
        for low, high, known in seen.get(start + shift, end + shift):
            # Two trees are enough: any third differs from one of them.
            if len(known) < 2 and all(holder.tree != own.tree for holder in known):
                seen.set(low, high, (*known, own))
            if other := next((holder for holder in known if holder.tree != own.tree and holder.rank != rank), None):
                yield OtherTree(
                    code="reduce-order",
                    ranks=(other.rank, rank),
                    tasks=(),
                    call=call,
                    holders=(other, own),
                    input_offset=low,
                    where=Slice(buffer, low - shift - region.base, high - low),
                    sums=facts.replay.trees,
                )


def _reductions(facts: Facts, call: int) -> Iterator[tuple[int, str, int, int, Content]]:
    """(rank, buffer, start and end in its space, content) for the data that lies where a reduction is required."""
    collective = facts.layout.collectives[call]
    for rank in range(collective.ranks):
        for required in collective.required(rank):
            region = facts.layout.region(call, rank, required.buffer)
            first = region.base + required.offset
            for start, end, held in facts.replay.read(region.space, first, first + required.size, call):
                if required.reduced and held and held.ranks:
                    yield rank, required.buffer, start, end, held
