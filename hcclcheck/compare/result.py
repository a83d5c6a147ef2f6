"""What `diff` finds, as data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from hcclcheck.model.result import Witness

Outcome = Literal["same", "different", "inconclusive"]


@dataclass(frozen=True)
class Difference:
    """`ranks` and `count` cover all that is folded into it. `a` and `b` show its first instance."""

    kind: str
    message: str
    ranks: tuple[int, ...]
    count: int
    a: tuple[Witness, ...]
    b: tuple[Witness, ...]


class Side(NamedTuple):
    name: str
    file: str
    tasks: int | None = None  # None if the case was not parsed


@dataclass(frozen=True)
class Comparison:
    """Of two cases. A side is None if it has no such case."""

    name: str
    status: Outcome
    a: Side | None
    b: Side | None
    differences: tuple[Difference, ...] = ()
    notes: tuple[str, ...] = ()
