"""Patterns over case names."""

import re


def glob_matches(pattern: str, name: str) -> bool:
    """googletest's wildcards: `*` and `?`. A match on `Suite.name` selects `Suite.name#2` too."""
    return _matches(pattern, name) or _matches(pattern, re.sub(r"#\d+$", "", name))


def filter_matches(name_filter: str, name: str) -> bool:
    """googletest's grammar: wanted patterns, then `-` and unwanted ones, each list separated by `:`."""
    wanted, _, unwanted = name_filter.partition("-")
    return any(glob_matches(pattern, name) for pattern in (wanted or "*").split(":")) and not any(
        glob_matches(pattern, name) for pattern in unwanted.split(":") if pattern
    )


def _matches(pattern: str, name: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return pattern == name
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern.replace("[", "[[]"))
