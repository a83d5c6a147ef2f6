"""Hierarchical: one family inside a server and another between servers. Pods add a third level."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hcclcheck.base.errors import Unsupported
from hcclcheck.generate.algorithms.family import Group, Parts, RootedFamily, position
from hcclcheck.generate.algorithms.mesh import Mesh
from hcclcheck.generate.algorithms.nhr import Nhr
from hcclcheck.generate.algorithms.ring import Ring
from hcclcheck.generate.builder import Rank
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import Move, Trade, copy_all, others, pull_from_all, push_to_all, reduce_in_order, span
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
    cards, servers, pods = level_sizes(rank)
    return Hierarchy(cards, Mesh(), Hierarchy(servers, Nhr(), Ring()) if pods > 1 else Nhr())


def allgather(rank: Rank) -> None:
    """Each card gathers its column's blocks through its own port. The mates then read them into their outputs."""
    grid = _Grid(rank)
    for piece in rank.rounds(rank.largest_block, slots=grid.servers):
        blocks = [block.part(piece) for block in rank.output_blocks]
        mine = grid.staged(rank.id, blocks)
        copy_all(rank.main, [(rank.input.part(piece), mine.parts[grid.row])])
        grid.between.all_gather(rank.main, grid.column, mine.parts)
        pull_from_all(rank.main, (Trade(p, grid.staged(p, blocks).moves_out, lends=mine.size > 0) for p in grid.mates))
        copy_all(rank.main, mine.moves_out)


def reducescatter(rank: Rank) -> None:
    """Each card adds up its server's blocks for its column. Only these sums then go through its port."""
    grid = _Grid(rank)
    for piece in rank.rounds(rank.largest_block, slots=rank.ranks):
        blocks = [block.part(piece) for block in rank.input_blocks]
        sums = grid.staged(rank.id, blocks)
        trades = (Trade(p, grid.staged(p, blocks, sender=rank.id).moves_in, lends=sums.size > 0) for p in grid.mates)
        push_to_all(rank.main, trades)
        copy_all(rank.main, sums.moves_in)
        slots = rank.ccl.slots(grid.cards, sums.size)
        reduce_in_order(rank.main, slots[1:], slots[0])
        grid.between.reduce_scatter(rank.main, grid.column, sums.parts)
        copy_all(rank.main, [(sums.parts[grid.row], rank.output.part(piece))])


def scatter(rank: Rank) -> None:
    """The root writes each column's blocks to its mate in that column, which passes them on through its own port."""
    grid = _Grid(rank)
    for piece in rank.rounds(rank.output.size, slots=grid.servers):
        if rank.id == rank.root:
            blocks = [block.part(piece) for block in rank.input_blocks]
            push_to_all(rank.main, (Trade(p, grid.staged(p, blocks).moves_in, lends=False) for p in grid.mates))
            copy_all(rank.main, grid.staged(rank.id, blocks).moves_in)
        elif rank.root in rank.server:
            with rank.main.handshake(lend_to=rank.root):
                pass
        parts = grid.pack(rank.ccl, (piece.size,) * grid.servers)
        grid.between.scatter(rank.main, grid.column, parts, rank.root // grid.cards)
        rank.main.copy(parts[grid.row], rank.output.part(piece))


def gather(rank: Rank) -> None:
    """Each card of the root's server gathers its column's blocks through its own port. The root then reads them."""
    grid = _Grid(rank)
    for piece in rank.rounds(rank.input.size, slots=grid.servers):
        parts = grid.pack(rank.ccl, (piece.size,) * grid.servers)
        rank.main.copy(rank.input.part(piece), parts[grid.row])
        grid.between.gather(rank.main, grid.column, parts, rank.root // grid.cards)
        if rank.id == rank.root:
            blocks = [block.part(piece) for block in rank.output_blocks]
            pull_from_all(rank.main, (Trade(p, grid.staged(p, blocks).moves_out, lends=False) for p in grid.mates))
            copy_all(rank.main, grid.staged(rank.id, blocks).moves_out)
        elif rank.root in rank.server:
            with rank.main.handshake(lend_to=rank.root):
                pass


class _Staged(NamedTuple):
    """One column's blocks of the input or output, and their places in a CCL buffer."""

    blocks: Parts
    parts: Parts
    size: int

    @property
    def moves_in(self) -> list[Move]:
        return list(zip(self.blocks, self.parts, strict=True))

    @property
    def moves_out(self) -> list[Move]:
        return list(zip(self.parts, self.blocks, strict=True))


class _Grid:
    """One rank's place, with a row for each server and a column for each card. Its mates are the rest of its row."""

    def __init__(self, rank: Rank) -> None:
        self._ccl = rank.ccl
        self.between = by_topology(rank).between
        self.cards, self._servers_in_pod, _ = level_sizes(rank)
        self.servers = rank.ranks // self.cards
        self.row = rank.id // self.cards
        self.column = range(rank.id % self.cards, rank.ranks, self.cards)
        self.mates = others(rank.server, rank.id)

    def staged(self, holder: int, blocks: Parts, sender: int | None = None) -> _Staged:
        """The blocks of the holder's column. Its own lie first in its CCL buffer, and each sender has a later slot."""
        column = blocks[holder % self.cards :: self.cards]
        sizes = tuple(block.size for block in column)
        slot = 0 if sender is None else (sender - holder) % self.cards
        return _Staged(column, self.pack(self._ccl.at(slot * sum(sizes)), sizes), sum(sizes))

    def pack(self, space: Region, sizes: tuple[int, ...]) -> Parts:
        """One part for each server, as `between` needs them."""
        return _pack_by_column(space, sizes, self._servers_in_pod)


# Most ranks ask for the same layout.
@lru_cache(maxsize=32)
def _pack_by_column(space: Region, sizes: tuple[int, ...], width: int) -> Parts:
    """Parts in rows of `width`. Those of a column lie together, so that they can move as one."""
    order = sorted(range(len(sizes)), key=lambda part: part % width)
    placed = dict(zip(order, space.pack(sizes[part] for part in order), strict=True))
    return tuple(placed[part] for part in range(len(sizes)))


@dataclass(frozen=True)
class Hierarchy(RootedFamily):
    """The group as rows of `width` ranks. `inside` works along a row, and `between` along a column.

    Each column takes its own share of the data between the rows, so all ports work at once. Stages that take parts need
    them laid out by `_pack_by_column`.
    """

    width: int
    inside: RootedFamily
    between: RootedFamily

    room = Mesh.room

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        row, column = self._row_and_column(stream, group)
        self.inside.reduce_scatter(stream, group[row], self._by_column(parts))
        self.between.reduce_scatter(stream, group[column], parts[column])

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        row, column = self._row_and_column(stream, group)
        self.between.all_gather(stream, group[column], parts[column])
        self.inside.all_gather(stream, group[row], self._by_column(parts))

    def scatter(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        row, column = self._row_and_column(stream, group)
        if row.start <= root < row.stop:
            self.inside.scatter(stream, group[row], self._by_column(parts), root % self.width)
        self.between.scatter(stream, group[column], parts[column], root // self.width)

    def gather(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        row, column = self._row_and_column(stream, group)
        self.between.gather(stream, group[column], parts[column], root // self.width)
        if row.start <= root < row.stop:
            self.inside.gather(stream, group[row], self._by_column(parts), root % self.width)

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

    def _by_column(self, parts: Parts) -> Parts:
        return [span(parts[column :: self.width]) for column in range(self.width)]
