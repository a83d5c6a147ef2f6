"""The account of ranks that combine the same values in different trees."""

from hcclcheck.diagnose.account import Account, Cited, Context, Where
from hcclcheck.engine import Sum
from hcclcheck.rules.reduce_order import OtherTree

_MOST_TREE_CHARS = 160


def other_tree(context: Context, finding: OtherTree) -> Account:
    words, sums, (one, other) = context.names.words, list(finding.sums), finding.holders
    ranks = f"{words.one_rank(one.rank)} and {words.one_rank(other.rank)}"
    message = f"{ranks} combine {words.span(*finding.where)} in different orders, so their bits can differ"
    account = Account(message, where=Where(other.rank, finding.where))
    for holder, tree in zip(finding.holders, _differing_parts(sums, one.tree, other.tree), strict=True):
        node = context.facts.history.origin(holder.space, finding.input_offset - holder.shift)
        while len(node.parts) == 1:
            node = node.parts[0]
        if node.move:
            account.witness.append(Cited(node.move.task, f"the last reduce for {words.one_rank(holder.rank)}"))
        account.notes.append(f"{words.one_rank(holder.rank)} computes {_tree_text(sums, tree)}")
    return account


def _differing_parts(sums: list[Sum], one: int, other: int) -> tuple[int, int]:
    """Leaves out the top of two trees as far as it is the same."""
    while one >= 0 and other >= 0 and not sums[one].apart and not sums[other].apart:
        mine, theirs = {sums[one].one, sums[one].other}, {sums[other].one, sums[other].other}
        if not len(mine & theirs) == len(mine - theirs) == len(theirs - mine) == 1:
            break
        one, other = (mine - theirs).pop(), (theirs - mine).pop()
    return one, other


def _tree_text(sums: list[Sum], tree: int) -> str:
    """`r0 + r1 + (r2 + r3)`: sums run from the left. `r0[+0x4]` is that much further into the input than the first."""
    text = ""
    pending: list[tuple[int, int] | str] = [(tree, 0)]
    while pending and len(text) < _MOST_TREE_CHARS:
        item = pending.pop()
        if isinstance(item, str):
            text += item
            continue
        number, offset = item
        if number < 0:
            text += f"r{~number}" + (f"[+{offset:#x}]" if offset else "")
            continue
        one, other, apart = sums[number]
        right, left = (one, offset + max(0, -apart)), (other, offset + max(0, apart))
        if one >= 0 and other >= 0:
            left, right = right, left
        pending += [right, " + ", left] if one < 0 else [")", right, " + (", left]
    return f"{text} ..." if pending else text
