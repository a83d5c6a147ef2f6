"""Counts and displacements of the v forms, in bytes.

Parts that fill their buffer, in any order, are taken as they are. A gap is never inferred: it looks like lost data.
So a result that is right apart from gaps cannot be told, and any other is judged against packed parts.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.inference.evidence import Evidence
from hcclcheck.model.collectives import packed
from hcclcheck.model.params import Params
from hcclcheck.model.task import INPUT, OUTPUT

# The work grows with the pairs of ranks, and must not dwarf that of checking the tasks.
_PAIRS_PER_TASK, _FREE_PAIRS = 16, 256**2


class _Part(NamedTuple):
    """What a receiver holds of one sender."""

    start: int
    size: int
    source: int


def uneven_layout(evidence: Evidence, name: str) -> Params | None:
    """None if it cannot be told."""
    too_few_tasks = evidence.ranks**2 > _PAIRS_PER_TASK * evidence.trace.task_count + _FREE_PAIRS
    if evidence.trace.params.in_place or too_few_tasks or not evidence.finishes:
        return None
    return _matrix(evidence, name) if name.startswith("alltoall") else _row(evidence, name)


def _row(evidence: Evidence, name: str) -> Params | None:
    gathers, ranks = name == "allgatherv", range(evidence.ranks)
    counts = tuple(evidence.reach[INPUT if gathers else OUTPUT])
    votes: list[Counter[int]] = [Counter() for _ in ranks]
    for rank in ranks:
        for start, end, held in evidence.result(rank, OUTPUT):
            if held and held.ranks:
                owner, displ = (held.ranks.bit_length() - 1, -held.shift) if gathers else (rank, held.shift)
                votes[owner][displ] += end - start
    plain = Params(collective=name, counts=counts)
    displs = tuple(vote.most_common(1)[0][0] if vote else at for vote, at in zip(votes, packed(counts), strict=True))
    parts = list(zip(displs, counts, strict=True))
    if displs == packed(counts) or _overlap(parts) or not evidence.fits(replace(plain, displs=displs)):
        return plain
    if _tile(parts):
        return replace(plain, displs=displs)
    shared = OUTPUT if gathers else INPUT
    return None if all(evidence.touched_bytes(rank, shared) == sum(counts) for rank in ranks) else plain


def _matrix(evidence: Evidence, name: str) -> Params | None:
    ranks = range(evidence.ranks)
    received = [_parts(evidence, rank) for rank in ranks]
    absent = _Part(0, 0, 0)
    sent = [[received[rank].get(sender, absent) for rank in ranks] for sender in ranks]
    exact = Params(
        collective=name,
        send_counts=tuple(tuple(part.size for part in row) for row in sent),
        send_displs=tuple(tuple(part.source for part in row) for row in sent),
        recv_displs=tuple(tuple(received[rank].get(sender, absent).start for sender in ranks) for rank in ranks),
    )
    inputs = [[(part.source, part.size) for part in row] for row in sent]
    outputs = [[(part.start, part.size) for part in parts.values()] for parts in received]
    filled = [_fill_holes(evidence, rank, received[rank], sent) for rank in ranks]
    plain = Params(collective=name, send_counts=tuple(zip(*filled, strict=True)))
    if evidence.fits(plain) or any(map(_overlap, inputs + outputs)) or not evidence.fits(exact):
        return plain
    if all(map(_tile, inputs + outputs)):
        return exact
    for buffer, layouts in ((INPUT, inputs), (OUTPUT, outputs)):
        if any(evidence.touched_bytes(rank, buffer) != sum(size for _, size in layouts[rank]) for rank in ranks):
            return plain
    # Gaps on both sides that whole transfers would fill exactly are lost transfers.
    assert plain.send_counts is not None
    for row, counts in zip(sent, plain.send_counts, strict=True):
        for part, count, source in zip(row, counts, packed(counts), strict=True):
            if part.size and (part.size, part.source) != (count, source):
                return None
    return plain


def _parts(evidence: Evidence, rank: int) -> dict[int, _Part]:
    """For each sender, the stretch of this rank's output in which most of its bytes lie in line."""
    lines: dict[tuple[int, int], list[int]] = {}
    for start, end, held in evidence.result(rank, OUTPUT):
        if held and held.ranks:
            line = lines.setdefault((held.ranks.bit_length() - 1, held.shift), [0, start, end])
            line[0], line[2] = line[0] + end - start, end
    by_bytes = sorted(lines.items(), key=lambda item: item[1][0])
    return {sender: _Part(start, end - start, start + shift) for (sender, shift), (_, start, end) in by_bytes}


def _fill_holes(evidence: Evidence, rank: int, parts: dict[int, _Part], sent: list[list[_Part]]) -> list[int]:
    """The count from each sender, if the parts are packed. A hole goes to an absent sender or the part before."""
    counts = [parts[sender].size if sender in parts else 0 for sender in range(evidence.ranks)]
    marks = [(sender, parts[sender].start) for sender in sorted(parts)]
    previous, reached = -1, 0
    for sender, start in [*marks, (evidence.ranks, evidence.reach[OUTPUT][rank])]:
        if start < reached:
            return [parts[sender].size if sender in parts else 0 for sender in range(evidence.ranks)]
        if start > reached:
            unsent = {
                absent: evidence.reach[INPUT][absent] - sum(part.size for part in sent[absent])
                for absent in range(previous + 1, sender)
            }
            likely = [absent for absent, size in unsent.items() if size >= start - reached] or [max(previous, 0)]
            counts[min(likely, key=lambda absent: unsent.get(absent, 0))] += start - reached
        if sender in parts:
            previous, reached = sender, start + parts[sender].size
    return counts


def _gaps(parts: Iterable[tuple[int, int]]) -> list[int]:
    ordered = sorted(part for part in parts if part[1])
    ends = [0, *(start + size for start, size in ordered)]
    return [start - end for (start, _), end in zip(ordered, ends, strict=False)]


def _overlap(parts: Sequence[tuple[int, int]]) -> bool:
    return any(gap < 0 for gap in _gaps(parts))


def _tile(parts: Sequence[tuple[int, int]]) -> bool:
    return not any(_gaps(parts))
