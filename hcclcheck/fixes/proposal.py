"""A guess at a fix. `search` tries it."""

from collections.abc import Hashable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hcclcheck.fixes.edits import Edit, Handshake, Insertion

# Adding a task is as large a fix as changing so many.
_SIZE_OF_NEW_TASK = 2.5


class Mistake(Enum):
    """What the author did wrong."""

    SOURCE = auto()  # the offset, buffer or peer that a move reads
    DESTINATION = auto()
    TOO_SHORT = auto()
    TOO_LONG = auto()
    COPY_FOR_REDUCE = auto()
    REDUCE_FOR_COPY = auto()
    OPERATOR = auto()  # or type
    SURPLUS_MOVE = auto()
    MISSING_MOVE = auto()
    ORDER = auto()


class Proposal(NamedTuple):
    """The first edit is at the task to blame. Proposals of one `kind` may be one line of source."""

    mistake: Mistake
    edits: Sequence[Edit]
    kind: Hashable = None

    @property
    def size(self) -> float:
        return sum(_SIZE_OF_NEW_TASK if isinstance(edit, Insertion | Handshake) else 1 for edit in self.edits)
