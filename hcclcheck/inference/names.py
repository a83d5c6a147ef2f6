"""The collective that a test's name speaks of."""

import re

from hcclcheck.model.vocabulary import COLLECTIVE_ALIASES, COLLECTIVES

_NAMES = {name: name for name in COLLECTIVES if name != "custom"} | COLLECTIVE_ALIASES
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_MOST_WORDS = 4


def collectives_named(case: str) -> list[str]:
    """That of the suite's name, and that of the test's if it is another."""
    suite, _, test = case.partition(".")
    named = (_first_named(suite.rpartition("/")[2]) or _first_named(suite), _first_named(test))
    return list(dict.fromkeys(filter(None, named)))


def _first_named(text: str) -> str | None:
    words = [word.lower() for word in _WORD.findall(text)]
    for start in range(len(words)):
        for count in range(_MOST_WORDS, 0, -1):
            if found := _NAMES.get("".join(words[start : start + count])):
                # AllGatherV2 may be a second version of the plain form, whose rule is the stricter.
                return None if found.endswith("v") and re.search(rf"(?i){found[-2]}_?v[0-9]", text) else found
    return None
