import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hcclcheck.rules.codes import CODES
from tests.support import rule_example

SNAPSHOTS = Path(__file__).parent / "snapshots"
NAME = "<script>[bold]::error::"
NAMED = rule_example("race").replace("Race.bad", json.dumps(NAME))
MIXED = "---\n".join([rule_example("race", "good"), rule_example("race"), rule_example("incomplete-trace")])


@pytest.mark.parametrize("code", CODES)
def test_the_text_of_each_rule(hccl, code):
    """After a wanted change, run with UPDATE_SNAPSHOTS=1 and read the difference."""
    flags = {"reduce-order": ["--deterministic"], "device-limit": ["--limits", "ascend950"]}.get(code, [])
    text, path = hccl("run", "-", *flags, stdin=rule_example(code)).stdout, SNAPSHOTS / f"{code}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text)
    assert f"[{code}]" in text
    assert text == path.read_text()


def test_junit_counts_failures_skips_and_unreadable_files(hccl, tmp_path):
    root = ElementTree.fromstring(hccl("run", "-", tmp_path / "absent", "--format", "junit", stdin=MIXED).stdout)
    assert [root.get(key) for key in ("tests", "failures", "skipped", "errors")] == ["4", "1", None, "1"]
    assert sum(int(suite.get("skipped")) for suite in root) == 1
    failure = root.find(".//testcase[@name='Race.bad']/failure")
    assert failure.get("type") == "race"
    assert "= help:" in failure.text


def test_github_annotates_the_line_of_the_witness(hccl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a,b.yaml").write_text(rule_example("reduce-mismatch"))
    (case,) = json.loads(hccl("run", "a,b.yaml", "--format", "json").stdout)["cases"]
    (line,) = hccl("run", "a,b.yaml", "--format", "github").stdout.splitlines()
    assert line.startswith(f"::error file=a%2Cb.yaml,line={case['diagnostics'][0]['tasks'][0]['line']},title=")
    assert "%0A" in line


@pytest.mark.parametrize("form", ["text", "json", "junit", "github"])
def test_output_goes_to_the_file_and_the_text_to_the_terminal(hccl, tmp_path, form):
    outcome = hccl("run", "-", "--format", form, "--output", tmp_path / "report", stdin=MIXED)
    assert (outcome.exit_code, outcome.stdout) == (1, hccl("run", "-", stdin=MIXED).stdout)
    assert (tmp_path / "report").read_text() == hccl("run", "-", "--format", form, stdin=MIXED).stdout


@pytest.mark.parametrize(
    "command", [["run", "--output"], ["convert", "-o"], ["view", "-o"], ["cost", "--perfetto"]], ids=lambda it: it[0]
)
def test_no_command_overwrites_its_input(hccl, tmp_path, command):
    path, link = tmp_path / "case.yaml", tmp_path / "link.yaml"
    path.write_text(MIXED)
    link.symlink_to(path)
    assert hccl(*command, link, path).exit_code == 2
    assert path.read_text() == MIXED


@pytest.mark.parametrize("command", ["run", "show", "cost", "simulate", "convert"])
def test_a_name_with_markup_stays_text_on_the_terminal(hccl, command):
    colour = ["--color", "always"] * (command != "convert")
    assert NAME in hccl(command, "-", *colour, stdin=NAMED).stdout


def test_a_name_with_markup_stays_text_in_reports(hccl, checked):
    assert checked(NAMED)[0]["name"] == NAME
    junit = hccl("run", "-", "--format", "junit", stdin=NAMED).stdout
    assert ElementTree.fromstring(junit).find(".//testcase").get("name") == NAME
    (line,) = hccl("run", "-", "--format", "github", stdin=NAMED).stdout.splitlines()
    assert line.split("::")[1] == "error title=race in <script>[bold]%3A%3Aerror%3A%3A"


@pytest.mark.parametrize("form", ["text", "junit", "github"])
def test_control_characters_in_a_name_start_no_line_and_no_escape(hccl, form):
    text = rule_example("race").replace("Race.bad", json.dumps("a\n::warning::b\x1b[2J"))
    printed = hccl("run", "-", "--format", form, stdin=text).stdout
    assert "\x1b" not in printed
    assert "a\\n" in printed
    assert not any(line.startswith("::warning") for line in printed.splitlines())
