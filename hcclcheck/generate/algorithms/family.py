"""What a family of algorithms provides, and the collectives that any family can then serve.

A family works inside the CCL buffer. The functions below it move the data in and out, in as many rounds as it takes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from hcclcheck.generate.builder import Algorithm, Rank
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import Step, copy_all, mirrored, play
from hcclcheck.generate.streams import StreamBuilder

Group = Sequence[int]
# One region for each member of a group, at the same place in every member's CCL buffer.
Parts = Sequence[Region]


class Family(ABC):
    """Collectives among a group of ranks. `root` is a position in the group."""

    # The data may fill 1/room of the CCL buffer when it is reduced. The rest is the family's to use.
    room: ClassVar[int] = 1

    @abstractmethod
    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        """Each member ends with its own part reduced."""

    @abstractmethod
    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        """Each member starts with its own part, and ends with all."""

    def all_reduce(self, stream: StreamBuilder, group: Group, data: Region) -> None:
        # Each part is summed on one rank only, so all ranks get the same bits.
        parts = data.split(len(group))
        self.reduce_scatter(stream, group, parts)
        self.all_gather(stream, group, parts)


class RootedFamily(Family):
    @abstractmethod
    def scatter(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        """The root starts with all parts, and each member ends with its own."""

    @abstractmethod
    def gather(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        """Each member starts with its own part, and the root ends with all."""

    def broadcast(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        parts = data.split(len(group))
        self.scatter(stream, group, parts, root)
        self.all_gather(stream, group, parts)

    def reduce(self, stream: StreamBuilder, group: Group, data: Region, root: int) -> None:
        parts = data.split(len(group))
        self.reduce_scatter(stream, group, parts)
        self.gather(stream, group, parts, root)


@dataclass(frozen=True)
class SteppedFamily(RootedFamily):
    """A family that is a schedule of steps on one stream. `me` is this rank's position in the group."""

    channel: int = 0

    @abstractmethod
    def reduce_scatter_steps(self, group: Group, me: int, parts: Parts) -> list[Step]: ...

    @abstractmethod
    def scatter_steps(self, group: Group, me: int, parts: Parts, root: int) -> list[Step]: ...

    def all_gather_steps(self, group: Group, me: int, parts: Parts) -> list[Step]:
        return mirrored(self.reduce_scatter_steps(group, me, parts))

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        steps = self.reduce_scatter_steps(group, position(stream, group), parts)
        play(stream, steps, reduce=True, channel=self.channel)

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        play(stream, self.all_gather_steps(group, position(stream, group), parts), channel=self.channel)

    def scatter(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        play(stream, self.scatter_steps(group, position(stream, group), parts, root), channel=self.channel)

    def gather(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        play(stream, mirrored(self.scatter_steps(group, position(stream, group), parts, root)), channel=self.channel)


def position(stream: StreamBuilder, group: Group) -> int:
    return group.index(stream.rank.id)


def allgather(rank: Rank, family: Family) -> None:
    for piece in rank.rounds(rank.largest_block, slots=rank.ranks):
        blocks = [block.part(piece) for block in rank.output_blocks]
        parts = rank.ccl.pack(block.size for block in blocks)
        copy_all(rank.main, [(rank.input.part(piece), parts[rank.id])])
        family.all_gather(rank.main, range(rank.ranks), parts)
        copy_all(rank.main, zip(parts, blocks, strict=True))


def reducescatter(rank: Rank, family: Family) -> None:
    for piece in rank.rounds(rank.largest_block, slots=rank.ranks * family.room):
        blocks = [block.part(piece) for block in rank.input_blocks]
        parts = rank.ccl.pack(block.size for block in blocks)
        copy_all(rank.main, zip(blocks, parts, strict=True))
        family.reduce_scatter(rank.main, range(rank.ranks), parts)
        copy_all(rank.main, [(parts[rank.id], rank.output.part(piece))])


def allreduce(rank: Rank, family: Family) -> None:
    for piece in rank.rounds(rank.input.size, slots=family.room):
        data = rank.ccl.at(0, piece.size)
        rank.main.copy(rank.input.part(piece), data)
        family.all_reduce(rank.main, range(rank.ranks), data)
        rank.main.copy(data, rank.output.part(piece))


def broadcast(rank: Rank, family: RootedFamily) -> None:
    for piece in rank.rounds(rank.input.size):
        data = rank.ccl.at(0, piece.size)
        if rank.id == rank.root:
            rank.main.copy(rank.input.part(piece), data)
        family.broadcast(rank.main, range(rank.ranks), data, rank.root)
        if rank.id != rank.root:
            rank.main.copy(data, rank.input.part(piece))


def reduce(rank: Rank, family: RootedFamily) -> None:
    for piece in rank.rounds(rank.input.size, slots=family.room):
        data = rank.ccl.at(0, piece.size)
        rank.main.copy(rank.input.part(piece), data)
        family.reduce(rank.main, range(rank.ranks), data, rank.root)
        if rank.id == rank.root:
            rank.main.copy(data, rank.output.part(piece))


def scatter(rank: Rank, family: RootedFamily) -> None:
    for piece in rank.rounds(rank.output.size, slots=rank.ranks):
        parts = rank.ccl.slots(rank.ranks, piece.size)
        if rank.id == rank.root:
            copy_all(rank.main, zip((block.part(piece) for block in rank.input_blocks), parts, strict=True))
        family.scatter(rank.main, range(rank.ranks), parts, rank.root)
        rank.main.copy(parts[rank.id], rank.output.part(piece))


def gather(rank: Rank, family: RootedFamily) -> None:
    for piece in rank.rounds(rank.input.size, slots=rank.ranks):
        parts = rank.ccl.slots(rank.ranks, piece.size)
        rank.main.copy(rank.input.part(piece), parts[rank.id])
        family.gather(rank.main, range(rank.ranks), parts, rank.root)
        if rank.id == rank.root:
            copy_all(rank.main, zip(parts, (block.part(piece) for block in rank.output_blocks), strict=True))


def unrooted_algorithms(family_for: Callable[[Rank], Family], *, v_forms: bool = True) -> dict[str, Algorithm]:
    """A family's algorithms for the collectives that have no root, by collective."""
    served: dict[str, Algorithm] = {
        "allgather": lambda rank: allgather(rank, family_for(rank)),
        "reducescatter": lambda rank: reducescatter(rank, family_for(rank)),
        "allreduce": lambda rank: allreduce(rank, family_for(rank)),
    }
    if v_forms:
        served |= {"allgatherv": served["allgather"], "reducescatterv": served["reducescatter"]}
    return served


def all_algorithms(family_for: Callable[[Rank], RootedFamily]) -> dict[str, Algorithm]:
    """A family's algorithms, by collective."""
    return unrooted_algorithms(family_for) | {
        "broadcast": lambda rank: broadcast(rank, family_for(rank)),
        "reduce": lambda rank: reduce(rank, family_for(rank)),
        "scatter": lambda rank: scatter(rank, family_for(rank)),
        "gather": lambda rank: gather(rank, family_for(rank)),
    }
