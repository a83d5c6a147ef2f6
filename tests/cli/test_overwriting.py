"""No command loses a file."""

import os
import shutil

import pytest

from hcclcheck import load
from tests.support import ROOT

TRACE = ROOT / "traces" / "correct" / "03_allgather_ring.yaml"
LOG = ROOT / "examples" / "st.log"
COMMANDS = {
    "limits": ("streams: 9\n", ["run", TRACE, "--limits", "{}", "-o"]),
    "baseline": ('{"version": 1, "cases": []}', ["run", TRACE, "--baseline", "{}", "-o"]),
    "sweep's baseline": ('{"version": 1, "cases": []}', ["sweep", "ring", "--baseline", "{}", "-o"]),
    "view's limits": ("streams: 9\n", ["view", TRACE, "--limits", "{}", "-o"]),
    "saved over limits": ("streams: 9\n", ["run", TRACE, "--limits", "{}", "--save-params"]),
    "network": ("copy: {latency: 1us}\n", ["cost", TRACE, "--network", "{}", "--perfetto"]),
    "params": ("'*': {ranks: 2}\n", ["gen", "allgather", "--params", "{}", "-o"]),
    "trace": (TRACE.read_text(), ["convert", "{}", "-o"]),
}


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", COMMANDS)
def test_an_input_is_not_written_under_any_name(hccl, tmp_path, name, link):
    text, words = COMMANDS[name]
    read = written = tmp_path / "read.json"
    read.write_text(text)
    if link:
        link(read, written := tmp_path / "other.json")
    outcome = hccl(*(read if word == "{}" else word for word in words), written)
    assert (outcome.exit_code, outcome.stdout, read.read_text()) == (2, "", text)
    assert "is an input" in outcome.stderr


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", ["op_host/all_reduce.cc", "table.def"])
@pytest.mark.parametrize("command", [["sweep"], ["gen", "--ranks", 2, "--algorithm"]])
def test_no_file_of_an_operator_is_written(hccl, tmp_path, command, name, link):
    folder = shutil.copytree(ROOT / "examples" / "my_allreduce", tmp_path / "op")
    source = written = folder / name
    source.write_text("// mine")
    if link:
        link(source, written := tmp_path / "report.json")
    outcome = hccl(*command, folder, "-o", written)
    assert (outcome.exit_code, "name another file" in outcome.stderr, source.read_text()) == (2, True, "// mine")


def test_one_file_is_not_written_twice(hccl, tmp_path):
    outcome = hccl("run", TRACE, "-o", tmp_path / "a.json", "--save-params", tmp_path / "a.json")
    assert (outcome.exit_code, list(tmp_path.iterdir())) == (2, [])


EDITED = {
    "plain": b"# mine\nAllGather.ring:\n  count: 256  # checked\n",
    "gbk and crlf": "# 已核对\r\nAllGather.ring: {count: 256}".encode("gbk"),
    "flow": b"{'AllGather.*': {count: 256}}\n",
    "sections": b"defaults: {count: 256}\ncases:\n  AllGather.ring: {}\n",
}


def saved_again(hccl, path):
    """The count of each case, as the file gives it after a second --save-params."""
    assert hccl("run", LOG, "--save-params", path).exit_code == 1
    return [(trace.params.count, "count" in trace.inferred) for trace in load(LOG, path)]


@pytest.mark.parametrize("form", EDITED)
def test_saving_again_keeps_the_edits_and_adds_new_cases(hccl, tmp_path, form):
    path = tmp_path / "params.yaml"
    path.write_bytes(EDITED[form])
    assert saved_again(hccl, path) == [(256, False), (1024, False)]
    assert path.read_bytes().startswith(EDITED[form])


@pytest.mark.parametrize(
    ("name", "content"),
    [("p.json", b'{"AllGather.ring": {"count": 256}}'), ("p.yaml", "AllGather.ring: {count: 256}".encode("utf-16"))],
)
def test_saving_again_to_json_and_utf16(hccl, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert saved_again(hccl, tmp_path / name) == [(256, False), (1024, False)]


def test_a_file_that_holds_no_parameters_is_left_alone(hccl, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    outcome = hccl("run", LOG, "--save-params", tmp_path / "notes.txt")
    assert (outcome.exit_code, outcome.stdout, (tmp_path / "notes.txt").read_text()) == (2, "", "my notes")
