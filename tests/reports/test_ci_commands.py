"""A CI runner obeys commands in the output of a step, so no text of the user's may look like one."""

import json
import re

import pytest

from hcclcheck.reports.plain import json_text, printable
from tests.traces import trace_text

COMMANDS = ["##[error]x", "a ###[group]x", "##vso[task.complete]x", "##teamcity[buildProblem]", "::error::x", " ::a::"]
OBEYED = re.compile(r"##\w*\[|^\s*::(?!error (?:file|title)=)", re.MULTILINE)


def failing_case(text):
    case = trace_text("0 wait notify=N", name="N", collective="allgather", ranks=1, count=1)
    return case.replace(": N", f": {json.dumps(text)}")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "flags", [[], ["--color", "always"], ["--list"], ["--format", "github"], ["--format", "junit"]], ids=str
)
def test_a_name_is_no_command(hccl, command, flags):
    outcome = hccl("run", "-", *flags, stdin=failing_case(command))
    assert "\\x23" in outcome.output or "::" in command
    assert outcome.exit_code == (0 if "--list" in flags else 1)
    assert not OBEYED.search(outcome.output)


@pytest.mark.parametrize("command", COMMANDS)
def test_an_error_on_standard_error_is_no_command(hccl, command):
    outcome = hccl("run", "-", stdin=f"{json.dumps(command)}: 1\nranks: 1\nstreams: []\n")
    assert "unknown key" in outcome.stderr
    assert not OBEYED.search(outcome.stderr)


@pytest.mark.parametrize("command", COMMANDS)
def test_data_keeps_the_name_and_is_no_command(hccl, command):
    written = hccl("convert", "-", stdin=failing_case(command)).output
    report = hccl("run", "-", "--format", "json", stdin=written).stdout
    assert json.loads(report)["cases"][0]["name"] == command.strip()
    assert not OBEYED.search(written + report + hccl("run", "-", "--count", command).output)


@pytest.mark.parametrize("command", COMMANDS)
def test_json_keeps_its_value(command):
    text = json_text({command: [command]})
    assert (json.loads(text), OBEYED.search(text)) == ({command: [command]}, None)


@pytest.mark.parametrize("text", ["Suite.name#2[0]", "ns::Push(a[0])", "## a [b]"])
def test_other_text_stays_as_it_is(text):
    assert printable(text) == text
