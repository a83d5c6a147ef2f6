"""The faults of an earlier report, which fail no case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# A diagnostic lists only the lowest fingerprints, so that a report stays small.
MAX_FINGERPRINTS = 2000


class KnownFault(NamedTuple):
    code: str
    message: str
    fingerprints: Sequence[str]  # one for each place that has the fault
    unlisted: int = 0  # how many more places have it


@dataclass
class KnownCase:
    faults: list[KnownFault] = field(default_factory=list)
    task_counts: set[int] = field(default_factory=set)
    # The fingerprints of what those faults hide. None if the report does not have them.
    hidden: set[str] | None = None


# By the names of the cases.
Baseline = Mapping[str, KnownCase]
