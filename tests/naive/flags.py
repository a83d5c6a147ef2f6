"""Cores that poll flags, run in every interleaving."""

from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    SET = 0
    ADD = 1
    AWAIT_EQUAL = 2
    AWAIT_AT_LEAST = 3
    WRITE = 4
    READ = 5


class Step(NamedTuple):
    kind: Kind
    place: int  # a flag, or a slot of data
    value: int = 0


def outcomes(cores, flags):
    """Which of "hang" and "race" some interleaving shows. All flags start at 0."""
    shown = set()
    seen, left = set(), [((0,) * len(cores), (0,) * flags)]
    while left:
        state = positions, values = left.pop()
        if state in seen:
            continue
        seen.add(state)
        due = {
            core: steps[at] for core, (steps, at) in enumerate(zip(cores, positions, strict=True)) if at < len(steps)
        }
        ready = {core: step for core, step in due.items() if can_run(step, values)}
        if due and not ready:
            shown.add("hang")
        for core, step in ready.items():
            others = [other for number, other in ready.items() if number != core and other.place == step.place]
            if step.kind is Kind.WRITE and any(other.kind in (Kind.WRITE, Kind.READ) for other in others):
                shown.add("race")
            left.append((tuple(at + (number == core) for number, at in enumerate(positions)), after(step, values)))
    return shown


def can_run(step, values):
    if step.kind is Kind.AWAIT_EQUAL:
        return values[step.place] == step.value
    return step.kind is not Kind.AWAIT_AT_LEAST or values[step.place] >= step.value


def after(step, values):
    changed = list(values)
    if step.kind is Kind.SET:
        changed[step.place] = step.value
    elif step.kind is Kind.ADD:
        changed[step.place] += step.value
    return tuple(changed)
