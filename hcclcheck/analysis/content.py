"""What a range of bytes holds: which ranks' inputs, from which offsets."""

from collections.abc import Iterable
from typing import NamedTuple

from hcclcheck.model.collectives import ranks_in

# (shift, ranks): the byte at offset x holds input byte x + shift of each rank in the bit mask.
Layer = tuple[int, int]


class Mixture(NamedTuple):
    """A reduction in which shifts differ or a rank comes twice."""

    layers: tuple[Layer, ...]  # sorted; their shifts count from the content's
    twice: int  # ranks that are in it more than once
    whole: bool  # False once there are too many layers to keep


# (shift, ranks, mixture, tree, call). With no mixture, each rank is in it once, at that shift. `tree` numbers the order
# of combination, where that is asked for. A plain tuple, for speed. Undefined bytes hold None.
Content = tuple[int, int, Mixture | None, int, int]


def spoilt(call: int) -> Content:
    """Bytes that a reported fault has made meaningless. They have no ranks."""
    return (0, 0, None, 0, call)


def layers_of(content: Content) -> list[Layer]:
    shift, ranks, mixture = content[:3]
    return [(shift + more, mask) for more, mask in mixture.layers] if mixture else [(shift, ranks)]


def sources_of(content: Content, offset: int) -> list[tuple[int, int]]:
    """(rank, input offset) for each part of the byte at `offset`."""
    return sorted((rank, offset + shift) for shift, mask in layers_of(content) for rank in ranks_in(mask))


def stacked(layers: Iterable[Layer]) -> list[Layer]:
    """The same sources in the fewest layers, sorted, so that equal sources give equal lists."""
    by_shift: dict[int, list[int]] = {}
    for shift, mask in layers:
        stack = by_shift.setdefault(shift, [])
        for level, held in enumerate(stack):
            stack[level], mask = held | mask, held & mask
        if mask:
            stack.append(mask)
    return [(shift, mask) for shift in sorted(by_shift) for mask in by_shift[shift]]


def mixed(one: Content, other: Content, most_layers: int, tree: int) -> Content:
    """The reduction of two contents at the same offset, in the general case."""
    layers = stacked(layers_of(one) + layers_of(other))
    twice, whole = one[1] & other[1], len(layers) <= most_layers
    for mixture in (one[2], other[2]):
        if mixture:
            twice, whole = twice | mixture.twice, whole and mixture.whole
    shift = layers[0][0]
    kept = tuple((own - shift, mask) for own, mask in layers[:most_layers])
    return (shift, one[1] | other[1], Mixture(kept, twice, whole), tree, one[4])
