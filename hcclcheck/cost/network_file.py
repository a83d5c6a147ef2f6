"""What `--network` names: a built-in network, or a file in YAML or JSON with the speeds that are not the defaults."""

import re

from hcclcheck.base.errors import InputError, placed
from hcclcheck.cost.network import ENGINES, LINKS, NAMED_NETWORKS, Speed, Speeds
from hcclcheck.documents.settings import built_in_named, entries, only_document

_KINDS = (*LINKS, *ENGINES)
_KIND_ALIASES = {
    "intraserver": "in_server", "mesh": "in_server", "interserver": "between_servers", "interpod": "between_pods",
}  # fmt: skip
_SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9}
_PREFIXES = {"": 1.0} | {
    prefix + binary: float(base**power)
    for power, prefix in enumerate("kmgt", 1)
    for binary, base in (("", 1000), ("i", 1024))
}
_AMOUNT = re.compile(
    r"\+?(?P<number>(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?)\s*(?P<unit>.{0,12})"
)
_RATE_UNIT = re.compile(r"(?i:(?P<prefix>[kmgt]i?)?)(?P<counted>B|(?i:bytes?)|b|(?i:bits?))(?:/s|ps)")
_MOST_SECONDS = 1e6
_MOST_BANDWIDTH = 1e21


def read_speeds(path: str | None) -> Speeds:
    if path is None:
        return Speeds()
    if name := built_in_named(path, "network", list(NAMED_NETWORKS)):
        return NAMED_NETWORKS[name]
    with placed(path):
        return _speeds(only_document(path, "network", _KINDS), path)


def _speeds(node: object, path: str) -> Speeds:
    speeds, stated = Speeds(), 0
    for kind, values, line in entries(node, _KINDS, _KIND_ALIASES, None):
        speed: Speed = getattr(speeds, kind)
        keys = ("latency", "bandwidth") if kind == "reduce" else Speed._fields
        for key, value, at in entries(values, keys, {}, line):
            with placed(line=at, key=f"{kind}.{key}"):
                amount = _bandwidth(str(value)) if key == "bandwidth" else _seconds(str(value))
            speed, stated = speed._replace(**{key: amount}), stated + 1
        speeds = speeds._replace(**{kind: speed})  # type: ignore[arg-type]
    whole = stated == len(_KINDS) * len(Speed._fields) - 1
    return speeds._replace(origin=path if whole else f"{path}, with illustrative defaults for the rest")


def _seconds(text: str) -> float:
    match = _AMOUNT.fullmatch(text.strip())
    if match and not match["unit"] and not float(match["number"]):
        return 0
    if not match or match["unit"].lower() not in _SECONDS:
        raise InputError(f"'{text[:40]}' is not a time with its unit, as in 2us; the units are s, ms, us and ns")
    seconds = float(match["number"]) * _SECONDS[match["unit"].lower()]
    if seconds > _MOST_SECONDS:
        raise InputError(f"'{text[:40]}' is past the limit of {_MOST_SECONDS:,.0f} s")
    return seconds


def _bandwidth(text: str) -> float:
    match = _AMOUNT.fullmatch(text.strip())
    unit = match and _RATE_UNIT.fullmatch(match["unit"])
    if not match or not unit:
        raise InputError(f"'{text[:40]}' is not a rate with its unit, as in 50GB/s, 46GiB/s or 200Gbit/s")
    prefix, counted = unit["prefix"] or "", unit["counted"]
    if counted == "b" and prefix.islower() and match["unit"].endswith("/s"):
        raise InputError(f"'{text[:40]}' could count bytes or bits; write GB/s or Gbit/s")
    in_bits = counted == "b" or counted.lower().startswith("bit")
    rate = float(match["number"]) * _PREFIXES[prefix.lower()] / (8 if in_bits else 1)
    if not 1 <= rate <= _MOST_BANDWIDTH:
        raise InputError(f"'{text[:40]}' is past the limits of 1 to 1e21 bytes a second")
    return rate
