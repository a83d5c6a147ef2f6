"""What a device, or a contest, allows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple


class Reduces(NamedTuple):
    """None allows all."""

    operators: tuple[str, ...] | None = None
    dtypes: tuple[str, ...] | None = None

    def without(self, stated: "Reduces") -> "Reduces":
        return Reduces(
            operators=self.operators if stated.operators is None else None,
            dtypes=self.dtypes if stated.dtypes is None else None,
        )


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
    # Of one CCU channel.
    ccu_slots: int | None = None
    ccu_notifies: int | None = None
    # For each die: the resources of all its kernels, and of those of one round of registrations.
    ccu: Mapping[str, int] = field(default_factory=dict)
    ccu_round: Mapping[str, int] = field(default_factory=dict)
    # For local, remote and ccu.
    reduces: Mapping[str, Reduces] = field(default_factory=dict)
    never_in_place: tuple[str, ...] | None = None
    # It describes a whole device, so it takes the place of an operator's machine.
    is_whole: bool = False

    def without(self, stated: "DeviceLimits") -> "DeviceLimits":
        """Those of these limits that still hold beside the ones that the user states."""
        if stated.is_whole:
            return DeviceLimits(self.name)
        lifted: dict[str, Any] = {key: None for key in LIMIT_KEYS if getattr(stated, key) is not None}
        lifted["ccu"] = {name: most for name, most in self.ccu.items() if name not in stated.ccu}
        lifted["ccu_round"] = {
            name: most for name, most in self.ccu_round.items() if name not in {*stated.ccu, *stated.ccu_round}
        }
        lifted["reduces"] = {
            kind: reduces.without(stated.reduces.get(kind, Reduces())) for kind, reduces in self.reduces.items()
        }
        return replace(self, **lifted)


LIMIT_KEYS = tuple(key.name for key in fields(DeviceLimits) if key.name not in ("name", "is_whole"))

_OPERATORS = ("sum", "max", "min")
_FLOATS = ("fp16", "fp32", "bfp16")
# docs/device-limits.md has the source of each figure.
ASCEND_950 = DeviceLimits(
    "ascend950",
    channel_notifies=64,
    ccu_transfer_size=256 << 20,
    ccu_slots=4,
    ccu_notifies=4,
    ccu_round={"variables": 400, "addresses": 400, "events": 48, "buffers": 128, "loops": 16, "kernels": 2},
    reduces={
        "local": Reduces(_OPERATORS, ("int8", "int16", "int32", *_FLOATS)),
        "remote": Reduces(_OPERATORS, ("int8", "int16", "int32", "uint8", "uint16", "uint32", *_FLOATS)),
        "ccu": Reduces(_OPERATORS, ("uint8", "int16", "int32", *_FLOATS)),
    },
    never_in_place=("alltoall", "alltoallv", "alltoallvc", "allgatherv", "reducescatterv"),
    is_whole=True,
)
ASCEND_950_CCU_MS = replace(
    ASCEND_950,
    name="ascend950-ccu-ms",
    ccu_round={**ASCEND_950.ccu_round, "events": 160, "buffers": 1024, "loops": 128},
)
TOOLKIT_9_1_0 = replace(ASCEND_950, name="toolkit-9.1.0", ccu_slots=8, ccu_notifies=8)
CONTEST = replace(TOOLKIT_9_1_0, name="contest", channels_per_peer=1)


def machine_limits(soc: str, environment: Mapping[str, str], is_library: bool = False) -> DeviceLimits:
    """Those that a C++ operator is held to. Of other chips, only what the API's reference says of all is known."""
    if soc.lower() != ASCEND_950.name:
        return DeviceLimits(soc, reduces={"local": ASCEND_950.reduces["local"]})
    limits = ASCEND_950_CCU_MS if environment.get("HCCL_OP_EXPANSION_MODE", "").upper() == "CCU_MS" else ASCEND_950
    # The CCU's source takes all types of a remote reduce, and HCCL relies on that. Its reference promises fewer.
    return replace(limits, reduces={**limits.reduces, "ccu": limits.reduces["remote"]}) if is_library else limits
