import json
from dataclasses import replace
from pathlib import Path

import pytest

from hcclcheck.model.call import Call
from tests.support import need_compiler

OPERATORS = Path(__file__).parent / "operators"


@pytest.fixture(autouse=True)
def compiler(clean_environment, monkeypatch):
    need_compiler()
    # tests/source_fixes has the search, which takes some seconds for each failure.
    monkeypatch.setenv("HCCLCHECK_NO_FIXES", "1")


@pytest.fixture
def swept(hccl):
    """The JSON report of `hcclcheck sweep`."""
    return lambda *args: json.loads(hccl("sweep", *args, "--format", "json").stdout)


@pytest.fixture(scope="session")
def probe(operator_cache):
    from hcclcheck.subjects.opening import open_subject

    need_compiler()
    return open_subject(OPERATORS / "probe").operator


@pytest.fixture
def recorded(probe, monkeypatch):
    """The traces of a scene of the probe."""
    from hcclcheck.readers.params_file import parse_params
    from hcclcheck.record.recording import record_calls
    from hcclcheck.subjects.in_cpp import with_operator_defaults

    def run(scene, calls=1, soc="Ascend950", **params):
        monkeypatch.setenv("SCENE", scene)
        call = with_operator_defaults(parse_params({"collective": "allgather", "ranks": 1, "count": 4} | params))
        operator = replace(probe, settings=probe.settings._replace(soc=soc))
        return record_calls(operator, scene, [Call(call)] * calls)

    return run
