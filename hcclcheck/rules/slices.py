"""Moves whose two slices, operator or type do not fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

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
    for first in facts.bursts.firsts.values():
        if first.src_end - first.src_start != first.end - first.start:
            yield from _bad_burst(facts, first, "size-mismatch")


def self_overlaps(facts: Facts) -> Iterator[Finding]:
    for first in facts.bursts.firsts.values():
        if first.src == first.dst and max(first.src_start, first.start) < min(first.src_end, first.end):
            yield from _bad_burst(facts, first, "self-overlap")


def reduce_mismatches(facts: Facts) -> Iterator[Finding]:
    for first, call in _reduces(facts):
        task, params = facts.graph.tasks[first.task], facts.calls[call].params
        if task.reduce and params.reduce and task.reduce != params.reduce:
            yield from _other_reduction(facts, first, "reduce", task.reduce, params.reduce)
        if task.dtype and params.dtype and task.dtype != params.dtype:
            yield from _other_reduction(facts, first, "dtype", task.dtype, params.dtype)


def misaligned_slices(facts: Facts) -> Iterator[Finding]:
    units = [trace.params.element_size for trace in facts.calls]
    for first, call in _reduces(facts):
        task, unit = facts.graph.tasks[first.task], units[call]
        if task.src.offset % unit or task.dst.offset % unit or task.dst.size % unit:
            yield from _bad_burst(facts, first, "misaligned")


def _reduces(facts: Facts) -> Iterator[tuple[Move, int]]:
    """The first of each burst, with its call."""
    end = call = 0
    for move in facts.bursts.firsts.values():
        if move.reduces:
            if move.task >= end:
                run = facts.graph.run_of(move.task)
                end, call = run.end, run.call
            yield move, call


def _bad_burst(facts: Facts, first: Move, code: str) -> Iterator[Finding]:
    return (BadMove(code=code, move=move, **_about(facts, move)) for move in facts.bursts.members([first]))


def _other_reduction(facts: Facts, first: Move, key: _Key, used: str, wanted: str) -> Iterator[Finding]:
    for move in facts.bursts.members([first]):
        yield OtherReduction(code="reduce-mismatch", key=key, used=used, wanted=wanted, **_about(facts, move))


def _about(facts: Facts, move: Move) -> dict[str, Any]:
    """No other task can mend what is wrong with one move."""
    return {"ranks": (facts.graph.rank_of(move.task),), "tasks": (move.task,), "curable": False}
