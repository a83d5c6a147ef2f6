"""`--option`: a value that an algorithm is tuned with."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.generate.axes import parse_list

MAX_OPTION_VALUES = 100_000


class Option(NamedTuple):
    name: str
    text: str

    @property
    def value(self) -> object:
        """As a YAML scalar: 8, 0.5, true, null, or else the text."""
        import yaml

        if not re.fullmatch(r"""[\w.+~'"-][\w .+'"-]*""", self.text):
            return self.text
        try:
            value = yaml.safe_load(self.text)
        except (yaml.YAMLError, ValueError):
            return self.text
        return value if isinstance(value, int | float | str | None) else self.text

    def __str__(self) -> str:
        """For the name of a case, in which `-`, `:` and `*` would mean something to a filter."""
        return f"{self.name}=" + re.sub(r"[^\w.+]", "_", re.sub(r"^-", "minus", self.text))


def parse_option(text: str) -> list[Option]:
    """`tile=4,8` gives each of its values."""
    name, equals, listed = (part.strip() for part in text.partition("="))
    if not equals or not name.isidentifier() or "\0" in text:
        raise InputError(f"'{text[:80]}' is not NAME=VALUE, as in tile=4096")
    return [Option(name, value) for value in parse_list(listed, str)]


def option_sets(options: Sequence[Option]) -> list[tuple[Option, ...]]:
    """Every way to give each name one of its values."""
    by_name: dict[str, list[Option]] = {}
    for option in dict.fromkeys(options):
        by_name.setdefault(option.name, []).append(option)
    check_limit("combinations of options", prod(map(len, by_name.values())), MAX_OPTION_VALUES)
    return list(product(*by_name.values()))
