"""The attributes of one XML element, as values."""

import re

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER
from hcclcheck.base.spelling import parse_choice
from hcclcheck.readers.msccl.program import Address

MAX_ATTRIBUTE = 2**31 - 1

_BUFFERS = ("i", "o", "s")
# The run times would read `1e3` and `4MiB` as 1 and 4, and `010` as 8.
_INTEGER = re.compile(r"[-+]?(?:(?P<hex>0[xX][0-9a-fA-F]{1,20})|[1-9][0-9]{0,24}|0{0,24}[0-7])")


class Attributes:
    def __init__(self, element: str, values: dict[str, str]) -> None:
        self._element = element
        self._values = {key.lower(): value for key, value in values.items()}
        if len(self._values) < len(values):
            raise InputError(f"<{element}> has one attribute twice, in different letter case")

    def has(self, key: str) -> bool:
        return key.lower() in self._values

    def require(self, *keys: str) -> None:
        for key in keys:
            if key.lower() not in self._values:
                raise InputError(f"<{self._element}> lacks the attribute '{key}'")

    def text(self, key: str) -> str:
        self.require(key)
        return self._values[key.lower()].strip()

    def number(self, key: str, least: int = 0, most: int = MAX_ATTRIBUTE) -> int:
        text = self.text(key)
        match = _INTEGER.fullmatch(text)
        if match is None:
            raise InputError(f'{key}="{text[:40]}" is not a whole number in plain digits, without a leading zero')
        value = int(text, 16 if match["hex"] else 10)
        if not least <= value <= most:
            raise InputError(f'{key}="{text}" is past the limits of {least:,} to {most:,}')
        return value

    def optional(self, key: str, least: int = 0, most: int = MAX_ATTRIBUTE) -> int | None:
        return self.number(key, least, most) if self.has(key) else None

    def size(self, key: str) -> int | None:
        return self.optional(key, most=MAX_NUMBER)

    def address(self, buffer_key: str, offset_key: str) -> Address:
        buffer = self.text(buffer_key)
        if buffer not in _BUFFERS:
            buffer = parse_choice(buffer_key, buffer, _BUFFERS)
        return Address(buffer, self.number(offset_key, least=-MAX_ATTRIBUTE))
