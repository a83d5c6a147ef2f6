"""The model of the hardware: a mesh inside each server, ports between servers and between pods, and local engines."""

from typing import NamedTuple

from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import Trace

_CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".h", ".hpp")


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
    # They replace `copy` and `reduce` in a trace with CCU kernels.
    ccu_copy: Speed | None = None
    ccu_reduce: Speed | None = None


_DEFAULTS = Speeds()
_ASCEND_950_TASK_SECONDS = 2e-6


def _on_ascend_950(default: Speed, bandwidth: float) -> Speed:
    return default._replace(latency=_ASCEND_950_TASK_SECONDS, bandwidth=bandwidth)


# docs/cost.md gives the source of each figure.
ASCEND_950 = Speeds(
    in_server=_on_ascend_950(_DEFAULTS.in_server, 49e9),
    between_servers=_on_ascend_950(_DEFAULTS.between_servers, 195e9),
    copy=_on_ascend_950(_DEFAULTS.copy, 750e9),
    reduce=_on_ascend_950(_DEFAULTS.reduce, 483e9),
    ccu_copy=_on_ascend_950(_DEFAULTS.copy, 200e9),
    ccu_reduce=_on_ascend_950(_DEFAULTS.reduce, 160e9),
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


def speeds_for(trace: Trace, speeds: Speeds) -> Speeds:
    """The speeds that time this trace. A C++ operator gets ascend950 unless the user named a network."""
    if speeds == _DEFAULTS and _is_from_cpp(trace):
        speeds = ASCEND_950
    if trace.ccu:
        return speeds._replace(copy=speeds.ccu_copy or speeds.copy, reduce=speeds.ccu_reduce or speeds.reduce)
    return speeds


def _is_from_cpp(trace: Trace) -> bool:
    """Whether the call stacks name a C++ file. A trace keeps them when it is written to a file."""
    stacks = (task.source for stream in trace.streams for task in stream.tasks)
    return any(frame.file.lower().endswith(_CPP_SUFFIXES) for frame in next(filter(None, stacks), ()))


def placement(topology: Topology) -> str:
    """`topology 2x8`, or `topology 16 (all ranks in one server)`, which people often do not mean."""
    if len(topology.servers) == 1 and topology.ranks > 1:
        return f"topology {topology} (all ranks in one server)"
    return f"topology {topology}"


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
