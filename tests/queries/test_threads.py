"""An operator's threads have the names of the text report, also in a trace file."""

import json

import pytest

from tests.support import ROOT, need_compiler


@pytest.fixture
def recorded(hccl):
    need_compiler()
    return hccl("gen", "allreduce", "--algorithm", ROOT / "examples/my_allreduce", "--ranks", 2).stdout


def test_no_command_shows_a_second_number(hccl, recorded, tmp_path):
    for command in (["show"], ["why", "--rank", 0, "--offset", 0], ["cost", "--perfetto", tmp_path / "times.json"]):
        text = hccl(*command, "-", stdin=recorded).stdout
        assert "rank 0 thread 1" in text
        assert "stream 2" not in text
    events = json.loads((tmp_path / "times.json").read_text())["traceEvents"]
    names = {event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert names == {"stream 0", "thread 0", "thread 1"}


def test_a_place_has_the_number_or_the_name_of_its_thread(hccl, recorded):
    answer = hccl("order", "-", "0:stream 0:0", "0:1:3", stdin=recorded).stdout
    assert answer.startswith("rank 0 stream 0 #0 is before rank 0 thread 1 #3")
    refusal = hccl("order", "-", "0:2:3", "0:0:1", stdin=recorded).stderr
    assert refusal.endswith("rank 0 has no task on thread 2; it has 'stream 0', 'thread 0', 'thread 1'\n")
