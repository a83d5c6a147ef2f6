"""The text that tells the recorder what to run. runtime/job.cc reads it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from hcclcheck.model.call import Call
from hcclcheck.model.task import CCL
from hcclcheck.model.topology import Topology
from hcclcheck.record.build.operator import Operator
from hcclcheck.record.build.project import DEVICE_LIBRARY, HOST_LIBRARY, VECTOR_LIBRARY
from hcclcheck.record.run.entries import Argument, invocations
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.run.offers import Offer


class Limits(NamedTuple):
    """For each rank, over all its calls."""

    cpu_seconds: int = 10
    wall_seconds: int = 40
    memory_bytes: int = 4 << 30
    output_bytes: int = 64 << 20
    records: int = 300_000


class Job(NamedTuple):
    operator: Operator
    calls: Sequence[Call]
    memory: Memory
    limits: Limits
    offers: Mapping[int, Sequence[Offer]]
    offers_are_settled: bool = False
    probing: int = 0  # a value of `Probing` in runtime/job.h
    vector_plan: str = ""  # if set, one process runs the AIV kernels of all ranks, and no call is made

    def text(self) -> bytes:
        operator, memory, first = self.operator, self.memory, self.memory.calls[0]
        paths = {name: str(path) for name, path in operator.libraries}
        fields = (
            list(paths.values()), paths[HOST_LIBRARY], paths.get(DEVICE_LIBRARY, ""),
            operator.settings.soc, operator.settings.dies, operator.settings.fabric, operator.settings.engine,
            self.offers_are_settled, memory.start, memory.end, first.size(0, CCL), self.limits,
            list(islice(self._ranks(), 1 if self.vector_plan else None)),
            operator.settings.select, self.probing,
            paths.get(VECTOR_LIBRARY, ""), operator.settings.cores, self.vector_plan,
        )  # fmt: skip
        return as_text(fields).encode(errors="surrogateescape")

    def _ranks(self) -> Iterator[tuple[object, ...]]:
        first = self.memory.calls[0]
        for rank, place in enumerate(_places(first.params.topology or Topology.parse(first.ranks))):
            made = [
                (number, call.stream, invocation.symbol, list(map(_argument, invocation.arguments)))
                for number, call in enumerate(self.calls)
                for invocation in invocations(self.operator, call, number, rank, self.memory)
            ]
            yield *place, self.memory.address(rank, CCL), made, list(self.offers.get(rank, ()))


def as_text(fields: Iterable[object]) -> str:
    return " ".join(_words(fields))


def _places(topology: Topology) -> Iterator[tuple[int, int, int]]:
    """(pod, server, device) of each rank."""
    servers = [(pod, devices) for pod, members in enumerate(topology.devices) for devices in members]
    return ((pod, server, device) for server, (pod, devices) in enumerate(servers) for device in devices)


def _argument(argument: Argument) -> tuple[bool, list[int]]:
    return (False, [argument]) if isinstance(argument, int) else (True, list(argument))


def _words(fields: Iterable[object]) -> Iterator[str]:
    """A list goes after its length, and a tuple is its fields in order."""
    for value in fields:
        if isinstance(value, str):
            yield '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        elif isinstance(value, int):
            yield str(int(value))
        elif isinstance(value, list):
            yield from _words((len(value), *value))
        elif isinstance(value, tuple):
            yield from _words(value)
