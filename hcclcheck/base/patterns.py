"""Patterns over case names."""

import re
from collections.abc import Iterable


def glob_matches(pattern: str, name: str) -> bool:
    """googletest's wildcards: `*` and `?`. A match on `Suite.name` selects `Suite.name#2` too."""
    return _matches(pattern, name) or _matches(pattern, without_number(name))


def filter_matches(name_filter: str, name: str) -> bool:
    """googletest's grammar: wanted patterns, then `-` and unwanted ones, each list separated by `:`."""
    wanted, _, unwanted = name_filter.partition("-")
    return any(glob_matches(pattern, name) for pattern in (wanted or "*").split(":")) and not any(
        glob_matches(pattern, name) for pattern in unwanted.split(":") if pattern
    )


def wanted_names(name_filter: str) -> set[str] | None:
    """The names that a filter asks for, or None if it has a wildcard among them."""
    wanted = name_filter.partition("-")[0]
    return None if not wanted or has_wildcard(wanted) else set(wanted.split(":"))


def has_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def without_number(name: str) -> str:
    return re.sub(r"#\d+$", "", name)


def hyphen_hint(name_filter: str, names: Iterable[str]) -> str:
    """For a filter that matches nothing: what to write, if its hyphens were meant as part of a name."""
    if "-" not in name_filter:
        return ""
    for name in names:
        for meant in (name_filter.replace("-", "_"), name_filter.replace("-", "?")):
            if filter_matches(meant, name):
                return f"; in a filter, '-' starts the patterns to leave out, so write '{meant}'"
    return ""


def _matches(pattern: str, name: str) -> bool:
    if not has_wildcard(pattern):
        return pattern == name
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern.replace("[", "[[]"))
