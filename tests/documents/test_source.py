"""Files as clean text, whatever their format."""

import gzip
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
