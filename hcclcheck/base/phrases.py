"""Numbers and lists in running text."""

from collections.abc import Iterable
from itertools import islice

_MOST_RUNS_SHOWN = 8


def number_runs(ordered: Iterable[int], most: int = _MOST_RUNS_SHOWN) -> str:
    """`0-2, 5`, cut short when there are many runs."""
    runs: list[list[int]] = []
    for number in ordered:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    shown = [str(first) if first == last else f"{first}-{last}" for first, last in runs[:most]]
    more = sum(last - first + 1 for first, last in runs[most:])
    return ", ".join(shown) + (f" and {more} more" if more else "")


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def first_few(words: Iterable[str], most: int, separator: str = ", ") -> str:
    """`a, b, ...`: so many of the words, and dots if there are more."""
    shown = list(islice(words, most + 1))
    return separator.join([*shown[:most], "..."] if shown[most:] else shown)


def byte_size(size: int) -> str:
    """`400 B`, `1.5 KiB`, `200 MiB`."""
    for power, unit in ((4, "TiB"), (3, "GiB"), (2, "MiB"), (1, "KiB")):
        if size >= 1024**power:
            return f"{size / 1024**power:.4g} {unit}"
    return f"{size} B"
