"""What a range of bytes holds: which ranks' inputs, from which offsets."""

from collections.abc import Iterable
from typing import NamedTuple

from hcclcheck.model.collectives import ranks_in


class Layer(NamedTuple):
    """The byte at offset x holds input byte x + `shift` of each rank in the bit mask `ranks`."""

    shift: int
    ranks: int


class Source(NamedTuple):
    """One byte of one rank's input."""

    rank: int
    offset: int


class Mixture(NamedTuple):
    """A reduction in which shifts differ or a rank comes twice."""

    layers: tuple[Layer, ...]  # sorted; their shifts count from the content's
    twice: int  # ranks that are in it more than once
    whole: bool  # False once there are too many layers to keep


class Content(NamedTuple):
    """With no mixture, each rank is in it once, at that shift. Undefined bytes hold None in place of a Content."""

    shift: int
    ranks: int
    mixture: Mixture | None
    tree: int  # numbers the order of combination, where that is asked for
    call: int
    is_zero: bool

    @classmethod
    def zeros(cls, call: int) -> "Content":
        return cls(0, 0, None, 0, call, True)

    @classmethod
    def unknown(cls, call: int) -> "Content":
        """Bytes that mean nothing, and that are to raise no further question."""
        return cls(0, 0, None, 0, call, False)

    @property
    def is_unknown(self) -> bool:
        return not self.ranks and not self.is_zero

    @property
    def layers(self) -> list[Layer]:
        if self.mixture is None:
            return [Layer(self.shift, self.ranks)] if self.ranks else []
        return [Layer(self.shift + layer.shift, layer.ranks) for layer in self.mixture.layers]

    @property
    def is_whole(self) -> bool:
        """Whether `layers` has all of it."""
        return self.mixture is None or self.mixture.whole

    @property
    def twice(self) -> int:
        """The ranks that are in it more than once."""
        return self.mixture.twice if self.mixture else 0

    def moved(self, delta: int) -> "Content":
        """The same bytes at an offset that is `delta` higher."""
        if not self.ranks:
            return self
        return _new(Content, (self.shift - delta, self.ranks, self.mixture, self.tree, self.call, False))

    def plus(self, other: "Content", tree: int, most_layers: int) -> "Content":
        """The reduction of two contents that lie at the same offset."""
        if self.shift == other.shift and not (self.ranks & other.ranks or self.mixture or other.mixture):
            return _new(Content, (self.shift, self.ranks | other.ranks, None, tree, self.call, False))
        layers = stacked(self.layers + other.layers)
        shift = layers[0].shift
        mixture = Mixture(
            layers=tuple(Layer(layer.shift - shift, layer.ranks) for layer in layers[:most_layers]),
            twice=self.ranks & other.ranks | self.twice | other.twice,
            whole=len(layers) <= most_layers and self.is_whole and other.is_whole,
        )
        return Content(shift, self.ranks | other.ranks, mixture, tree, self.call, False)

    def sources(self, offset: int) -> list[Source]:
        """One for each part of the byte at `offset`."""
        return sorted(Source(rank, offset + layer.shift) for layer in self.layers for rank in ranks_in(layer.ranks))


# Twice as quick as calling the class, which matters once for each move.
_new = tuple.__new__


def stacked(layers: Iterable[Layer]) -> list[Layer]:
    """The same sources in the fewest layers, sorted, so that equal sources give equal lists."""
    by_shift: dict[int, list[int]] = {}
    for shift, mask in layers:
        stack = by_shift.setdefault(shift, [])
        for level, held in enumerate(stack):
            stack[level], mask = held | mask, held & mask
        if mask:
            stack.append(mask)
    return [Layer(shift, mask) for shift in sorted(by_shift) for mask in by_shift[shift]]
