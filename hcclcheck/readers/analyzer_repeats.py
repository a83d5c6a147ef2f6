"""Parses a text that recurs only once, in those parts of a log where enough of them do."""

from collections.abc import Callable
from functools import cache

from hcclcheck.model.task import Task

# A small table stays in the processor's cache, and most repeats are within one rank.
_MOST_TEXTS = 10_000
# Remembering a text costs about a third of what a repeat saves.
_MOST_NEW_PER_REPEAT = 3
# Where it does not pay, so many blocks of the log pass before the next try.
_BLOCKS_OF_PAUSE = 100


class Repeats:
    def __init__(self, parse: Callable[[str], Task | None]) -> None:
        self._plain, self._remembering = parse, cache(parse)
        self._pause = 0
        self.parse: Callable[[str], Task | None] = self._remembering

    def end_block(self) -> None:
        """It may change `parse`."""
        seen = self._remembering.cache_info()
        if self._pause:
            self._pause -= 1
        elif seen.currsize > _MOST_TEXTS:
            self._remembering.cache_clear()
            if seen.misses > _MOST_NEW_PER_REPEAT * seen.hits:
                self._pause = _BLOCKS_OF_PAUSE
        self.parse = self._plain if self._pause else self._remembering
