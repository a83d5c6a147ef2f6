"""Passes over any amount of blanks and comments, in linear time and constant memory."""

import re
from collections.abc import Callable

BLOCK_COMMENT = r"/\*(?s:.*?)\*/"
# `re` keeps a way back for each turn of a repeated group, so a long run is taken in parts.
_MOST_TURNS = 256


def skipper(*pieces: str) -> Callable[[str, int], int]:
    """A function that tells where a run of these patterns ends, from a text and the start of the run."""
    run = re.compile(f"(?:{'|'.join(pieces)}){{1,{_MOST_TURNS}}}").match

    def skip(text: str, position: int) -> int:
        while found := run(text, position):
            position = found.end()
        return position

    return skip
