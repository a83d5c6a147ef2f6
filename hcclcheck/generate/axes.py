"""The lists of values that a sweep takes, as people type them."""

import re
from collections.abc import Callable
from typing import TypeVar

from hcclcheck.model.errors import InputError
from hcclcheck.model.limits import MAX_RANKS, check_limit
from hcclcheck.model.spelling import parse_number

Value = TypeVar("Value")

_RANGE = re.compile(r"([0-9]{1,20})\s*(?:-|\.\.)\s*([0-9]{1,20})")


def parse_list(text: str, parse: Callable[[str], Value]) -> list[Value]:
    """Values between commas. `1-4` and `1..4` stand for 1, 2, 3, 4, and commas inside brackets do not separate."""
    values: list[Value] = []
    for item in _items(text.replace("，", ",")):
        if match := _RANGE.fullmatch(item):
            first, last = map(int, match.groups())
            if last < first:
                raise InputError(f"the range '{item}' runs backwards")
            check_limit("values in a range", last - first + 1, MAX_RANKS)
            values += (parse(str(number)) for number in range(first, last + 1))
        else:
            values.append(parse(item))
    return values


def parse_roots(text: str) -> int | None:
    """None stands for all."""
    return None if text.lower() in ("all", "*") else parse_number(text)


def _items(text: str) -> list[str]:
    items, depth, start = [], 0, 0
    for at, char in enumerate(text):
        depth += (char in "[{") - (char in "]}")
        if char == "," and not depth:
            items.append(text[start:at].strip())
            start = at + 1
    last = text[start:].strip()
    return [*items, last] if last or not items else items
