"""Long runs of blanks and comments cost no more memory than their text."""

import tracemalloc

import pytest

from hcclcheck.documents.skipping import BLOCK_COMMENT, skipper
from tests.readers.native.support import YAML, as_json, edited, trace

LINES = 100_000


def test_a_run_ends_where_no_piece_fits():
    skip = skipper(" +", BLOCK_COMMENT)
    assert skip("x" + " /**/" * 1000 + "/* open", 1) == 5001
    assert skip("x", 0) == 0


@pytest.mark.parametrize(
    "text",
    [
        "#\n" * LINES + YAML,
        edited("tasks:\n", "tasks:\n" + "#\n" * LINES),
        "//\n" * LINES + as_json(),
        as_json().replace("{", "{" + "/**/ " * LINES, 1),
    ],
    ids=["before yaml", "before tasks", "before json", "inside json"],
)
def test_many_comments(text):
    trace(YAML), trace(as_json())
    tracemalloc.start()
    tasks = trace(text).task_count
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tasks == 12
    assert peak < 10 * len(text)
