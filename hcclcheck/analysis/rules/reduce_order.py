"""Ranks that combine the same floating-point values in different trees."""

from hcclcheck.analysis.blocks import Blocks
from hcclcheck.analysis.content import layers_of
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault, Findings
from hcclcheck.analysis.history import History
from hcclcheck.analysis.replay import Replay, Sides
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
        # For each set of sources, by input offset, the first holder of each of their trees.
        holders: dict[object, Blocks[tuple[_Holder, ...]]] = {}
        for rank in range(collective.ranks):
            for buffer, offset, size, _, reduced in collective.required(rank):
                space, base, _ = execution.layout.region(call, rank, buffer)
                for start, end, held in (
                    replay.read(space, base + offset, base + offset + size, call) if reduced else ()
                ):
                    if held is None or not held[1]:
                        continue
                    shift, own = layers_of(held)[0][0], (held[3], rank, space, -held[0])
                    seen = holders.setdefault(held[1:3], Blocks((), merge=False))
                    for low, high, known in seen.get(start + shift, end + shift):
                        other = next((it for it in known if it[0] != own[0] and it[1] != rank), None)
                        # Two trees are enough: any third differs from one of them.
                        if len(known) < 2 and all(it[0] != own[0] for it in known):
                            seen.set(low, high, (*known, own))
                        if other and (fault := findings.add("reduce-order", None, [other[1], rank], (), call=call)):
                            fault.where = (buffer, low - shift - base, high - low)
                            _describe(execution, history, replay, fault, (other, own), low)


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


def _differing_parts(sides: list[Sides], one: int, other: int) -> tuple[int, int]:
    """Leaves out the top of two trees as far as it is the same."""
    while one >= 0 and other >= 0 and len(shared := set(sides[one][:2]) & set(sides[other][:2])) == 1:
        rest = [set(sides[tree][:2]) - shared for tree in (one, other)]
        if not all(rest) or sides[one][2] or sides[other][2]:
            break
        one, other = rest[0].pop(), rest[1].pop()
    return one, other


def _tree_text(sides: list[Sides], tree: int) -> str:
    """`r0 + r1 + (r2 + r3)`: sums run from the left. `r0[+0x4]` is that much further into the input than the first."""
    text = ""
    pending: list[tuple[int, int] | str] = [(tree, 0)]
    while pending and len(text) < _MOST_TREE_CHARS:
        item = pending.pop()
        if isinstance(item, str):
            text += item
        elif item[0] < 0:
            text += f"r{~item[0]}" + (f"[+{item[1]:#x}]" if item[1] else "")
        else:
            one, other, apart = sides[item[0]]
            right, left = (one, item[1] + max(0, -apart)), (other, item[1] + max(0, apart))
            if one >= 0 and other >= 0:
                left, right = right, left
            pending += [right, " + ", left] if right[0] < 0 else [")", right, " + (", left]
    return text + " ..." * bool(pending)
