import pytest

from hcclcheck.cases import api


@pytest.fixture
def save(tmp_path):
    def write(content, name="case.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def judge_all(save):
    """The result of each case of a file with this content."""

    def results(content, deterministic=False, **params):
        return [api.check(trace, deterministic=deterministic) for trace in api.load(save(content), **params)]

    return results


@pytest.fixture
def judge(judge_all):
    def result(content, **params):
        (only,) = judge_all(content, **params)
        return only

    return result
