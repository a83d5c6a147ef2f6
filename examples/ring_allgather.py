"""A ring allgather. Try it with: hcclcheck sweep examples/ring_allgather.py:ring --collective allgather"""

from hcclcheck import Rank


def ring(rank: Rank) -> None:
    n, me, main = rank.ranks, rank.id, rank.main
    left, right = (me - 1) % n, (me + 1) % n
    for piece in rank.rounds(rank.input.size, slots=n):
        slots = rank.ccl.slots(n, piece.size)
        main.copy(rank.input.part(piece), slots[me])
        for step in range(n - 1):
            slot = slots[(left - step) % n]
            with main.handshake(lend_to=right, borrow_from=left):
                main.read(left, slot, slot)
        for peer in range(n):
            main.copy(slots[peer], rank.output_blocks[peer].part(piece))
