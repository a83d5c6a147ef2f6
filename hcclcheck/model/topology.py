"""Where ranks sit: super pods of servers of devices."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import prod

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_RANKS, check_limit

_FORMS = "write it as 8, 2x8, 2x2x8, 8+4 or [[[0,1],[0,1]]]"


@dataclass(frozen=True)
class Topology:
    """HCCL's TopoMeta: device ids by pod and server. Ranks are numbered in that order."""

    devices: tuple[tuple[tuple[int, ...], ...], ...]

    @staticmethod
    def parse(value: object) -> "Topology":
        """From a rank count, a short form (`2x2x8`, `2x8`, `8+4`) or a TopoMeta list, also as text."""
        if isinstance(value, Topology):
            return value
        if isinstance(value, int | str) and not isinstance(value, bool):
            text = re.sub(r"\s", "", str(value).lower()).replace("×", "x").replace("*", "x")
            return _from_meta(_read_list(text)) if text.startswith(("[", "{")) else _from_short_form(text)
        return _from_meta(value)

    @cached_property
    def servers(self) -> tuple[range, ...]:
        """The ranks of each server."""
        return _runs([len(server) for pod in self.devices for server in pod])

    @cached_property
    def pods(self) -> tuple[range, ...]:
        """The ranks of each super pod."""
        return _runs([sum(map(len, pod)) for pod in self.devices])

    @property
    def ranks(self) -> int:
        return self.servers[-1].stop

    def as_lists(self) -> list[list[list[int]]]:
        return [[list(server) for server in pod] for pod in self.devices]

    def __str__(self) -> str:
        sizes = [len(server) for server in self.servers]
        if len(set(sizes)) == 1 and len({len(pod) for pod in self.devices}) == 1:
            levels = [len(self.devices), len(self.devices[0]), sizes[0]]
            while len(levels) > 1 and levels[0] == 1:
                del levels[0]
            return "x".join(map(str, levels))
        if len(self.devices) == 1:
            return "+".join(map(str, sizes))
        return json.dumps(self.as_lists(), separators=(",", ":"))


def _runs(sizes: Sequence[int]) -> tuple[range, ...]:
    return tuple(range(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True))


def _read_list(text: str) -> object:
    try:
        # C++ tests write TopoMeta with braces.
        return json.loads(text.replace("{", "[").replace("}", "]"))
    except (ValueError, RecursionError):
        raise InputError(f"cannot read the topology '{text[:60]}'; {_FORMS}") from None


def _from_short_form(text: str) -> Topology:
    if not re.fullmatch(r"[0-9]{1,20}((x[0-9]{1,20}){0,2}|(\+[0-9]{1,20})+)", text):
        raise InputError(f"cannot read the topology '{text[:60]}'; {_FORMS}")
    numbers = [int(part) for part in re.split(r"[x+]", text)]
    if 0 in numbers:
        raise InputError(f"the topology '{text[:60]}' has a level with nothing in it")
    check_limit("ranks", sum(numbers) if "+" in text else prod(numbers), MAX_RANKS)
    if "+" in text:
        return Topology((tuple(tuple(range(size)) for size in numbers),))
    pods, servers, devices = [1, 1, *numbers][-3:]
    return Topology(((tuple(range(devices)),) * servers,) * pods)


def _from_meta(value: object) -> Topology:
    def members(level: object) -> Sequence[object]:
        if not isinstance(level, list | tuple) or not level:
            raise InputError(f"a topology is a list of pods of servers of device ids, none empty; {_FORMS}")
        return level

    def device(value: object) -> int:
        if type(value) is not int or value < 0:
            raise InputError(f"a device id in the topology is not a whole number of 0 or more; {_FORMS}")
        return value

    servers = [[members(server) for server in members(pod)] for pod in members(value)]
    check_limit("ranks", sum(len(server) for pod in servers for server in pod), MAX_RANKS)
    return Topology(tuple(tuple(tuple(map(device, server)) for server in pod) for pod in servers))
