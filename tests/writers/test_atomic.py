"""A file is written whole or not at all."""

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.readers.native_head import looks_native
from hcclcheck.writers.atomic import atomic_text_file
from tests.readers.native.support import YAML, as_json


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
