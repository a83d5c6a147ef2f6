"""The text of a dump, from when it is found until it is parsed."""

from collections import deque
from collections.abc import Iterator
from mmap import ACCESS_COPY, mmap

_MOST_CHARS_ON_HEAP = 1 << 23
_LEAST_MAPPED_CHARS = 1 << 17


class DumpText:
    """Parts of (first line number, text).

    The heap keeps the memory of long strings that are freed, and tasks cannot use it. So most of a large dump lies in
    mappings, which go back to the system one by one as it is parsed.
    """

    def __init__(self) -> None:
        self._parts: deque[tuple[int, str | mmap]] = deque()
        self._chars = 0

    def add(self, line: int, text: str) -> None:
        self._chars += len(text)
        is_large = self._chars > _MOST_CHARS_ON_HEAP and len(text) >= _LEAST_MAPPED_CHARS
        self._parts.append((line, _mapped(text) if is_large else text))

    def texts(self) -> Iterator[str]:
        return (_text(part) for _, part in self._parts)

    def use_up(self) -> Iterator[tuple[int, str]]:
        while self._parts:
            line, part = self._parts.popleft()
            yield line, _text(part)


def _mapped(text: str) -> str | mmap:
    data = text.encode(errors="surrogatepass")
    try:
        # A private mapping costs the system less than a shared one.
        mapping = mmap(-1, len(data), access=ACCESS_COPY)
    except OSError:  # the system limits the number of mappings
        return text
    mapping.write(data)
    return mapping


def _text(part: str | mmap) -> str:
    return part if isinstance(part, str) else str(part, errors="surrogatepass")
