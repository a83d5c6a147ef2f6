"""Reading and writing files, whatever their format."""

import gzip
import os
import random

import pytest

from hcclcheck.model.errors import InputError
from hcclcheck.readers.folders import trace_files
from hcclcheck.readers.native_head import looks_native
from hcclcheck.readers.source import Source
from hcclcheck.writers.atomic import atomic_text_file
from tests.native.support import YAML, as_json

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


def test_a_folder_gives_each_trace_once(tmp_path):
    (tmp_path / "in" / ".git").mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    for name in ("in/b.YAML", "in/a.log.gz", "in/notes.md", "in/.git/c.json", "elsewhere/d.json"):
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "in" / "pipe.log")
    for name, target in (("linked", "../elsewhere"), ("loop", "."), ("gone.json", "nowhere")):
        (tmp_path / "in" / name).symlink_to(target)
    found = [os.path.relpath(file, tmp_path / "in") for file in trace_files(str(tmp_path / "in"))]
    assert found == ["a.log.gz", "b.YAML", "gone.json", "linked/d.json"]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "out.yaml"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_text_file(str(path)) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("out.yaml", "old")]


def test_a_write_keeps_the_link_and_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_text_file(str(link)) as file:
        file.write("新\n")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, "新\n".encode(), 0o600)


@pytest.mark.parametrize("name", ["", "missing/out.yaml", "missing/"])
def test_a_place_that_cannot_be_written(tmp_path, name):
    with pytest.raises(InputError, match="cannot write it"), atomic_text_file(f"{tmp_path}/{name}"):
        pass
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "head",
    [YAML, as_json(), "# why\n---\n- Name: a\n", "verison: 1\nranks: 2\ncuont: 1\n", '[\n {\n"verison"', "ranks：2"],
)
def test_what_looks_like_a_trace(head):
    assert looks_native(head)


@pytest.mark.parametrize("head", ["", "[==========] Running 1 test.\n", "[INFO] name: x\nhello\n", "<algo name='a'>"])
def test_what_does_not(head):
    assert not looks_native(head)
