"""The one table of codes."""

from typing import NamedTuple

from hcclcheck.base.spelling import parse_choice
from hcclcheck.model.result import Severity


class Code(NamedTuple):
    level: Severity  # the usual one; a rule may give a finding another
    vm: tuple[int, ...] = ()  # HCCL-VM's numbers for it
    vm_in_part: bool = False  # HCCL-VM finds only some of these faults


# In the order of a report: causes before their likely effects.
CODES = {
    "api-misuse": Code("error"),
    "operator-crash": Code("error"),
    "deadlock": Code("error", (102,)),
    "stream-shape": Code("error", (203,)),
    "unconsumed-post": Code("error", (103,)),
    "notify-reuse": Code("error", (602,)),
    "flag-race": Code("error"),
    "flag-overwritten": Code("error"),
    "out-of-bounds": Code("error", (201,)),
    "size-mismatch": Code("error", (202,), vm_in_part=True),
    "self-overlap": Code("error", (202,), vm_in_part=True),
    "reduce-mismatch": Code("error", (409,), vm_in_part=True),
    "misaligned": Code("error"),
    "race": Code("error", (302,)),
    "outside-call": Code("error"),
    "reduce-undefined": Code("error", (401, 402, 403)),
    "missing-data": Code("error", (406,)),
    "wrong-source": Code("error", (407,)),
    "reduce-missing-rank": Code("error", (409,)),
    "reduce-duplicate": Code("error", (403,)),
    "reduce-offset": Code("error", (407,)),
    "reduce-order": Code("error"),
    "in-flight": Code("error"),
    "input-modified": Code("error"),
    "device-limit": Code("error"),
    "unordered-reduce": Code("warning", (302,)),
    "incomplete-trace": Code("note"),
    "unknown-collective": Code("note"),
}
PLACE_IN_REPORT = {code: place for place, code in enumerate(CODES)}
NOTE_CODES = tuple(code for code, row in CODES.items() if row.level == "note")
# Seen while an operator is recorded, not in its tasks.
INCIDENT_CODES = ("api-misuse", "operator-crash")
FLAG_CODES = ("flag-race", "flag-overwritten")
# Those that an incident can have. The last three are for what happens in the flags and the UB of AIV kernels.
RECORDED_CODES = (*INCIDENT_CODES, *FLAG_CODES, "deadlock", "out-of-bounds", "race")
# About the required result. They are left out where they merely follow from another reported fault.
DATA_CODES = ("missing-data", "wrong-source", "reduce-missing-rank", "reduce-duplicate", "reduce-offset")


def parse_code(text: str) -> str:
    return parse_choice("code", text, CODES)
