"""A write to the input is an error, but only where the call is surely out of place."""

import pytest

from tests.support import verdict
from tests.traces import trace_text

CALL = {"collective": "allreduce", "ranks": 1, "count": 8, "dtype": "int8"}
THERE_AND_BACK = "0 copy input[0,8] output[0,8]; copy output[0,8] input[0,8]"
ONLY_THE_INPUT = "0 copy input[0,8] ccl[0,8]; copy ccl[0,8] input[0,8]"


@pytest.mark.parametrize(
    ("streams", "keys", "flags", "due"),
    [
        (THERE_AND_BACK, {}, [], ("failed", {"input-modified"})),
        (THERE_AND_BACK, {"runtime_notifies": "true"}, [], ("passed", {"input-modified"})),
        (THERE_AND_BACK, {"incomplete": "cut"}, [], ("failed", {"input-modified", "incomplete-trace"})),
        (ONLY_THE_INPUT, {"maybe_incomplete": "in place?"}, [], ("inconclusive", {"incomplete-trace"})),
        (
            ONLY_THE_INPUT,
            {"in_place": "true", "inferred": "in_place"},
            ["--no-infer"],
            ("inconclusive", {"unknown-collective"}),
        ),
    ],
)
def test_a_write_to_the_input(one_case, streams, keys, flags, due):
    assert verdict(one_case(trace_text(streams, **CALL, **keys), *flags)) == due
