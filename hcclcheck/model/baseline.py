"""The faults of an earlier report, which fail no case."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

# A diagnostic lists only the lowest fingerprints, so that a report stays small.
MAX_FINGERPRINTS = 2000


class KnownFault(NamedTuple):
    code: str
    message: str
    # One for each place that has the fault. Reports of the first release have none.
    fingerprints: Sequence[str]
    # For those: the ranks, buffer, offset and size, and the rank, stream and index of each task.
    outline: tuple[object, ...]


# By the names of the cases.
Baseline = Mapping[str, Sequence[KnownFault]]
