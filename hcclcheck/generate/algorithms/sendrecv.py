"""Send and receive."""

from hcclcheck.generate.builder import Rank


def direct(rank: Rank) -> None:
    """A sender puts its input in its CCL buffer, and its receivers read it."""
    me, pairs = rank.id, rank.params.pairs or ()
    receivers = sorted({receiver for sender, receiver in pairs if sender == me != receiver})
    source = next((sender for sender, receiver in pairs if receiver == me), None)
    for piece in rank.rounds(rank.input.size):
        slot = rank.ccl.at(0, piece.size)
        if receivers:
            rank.main.copy(rank.input.part(piece), slot)
        with rank.main.handshake(lend_to=receivers, borrow_from=None if source == me else source):
            if source == me:
                rank.main.copy(rank.input.part(piece), rank.output.part(piece))
            elif source is not None:
                rank.main.read(source, slot, rank.output.part(piece))
