"""Star: the root exchanges with every other rank directly, in one step."""

from hcclcheck.generate.builder import Rank
from hcclcheck.generate.regions import Piece, Region
from hcclcheck.generate.stages import Trade, others, pull_from_all, push_to_all, reduce_in_order


def broadcast(rank: Rank) -> None:
    for piece in rank.rounds(rank.input.size):
        data, slot = rank.input.part(piece), rank.ccl.at(0, piece.size)
        if rank.id == rank.root:
            push_to_all(rank.main, (Trade(p, [(data, slot)], lends=False) for p in _leaves(rank)))
        else:
            _receive(rank, piece, data)


def scatter(rank: Rank) -> None:
    for piece in rank.rounds(rank.output.size):
        if rank.id == rank.root:
            blocks, slot = [block.part(piece) for block in rank.input_blocks], rank.ccl.at(0, piece.size)
            push_to_all(rank.main, (Trade(p, [(blocks[p], slot)], lends=False) for p in _leaves(rank)))
            rank.main.copy(blocks[rank.id], rank.output.part(piece))
        else:
            _receive(rank, piece, rank.output.part(piece))


def gather(rank: Rank) -> None:
    for piece in rank.rounds(rank.input.size):
        if rank.id == rank.root:
            blocks, slot = [block.part(piece) for block in rank.output_blocks], rank.ccl.at(0, piece.size)
            pull_from_all(rank.main, (Trade(p, [(slot, blocks[p])], lends=False) for p in _leaves(rank)))
            rank.main.copy(rank.input.part(piece), blocks[rank.id])
        else:
            _offer(rank, piece)


def reduce(rank: Rank) -> None:
    for piece in rank.rounds(rank.input.size, slots=max(rank.ranks - 1, 1)):
        if rank.id == rank.root:
            slots = rank.ccl.slots(rank.ranks - 1, piece.size)
            landings = zip(_leaves(rank), slots, strict=True)
            pull_from_all(rank.main, (Trade(p, [(slots[0], slot)], lends=False) for p, slot in landings))
            rank.main.copy(rank.input.part(piece), rank.output.part(piece))
            reduce_in_order(rank.main, slots, rank.output.part(piece))
        else:
            _offer(rank, piece)


def _leaves(rank: Rank) -> list[int]:
    return others(range(rank.ranks), rank.root)


def _receive(rank: Rank, piece: Piece, dst: Region) -> None:
    with rank.main.handshake(lend_to=rank.root):
        pass  # the root writes
    rank.main.copy(rank.ccl.at(0, piece.size), dst)


def _offer(rank: Rank, piece: Piece) -> None:
    rank.main.copy(rank.input.part(piece), rank.ccl.at(0, piece.size))
    with rank.main.handshake(lend_to=rank.root):
        pass  # the root reads
