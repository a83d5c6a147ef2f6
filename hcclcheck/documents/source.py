"""A file or standard input as clean text: decompressed, decoded, with plain line ends."""

import codecs
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_FILE_BYTES, MAX_LINE_CHARS, check_limit

STDIN = "-"
# Large logs of HCCL's tests reach about half of this. Small files may expand as they like.
MAX_COMPRESSION_RATIO = 250
_ALWAYS_INFLATED_BYTES = 128 << 20
_GZIP_MARK = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 18
_EXTENSIONS = {".gz", ".log", ".txt", ".out", ".vm", ".dot", ".xml", ".json", ".yaml", ".yml"}
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Source:
    """Read once, by `blocks`, `lines` or `text`. Bytes that are not text become U+FFFD."""

    def __init__(self, file: str) -> None:
        self.file = file
        # Set when compressed data ends early, which is known only once it has all been read.
        self.cut_off = False
        # Is shown (number of its first line, text) for all that a reader takes.
        self.watch: Callable[[int, str], None] = lambda line, text: None
        self._pieces = self._decode()
        self._peeked: list[str] = []
        self._blocks = self._split()
        self._put_back: list[tuple[int, str]] = []

    @property
    def stem(self) -> str:
        """The file's name without its extensions."""
        if self.file == STDIN:
            return "stdin"
        name, extension = os.path.splitext(Path(self.file).name)
        while extension.lower() in _EXTENSIONS and os.path.splitext(name)[1].lower() in _EXTENSIONS:
            name, extension = os.path.splitext(name)
        return name

    def case_name(self, number: int) -> str:
        """The name of a case that has none of its own. `number` counts from 1."""
        return self.stem if number == 1 else f"{self.stem}#{number}"

    def head(self, chars: int) -> str:
        """The start of the text, which stays to be read."""
        while sum(map(len, self._peeked)) < chars and (piece := next(self._pieces, None)) is not None:
            self._peeked.append(piece)
        return "".join(self._peeked)[:chars]

    def blocks(self) -> Iterator[tuple[int, str]]:
        """(number of its first line, text) for runs of whole lines. Only the last can lack its line end."""
        again, self._put_back = self._put_back, []
        for line, block in chain(again, self._blocks):
            self.watch(line, block)
            yield line, block

    def put_back(self, blocks: list[tuple[int, str]]) -> None:
        """Makes the next call of `blocks` or `lines` start with these, and go on where the last call stopped."""
        self._put_back = blocks

    def _split(self) -> Iterator[tuple[int, str]]:
        line, rest = 1, ""
        for piece in self._remaining():
            cut = piece.rfind("\n") + 1
            if len(rest) + (piece.find("\n") if cut else len(piece)) > MAX_LINE_CHARS:
                raise InputError(f"this line is past the limit of {MAX_LINE_CHARS:,} characters", self.file, line)
            if cut:
                block, rest = rest + piece[:cut], piece[cut:]
                yield line, block
                line += block.count("\n")
            else:
                rest += piece
        if rest:
            yield line, rest

    def lines(self) -> Iterator[tuple[int, str]]:
        """(line number, text without its line end)."""
        for first, block in self.blocks():
            yield from enumerate(block.removesuffix("\n").split("\n"), first)

    def text(self, limit: int) -> str:
        """All of it, for formats that cannot be read in part. `limit` is in characters."""
        pieces, size = [], 0
        rest = self._remaining()
        if self._put_back:
            # Blank lines stand for those that were skipped, so that line numbers hold.
            check_limit("lines before the trace", self._put_back[0][0], limit)
            rest = chain(["\n" * (self._put_back[0][0] - 1)], (block for _, block in self.blocks()))
        for piece in rest:
            size += len(piece)
            if size > limit:
                raise InputError(f"the text is past this format's limit of {limit:,} characters", self.file)
            pieces.append(piece)
        if self.cut_off:
            raise InputError("the compressed data ends early, so the file is cut off", self.file)
        text = "".join(pieces)
        self.watch(1, text)
        return text

    def _remaining(self) -> Iterator[str]:
        peeked, self._peeked = self._peeked, []
        return chain(peeked, self._pieces)

    def _decode(self) -> Iterator[str]:
        try:
            pieces = self._bytes()
            start = b""
            for data in pieces:
                start += data
                if len(start) >= 64:
                    break
            text = codecs.getincrementaldecoder(_encoding(start))("replace")
            decoder = io.IncrementalNewlineDecoder(text, translate=True)
            for data in chain([start], pieces):
                yield decoder.decode(data)
            yield decoder.decode(b"", final=True)
        except zlib.error as error:
            raise InputError(f"the compressed data is damaged: {error}", self.file) from None
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror or error}", self.file) from None
        except InputError as error:
            raise error.at(self.file) from None

    def _bytes(self) -> Iterator[bytes]:
        with ExitStack() as stack:
            if self.file == STDIN and sys.stdin is None:
                raise InputError("standard input is closed")
            raw = sys.stdin.buffer if self.file == STDIN else stack.enter_context(open(self.file, "rb"))
            start = raw.read(len(_GZIP_MARK))
            read = getattr(raw, "read1", raw.read)
            pieces: Iterator[bytes] = chain([start], iter(lambda: read(_BLOCK_BYTES), b""))
            size = 0
            for data in self._inflate(pieces) if start == _GZIP_MARK else pieces:
                size += len(data)
                check_limit("bytes in the file", size, MAX_FILE_BYTES)
                yield data

    def _inflate(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """gzip, also several files joined. The gzip module would hide how much it has read."""
        inflater = None
        taken = given = 0
        for data in pieces:
            taken += len(data)
            # Zeros may pad the end of a member.
            while inflater or (data := data.lstrip(b"\0")):
                inflater = inflater or zlib.decompressobj(16 + zlib.MAX_WBITS)
                plain = inflater.decompress(data, _BLOCK_BYTES)
                given += len(plain)
                if given > max(_ALWAYS_INFLATED_BYTES, MAX_COMPRESSION_RATIO * taken):
                    raise InputError(
                        f"it expands past the limit of {MAX_COMPRESSION_RATIO} times its size; unpack it if it is real"
                    )
                yield plain
                data = inflater.unconsumed_tail
                if inflater.eof:
                    data, inflater = inflater.unused_data, None
                elif not plain:
                    break
        self.cut_off = inflater is not None


def _encoding(start: bytes) -> str:
    for mark, encoding in _BOMS:
        if start.startswith(mark):
            return encoding
    # UTF-16 without a mark: mostly ASCII, so every other byte is zero.
    even, odd = start[0:64:2], start[1:64:2]
    if odd.count(0) > len(odd) / 2 and 0 not in even:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and 0 not in odd:
        return "utf-16-be"
    return "utf-8-sig"
