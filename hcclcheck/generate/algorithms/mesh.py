"""Mesh: every rank talks to every other at once, on one stream for each peer."""

from hcclcheck.generate.algorithms.family import Group, Parts, RootedFamily, position
from hcclcheck.generate.builder import Rank
from hcclcheck.generate.regions import Region
from hcclcheck.generate.stages import Trade, copy_all, others, pull_from_all, push_to_all, reduce_in_order
from hcclcheck.generate.streams import StreamBuilder


def allgather(rank: Rank) -> None:
    """Each rank puts its block in its CCL buffer, and the others read it straight into their output."""
    peers = others(range(rank.ranks), rank.id)
    for piece in rank.rounds(rank.largest_block):
        mine = rank.input.part(piece)
        blocks = [block.part(piece) for block in rank.output_blocks]
        copy_all(rank.main, [(mine, rank.ccl.at(0, mine.size))])
        pull_from_all(
            rank.main, (Trade(p, [(rank.ccl.at(0, blocks[p].size), blocks[p])], lends=mine.size > 0) for p in peers)
        )
        copy_all(rank.main, [(mine, blocks[rank.id])])


def reducescatter(rank: Rank) -> None:
    """Each rank writes block p into its own slot on rank p, which then reduces its slots."""
    me, peers = rank.id, others(range(rank.ranks), rank.id)
    for piece in rank.rounds(rank.largest_block, slots=rank.ranks):
        result = rank.output.part(piece)
        blocks = [block.part(piece) for block in rank.input_blocks]
        push_to_all(
            rank.main,
            (Trade(p, [(blocks[p], _slot(rank, me, blocks[p].size))], lends=result.size > 0) for p in peers),
        )
        copy_all(rank.main, [(blocks[me], result)])
        reduce_in_order(rank.main, (_slot(rank, p, result.size) for p in peers), result)


def one_shot_allreduce(rank: Rank) -> None:
    """Each rank writes its whole input to all. All then add in rank order, their own share too, to get equal bits."""
    me, peers = rank.id, others(range(rank.ranks), rank.id)
    for piece in rank.rounds(rank.input.size, slots=rank.ranks):
        mine, result = rank.input.part(piece), rank.output.part(piece)
        slots = rank.ccl.slots(rank.ranks, piece.size)
        rank.main.copy(mine, slots[me])
        push_to_all(rank.main, (Trade(p, [(mine, slots[me])], lends=True) for p in peers))
        rank.main.copy(slots[0], result)
        reduce_in_order(rank.main, slots[1:], result)


def _slot(rank: Rank, index: int, size: int) -> Region:
    return rank.ccl.at(index * size, size)


class Mesh(RootedFamily):
    """The mesh as a stage: of the two-shot forms, and inside a server. Reducing overwrites what follows the parts."""

    room = 2

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        reduce_scatter_through(stream, group, parts, spare=stream.rank.ccl.at(parts[-1].end))

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        me = position(stream, group)
        peers = others(range(len(group)), me)
        pull_from_all(stream, (Trade(group[p], [(parts[p], parts[p])], lends=parts[me].size > 0) for p in peers))

    def scatter(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        me = position(stream, group)
        if me == root:
            peers = others(range(len(group)), me)
            pull_from_all(stream, (Trade(group[p], [], lends=parts[p].size > 0) for p in peers))
        elif parts[me].size:
            with stream.handshake(borrow_from=group[root]):
                stream.read(group[root], parts[me], parts[me])

    def gather(self, stream: StreamBuilder, group: Group, parts: Parts, root: int) -> None:
        me = position(stream, group)
        if me == root:
            peers = others(range(len(group)), me)
            pull_from_all(stream, (Trade(group[p], [(parts[p], parts[p])], lends=False) for p in peers))
        elif parts[me].size:
            with stream.handshake(lend_to=group[root]):
                pass


def reduce_scatter_through(stream: StreamBuilder, group: Group, parts: Parts, spare: Region) -> None:
    """Reducing straight from every peer would add in no fixed order, so their shares land in `spare` first."""
    me = position(stream, group)
    peers = others(range(len(group)), me)
    if not peers:
        return
    for piece in stream.rank.rounds(max(part.size for part in parts), slots=len(peers), through=spare):
        mine = parts[me].part(piece)
        slots = spare.slots(len(peers), mine.size)
        pull_from_all(
            stream,
            (
                Trade(group[p], [(mine, slot)], lends=parts[p].size > piece.offset)
                for p, slot in zip(peers, slots, strict=True)
            ),
        )
        reduce_in_order(stream, slots, mine)
