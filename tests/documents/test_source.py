"""Files as clean text, whatever their format."""

import gzip
import io
import random

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.documents.source import Source

LONG = "".join(f"{number} 行\n" for number in random.Random(0).choices(range(10**9), k=80_000))
PACKED = gzip.compress(LONG.encode(), 1, mtime=0)


def source_of(tmp_path, data):
    path = tmp_path / "t.log"
    path.write_bytes(data)
    return Source(str(path))


def test_joined_and_padded_gzip_files_are_read_whole(tmp_path):
    source = source_of(tmp_path, PACKED + b"\0" * 9 + gzip.compress(b"") + gzip.compress(b"a\r\nb") + b"\0")
    assert source.text(1 << 30) == LONG + "a\nb"


@pytest.mark.parametrize("size", [2, 11, len(PACKED) // 2, len(PACKED) - 1])
def test_cut_gzip_gives_what_there_is_and_says_so(tmp_path, size):
    source = source_of(tmp_path, PACKED[:size])
    text = "".join(block for _, block in source.blocks()).rstrip("\ufffd")
    assert source.cut_off
    assert LONG.startswith(text)
    assert len(text) >= size - 11
    with pytest.raises(InputError, match="cut off"):
        source_of(tmp_path, PACKED[:size]).text(1 << 30)


@pytest.mark.parametrize("data", [PACKED[:-8] + bytes(8), PACKED + b"more text"], ids=["checksum", "tail"])
def test_damaged_gzip(tmp_path, data):
    with pytest.raises(InputError, match="damaged"):
        source_of(tmp_path, data).text(1 << 30)


def test_a_line_past_the_limit(tmp_path):
    with pytest.raises(InputError, match=r"t\.log:2: this line is past the limit"):
        list(source_of(tmp_path, b"a\n" + b"b" * (2 << 20)).lines())


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: gzip.compress(data[:1]) + gzip.compress(data[1:])])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_each_encoding_gives_the_same_text(tmp_path, encoding, pack):
    assert source_of(tmp_path, pack("# 行\r\nb".encode(encoding))).text(100) == "# 行\nb"


@pytest.mark.parametrize("text", ["", "a", "\x1f", "\0" * 4097 + "a log that was emptied"])
def test_odd_starts_are_plain_text(tmp_path, text):
    assert source_of(tmp_path, text.encode()).text(1 << 20) == text


def test_gzip_from_a_pipe_that_gives_one_byte_at_a_time(monkeypatch):
    class Trickle(io.BytesIO):
        def readinto(self, buffer):
            return super().readinto(memoryview(buffer)[:1])

    pipe = io.BufferedReader(Trickle(gzip.compress("a 行".encode("utf-16"))))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(pipe))
    assert Source("-").text(100) == "a 行"
