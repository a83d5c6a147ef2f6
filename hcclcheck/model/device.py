"""What a device, or a contest, allows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Reduces(NamedTuple):
    """None allows all."""

    operators: tuple[str, ...] | None = None
    dtypes: tuple[str, ...] | None = None


@dataclass(frozen=True)
class DeviceLimits:
    """None is no limit. The counts are for one rank, and the sizes in bytes."""

    name: str
    streams: int | None = None
    notifies: int | None = None
    channel_notifies: int | None = None
    channels_per_peer: int | None = None
    transfer_size: int | None = None
    ccu_transfer_size: int | None = None
    scratch: int | None = None
    ccu: Mapping[str, int] = field(default_factory=dict)  # for each die
    # For local, remote and ccu.
    reduces: Mapping[str, Reduces] = field(default_factory=dict)
    never_in_place: tuple[str, ...] = ()


_OPERATORS = ("sum", "max", "min")
_FLOATS = ("fp16", "fp32", "bfp16")
# docs/device-limits.md has the source of each figure.
ASCEND_950 = DeviceLimits(
    "ascend950",
    channel_notifies=64,
    ccu_transfer_size=256 << 20,
    reduces={
        "local": Reduces(_OPERATORS, ("int8", "int16", "int32", *_FLOATS)),
        "remote": Reduces(_OPERATORS, ("int8", "int16", "int32", "uint8", "uint16", "uint32", *_FLOATS)),
        "ccu": Reduces(_OPERATORS, ("uint8", "int16", "int32", *_FLOATS)),
    },
    never_in_place=("alltoall", "alltoallv", "alltoallvc", "allgatherv", "reducescatterv"),
)
