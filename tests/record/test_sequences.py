"""Consecutive calls that differ in their buffers, streams, entries and collectives."""

from dataclasses import replace

import pytest

from hcclcheck import InputError, check
from hcclcheck.model.call import Call
from hcclcheck.model.collectives import Collective
from hcclcheck.model.params import Params
from hcclcheck.record.recording import build_operator, record_calls
from hcclcheck.record.run.entries import entries_of, invocations
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.in_cpp import with_operator_defaults
from tests.record.conftest import OPERATORS


def call_of(collective, ranks, **fields):
    return Call(with_operator_defaults(Params(collective, ranks, count=4)), **fields)


def on_streams(probe, scene, *streams):
    operator = replace(probe, environment=(("SCENE", scene),))
    return check(record_calls(operator, scene, [call_of("allgather", 1, stream=stream) for stream in streams]))


def test_the_buffer_of_an_earlier_call_is_a_fault(probe):
    assert on_streams(probe, "keeps_its_output", 0).passed
    (fault,) = on_streams(probe, "keeps_its_output", 0, 0).diagnostics
    assert "in call 2 lies in the output of call 1" in fault.message
    assert "first, call.input" in fault.stack[0].text


def test_work_on_the_stream_of_an_earlier_call_is_a_fault(probe):
    assert on_streams(probe, "keeps_its_thread", 0, 0).passed
    (fault,) = on_streams(probe, "keeps_its_thread", 0, 1).diagnostics
    assert "uses the stream of call 1, but call 2 is given another" in fault.message


@pytest.mark.parametrize("scene", ["events", "waits_for_the_last_stream"])
def test_each_call_has_its_stream_as_stream_0(probe, scene):
    assert on_streams(probe, scene, 0, 1, 0).passed


def test_calls_may_differ_in_their_collective(operator_cache):
    operator = build_operator(str(OPERATORS / "every_entry"), Settings())
    calls = [call_of(name, 3, stream=at % 2) for at, name in enumerate(["allgather", "broadcast", "allreduce"])]
    assert check(record_calls(operator, "mixed", calls)).passed


def test_each_spelling_is_an_entry_and_a_scatter_may_get_no_input(probe):
    operator = replace(probe, functions={"HcclScatter": "plain", "HcclScatterCustom": "custom"})
    assert entries_of(operator, "scatter") == ["HcclScatter", "HcclScatterCustom"]
    with pytest.raises(InputError, match="no entry HcclReduce; it serves scatter"):
        entries_of(operator, "reduce")
    call = call_of("scatter", 2, entry=1, null_input=True)
    memory = Memory([Collective(call.params, 2)])
    (root,), (other,) = (invocations(operator, call, 0, rank, memory) for rank in range(2))
    assert (root.symbol, root.arguments[0], other.arguments[0]) == ("custom", memory.address(0, "input"), 0)
