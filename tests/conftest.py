import os
import signal

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from hcclcheck.cli.main import cli
from tests.support import cases_of

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    # A shell's background job ignores Ctrl-C. Our commands would inherit that, and the tests that send it would hang.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def operator_cache(tmp_path_factory):
    """One for all workers, and not the user's own."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"))
        yield


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in (
        "GTEST_FILTER",
        "HCCLCHECK_NO_FIXES",
        "HCCL_BUFFSIZE",
        "NO_COLOR",
        "FORCE_COLOR",
        "HCCLCHECK_DEVICES",
        "ASCEND_RT_VISIBLE_DEVICES",
        "CUDA_VISIBLE_DEVICES",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def hccl():
    """Runs the command in this process: `hccl("run", path, stdin=text)` has `.exit_code`, `.stdout` and `.stderr`."""

    def run(*args, stdin=None):
        return CliRunner().invoke(cli, [str(arg) for arg in args], input=stdin, catch_exceptions=False)

    return run


@pytest.fixture
def checked(hccl):
    """The JSON cases of `hcclcheck run - FLAGS` for a text."""

    def run(text, *flags):
        outcome = hccl("run", "-", "--format", "json", *flags, stdin=text)
        assert outcome.exit_code != 2, outcome.stderr
        return cases_of(outcome)

    return run


@pytest.fixture
def one_case(checked):
    """As `checked`, for a text that holds one case."""

    def run(text, *flags):
        (case,) = checked(text, *flags)
        return case

    return run
