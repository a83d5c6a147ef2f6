"""Ranks that combine the same floating-point values in different trees."""

from hcclcheck.analysis.blocks import Blocks
from hcclcheck.analysis.content import layers_of
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault, Findings
from hcclcheck.analysis.history import History
from hcclcheck.analysis.replay import Replay
from hcclcheck.model.params import Params
from hcclcheck.model.spelling import FLOAT_DTYPES

_MOST_TREE_CHARS = 160
# (tree, rank, space, what to add to an input offset to get the offset in that space)
_Holder = tuple[int, int, int, int]


def order_matters(params: Params) -> bool:
    """Integers, maxima and minima come out the same in any order."""
    return params.dtype in FLOAT_DTYPES and params.reduce not in ("max", "min")


def check_reduce_order(execution: Execution, findings: Findings, history: History, replay: Replay) -> None:
    for call, collective in enumerate(execution.layout.collectives):
        if not order_matters(collective.params):
            continue
        # For each set of sources, by input offset, the first rank seen to hold their reduction.
        firsts: dict[object, Blocks[_Holder | None]] = {}
        for rank in range(collective.ranks):
            for buffer, offset, size, _, reduced in collective.required(rank):
                space, base, _ = execution.layout.region(call, rank, buffer)
                for start, end, held in (
                    replay.read(space, base + offset, base + offset + size, call) if reduced else ()
                ):
                    if held is None or not held[1]:
                        continue
                    shift, own = layers_of(held)[0][0], (held[3], rank, space, -held[0])
                    seen = firsts.setdefault(held[1:3], Blocks(None, merge=False))
                    for low, high, first in seen.get(start + shift, end + shift):
                        if first is None:
                            seen.set(low, high, own)
                        elif first[0] != own[0] and first[1] != rank:
                            fault = findings.add("reduce-order", None, [first[1], rank], ())
                            if fault:
                                fault.where = (buffer, low - shift - base, high - low)
                                _describe(execution, history, replay, fault, (first, own), low)


def _describe(
    execution: Execution, history: History, replay: Replay, fault: Fault, holders: tuple[_Holder, _Holder], at: int
) -> None:
    words, sides = execution.graph.wording, list(replay.trees or ())
    assert fault.where is not None
    ranks = " and ".join(words.one_rank(holder[1]) for holder in holders)
    fault.message = f"{ranks} combine {words.span(*fault.where)} in different orders, so their bits can differ"
    for (_, rank, space, back), tree in zip(
        holders, _differing_parts(sides, holders[0][0], holders[1][0]), strict=True
    ):
        node = history.origin(space, at + back)
        while len(node.parts) == 1:
            node = node.parts[0]
        if node.move:
            fault.witness.append((node.move[0], f"the last reduce for {words.one_rank(rank)}"))
        fault.notes.append(f"{words.one_rank(rank)} computes {_tree_text(sides, tree)}")


def _differing_parts(sides: list[tuple[int, int]], one: int, other: int) -> tuple[int, int]:
    """Leaves out the top of two trees as far as it is the same."""
    while one >= 0 and other >= 0 and len(shared := set(sides[one]) & set(sides[other])) == 1:
        rest = [set(sides[tree]) - shared for tree in (one, other)]
        if not all(rest):
            break
        one, other = rest[0].pop(), rest[1].pop()
    return one, other


def _tree_text(sides: list[tuple[int, int]], tree: int) -> str:
    """`r0 + r1 + (r2 + r3)`: sums run from the left."""
    text = ""
    pending: list[int | str] = [tree]
    while pending and len(text) < _MOST_TREE_CHARS:
        item = pending.pop()
        if isinstance(item, str):
            text += item
        elif item < 0:
            text += f"r{~item}"
        else:
            right, left = sides[item]
            if left >= 0 and right >= 0:
                left, right = right, left
            pending += [right, " + ", left] if right < 0 else [")", right, " + (", left]
    return text + " ..." * bool(pending)
