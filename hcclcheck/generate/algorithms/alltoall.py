"""Alltoall, its v forms and batch send/receive: mesh, pairwise, hierarchical and pipeline."""

from hcclcheck.base.errors import Unsupported
from hcclcheck.generate.algorithms.hierarchical import level_sizes
from hcclcheck.generate.builder import Rank
from hcclcheck.generate.regions import Piece, Region
from hcclcheck.generate.stages import Move, Trade, copy_all, merged, others, pull_from_all, push_to_all
from hcclcheck.generate.streams import StreamBuilder


def mesh(rank: Rank) -> None:
    """Block p goes to this rank's slot on rank p, to all ranks at once."""
    me, peers = rank.id, others(range(rank.ranks), rank.id)
    _refuse_shifted_blocks(rank)
    for piece in rank.rounds(rank.largest_block, slots=rank.ranks):
        slots = rank.ccl.slots(rank.ranks, piece.size)
        sent, received = _blocks(rank, piece)
        push_to_all(rank.main, (Trade(p, [_into(sent[p], slots[me])], lends=received[p].size > 0) for p in peers))
        copy_all(rank.main, [(sent[me], received[me])])
        copy_all(rank.main, (_out_of(slots[p], received[p]) for p in sorted(peers)))


def pairwise(rank: Rank) -> None:
    """One peer to send to and one to receive from in each step, through the whole CCL buffer."""
    _refuse_shifted_blocks(rank)
    for to, source in _partners(rank.id, rank.ranks, bool(rank.params.in_place)):
        sent, received = rank.input_blocks[to], rank.output_blocks[source]
        if to == rank.id:
            copy_all(rank.main, [(sent, received)])
            continue
        for piece in rank.rounds(max(sent.size, received.size)):
            _push(rank.main, to, [_into(sent.part(piece), rank.ccl)], source, received.size > piece.offset)
            copy_all(rank.main, [_out_of(rank.ccl, received.part(piece))])


def hierarchical(rank: Rank) -> None:
    """A mesh inside the server, then between servers, then between pods.

    A rank's number has one digit for each level. Each level takes a block to the rank that has its receiver's digit,
    and into the slot that has its sender's. So slots are indexed by receiver at first, and by sender at last.
    """
    me, n = rank.id, rank.ranks
    _refuse_shifted_blocks(rank)
    widths = [width for width in level_sizes(rank) if width > 1]
    for piece in rank.rounds(rank.largest_block, slots=2 * n):
        slots = rank.ccl.slots(2 * n, piece.size)
        old, new = slots[:n], slots[n:]
        sent, received = _blocks(rank, piece)
        copy_all(rank.main, map(_into, sent, old))
        stride = 1
        for width in widths:
            moves: dict[int, list[Move]] = {me + (digit - me // stride % width) * stride: [] for digit in range(width)}
            lent = set()
            for slot in range(n):
                shift = (slot // stride % width - me // stride % width) * stride
                size = _held(rank, piece, me + shift, slot - shift, stride)
                moves[me + shift].append((old[slot - shift].at(0, size), new[slot].at(0, size)))
                if _held(rank, piece, me, slot, stride):
                    lent.add(me + shift)
            pull_from_all(rank.main, (Trade(p, moves[p], lends=p in lent) for p in others(list(moves), me)))
            copy_all(rank.main, moves[me])
            old, new, stride = new, old, stride * width
        copy_all(rank.main, map(_out_of, old, received))


def _held(rank: Rank, piece: Piece, holder: int, slot: int, done: int) -> int:
    """The bytes in a slot of the hierarchical form, once the levels that span `done` ranks are through."""
    return _size(rank, piece, holder - holder % done + slot % done, slot - slot % done + holder % done)


def pipeline(rank: Rank) -> None:
    """A card sends a whole server's blocks to its twin there, whose mates pick theirs while the next lot arrives."""
    me, cards = rank.id, level_sizes(rank)[0]
    _refuse_shifted_blocks(rank)
    card, mates = me % cards, others(rank.server, me)
    partners = _partners(me // cards, rank.ranks // cards, bool(rank.params.in_place))
    for piece in rank.rounds(rank.largest_block, slots=2 * cards):
        slots = rank.ccl.slots(2 * cards, piece.size)
        filling, full = slots[:cards], slots[cards:]
        sent, received = _blocks(rank, piece)
        for step in range(len(partners) + 1):
            with rank.main.fork(step < len(partners)) as between_streams:
                for between in between_streams:
                    to, source = (server * cards + card for server in partners[step])
                    moves = list(map(_into, sent[to - card : to - card + cards], filling))
                    if to == me:
                        copy_all(between, moves)
                    else:
                        _push(between, to, moves, source, any(_size(rank, piece, source, p) for p in rank.server))
                if step:
                    first = partners[step - 1][1] * cards
                    picks = [_out_of(full[card], block) for block in received[first : first + cards]]
                    trades = (Trade(p, [picks[p % cards]], _size(rank, piece, first + card, p) > 0) for p in mates)
                    pull_from_all(rank.main, trades)
                    copy_all(rank.main, [picks[card]])
            filling, full = full, filling


def _partners(me: int, n: int, in_place: bool) -> list[tuple[int, int]]:
    """Whom to send to and whom to receive from, step by step. One step has this member itself as both."""
    if in_place:
        # A block must leave before the one that replaces it arrives, so both go in the same step.
        return [((step - me) % n,) * 2 for step in range(n)]
    return [((me + step) % n, (me - step) % n) for step in range(n)]


def _push(stream: StreamBuilder, to: int, moves: list[Move], source: int, expecting: bool) -> None:
    moves = merged(moves)
    with stream.handshake(lend_to=source if expecting else None, borrow_from=to if moves else None):
        for src, dst in moves:
            stream.write(to, src, dst)


def _blocks(rank: Rank, piece: Piece) -> tuple[list[Region], list[Region]]:
    return [block.part(piece) for block in rank.input_blocks], [block.part(piece) for block in rank.output_blocks]


def _size(rank: Rank, piece: Piece, sender: int, receiver: int) -> int:
    counts = rank.params.send_counts
    if counts is None:
        return piece.size
    return max(0, min(piece.size, counts[sender][receiver] * rank.element_size - piece.offset))


def _into(block: Region, slot: Region) -> Move:
    return block, slot.at(0, block.size)


def _out_of(slot: Region, block: Region) -> Move:
    return slot.at(0, block.size), block


def _refuse_shifted_blocks(rank: Rank) -> None:
    if rank.params.in_place:
        for peer, (sent, received) in enumerate(zip(rank.input_blocks, rank.output_blocks, strict=True)):
            if sent.size != received.size or (sent.size and sent.offset != received.offset):
                raise Unsupported(
                    "in place, the block sent to a peer and the block received from it must be the same bytes; "
                    f"on rank {rank.id} they differ for rank {peer}"
                )
