"""A few cases for each axis that the user did not name.

Each value meets a small and a large size, and one server and several. It is not crossed with the other axes.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from hcclcheck.generate.defaults import with_defaults
from hcclcheck.model.collectives import WITH_COUNTS, WITH_SEND_COUNTS
from hcclcheck.model.task import CCL
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.sweep.grid import PAST_32_BITS, Draft, takes_few_rounds
from hcclcheck.sweep.ground import Ground, changed, enlarged, topology_of

# A mask has 16 bits, and a server 8 ranks. The last two have pods of unequal size.
_SMALL_ON = ("1", "17", "18", "[[[0,1],[0,1]],[[0,1]]]")
_LARGE_ON = ("1", "8+8+1", "8+8+2", "[[[0]],[[0,1],[0,1]]]")
_CCL_SIZES = (2 << 20, 2 << 30)
_GAP_ELEMENTS = 3


def covering(ground: Ground) -> Iterator[Draft]:
    for axis in (_types, _operators, _in_place, _ranks, _ccl_sizes, _huge_blocks, _machines, _v_forms, _null_inputs):
        yield from axis(ground)


def _two_corners(ground: Ground, *words: str, **values: object) -> list[Draft]:
    """Small on one server, and large on several."""
    small, other = (changed(base, *words, **values) for base in (ground.bases[0], ground.bases[-1]))
    return [small, enlarged(other)]


def _all_corners(ground: Ground, *words: str, **values: object) -> list[Draft]:
    small = [changed(base, *words, **values) for base in ground.bases]
    return [*small, *map(enlarged, small)]


def _types(ground: Ground) -> Iterator[Draft]:
    for dtype in ground.other_dtypes:
        small, large = _two_corners(ground, dtype, dtype=dtype)
        yield from (small, large) if dtype in ground.accepted_dtypes else (small,)


def _operators(ground: Ground) -> Iterator[Draft]:
    for operator in ground.other_operators:
        yield from _two_corners(ground, operator, reduce=operator)


def _in_place(ground: Ground) -> Iterator[Draft]:
    if ground.may_try_in_place:
        yield from _all_corners(ground, "inplace", in_place=True)


def _ranks(ground: Ground) -> Iterator[Draft]:
    if ground.grid.named_topologies or ground.grid.fixed.pairs:
        return
    yield from filter(None, (ground.on(Topology.parse(shape)) for shape in _SMALL_ON))
    yield from map(enlarged, filter(None, (ground.on(Topology.parse(shape)) for shape in _LARGE_ON)))


def _ccl_sizes(ground: Ground) -> Iterator[Draft]:
    if ground.grid.ccl_sizes or CCL in ground.grid.fixed.buffers:
        return
    for size in _CCL_SIZES:
        small, large = _two_corners(ground, f"ccl{size}", buffers={**ground.grid.fixed.buffers, CCL: size})
        yield small
        yield changed(large, count=size // large.call.params.element_size + 1)


def _huge_blocks(ground: Ground) -> Iterator[Draft]:
    """With a type of one byte, the count passes 32 bits too."""
    drafts = [changed(base, "huge") for base in ground.bases]
    if narrow := next((dtype for dtype in ground.accepted_dtypes if DTYPE_SIZES[dtype] == 1), None):
        drafts.append(changed(ground.bases[0], narrow, "huge", dtype=narrow))
    for draft in drafts:
        if takes_few_rounds(draft.call.params, PAST_32_BITS):
            yield changed(draft, count=PAST_32_BITS // draft.call.params.element_size)


def _machines(ground: Ground) -> Iterator[Draft]:
    # A full server too, since a layout of dies may tell only its halves apart.
    full = None if ground.grid.named_topologies else ground.on(Topology.parse(8))
    for variant in ground.other_machines:
        word = f"{variant.key}_{variant.value}".replace("-", "_")
        for draft in (*_all_corners(ground, word), *([changed(full, word)] if full else [])):
            yield draft._replace(machine=(variant,))


def _v_forms(ground: Ground) -> Iterator[Draft]:
    fixed = ground.grid.fixed
    if (
        ground.collective not in WITH_COUNTS | WITH_SEND_COUNTS
        or fixed.displs
        or fixed.send_displs
        or fixed.recv_displs
    ):
        return
    small, large = _two_corners(ground)
    yield from (with_idle_rank(small, topology_of(small).ranks - 1), with_idle_rank(large, 0))
    # HcclAlltoAllVC takes no displacements.
    if ground.collective != "alltoallvc":
        yield from map(with_gaps, (small, large))


def with_idle_rank(draft: Draft, idle: int) -> Draft:
    """That rank has no block. In an alltoallv it neither sends nor receives."""
    params = with_defaults(draft.call.params)

    def emptied(row: Sequence[int]) -> tuple[int, ...]:
        return tuple(0 if rank == idle else count for rank, count in enumerate(row))

    if params.counts:
        return changed(draft, "idle", counts=emptied(params.counts))
    rows = (emptied([0] * len(row) if rank == idle else row) for rank, row in enumerate(params.send_counts or ()))
    return changed(draft, "idle", send_counts=tuple(rows))


def with_gaps(draft: Draft) -> Draft:
    params = with_defaults(draft.call.params)

    def spaced(row: Sequence[int]) -> tuple[int, ...]:
        return tuple(accumulate((count + _GAP_ELEMENTS for count in row[:-1]), initial=_GAP_ELEMENTS))

    if params.counts:
        return changed(draft, "gaps", displs=spaced(params.counts))
    sent = params.send_counts or ()
    received = list(zip(*sent, strict=True))
    return changed(draft, "gaps", send_displs=tuple(map(spaced, sent)), recv_displs=tuple(map(spaced, received)))


def _null_inputs(ground: Ground) -> Iterator[Draft]:
    if ground.collective == "scatter" and ground.subject.takes_addresses:
        for draft in _all_corners(ground, "nullinput"):
            yield draft._replace(call=draft.call._replace(null_input=True))
