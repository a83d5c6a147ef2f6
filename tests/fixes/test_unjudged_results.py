"""Any fault goes away with its move. So a fix may take data away only where the result shows that none was needed."""

import pytest

from tests.traces import trace_text

KNOWN = {"collective": "allreduce", "ranks": 1, "count": 8, "dtype": "int8"}
COPY = "0 copy input[0,8] output[0,8]; "
FAULTS = {
    "a reduce of nothing": COPY + "reduce ccl[0,8] output[0,8]",
    "a reduce into nothing": "0 reduce input[0,8] output[0,8]",
    "past the end": COPY + "copy input[0,8] small[0,8]",
    "wholly past the end": COPY + "copy input[0,8] small[8,8]",
    "two sizes": COPY + "copy input[0,4] small[0,8]",
}
UNJUDGED = {
    "unknown": ({"collective": "custom", "ranks": 1, "dtype": "int8"}, []),
    "nothing required": ({"collective": "custom", "ranks": 1, "dtype": "int8", "outputs": []}, []),
    "not inferred": (KNOWN | {"inferred": "count"}, ["--no-infer"]),
    "operator not inferred": (KNOWN | {"inferred": "reduce"}, ["--no-infer"]),
    "ignored": (KNOWN, ["--ignore", "missing-data"]),
    "allowed": (KNOWN | {"allow": "missing-data"}, []),
}


def text_of(streams, keys):
    return trace_text(streams, **keys, buffers="{small: 4, input: 8, output: 8}")


def helps(hccl, text, *flags):
    outcome = hccl("run", "-", *flags, stdin=text)
    assert outcome.exit_code == 1, outcome.output
    return [line for line in outcome.stdout.splitlines() if "= help:" in line]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_judged_result_allows_the_fix(hccl, fault):
    assert helps(hccl, text_of(FAULTS[fault], KNOWN))


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("why", UNJUDGED)
def test_no_fix_drops_data(hccl, fault, why):
    keys, flags = UNJUDGED[why]
    assert helps(hccl, text_of(FAULTS[fault], keys), *flags) == []


def test_convert_keeps_the_only_reduce(hccl):
    text = text_of(FAULTS["a reduce of nothing"], UNJUDGED["unknown"][0])
    assert "op: reduce" in hccl("convert", "-", "--fix", stdin=text).stdout


def test_no_move_is_cut_while_the_trace_hangs(hccl):
    hang = "; wait a; wait b; wait c; wait d"
    outcome = hccl("convert", "-", "--fix", stdin=text_of(FAULTS["past the end"] + hang, UNJUDGED["unknown"][0]))
    assert "dst: [small, 0, 8]" in outcome.stdout


def test_a_fix_that_keeps_all_data_is_still_offered(hccl):
    assert helps(hccl, text_of(COPY + "copy input[0,8] ccl[0,4]", UNJUDGED["unknown"][0]))
