"""The lists of values that `gen` and `sweep` take, as people type them."""

import re
from collections.abc import Callable
from typing import TypeVar

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_RANKS, check_limit
from hcclcheck.base.spelling import parse_number
from hcclcheck.model.params import Matrix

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
    """One root, or None for all."""
    return None if text.lower() in ("all", "*") else parse_number(text)


def parse_row(text: str) -> tuple[int, ...]:
    """`1,2,3`, `1 2 3` or `[1, 2, 3]`."""
    inner = text.strip().strip("[]{}()").replace("，", ",").strip().removesuffix(",")
    return tuple(map(parse_number, inner.split(",") if "," in inner else inner.split() or [""]))


def parse_rows(text: str) -> Matrix:
    """`1,2;3,4` or `[[1, 2], [3, 4]]`."""
    return tuple(map(parse_row, re.split(r"[;/]|[]})]\s*,?\s*[\[{(]", text.strip().strip("[]{}(); "))))


def parse_pairs(text: str) -> Matrix:
    """`0:1,2:3` or `[[0, 1], [2, 3]]`."""
    arrow = r"->|[:>-]"
    pairs = parse_rows(re.sub(arrow, " ", text.replace(",", ";")) if re.search(arrow, text) else text)
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("write each pair as SENDER:RECEIVER, as in 0:1,2:3")
    return pairs


def _items(text: str) -> list[str]:
    items, depth, start = [], 0, 0
    for at, char in enumerate(text):
        depth += (char in "[{") - (char in "]}")
        if char == "," and not depth:
            items.append(text[start:at].strip())
            start = at + 1
    last = text[start:].strip()
    return [*items, last] if last or not items else items
