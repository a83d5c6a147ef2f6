"""One wrong byte of a result, and the tree of moves behind it.

What the byte lacks at the end tells what each place in the tree should have held.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hcclcheck.engine import Facts, Origin, Source, WrongRange
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.sightings import Sightings, Value, value_of

_MOST_PARTS = 32
# So many ranges are looked into before the first proposal. The others wait until a proposal for all places needs them.
_SAMPLES = 16
_BYTES_OF_A_SAMPLE = 4
_MOST_SAMPLED_PLACES = 300


class Place(NamedTuple):
    """A node of the tree, as the move of `reader` finds it. With no reader, as it is at the end."""

    node: Origin
    reader: Origin | None
    is_src: bool


class WrongByte:
    """The first byte of a wrong range. Undefined bytes count as adding nothing."""

    def __init__(self, facts: Facts, sightings: Sightings, wrong: WrongRange, budget: Budget) -> None:
        self.facts, self.sightings, self.wrong, self._budget = facts, sightings, wrong, budget
        self.held: dict[Origin, frozenset[Source]] = {}
        self.root = self.facts.history.origin(wrong.space, wrong.start)
        self.places = [Place(self.root, reader=None, is_src=False)]
        twice: set[Source] = set()
        for node in self._evaluate(self.root):
            self.places += (Place(part, node, is_src=side == 0) for side, part in enumerate(node.parts))
            if len(node.parts) == 2:
                twice |= self.held[node.parts[0]] & self.held[node.parts[1]]
        self.absent = frozenset(wrong.wanted_sources) - self.held[self.root]
        self.surplus = self.held[self.root].difference(wrong.wanted_sources) | twice
        self._budget.spend(4 * len(self.places))

    @cached_property
    def extent(self) -> int:
        """How many bytes from this one on have the same tree, and lack bytes that have travelled together."""
        nodes, next_written = [place.node for place in self.places], self.facts.history.next_written
        sizes = (
            (node.move.end if node.move else next_written(node.space, node.offset)) - node.offset for node in nodes
        )
        rooms = (seen.room for value in self.absent_parts[:1] for seen in self.sightings.holders(value))
        return min(self.wrong.size, *sizes, *rooms)

    @cached_property
    def absent_parts(self) -> list[Value]:
        """The values that exist somewhere and would supply some of what is absent, the largest first."""
        by_offset: dict[int, set[Source]] = {}
        for source in sorted(self.absent):
            by_offset.setdefault(source.offset, set()).add(source)
        wholes = (value_of(self.wrong.call, frozenset(sources)) for sources in by_offset.values())
        return [part for whole in wholes if whole for part in self.sightings.parts_of(whole)][:_MOST_PARTS]

    def should_hold(self, node: Origin) -> list[Value]:
        """The values that would make the byte less wrong if the node held them, the likeliest first."""
        held, call = self.held[node], self.wrong.call
        wrong_ranks = {source.rank for source in held & self.surplus}
        same_ranks = frozenset(source for source in self.absent if source.rank in wrong_ranks)
        kept = held - self.surplus
        values = [value_of(call, kept | more) for more in (same_ranks, self.absent) if more]
        if not kept:
            values += self.absent_parts
        return [value for value in dict.fromkeys(values) if value and value != value_of(call, held)]

    def overwritten(self, node: Origin) -> Origin | None:
        """What the node's move overwrites, if all of that is absent at the end."""
        old = self.facts.history.origin(node.space, node.offset, node.step)
        self._budget.spend(len(self._evaluate(old)))
        return old if self.held[old] and self.held[old] <= self.absent else None

    def _evaluate(self, root: Origin) -> list[Origin]:
        """Fills in what each node holds. Returns the nodes that a move of this call has written, the last first."""
        nodes = root.walk()
        for node in nodes:
            if node.move and self.facts.graph.call_of(node.move.task) != self.wrong.call:
                node.parts.clear()
            sources = frozenset([node.source] if node.source else ())
            self.held[node] = sources.union(*(self.held[part] for part in node.parts))
        return [node for node in reversed(nodes) if node.parts]


class WrongBytes:
    """The first byte of each wrong stretch that has one history. Each is looked into when it is first needed."""

    def __init__(self, facts: Facts, ranges: list[WrongRange], budget: Budget) -> None:
        self._facts, self._ranges, self._budget = facts, ranges, budget
        self._sightings = Sightings(facts, budget)
        self._known: dict[tuple[int, int, int], WrongByte] = {}

    @cached_property
    def every(self) -> list[WrongByte]:
        return [byte for wrong in self._ranges for byte in self._bytes_in(wrong)]

    @cached_property
    def samples(self) -> list[WrongByte]:
        spread = self._ranges[:: 1 + len(self._ranges) // _SAMPLES]
        samples = [byte for wrong in spread for byte in islice(self._bytes_in(wrong), _BYTES_OF_A_SAMPLE)]
        samples = samples[:: 1 + len(samples) // (2 * _SAMPLES)]
        # A long chain, as in a ring, costs much to look into, and its samples are mostly alike.
        return samples[:: 1 + sum(len(byte.places) for byte in samples) // _MOST_SAMPLED_PLACES]

    def _bytes_in(self, wrong: WrongRange) -> Iterator[WrongByte]:
        while wrong.size:
            key = wrong.call, wrong.space, wrong.start
            if key not in self._known:
                self._known[key] = WrongByte(self._facts, self._sightings, wrong, self._budget)
            yield self._known[key]
            wrong = wrong._replace(start=wrong.start + self._known[key].extent)
