"""Hierarchical: one family inside a server and another between servers. Pods add a third level."""

from dataclasses import dataclass

from hcclcheck.generate.algorithms.family import Group, Parts, RootedFamily, position
from hcclcheck.generate.algorithms.mesh import Mesh
from hcclcheck.generate.algorithms.nhr import Nhr
from hcclcheck.generate.algorithms.ring import Ring
from hcclcheck.generate.builder import Rank, Unsupported
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import span
from hcclcheck.generate.streams import StreamBuilder


def level_sizes(rank: Rank) -> tuple[int, int, int]:
    """Cards in a server, servers in a pod, and pods. Uneven pods count as one."""
    servers, pods, cards = rank.topology.servers, rank.topology.pods, len(rank.server)
    if any(len(server) != cards for server in servers):
        raise Unsupported(f"it needs servers of one size, not {rank.topology}; try ahc or nhr")
    if any(len(pod) != len(rank.pod) for pod in pods):
        return cards, len(servers), 1
    return cards, len(servers) // len(pods), len(pods)


def by_topology(rank: Rank) -> "Hierarchy":
    """A mesh inside a server, NHR between the servers of a pod, and a ring between pods."""
    cards, servers, _ = level_sizes(rank)
    return Hierarchy(cards, Mesh(), Hierarchy(servers, Nhr(), Ring()))


@dataclass(frozen=True)
class Hierarchy(RootedFamily):
    """The group as rows of `width` ranks. `inside` works along a row, and `between` along a column."""

    width: int
    inside: RootedFamily
    between: RootedFamily

    room = Mesh.room

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        row, column = self._row_and_column(stream, group)
        self.between.reduce_scatter(stream, group[column], self._by_row(parts))
        self.inside.reduce_scatter(stream, group[row], parts[row])

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        row, column = self._row_and_column(stream, group)
        self.inside.all_gather(stream, group[row], parts[row])
        self.between.all_gather(stream, group[column], self._by_row(parts))

    def scatter(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        row, column = self._row_and_column(stream, group)
        if column.start == root % self.width:
            self.between.scatter(stream, group[column], self._by_row(parts), root // self.width)
        self.inside.scatter(stream, group[row], parts[row], root % self.width)

    def gather(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        row, column = self._row_and_column(stream, group)
        self.inside.gather(stream, group[row], parts[row], root % self.width)
        if column.start == root % self.width:
            self.between.gather(stream, group[column], self._by_row(parts), root // self.width)

    def all_reduce(self, stream: StreamBuilder, group: Group, data: Region) -> None:
        row, column = self._row_and_column(stream, group)
        parts = data.split(self.width)
        self.inside.reduce_scatter(stream, group[row], parts)
        self.between.all_reduce(stream, group[column], parts[column.start])
        self.inside.all_gather(stream, group[row], parts)

    def broadcast(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        row, column = self._row_and_column(stream, group)
        parts = data.split(self.width)
        if row.start <= root < row.stop:
            self.inside.scatter(stream, group[row], parts, root % self.width)
        self.between.broadcast(stream, group[column], parts[column.start], root // self.width)
        self.inside.all_gather(stream, group[row], parts)

    def reduce(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        row, column = self._row_and_column(stream, group)
        parts = data.split(self.width)
        self.inside.reduce_scatter(stream, group[row], parts)
        self.between.reduce(stream, group[column], parts[column.start], root // self.width)
        if row.start <= root < row.stop:
            self.inside.gather(stream, group[row], parts, root % self.width)

    def _row_and_column(self, stream: StreamBuilder, group: Group) -> tuple[slice, slice]:
        row, column = divmod(position(stream, group), self.width)
        return slice(row * self.width, (row + 1) * self.width), slice(column, None, self.width)

    def _by_row(self, parts: Parts) -> Parts:
        return [span(parts[first : first + self.width]) for first in range(0, len(parts), self.width)]
