"""A value for every byte of a buffer, kept as ranges that split where a write begins or ends."""

from bisect import bisect_left, bisect_right
from typing import Generic, TypeVar

Value = TypeVar("Value")

END = 1 << 80
# Inserting into a list moves its tail, so a long one is cut into pages.
_PAGE = 2048


class Blocks(Generic[Value]):
    """With `merge`, equal neighbours become one block."""

    __slots__ = ("_merge", "_pages", "_starts", "_values")

    def __init__(self, initial: Value, merge: bool) -> None:
        self._merge = merge
        # With pages, `_starts` has the start of each page, and each page is right only up to the next.
        self._starts = [0, END]
        self._values = [initial]
        self._pages: list[Blocks[Value]] = []

    def get(self, start: int, end: int) -> list[tuple[int, int, Value]]:
        """(start, end, value) for the blocks of a range that is not empty, cut to it."""
        if self._pages:
            return self._get_paged(start, end)
        starts = self._starts
        first = bisect_right(starts, start)
        if end <= starts[first]:
            return [(start, end, self._values[first - 1])]
        last = bisect_left(starts, end, first)
        inner = starts[first:last]
        return list(zip([start, *inner], [*inner, end], self._values[first - 1 : last], strict=True))

    def only(self, start: int, end: int) -> Value | None:
        """A shortcut for `get`: the value of a range that lies in one block. None says nothing."""
        first = bisect_right(self._starts, start)
        if end > self._starts[first]:
            return None
        return self._pages[first - 1].only(start, end) if self._pages else self._values[first - 1]

    def set(self, start: int, end: int, value: Value) -> None:
        if self._pages:
            self._set_paged(start, end, value)
            return
        starts, values = self._starts, self._values
        first = bisect_left(starts, start)
        if starts[first] == start and starts[first + 1] == end:
            values[first] = value
        else:
            last = bisect_right(starts, end, first)
            values[first:last] = (value, values[last - 1])
            starts[first:last] = (start, end)
        if self._merge:
            if values[first + 1] == value:
                del starts[first + 1], values[first + 1]
            if first and values[first - 1] == value:
                del starts[first], values[first]
        if len(values) > 4 * _PAGE:
            self._pages = [self._page(index) for index in range(0, len(values), _PAGE)]
            self._starts, self._values = [*starts[:-1:_PAGE], END], []

    def _page(self, index: int) -> "Blocks[Value]":
        page = Blocks(self._values[index], self._merge)
        page._values = self._values[index : index + _PAGE]
        page._starts = [0, *self._starts[index + 1 : index + len(page._values)], END]
        return page

    def _get_paged(self, start: int, end: int) -> list[tuple[int, int, Value]]:
        starts = self._starts
        found: list[tuple[int, int, Value]] = []
        for index in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            part = self._pages[index].get(max(start, starts[index]), min(end, starts[index + 1]))
            if self._merge and found and found[-1][2] == part[0][2]:
                part[0] = (found.pop()[0], part[0][1], part[0][2])
            found += part
        return found

    def _set_paged(self, start: int, end: int, value: Value) -> None:
        starts, pages = self._starts, self._pages
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
        if last > first:
            pages[last].set(0, end, value)
            del starts[first + 1 : last], pages[first + 1 : last]
            end = starts[first + 1]
        page = pages[first]
        page.set(start, end, value)
        if len(page._values) > 2 * _PAGE:
            # Blocks outside the page's own range are leftovers, so the cut has to fall inside it.
            inside = page.get(starts[first], starts[first + 1])
            page._starts = [*(block[0] for block in inside), END]
            page._values = [block[2] for block in inside]
            cuts = range(0, len(inside), _PAGE)
            pages[first : first + 1] = [page._page(index) for index in cuts]
            starts[first : first + 1] = [inside[index][0] for index in cuts]
