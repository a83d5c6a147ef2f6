"""Moves whose two slices, operator or type do not fit."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

from hcclcheck.engine import Facts, Move
from hcclcheck.model.params import Params
from hcclcheck.model.task import Task
from hcclcheck.rules.findings import Finding

_Key = Literal["reduce", "dtype"]


class BadMove(Finding):
    """The code says what is wrong with it."""

    move: Move


class OtherReduction(Finding):
    key: _Key
    used: str
    wanted: str


def size_mismatches(facts: Facts) -> Iterator[Finding]:
    moves = facts.moves_where(lambda move: move.src_end - move.src_start != move.end - move.start)
    return _bad_moves(facts, "size-mismatch", moves)


def self_overlaps(facts: Facts) -> Iterator[Finding]:
    def overlaps(move: Move) -> bool:
        return move.src == move.dst and max(move.src_start, move.start) < min(move.src_end, move.end)

    return _bad_moves(facts, "self-overlap", facts.moves_where(overlaps))


def misaligned_slices(facts: Facts) -> Iterator[Finding]:
    def cuts_elements(task: Task, params: Params) -> bool:
        unit = params.element_size
        return bool(task.src.offset % unit or task.dst.offset % unit or task.dst.size % unit)

    return _bad_moves(facts, "misaligned", facts.reduces_where(cuts_elements))


def reduce_mismatches(facts: Facts) -> Iterator[Finding]:
    def may_differ(task: Task, params: Params) -> bool:
        return task.reduce not in (None, params.reduce) or task.dtype not in (None, params.dtype)

    for move in facts.reduces_where(may_differ):
        task, params = facts.graph.tasks[move.task], facts.calls[facts.graph.call_of(move.task)].params
        for key in get_args(_Key):
            used, wanted = getattr(task, key), getattr(params, key)
            if used and wanted and used != wanted:
                yield OtherReduction(code="reduce-mismatch", key=key, used=used, wanted=wanted, **_about(facts, move))


def _bad_moves(facts: Facts, code: str, moves: list[Move]) -> Iterator[Finding]:
    return (BadMove(code=code, move=move, **_about(facts, move)) for move in moves)


def _about(facts: Facts, move: Move) -> dict[str, Any]:
    """The fields of a finding about one move. No other task can fix what is wrong with it."""
    return {"ranks": (facts.graph.rank_of(move.task),), "tasks": (move.task,), "curable": False}
