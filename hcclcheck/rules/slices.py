"""Moves whose two slices, operator or type do not fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from hcclcheck.engine import Facts, Move
from hcclcheck.rules.findings import Finding

_Key = Literal["reduce", "dtype"]


@dataclass(frozen=True, slots=True, kw_only=True)
class BadMove(Finding):
    """The code says what is wrong with it."""

    move: Move


@dataclass(frozen=True, slots=True, kw_only=True)
class OtherReduction(Finding):
    key: _Key
    used: str
    wanted: str


def size_mismatches(facts: Facts) -> Iterator[Finding]:
    return _bad_moves(facts, "size-mismatch", facts.survey.with_two_sizes())


def self_overlaps(facts: Facts) -> Iterator[Finding]:
    return _bad_moves(facts, "self-overlap", facts.survey.overlapping_themselves())


def misaligned_slices(facts: Facts) -> Iterator[Finding]:
    return _bad_moves(facts, "misaligned", facts.survey.reducing_parts_of_elements())


def reduce_mismatches(facts: Facts) -> Iterator[Finding]:
    for move in facts.survey.reducing_unlike_the_call():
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
