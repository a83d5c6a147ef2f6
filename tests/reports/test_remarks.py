"""Nothing that the user gave is dropped in silence."""

import json
from xml.etree import ElementTree

import pytest

from hcclcheck import build_trace
from tests.readers.logs.dialects import RING_FLAGS, hcomm_allreduce, ring_log
from tests.support import rule_example, yaml_text


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "d").mkdir()
    (tmp_path / "d" / "good.log").write_text(ring_log())
    return tmp_path / "d"


def test_the_summary_counts_the_files_left_out(hccl, folder):
    (folder / "broken.trace").write_text(rule_example("race"))
    assert "[ LEFT OUT ] 1 file left out" in hccl("run", folder).stdout
    assert json.loads(hccl("run", folder, "--format", "json").stdout)["left_out"] == [str(folder / "broken.trace")]


@pytest.mark.parametrize(
    ("name", "form"), [("r.xml", "junit"), ("r.json", "json"), ("r.txt", "text"), ("r.out", "github")]
)
def test_our_own_report_in_a_folder_is_no_input(hccl, folder, name, form):
    assert [hccl("run", folder, "--format", form, "-o", folder / name).exit_code for _ in range(2)] == [0, 0]
    assert hccl("run", folder, "-o", folder / "good.log").exit_code == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Allreduce.*: {count: 6}", "p.yaml:1: 'Allreduce.*' matches no case"),
        ("'*': {}\nAllReduce.ring_3: {count: 7}", "p.yaml:2: 'AllReduce.ring_3' is never used"),
        ("# nothing\n", "gives no parameters"),
    ],
)
def test_parameters_that_reach_no_case_are_warned_of(hccl, folder, tmp_path, text, words):
    (tmp_path / "p.yaml").write_text(text)
    outcome = hccl("run", folder, "--params", tmp_path / "p.yaml", "--format", "json")
    assert words in outcome.stderr
    assert len(json.loads(outcome.stdout)["warnings"]) == 1


def test_a_pattern_for_a_case_that_the_filter_leaves_out_is_in_order(hccl, tmp_path):
    (tmp_path / "p.yaml").write_text("B.*: {count: 6}")
    text = ring_log() + ring_log().replace("AllReduce.", "B.")
    assert not hccl("run", "-", "--params", tmp_path / "p.yaml", "--filter", "All*", stdin=text).stderr


def test_a_size_for_a_buffer_that_no_task_uses_is_warned_of(hccl):
    text = yaml_text(build_trace("ring", "allreduce", ranks=2, count=4))
    assert not hccl("run", "-", stdin=text).stderr
    assert "no task uses the buffer 'cll'" in hccl("run", "-", stdin=text.replace("{ccl:", "{cll:")).stderr


def test_ccl_size_bounds_both_ccl_buffers_of_hcomm(one_case):
    assert [one_case(hcomm_allreduce(), "--ccl-size", size)["status"] for size in (16, 15)] == ["passed", "failed"]


def test_the_peak_of_scratch_is_given_with_inference_off(one_case):
    assert one_case(ring_log(), *RING_FLAGS, "--no-infer")["assumed"] == "ccl of at least 24 B"


@pytest.mark.parametrize(("count", "warned"), [("512KiB", True), ("512Ki", False), ("0x1b", False)])
def test_a_count_in_bytes_is_warned_of(hccl, count, warned):
    assert ("524,288 elements" in hccl("gen", "allgather", "--ranks", 2, "--count", count).stderr) == warned


def test_a_hyphen_in_a_filter_is_explained(hccl):
    outcome = hccl("sweep", "mesh-one-shot", "--filter", "*mesh-one-shot*")
    assert "write '*mesh_one_shot*'" in outcome.stderr


def test_junit_names_are_unique(hccl, folder):
    report = ElementTree.fromstring(hccl("run", folder, folder, "--format", "junit").stdout)
    assert [case.get("name") for case in report.iter("testcase")] == ["AllReduce.ring_3", "AllReduce.ring_3 (2)"]


def test_github_shows_one_error_of_each_case_first(hccl, tmp_path):
    for number in range(12):
        (tmp_path / f"{number:02}.yaml").write_text(rule_example("race"))
    lines = hccl("run", tmp_path, "--format", "github").stdout.splitlines()
    assert "more" in lines[0]
    assert len({line.partition(",")[0] for line in lines[1:13]}) == 12


@pytest.mark.parametrize(("value", "colored"), [("1", True), ("0", False), ("", False)])
def test_force_color(hccl, folder, monkeypatch, value, colored):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", value)
    assert ("\x1b[" in hccl("run", folder).stdout) == colored


def test_convert_escapes_direction_marks(hccl):
    text = ring_log().replace("ring_3", "a\u202eb\u200f\u2066")
    assert hccl("convert", "-", "-o", "-", stdin=text).stdout.isascii()
