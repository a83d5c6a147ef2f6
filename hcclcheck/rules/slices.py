"""Moves whose two slices, operator or type do not fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from hcclcheck.engine import Facts, Move
from hcclcheck.rules.findings import Finding


@dataclass(frozen=True, slots=True, kw_only=True)
class BadMove(Finding):
    """The code says what is wrong with it."""

    move: Move


@dataclass(frozen=True, slots=True, kw_only=True)
class OtherReduction(Finding):
    key: Literal["reduce", "dtype"]
    used: str
    wanted: str


def size_mismatches(facts: Facts) -> Iterator[Finding]:
    for move in facts.moves.values():
        if move.src_end - move.src_start != move.end - move.start:
            yield BadMove(code="size-mismatch", move=move, **_about(facts, move))


def self_overlaps(facts: Facts) -> Iterator[Finding]:
    for move in facts.moves.values():
        if move.src == move.dst and max(move.src_start, move.start) < min(move.src_end, move.end):
            yield BadMove(code="self-overlap", move=move, **_about(facts, move))


def reduce_mismatches(facts: Facts) -> Iterator[Finding]:
    for move, call in _reduces(facts):
        task, params = facts.graph.tasks[move.task], facts.calls[call].params
        if task.reduce and params.reduce and task.reduce != params.reduce:
            about = _about(facts, move)
            yield OtherReduction(code="reduce-mismatch", key="reduce", used=task.reduce, wanted=params.reduce, **about)
        if task.dtype and params.dtype and task.dtype != params.dtype:
            about = _about(facts, move)
            yield OtherReduction(code="reduce-mismatch", key="dtype", used=task.dtype, wanted=params.dtype, **about)


def misaligned_slices(facts: Facts) -> Iterator[Finding]:
    units = [trace.params.element_size for trace in facts.calls]
    for move, call in _reduces(facts):
        task, unit = facts.graph.tasks[move.task], units[call]
        if task.src.offset % unit or task.dst.offset % unit or task.dst.size % unit:
            yield BadMove(code="misaligned", move=move, **_about(facts, move))


def _reduces(facts: Facts) -> Iterator[tuple[Move, int]]:
    """Each with its call."""
    end = call = 0
    for move in facts.moves.values():
        if move.reduces:
            if move.task >= end:
                _, end, call, _ = facts.graph.run_of(move.task)
            yield move, call


def _about(facts: Facts, move: Move) -> dict[str, Any]:
    """No other task can mend what is wrong with one move."""
    return {"ranks": (facts.graph.rank_of(move.task),), "tasks": (move.task,), "curable": False}
