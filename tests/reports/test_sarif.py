import io
import json
from dataclasses import replace

from hcclcheck import check, load
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.result import Location, SourceFix, SourceHunk
from hcclcheck.reports import sarif
from tests.support import ROOT


def line_of(location):
    place = location["physicalLocation"]
    return place["artifactLocation"]["uri"], place["region"]["startLine"]


def test_a_fault_is_at_the_line_to_change_and_an_error_is_a_notification(hccl, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = hccl("run", "examples/st.log", "absent.log", "-o", tmp_path / "a.sarif", "-o", tmp_path / "a.json")
    (run,) = json.loads((tmp_path / "a.sarif").read_text())["runs"]
    cause = json.loads((tmp_path / "a.json").read_text())["cases"][1]["diagnostics"][0]["cause"]
    (result,) = run["results"]
    assert (outcome.exit_code, run["invocations"][0]["executionSuccessful"]) == (2, False)
    assert (result["ruleId"], line_of(result["locations"][0])) == ("race", ("examples/st.log", cause["line"]))
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["race"]


def test_suspects_come_first_and_a_fix_replaces_whole_lines():
    result = check(load(ROOT / "examples" / "st.log")[1])
    fix = SourceFix((SourceHunk("my op/a.cc", 7, ("old();",), ("one();", "two();")),), cases=3)
    diagnostic = replace(result.diagnostics[0], suspects=(Location("my op/a.cc", 7),), source_fix=fix)
    text = io.StringIO()
    sarif.write(text, [replace(result, diagnostics=(diagnostic,))], [], Remarks())
    (written,) = json.loads(text.getvalue())["runs"][0]["results"]
    assert line_of(written["locations"][0]) == ("my%20op/a.cc", 7)
    assert written["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {
            "deletedRegion": {"startLine": 7, "startColumn": 1, "endLine": 8, "endColumn": 1},
            "insertedContent": {"text": "one();\ntwo();\n"},
        }
    ]
