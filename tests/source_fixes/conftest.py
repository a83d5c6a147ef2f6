import shutil
from pathlib import Path

import pytest

from tests.support import ROOT, need_compiler


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """Copies an example into the current folder as `op`, replaces a text in one of its files, and returns that file."""
    need_compiler()
    monkeypatch.chdir(tmp_path)

    def copy(old, new, file="op_kernel_aicpu/kernel.cc", example="my_allreduce", styled=False):
        shutil.copytree(ROOT / "examples" / example, "op")
        path = Path("op", file)
        text = (Path(__file__).parent / "styled/kernel.cc" if styled else path).read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        return path

    return copy
