"""Block size, root and pairs of the collectives whose ranks all have one count."""

from collections import Counter, deque

from hcclcheck.inference.evidence import Evidence
from hcclcheck.model.collectives import ROOTED, WIDE_INPUT, WIDE_OUTPUT
from hcclcheck.model.task import INPUT, OUTPUT


def block_size(evidence: Evidence, name: str) -> int:
    """In bytes. A right trace touches every buffer that matters to its end, so all agree; else the most do."""
    votes: Counter[int] = Counter()
    for buffer, wide in ((INPUT, WIDE_INPUT), (OUTPUT, WIDE_OUTPUT)):
        reaches = evidence.reach[buffer]
        if name in ROOTED and name != "broadcast" and buffer == (INPUT if name == "scatter" else OUTPUT):
            reaches = [max(reaches)]
        if name != "broadcast" or buffer == INPUT:
            votes.update(-(-reach // (evidence.ranks if name in wide else 1)) for reach in reaches if reach)
    if evidence.trace.params.in_place:
        # Tasks may use either name, so neither need be touched to its end.
        return max(votes, default=0)
    return max(votes, key=lambda size: (votes[size], size), default=0)


def root(evidence: Evidence, name: str) -> int:
    ranks, in_place = range(evidence.ranks), evidence.trace.params.in_place

    def reach(rank: int, buffer: str) -> int:
        """In place, tasks may use either name."""
        return max(evidence.reach[either][rank] for either in ((INPUT, OUTPUT) if in_place else (buffer,)))

    if name == "scatter":
        return max(ranks, key=lambda rank: reach(rank, INPUT))
    if name == "broadcast":
        spread: Counter[int] = Counter()
        for rank in ranks:
            for start, end, held in evidence.result(rank, INPUT):
                if held and held.ranks.bit_count() == 1:
                    spread[held.ranks.bit_length() - 1] += end - start
        receivers = {receiver for _, receiver in evidence.crossings}
        return max(ranks, key=lambda rank: (spread[rank], evidence.reach[INPUT][rank], rank not in receivers))
    writing = evidence.ranks_touched_in(OUTPUT)
    if len(writing) == 1 and not in_place:
        return writing[0]

    def gathered(rank: int) -> tuple[int, int]:
        end = reach(rank, OUTPUT)
        pieces = evidence.result(rank, OUTPUT, 0, end)
        others = ~(1 << rank)
        return sum((last - first) * (held.ranks & others).bit_count() for first, last, held in pieces if held), end

    return max(ranks, key=gathered)


def pairs(evidence: Evidence) -> tuple[tuple[int, int], ...]:
    """Each rank whose output is touched has a sender, and each whose input is touched a receiver."""
    senders: dict[int, int] = {}
    crossings = [pair for pair, _ in evidence.crossings.most_common()]
    # For each receiver, the rank from which most bytes come directly.
    direct = {receiver: sender for sender, receiver in reversed(crossings)}
    sending = evidence.ranks_touched_in(INPUT)
    for receiver in range(evidence.ranks):
        received: Counter[int] = Counter()
        for start, end, held in evidence.result(receiver, OUTPUT):
            if held and held.ranks:
                received[held.ranks.bit_length() - 1] += end - start
        if received:
            senders[receiver] = received.most_common(1)[0][0]
        elif evidence.reach[OUTPUT][receiver]:
            senders[receiver] = direct.get(receiver, next((rank for rank in sending if rank != receiver), receiver))
    unpaired = set(sending) - set(senders.values())
    for sender, receiver in crossings:
        if sender in unpaired and receiver not in senders:
            senders[receiver] = sender
            unpaired.remove(sender)
    idle = deque(rank for rank in range(evidence.ranks) if rank not in senders)
    for sender in set(sending) - set(senders.values()):
        receiver = next((rank for rank in idle if rank != sender), sender)
        if receiver not in senders:
            senders[receiver] = sender
            idle.remove(receiver)
    return tuple(sorted((sender, receiver) for receiver, sender in senders.items()))
