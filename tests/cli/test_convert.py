import json

import jsonschema
import pytest
import yaml

from hcclcheck import build_trace
from tests.readers.logs.dialects import hcomm_allreduce, ring_log
from tests.support import TRACES, cases_of, log_text, verdict, without_tasks

RACY = without_tasks(build_trace("mesh", "allgather", ranks=3), lambda _, task: task.notify == "ready")
LOGS = {"correct": ring_log(), "hcomm": hcomm_allreduce(), "racy": log_text(RACY), "cut": ring_log()[:-400]}


@pytest.mark.parametrize("form", ["yaml", "json"])
@pytest.mark.parametrize("name", LOGS)
def test_a_converted_log_has_the_same_verdict(hccl, checked, tmp_path, name, form):
    path = tmp_path / f"case.{form}"
    assert hccl("convert", "-", "-o", path, stdin=LOGS[name]).exit_code == 0
    for flags in ([], ["--no-infer"], ["--repeat", 2]):
        (before,), (after,) = checked(LOGS[name], *flags), checked(path.read_text(), *flags)
        assert (verdict(after), after["tasks"]) == (verdict(before), before["tasks"])


def test_the_tour_survives_conversion_and_fits_the_schema(hccl, tmp_path):
    path = tmp_path / "all.json"
    assert hccl("convert", TRACES, "-o", path).exit_code == 0
    before, after = (cases_of(hccl("run", it, "--format", "json")) for it in (TRACES, path))
    assert list(map(verdict, after)) == list(map(verdict, before))
    jsonschema.validate(json.loads(path.read_text()), json.loads(hccl("schema").stdout))


def test_the_schema_rejects_a_misspelt_key(hccl):
    schema = json.loads(hccl("schema").stdout)
    case = yaml.safe_load((TRACES / "correct" / "01_sendrecv.yaml").read_text())
    jsonschema.validate(case, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(case | {"cuont": 1}, schema)


def test_a_verdict_that_would_change_is_refused(hccl):
    outcome = hccl("convert", "-", stdin=ring_log()[:3000])
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "the trace format cannot hold AllReduce.ring_3" in outcome.stderr


def test_nothing_is_written_if_one_case_cannot_be_read(hccl, tmp_path):
    path = tmp_path / "kept.yaml"
    path.write_text("old")
    outcome = hccl("convert", "-", "-o", path, stdin=ring_log() + hcomm_allreduce(dtype=99))
    assert (outcome.exit_code, path.read_text(), list(tmp_path.iterdir())) == (2, "old", [path])
