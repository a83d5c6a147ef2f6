import json
from pathlib import Path

import pytest

from tests.support import need_compiler

OPERATORS = Path(__file__).parent / "operators"


@pytest.fixture(autouse=True)
def compiler():
    need_compiler()


@pytest.fixture
def swept(hccl):
    """The JSON report of `hcclcheck sweep`."""
    return lambda *args: json.loads(hccl("sweep", *args, "--format", "json").stdout)


@pytest.fixture(scope="session")
def probe(operator_cache):
    from hcclcheck.generate.catalog import prepare

    need_compiler()
    return prepare(OPERATORS / "probe")


@pytest.fixture
def recorded(probe, monkeypatch):
    """The traces of a scene of the probe."""
    from hcclcheck.generate.operators import record
    from hcclcheck.readers.params_file import parse_params

    def run(scene, calls=1, **params):
        monkeypatch.setenv("SCENE", scene)
        return record(
            probe, scene, [parse_params({"collective": "allgather", "ranks": 1, "count": 4} | params)] * calls
        )

    return run
