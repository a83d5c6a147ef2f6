"""A file or standard input as clean text: decompressed, decoded, with plain line ends."""

import codecs
import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_FILE_BYTES, MAX_LINE_CHARS, check_limit

STDIN = "-"
# Large logs of HCCL's tests reach about half of this. Small files may expand as they like.
MAX_COMPRESSION_RATIO = 250
_ALWAYS_INFLATED_BYTES = 128 << 20
_BLOCK_BYTES = 1 << 18
_EXTENSIONS = {".gz", ".log", ".txt", ".out", ".vm", ".dot", ".xml", ".json", ".yaml", ".yml"}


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
        """The name of a case that states none. `number` counts from 1."""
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
        """The whole text, for formats that cannot be read in part. `limit` is in characters."""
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
            start = next(pieces, b"")
            # Zeros are no text. They start a log that was emptied while it was being written.
            encoding = json.detect_encoding(start) if any(start) else "utf-8"
            decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
            for data in chain([start], pieces):
                yield decoder.decode(data)
            yield decoder.decode(b"", final=True)
        except (zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"the compressed data is damaged: {error}", self.file) from None
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror or error}", self.file) from None
        except InputError as error:
            raise error.at(self.file) from None

    def _bytes(self) -> Iterator[bytes]:
        """The unpacked bytes. The first piece has the four that show the encoding."""
        if self.file == STDIN and sys.stdin is None:
            raise InputError("standard input is closed")
        with nullcontext(sys.stdin.buffer) if self.file == STDIN else open(self.file, "rb") as file:
            stored = _Counted(file)
            stream = _unpacked(io.BufferedReader(stored, _BLOCK_BYTES))
            size = 0
            try:
                while data := stream.read1(_BLOCK_BYTES) if size else stream.read(4):
                    size += len(data)
                    check_limit("bytes in the file", size, MAX_FILE_BYTES)
                    if size > max(_ALWAYS_INFLATED_BYTES, MAX_COMPRESSION_RATIO * stored.taken):
                        limit = f"the limit of {MAX_COMPRESSION_RATIO} times its size"
                        raise InputError(f"it expands past {limit}; unpack it if it is real")
                    yield data
            except EOFError:
                self.cut_off = True


class _Counted(io.RawIOBase):
    """Counts the bytes that are taken from a file or a pipe."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # The first read is a full one, to have something to peek at. Later ones take what a pipe has.
        size: int = self._file.readinto1(buffer) if self.taken else self._file.readinto(buffer[:64])
        self.taken += size
        return size


def _unpacked(stream: io.BufferedReader) -> io.BufferedIOBase:
    """The stream itself, unless the gzip module takes its start for that of gzip data."""
    try:
        gzip.decompress(stream.peek()[:2])
    except EOFError:
        return gzip.GzipFile(fileobj=stream)
    except gzip.BadGzipFile:
        pass
    return stream
