import json

import pytest

from hcclcheck import build_trace
from tests.support import log_text, yaml_text

TRACE = build_trace("ring", "allgather", ranks=2, count=4)
WRITERS = [("run", "-o"), ("view", "-o"), ("cost", "--perfetto")]
PRECIOUS = {"a.yaml": yaml_text(TRACE), "a.log": log_text(TRACE), "helper.py": "x = 1\n", "TaskGraph_1.dot": "{}"}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("name", PRECIOUS)
def test_a_report_replaces_no_trace_and_no_source(hccl, tmp_path, writer, name):
    path = tmp_path / name
    path.write_text(PRECIOUS[name])
    assert hccl(*writer, path, "-", stdin=yaml_text(TRACE)).exit_code == 2
    assert path.read_text() == PRECIOUS[name]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("name", ["report.json", "report.xml", "report.txt"])
def test_a_report_replaces_an_earlier_one(hccl, tmp_path, writer, name):
    assert [hccl(*writer, tmp_path / name, "-", stdin=log_text(TRACE)).exit_code for _ in range(2)] == [0, 0]


def test_the_name_of_the_file_gives_the_default_format(hccl, tmp_path):
    for name in ("r.json", "r.xml"):
        hccl("run", "-", "-o", tmp_path / name, stdin=yaml_text(TRACE))
    assert json.loads((tmp_path / "r.json").read_text())["cases"][0]["status"] == "passed"
    assert "<testsuites" in (tmp_path / "r.xml").read_text()


def test_a_timeline_cannot_go_to_standard_output(hccl):
    assert "needs the name of a file" in hccl("cost", "-", "--perfetto", "-", stdin=yaml_text(TRACE)).stderr
