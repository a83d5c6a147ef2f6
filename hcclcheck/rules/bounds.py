"""Tasks that reach for what is not theirs: a rank that does not exist, bytes past a buffer, or the caller's bytes."""

from bisect import bisect_right
from collections.abc import Iterator

from hcclcheck.engine import Access, Facts, Move, Touch
from hcclcheck.model.collectives import WIDE_INPUT, WIDE_OUTPUT
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.trace import Trace
from hcclcheck.rules.findings import Finding


class NoSuchPeer(Finding):
    pass


class PastTheEnd(Finding):
    access: Access
    limit: int  # where the buffer ends in the access's space


class CallersBytes(Finding):
    """A write to a gap that displacements leave in the output, or to the input. `access` is cut to those bytes."""

    access: Access


def out_of_bounds(facts: Facts) -> Iterator[Finding]:
    moves = facts.moves_where(lambda move: move.end > move.limit or move.src_end > move.src_limit)
    strangers = _tasks_with_no_such_peer(facts)
    overruns = (overrun for move in moves if move.task not in strangers for overrun in _overruns(facts, move))
    yield from sorted((*strangers.values(), *overruns), key=lambda finding: finding.tasks)
    yield from _writes_to_gaps(facts)


def modified_inputs(facts: Facts) -> Iterator[Finding]:
    spaces = facts.layout.spaces
    written = facts.written_spaces()
    with_output = {(spaces[space].call, spaces[space].rank) for space in written if spaces[space].buffer == OUTPUT}
    inputs = {space for space in written if _is_protected_input(facts, space, any_output=bool(with_output))}
    for move in facts.moves.values() if inputs else ():
        if move.dst in inputs and move.size:
            rank, _, call = spaces[move.dst]
            yield CallersBytes(
                code="input-modified",
                ranks=(rank,),
                tasks=(move.task,),
                level="warning" if facts.calls[call or 0].input_is_scratch else None,
                # Where a trace is in doubt, a rank that writes only its input may be in place.
                curable=(call, rank) not in with_output,
                access=move.writing,
            )


def _is_protected_input(facts: Facts, space: int, any_output: bool) -> bool:
    """`any_output` says whether some task writes an output."""
    rank, buffer, call = facts.layout.spaces[space]
    if buffer != INPUT or call is None or rank >= facts.graph.call_ranks[call]:
        return False
    collective = facts.layout.collectives[call]
    # A call that is not known and writes no output may be a broadcast, or in place.
    has_one_buffer = collective.name == "broadcast" or not (collective.known or any_output)
    return not collective.params.in_place and not has_one_buffer


def _tasks_with_no_such_peer(facts: Facts) -> dict[int, Finding]:
    """By task. The moves must have been asked for already, as that lays out their spaces."""
    graph, fewest = facts.graph, min(facts.graph.call_ranks)
    strangers: dict[int, Finding] = {}
    # A move that names such a rank has laid out a space for it, and a post or wait finds no partner but on its streams.
    ranks = [space.rank for space in facts.layout.spaces] + [run.stream.rank for run in graph.runs[-1:]]
    if facts.schedule.finished and not facts.schedule.pairing.left_over and max(ranks, default=0) < fewest:
        return strangers
    for number, task in enumerate(graph.tasks):
        if (task.peer or 0) >= fewest and (number in facts.moves or facts.schedule.pairing.signal[number]):
            run = graph.run_of(number)
            if (task.peer or 0) >= graph.call_ranks[run.call]:
                curable = facts.calls[run.call].params.stated_ranks is None
                strangers[number] = NoSuchPeer(
                    code="out-of-bounds", ranks=(run.stream.rank,), tasks=(number,), curable=curable
                )
    return strangers


def _overruns(facts: Facts, move: Move) -> Iterator[Finding]:
    run = facts.graph.run_of(move.task)
    for access, limit in ((move.reading, move.src_limit), (move.writing, move.limit)):
        owner = facts.layout.spaces[access.space]
        if access.start < access.end > limit and not owner.holds_zeros:
            yield PastTheEnd(
                code="out-of-bounds",
                ranks=(run.stream.rank,),
                tasks=(move.task,),
                curable=not owner.is_scratch and _sizes_are_guessed(facts.calls[run.call]),
                access=access,
                limit=limit,
            )


def _sizes_are_guessed(trace: Trace) -> bool:
    """A log that is cut off may have had more ranks, and so more blocks in a buffer."""
    grows_with_ranks = trace.params.collective in WIDE_INPUT | WIDE_OUTPUT
    return bool(trace.inferred) or (grows_with_ranks and trace.params.stated_ranks is None)


def _writes_to_gaps(facts: Facts) -> Iterator[Finding]:
    layout = facts.layout
    gaps: dict[int, list[tuple[int, int]]] = {}
    for call, collective in enumerate(layout.collectives):
        for rank in range(collective.ranks):
            if in_output := collective.gaps(rank):
                output = layout.region(call, rank, OUTPUT)
                gaps[output.space] = [(output.base + start, output.base + end) for start, end in in_output]
    for move in facts.moves.values() if gaps else ():
        in_space = gaps.get(move.dst, [])
        index = bisect_right(in_space, move.start, key=lambda gap: gap[1])
        for start, end in in_space[index : index + 1]:
            if max(start, move.start) < min(end, move.end):
                run = facts.graph.run_of(move.task)
                yield CallersBytes(
                    code="out-of-bounds",
                    ranks=(run.stream.rank,),
                    tasks=(move.task,),
                    curable=bool(facts.calls[run.call].inferred),
                    access=Access(move.task, Touch.WRITE, move.dst, max(start, move.start), min(end, move.end)),
                )
