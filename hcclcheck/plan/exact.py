"""The optimum in whole numbers, for when sizes or costs have more digits than the solver can tell apart.

Going backwards through a call, keep every trade of memory against price that no other beats. That is quick on small
trees and on repeated layers, where ties defeat the solver, and is given up elsewhere.
"""

from time import monotonic

from hcclcheck.plan.choices import Choices, Plan

# (memory needed from here on, price, bit mask of checkpointed calls), by rising memory and falling price.
_Front = list[tuple[int, int, int]]
_MOST_POINTS = 3_000_000
_MOST_CALLS = 2_000


def exact_optimum(choices: Choices, bound: int, ceiling: int, deadline: float) -> Plan | None:
    """The best plan, given that one fits at the price `ceiling`. None if this way cannot find it."""
    tree = choices.tree
    if not choices.single or choices.shared or len(tree) > _MOST_CALLS:
        return None
    alone: dict[int, _Front] = {}
    points = 0
    for top in range(len(tree) - 1, -1, -1):
        front = [(tree.tail[top], 0, 0)]
        # The calls that the walk is inside, each with its callees still to go and the front that follows it.
        inside = [(top, list(tree.callees(top)), front)]
        while len(inside) > 1 or inside[0][1]:
            call, callees, following = inside[-1]
            if callees:
                callee = callees.pop()
                inside.append((callee, list(tree.callees(callee)), front))
                front = [(need + tree.tail[callee], price, mask) for need, price, mask in front]
                continue
            inside.pop()
            front += _checkpointed(choices, call, alone[call], following)
            points += len(front)
            if points > _MOST_POINTS or monotonic() >= deadline:
                return None
            front = _unbeaten(front, tree.lead[call], bound, ceiling)
        alone[top] = front
    mask = alone[0][-1][2]
    return choices.plan([bool(mask >> calls[0] & 1) for calls in choices.calls])


def _checkpointed(choices: Choices, call: int, rerun: _Front, following: _Front) -> _Front:
    """The rerun and what follows the call are never on the stack together, so each can take all the memory."""
    size, price = choices.tree.checkpoint[call], choices.prices[choices.of_call[call]]
    front, first, second = [], len(rerun) - 1, len(following) - 1
    while first >= 0 and second >= 0:
        own, rest = rerun[first], following[second]
        front.append((max(own[0], size + rest[0]), price + own[1] + rest[1], 1 << call | own[2] | rest[2]))
        if own[0] >= size + rest[0]:
            first -= 1
        else:
            second -= 1
    return front


def _unbeaten(points: _Front, lead: int, bound: int, ceiling: int) -> _Front:
    front = []
    for need, price, mask in sorted(points):
        if price <= ceiling and need + lead <= bound:
            front.append((need + lead, price, mask))
            ceiling = price - 1
    return front
