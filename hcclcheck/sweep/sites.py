"""The machines on which a sweep looks for a library's algorithms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hcclcheck.generate.options import Option
from hcclcheck.model.topology import Topology
from hcclcheck.subjects.subject import Variant
from hcclcheck.sweep.grid import Grid


class Site(NamedTuple):
    topology: Topology
    machine: tuple[Variant, ...] = ()
    options: tuple[Option, ...] = ()
    # It gets every size, and not only a few cases of each algorithm.
    is_crossed: bool = False

    def suits(self, engine: str) -> bool:
        """No machine is known to have both PCIe between its boards and CCU_MS."""
        return not (engine == "CCU_MS" and Variant("fabric", "pcie") in self.machine)


_HALVES = Variant("dies", "halves")
_STRICT = Option("HCCL_DETERMINISTIC", "strict")
# Each algorithm gets most of its cases on the first that chooses it, so small ones come first.
_SHAPES: Sequence[tuple[Variant | Option | None, str]] = (
    (None, "3 4 2x2 3+2 8 2 1 2x2x2"),
    (_HALVES, "4x1 8"),
    (None, "2x4 8+4 2x8"),
    (Variant("fabric", "ubx"), "4 8"),
    (Variant("fabric", "pcie"), "8 4"),
    (Variant("fabric", "clos"), "4 2x2"),
    (Variant("fabric", "uplink"), "2 4"),
    (Variant("fabric", "uboe"), "2x2x2 2x1x2 2x2x8"),
    (_STRICT, "4 8+8+8+8+1"),
    (None, "8x8"),
)
_CROSSED = ("3", "4")
_BOARD_RANKS, _SERVER_RANKS = 4, 8


def sites_for(grid: Grid, collective: str, usual: Sequence[str]) -> Iterator[Site]:
    """`usual` are the topologies that get the sizes which the user has named."""
    if not grid.named_topologies and not grid.names_sizes(collective):
        yield from dict.fromkeys(_default_sites(grid))
        return
    topologies = list(dict.fromkeys(grid.named_topologies or map(Topology.parse, usual)))
    for topology in topologies:
        # With one rank in each server, HCCL's CCU alltoall needs a link on each die.
        needs_both_dies = len(topology.servers) == topology.ranks > 1 and "dies" not in grid.given_flags
        yield Site(topology, (_HALVES,) if needs_both_dies else (), is_crossed=True)
    for topology in () if grid.names_sizes(collective) else topologies:
        for change in dict.fromkeys(change for change, _ in _SHAPES):
            if change and _fits(change, topology) and not _is_named(change, grid):
                yield _site(topology, change)


def _default_sites(grid: Grid) -> Iterator[Site]:
    for change, shapes in _SHAPES:
        for shape in shapes.split():
            site = _site(Topology.parse(shape), None if change and _is_named(change, grid) else change)
            yield site._replace(is_crossed=shape in _CROSSED and not (site.machine or site.options))


def _site(topology: Topology, change: Variant | Option | None) -> Site:
    if isinstance(change, Variant):
        return Site(topology, machine=(change,))
    return Site(topology, options=(change,) if change else ())


def _is_named(change: Variant | Option, grid: Grid) -> bool:
    if isinstance(change, Variant):
        # Only the usual fabric has a layout of dies that is known.
        return not grid.given_flags.isdisjoint({change.key, "fabric"})
    return any(option.name == change.name for option in grid.options)


def _fits(change: Variant | Option, topology: Topology) -> bool:
    """Whether there is such a machine with this topology."""
    sizes = {len(devices) for pod in topology.devices for devices in pod}
    is_one_server = len(topology.servers) == 1
    match change:
        case Variant("dies", _):
            return is_one_server and sizes == {_SERVER_RANKS}
        case Variant("fabric", "ubx" | "pcie"):
            return is_one_server and topology.ranks % _BOARD_RANKS == 0
        case Variant("fabric", "uplink"):
            return is_one_server
        case Variant("fabric", "uboe"):
            return len(topology.pods) > 1
    return True
