"""Moves that carry a value, such as the address or the token that a CCU kernel sends to its peer.

A trace does not show who uses a value, so the result never seems to need one.
"""

from hcclcheck.engine import Blocks, Facts

Ranges = list[tuple[int, int]]


def carried_values(facts: Facts) -> dict[int, Ranges]:
    """For each move that carries a value, the bytes of its destination that get one.

    A value is what a buffer of the run time holds before any task writes it. Each move of those bytes carries it on.
    """
    runtime_buffers = facts.calls[0].runtime_buffers
    if not runtime_buffers:
        return {}
    holds_value = [Blocks(space.buffer in runtime_buffers, merge=True) for space in facts.layout.spaces]
    carried: dict[int, Ranges] = {}
    for move in facts.timeline:
        read = holds_value[move.src].get(move.src_start, move.src_end)
        written = [(start + move.delta, end + move.delta) for start, end, is_value in read if is_value]
        if not move.reduces:
            holds_value[move.dst].set(move.start, move.end, False)
        for start, end in written:
            holds_value[move.dst].set(start, end, True)
        if written:
            carried[move.task] = written
    return carried
