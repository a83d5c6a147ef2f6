"""The least price that the earlier calls must pay, to leave room for the later ones.

Give each stored byte a price, the *rate*. Then every call has a best choice of its own, whatever the others do, and
calls of one shape share it. Each rate gives a lower bound (a Lagrangian relaxation), and the greatest one counts.
"""

from collections.abc import Sequence
from heapq import heappop, heappush
from operator import add, sub
from typing import NamedTuple

from hcclcheck.plan.alike import shapes
from hcclcheck.plan.tree import CallTree

# For each call, the price of checkpointing it, or None if that is not allowed.
Prices = Sequence[int | None]

_MOST_RATES = 24


class _Option(NamedTuple):
    """One way to run a call. `total` is the price, with the stored bytes at some rate."""

    total: int
    stored: int
    price: int


class Floor(NamedTuple):
    """What the calls before some place come to: the least they store, and their least total at each rate."""

    stored: int
    totals: list[int]


class Problem:
    """A tree that must fit in `bound`, with the prices of its checkpoints and the floors that follow from them.

    Rates and totals are times `scale`, so that they are whole numbers. `rates` rise from 0.
    """

    def __init__(self, tree: CallTree, prices: Prices, bound: int) -> None:
        self.tree, self.prices, self.bound = tree, prices, bound
        self.shape = shape = shapes(tree, prices)
        self.scale = 256 << bound.bit_length()
        # Shapes are numbered from the leaves up, so a call's callees come before it here.
        self._examples = [call for _, call in sorted({number: call for call, number in enumerate(shape)}.items())]
        # At this rate one byte outweighs all prices.
        leanest = self._best_options(self.scale * (1 + sum(filter(None, prices))))
        options = self._options_by_rate(leanest[shape[0]])
        self.rates = sorted(options)

        # A row is a Floor as one list: the least stored, then the totals.
        weights = [1, *self.rates]
        of_shape = [[lean.stored, *(options[rate][n].total for rate in self.rates)] for n, lean in enumerate(leanest)]
        self._before = [[0] * len(weights)] * len(tree)
        self._start, reached = self._before.copy(), self._before.copy()
        self._lowest_start = {shape[0]: self._start[0]}
        for call in range(1, len(tree)):
            caller, lead = tree.parent[call], tree.lead[call]
            self._before[call] = before = reached[caller]
            start = [total + lead * weight for total, weight in zip(before, weights, strict=True)]
            self._start[call] = reached[call] = start
            reached[caller] = list(map(add, start, of_shape[shape[call]]))
            self._lowest_start[shape[call]] = list(map(min, start, self._lowest_start.get(shape[call], start)))

    def floor_before(self, call: int, top: int) -> Floor:
        """The floor under the call's lead. It holds at that place in every call of the same shape as `top`."""
        inside = map(sub, self._before[call], self._start[top])
        stored, *totals = map(add, inside, self._lowest_start[self.shape[top]])
        return Floor(stored, totals)

    def _options_by_rate(self, leanest: _Option) -> dict[int, list[_Option]]:
        """The best options at the rates at which the root's best option changes. Those near the bound come first."""
        root = self.shape[0]
        options = {0: self._best_options(0)}
        spans = [(0, leanest, options[0][root])]
        while spans and len(options) < _MOST_RATES:
            _, lean, cheap = heappop(spans)
            if lean.stored >= cheap.stored:
                continue
            rate = self.scale * (lean.price - cheap.price) // (cheap.stored - lean.stored)
            if rate in options:
                continue
            options[rate] = self._best_options(rate)
            middle = options[rate][root]
            if lean.stored < middle.stored < cheap.stored:
                for low, high in ((lean, middle), (middle, cheap)):
                    heappush(spans, (max(low.stored - self.bound, self.bound - high.stored), low, high))
        return options

    def _best_options(self, rate: int) -> list[_Option]:
        """For each shape, the way to run it that has the least total."""
        tree = self.tree
        best: list[_Option] = []
        for call in self._examples:
            stored, price = tree.tail[call], 0
            for callee in tree.callees(call):
                option = best[self.shape[callee]]
                stored += tree.lead[callee] + option.stored
                price += option.price
            option = _Option(price * self.scale + stored * rate, stored, price)
            if (own_price := self.prices[call]) is not None:
                size = tree.checkpoint[call]
                option = min(option, _Option(own_price * self.scale + size * rate, size, own_price))
            best.append(option)
        return best
