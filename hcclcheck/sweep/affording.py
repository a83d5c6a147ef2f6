"""Keeps the sizes that a sweep chooses for an AIV operator within what the simulated cores can run.

They run every copy of every tile, and each rank may fetch the block of each. So a call costs ranks * ranks * block.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hcclcheck.model.call import Call
from hcclcheck.model.topology import Topology
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.grid import Draft, Grid
from hcclcheck.sweep.ground import changed, topology_of

_MOST_FETCHED_BYTES = 8 << 30
# Such a block is there to pass 31 or 32 bits, so it must not shrink. On so few ranks it need not.
_WIDE_BLOCK_BYTES = 1 << 31
_PAIR = Topology.parse(2)


def limits_sizes(subject: Subject, grid: Grid, collective: str) -> bool:
    """Named sizes are run as they are. The cases of a library are planned in reaching.py."""
    return subject.has_vector_cores and not subject.registered and not grid.names_sizes(collective)


def affordable(drafts: Iterable[Draft], subject: Subject, grid: Grid) -> Iterator[Draft]:
    """The drafts, with a smaller count or on fewer ranks where they cost too much. A few may be left out."""
    for draft in drafts:
        params = draft.call.params
        collective = params.collective or ""
        # Those with a count for each rank have the contests' sizes, which the ranks share out.
        has_one_count = not (params.counts or params.send_counts)
        if not (limits_sizes(subject, grid, collective) and has_one_count) or topology_of(draft).ranks <= _PAIR.ranks:
            yield draft
        elif (params.count or 0) * params.element_size < _WIDE_BLOCK_BYTES:
            yield draft._replace(call=_shrunk(draft.call), mixed=[list(map(_shrunk, row)) for row in draft.mixed])
        elif not (grid.named_topologies or grid.fixed.pairs):
            for root in grid.roots_of(collective, _PAIR.ranks)[-1:]:
                yield changed(draft, topology=_PAIR, root=root)


def _shrunk(call: Call) -> Call:
    params = call.params
    most = _MOST_FETCHED_BYTES // ((params.stated_ranks or 1) ** 2 * params.element_size)
    if (params.count or 0) <= most:
        return call
    # An odd count leaves a tail.
    return call._replace(params=replace(params, count=(most - 1) | 1))
