"""The parameters of a case: every key of the trace format but its name and streams."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from hcclcheck.model.task import Slice
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import DTYPE_SIZES

Matrix = tuple[tuple[int, ...], ...]
# The fields of Params that have a value for each rank.
UNEVEN_KEYS = ("counts", "displs", "send_counts", "send_displs", "recv_displs", "pairs")


class Output(NamedTuple):
    """One required range of a `custom` collective. Sources are (rank, input offset)."""

    rank: int
    dst: Slice
    sources: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Params:
    """None means not stated. Names are in their plain form; counts and displacements are in elements."""

    collective: str | None = None
    ranks: int | None = None
    topology: Topology | None = None
    count: int | None = None
    dtype: str | None = None
    reduce: str | None = None
    root: int | None = None
    counts: tuple[int, ...] | None = None
    displs: tuple[int, ...] | None = None
    send_counts: Matrix | None = None
    send_displs: Matrix | None = None
    recv_displs: Matrix | None = None
    pairs: tuple[tuple[int, int], ...] | None = None
    in_place: bool | None = None
    buffers: Mapping[str, int] = field(default_factory=dict)
    outputs: tuple[Output, ...] | None = None
    counters: tuple[str, ...] | None = None
    expect: tuple[str, ...] | None = None
    allow: tuple[str, ...] | None = None
    incomplete: str | None = None

    @property
    def element_size(self) -> int:
        """With no type, bytes do."""
        return DTYPE_SIZES[self.dtype] if self.dtype else 1

    @property
    def stated_ranks(self) -> int | None:
        return self.ranks if self.ranks is not None or self.topology is None else self.topology.ranks

    def overridden_by(self, other: "Params") -> "Params":
        """These parameters, with every one that `other` states taken from there."""
        changes: dict[str, Any] = {
            key.name: value for key in fields(other) if (value := getattr(other, key.name)) is not None
        }
        changes["buffers"] = {**self.buffers, **other.buffers}
        # The two say the same thing, so a new value of one outdates the other.
        if other.topology is not None and other.ranks is None:
            changes["ranks"] = None
        elif other.topology is None and self.topology is not None and other.ranks not in (None, self.topology.ranks):
            changes["topology"] = None
        return replace(self, **changes)
