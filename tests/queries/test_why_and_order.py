import json
from itertools import pairwise, product

from hcclcheck import build_trace
from tests.naive.graph import Run, unroll
from tests.naive.spec import Spec
from tests.support import TRACES, rule_example, yaml_text

PATH = TRACES / "correct" / "05_reducescatter_scratch.yaml"


def answer(hccl, *command, stdin=None):
    return json.loads(hccl(*command, "--format", "json", stdin=stdin).stdout)


def test_why_leads_back_to_every_input(hccl):
    found = answer(hccl, "why", PATH, "--rank", 1, "--offset", 0)
    assert sorted(node["source"] for node in found["nodes"] if node["source"]) == [[0, 40], [1, 40]]
    assert {node["task"]["line"] for node in found["nodes"] if node["task"]} == {30, 28, 17}


def test_why_tells_what_overwrote_what(hccl):
    found = answer(hccl, "why", "-", "--rank", 1, "--buffer", "ccl", stdin=rule_example("race", "good"))
    assert [write["result"] for write in found["writes"]] == ["input[0x0,0x10) of rank 0", "input[0x10,0x20) of rank 0"]
    assert [bool(write["overwrites"]) for write in found["writes"]] == [False, True]


def test_why_says_when_nothing_wrote_the_bytes(hccl):
    text = hccl("why", "-", "--rank", 0, "--offset", 12, stdin=rule_example("missing-data")).stdout
    assert "undefined" in text
    assert "input[0x4,0x8) of rank 1" in text


def test_order_gives_the_chain_in_the_order_of_time(hccl):
    for tasks, order in ((("1:0:2", "0:0:6"), "before"), (("0:0:6", "1:0:2"), "after")):
        found = answer(hccl, "order", PATH, *tasks)
        assert (found["order"], [task["line"] for task in found["chain"]]) == (order, [26, 27, 20, 21])
    assert answer(hccl, "order", PATH, "0:0:6", "1:0:6").items() >= {"order": "concurrent", "chain": []}.items()


def test_order_reaches_into_the_next_call(hccl):
    assert answer(hccl, "order", PATH, "0:0:6", "1:0:2@2")["order"] == "before"


def test_order_agrees_with_full_reachability(hccl):
    trace = build_trace("mesh", "allgather", ranks=3, count=1)
    nodes, text = unroll(trace, Spec(trace), 1), yaml_text(trace)
    run = Run(nodes)
    places = [f"{stream.rank}:{stream.id}:{index}" for stream in trace.streams for index in range(len(stream.tasks))]
    for one, other in product(nodes[::9], nodes[1::9]):
        found = answer(hccl, "order", "-", places[one.number], places[other.number], stdin=text)
        due = "before" if run.before(one, other) else "after" if run.before(other, one) else "concurrent"
        assert found["order"] == due
        for earlier, later in pairwise(found["chain"]):
            same_stream = (earlier["rank"], earlier["stream"]) == (later["rank"], later["stream"])
            assert same_stream or (earlier["text"][:4], later["text"][:4]) == ("post", "wait")


def test_why_names_a_write_that_never_runs(hccl):
    text = """{collective: allgather, ranks: 1, count: 1, streams: [{rank: 0, tasks: [
        {op: wait, notify: never},
        {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}]}]}"""
    assert "line 3 would write these bytes, but never runs" in hccl("why", "-", "--rank", 0, stdin=text).stdout
