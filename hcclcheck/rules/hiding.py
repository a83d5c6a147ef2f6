"""Where one fault hides another: data that a reported fault has corrupted or lost is not reported again."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from hcclcheck.engine import Blocks, Facts, ReplaySettings, Touch, WrongRange
from hcclcheck.model.collectives import ranks_in
from hcclcheck.rules.bounds import NoSuchPeer, PastTheEnd
from hcclcheck.rules.data import WrongResult
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.races import Race
from hcclcheck.rules.slices import BadMove

# (task, start, end): bytes that the task writes.
_Written = tuple[int, int, int]


class _Inputs(NamedTuple):
    """The same bytes of the input of each rank in a bit mask."""

    ranks: int
    start: int
    end: int


def without_corrupted_data(facts: Facts, reported: Iterable[Finding], ignored: frozenset[str], trees: bool) -> Facts:
    """The facts, with the bytes that these findings have made meaningless taken as unknown."""
    unknown: dict[int, list[tuple[int, int]]] = {}
    for finding in reported:
        for task, start, end in _corrupted(facts, finding):
            if start < end:
                unknown.setdefault(task, []).append((start, end))
    return facts.replayed_with(
        ReplaySettings(
            unknown=unknown,
            undefined_gives_unknown="reduce-undefined" not in ignored,
            split_gives_unknown="misaligned" not in ignored,
            trees=trees,
        )
    )


def without_lost_data(facts: Facts, reported: Iterable[Finding], about_data: Sequence[Finding]) -> Sequence[Finding]:
    """Leaves out what is absent only because a reported fault cut a move short, or sent it nowhere."""
    stray = {task for finding in reported if _loses_data(finding) for task in finding.tasks}
    if not stray or not about_data:
        return about_data
    # Many ranks lack the same bytes, and each answer takes a look at every absent rank.
    were_carried = cache(partial(_are_among, _inputs_carried_by(facts, stray)))
    return [
        finding
        for finding in about_data
        if finding.code not in ("missing-data", "reduce-missing-rank")
        or not (isinstance(finding, WrongResult) and all(map(were_carried, _absent(finding.wrong))))
    ]


def _corrupted(facts: Facts, finding: Finding) -> Iterator[_Written]:
    if isinstance(finding, Race) and finding.code == "race":
        for access in (finding.first, finding.second):
            move = facts.moves[access.task]
            start, end = (access.start, access.end) if finding.crowd else (finding.start, finding.end)
            if access.touch is Touch.READ:
                yield move.task, start + move.delta, min(end + move.delta, move.end)
            elif Touch.READ not in finding.touches:
                yield move.task, start, end
    elif isinstance(finding, PastTheEnd):
        move = facts.moves[finding.access.task]
        yield move.task, move.start + max(0, finding.limit - finding.access.start), move.end
    elif isinstance(finding, BadMove) and finding.code == "size-mismatch":
        yield finding.move.task, finding.move.start + finding.move.src_size, finding.move.end
    elif isinstance(finding, BadMove | NoSuchPeer):
        moves = (facts.moves[task] for task in finding.tasks if task in facts.moves)
        yield from ((move.task, move.start, move.end) for move in moves)


def _loses_data(finding: Finding) -> bool:
    if isinstance(finding, PastTheEnd):
        return finding.access.touch is not Touch.READ
    if isinstance(finding, BadMove):
        return finding.code == "size-mismatch" and finding.move.src_size > finding.move.size
    return isinstance(finding, NoSuchPeer)


def _inputs_carried_by(facts: Facts, tasks: set[int]) -> dict[int, Blocks[bool]]:
    """For each rank, the bytes of its input that those moves read."""
    replay, done = facts.new_replay(), 0
    # For each range of input offsets, the mask of the ranks.
    ranks_by_range: dict[tuple[int, int], int] = {}
    for step, move in enumerate(facts.timeline):
        if move.task in tasks and move.src_size:
            replay.run(facts.timeline[done:step])
            done = step
            for start, end, held in replay.memory[move.src].get(move.src_start, move.src_end):
                for layer in held.layers if held else ():
                    offsets = start + layer.shift, end + layer.shift
                    ranks_by_range[offsets] = ranks_by_range.get(offsets, 0) | layer.ranks
    carried: dict[int, Blocks[bool]] = {}
    for (start, end), ranks in ranks_by_range.items():
        for rank in ranks_in(ranks):
            if rank not in carried:
                carried[rank] = Blocks(False, merge=True)
            carried[rank].set(max(start, 0), end, True)
    return carried


def _absent(wrong: WrongRange) -> Iterator[_Inputs]:
    present = wrong.held.ranks if wrong.held else 0
    return (_Inputs(ranks & ~present, wrong.start + shift, wrong.end + shift) for shift, ranks in wrong.wanted_layers)


def _are_among(carried: dict[int, Blocks[bool]], inputs: _Inputs) -> bool:
    if inputs.ranks.bit_count() > len(carried):
        return False
    whole = [(inputs.start, inputs.end, True)]
    return all(
        rank in carried and carried[rank].get(inputs.start, inputs.end) == whole for rank in ranks_in(inputs.ranks)
    )
