"""Which files are taken for traces."""

import os

import pytest

from hcclcheck.readers.folders import scan_folder
from hcclcheck.readers.native_head import looks_native


def test_a_folder_gives_each_trace_once(tmp_path):
    (tmp_path / "in" / ".git").mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    for name in ("in/b.YAML", "in/a.log.gz", "in/notes.md", "in/.git/c.json", "elsewhere/d.json"):
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "in" / "pipe.log")
    for name, target in (("linked", "../elsewhere"), ("loop", "."), ("gone.json", "nowhere")):
        (tmp_path / "in" / name).symlink_to(target)
    found = [os.path.relpath(file, tmp_path / "in") for file in scan_folder(str(tmp_path / "in")).traces]
    assert found == ["a.log.gz", "b.YAML", "gone.json", "linked/d.json"]


@pytest.mark.parametrize("head", ["", "[==========] Running 1 test.\n", "[INFO] name: x\nhello\n", "<algo name='a'>"])
def test_what_does_not(head):
    assert not looks_native(head)
