"""The model of the hardware: a mesh inside each server, ports between servers and between pods, and local engines."""

from typing import NamedTuple

from hcclcheck.model.topology import Topology


class Speed(NamedTuple):
    """Seconds before a move's first byte, bytes a second, and seconds from a post to its wait."""

    latency: float
    bandwidth: float
    notify: float = 0


class Speeds(NamedTuple):
    """The defaults are round numbers of a likely order of size. They were not measured."""

    in_server: Speed = Speed(2e-6, 50e9, 1e-6)
    between_servers: Speed = Speed(5e-6, 25e9, 3e-6)
    between_pods: Speed = Speed(10e-6, 12.5e9, 6e-6)
    copy: Speed = Speed(1e-6, 600e9, 0.2e-6)
    reduce: Speed = Speed(1e-6, 300e9)
    origin: str = "illustrative defaults"


# The HCCL contests give no speeds. Their statements make a port 4 or 8 times as fast as a mesh link, and the times of
# one scatter entry imply these two figures.
ASCEND_950 = Speeds(
    in_server=Speeds().in_server._replace(bandwidth=49e9),
    between_servers=Speeds().between_servers._replace(bandwidth=195e9),
    origin="ascend950 (derived, not measured), with illustrative defaults for the rest",
)
NAMED_NETWORKS = {"ascend950": ASCEND_950}

ENGINES = ("copy", "reduce")
PORTS = ("between_servers", "between_pods")
LINKS = ("in_server", *PORTS)


class Resource(NamedTuple):
    """What moves share. `kind` is a key of `Speeds`; a port has a rank on one side only."""

    kind: str
    src: int | None
    dst: int | None

    def __str__(self) -> str:
        if self.kind in ENGINES:
            return f"the {self.kind} engine of rank {self.src}"
        if self.kind == "in_server":
            return f"the link from rank {self.src} to rank {self.dst}"
        side = f"out of rank {self.src}" if self.dst is None else f"into rank {self.dst}"
        return f"the port {self.kind.replace('_', ' ')} {side}"


def placement(topology: Topology) -> str:
    """`topology 2x8`, or `topology 16 (all ranks in one server)`, which people often do not mean."""
    in_one_server = len(topology.servers) == 1 and topology.ranks > 1
    return f"topology {topology}" + " (all ranks in one server)" * in_one_server


class Network:
    def __init__(self, topology: Topology, speeds: Speeds) -> None:
        self.topology, self.speeds = topology, speeds
        self._server = [number for number, ranks in enumerate(topology.servers) for _ in ranks]
        self._pod = [number for number, ranks in enumerate(topology.pods) for _ in ranks]

    def kind(self, src: int, dst: int) -> str:
        if self._server[src] == self._server[dst]:
            return "copy" if src == dst else "in_server"
        return "between_servers" if self._pod[src] == self._pod[dst] else "between_pods"

    def speed(self, kind: str) -> Speed:
        speed: Speed = getattr(self.speeds, kind)
        return speed

    def route(self, src: int, dst: int, reduces: bool = False) -> tuple[Resource, ...]:
        """What a move from one rank's memory to another's occupies. A link reduces at no extra cost."""
        kind = "reduce" if reduces and src == dst else self.kind(src, dst)
        if kind in PORTS:
            return Resource(kind, src, None), Resource(kind, None, dst)
        return (Resource(kind, src, dst),)
