"""What `--limits` names: a built-in device, or a file in YAML or JSON."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hcclcheck.base.errors import InputError, placed
from hcclcheck.base.spelling import parse_choice, parse_number
from hcclcheck.documents.settings import built_in_named, entries, only_document
from hcclcheck.model.device import (
    ASCEND_950,
    ASCEND_950_CCU_MS,
    CONTEST,
    LIMIT_KEYS,
    TOOLKIT_9_1_0,
    DeviceLimits,
    Reduces,
)
from hcclcheck.model.trace import CCU_RESOURCES
from hcclcheck.model.vocabulary import parse_collective, parse_dtype, parse_operator

_BUILT_IN = {limits.name: limits for limits in (ASCEND_950, ASCEND_950_CCU_MS, TOOLKIT_9_1_0, CONTEST)}
_KEYS = ("device", *LIMIT_KEYS)
_ALIASES = {"threads": "streams", "transfer": "transfer_size", "channels": "channels_per_peer"}
_KINDS_OF_REDUCE = ("local", "remote", "ccu")


def read_limits(path: str) -> DeviceLimits:
    # A name with dots would be taken for a file.
    if path.lower() in _BUILT_IN and not os.path.isfile(path):
        return _BUILT_IN[path.lower()]
    if name := built_in_named(path, "device", list(_BUILT_IN)):
        return _BUILT_IN[name]
    with placed(path):
        stated = {
            key: _value(key, value, line)
            for key, value, line in entries(only_document(path, "limits", _KEYS), _KEYS, _ALIASES, None)
        }
    if not stated:
        raise InputError(f"it states no limit; the keys are {', '.join(_KEYS)}", path)
    base: DeviceLimits = stated.pop("device", DeviceLimits(path))
    stated["reduces"] = {**base.reduces, **stated.get("reduces", {})}
    # A bound for all kernels of a die takes the place of the device's for one round.
    kept = {name: most for name, most in base.ccu_round.items() if name not in stated.get("ccu", {})}
    stated["ccu_round"] = {**kept, **stated.get("ccu_round", {})}
    return replace(base, name=path, **stated)


def _value(key: str, value: object, line: int) -> Any:
    with placed(line=line, key=key):
        match key:
            case "device":
                return _BUILT_IN[parse_choice("device", str(value), _BUILT_IN)]
            case "ccu" | "ccu_round":
                return {name: parse_number(str(most)) for name, most, _ in entries(value, CCU_RESOURCES, {}, line)}
            case "reduces":
                return {kind: _reduces(allowed, at) for kind, allowed, at in entries(value, _KINDS_OF_REDUCE, {}, line)}
            case "never_in_place":
                return _names(value, parse_collective)
        return parse_number(str(value))


def _reduces(node: object, line: int) -> Reduces:
    stated = entries(node, Reduces._fields, {"ops": "operators", "types": "dtypes"}, line)
    return Reduces(
        **{key: _names(names, parse_dtype if key == "dtypes" else parse_operator) for key, names, _ in stated}
    )


def _names(value: object, parse: Callable[[str], str]) -> tuple[str, ...]:
    return tuple(parse(str(name).strip()) for name in (value if isinstance(value, list) else str(value).split(",")))
