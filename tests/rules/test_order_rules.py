"""Late reads, RDMA writes in flight, counters, and races with different causes."""

import pytest

from tests.support import verdict
from tests.traces import trace_text

PAIR = {"collective": "sendrecv", "ranks": 2, "count": 8, "dtype": "int8", "pairs": [[0, 1]]}


def levels(case):
    return [(it["code"], it["severity"]) for it in case["diagnostics"]]


def test_a_late_read_and_an_early_one_are_errors(checked):
    late = trace_text("0 post 1 go\n1 wait 0 go; read 0 input[0,8] output[0,8]", **PAIR)
    early = trace_text("0 wait 1 done\n1 read 0 input[0,8] output[0,8]; post 0 done", **PAIR)
    assert levels(*checked(late)) == [("outside-call", "error")]
    assert levels(*checked(early)) == [("outside-call", "error")]


REFILLED = """
0 copy input[0,4] ccl[0,4]; write 1 ccl[0,4] ccl[0,4] link=rdma; copy input[4,4] ccl[{at},4]; \
write 1 ccl[{at},4] ccl[4,4] link=rdma; post 1 data link={link}
1 wait 0 data; copy ccl[0,8] output[0,8]
"""


@pytest.mark.parametrize(
    ("at", "link", "keys", "codes"),
    [
        (0, "rdma", {}, {"in-flight"}),
        (4, "rdma", {}, set()),
        (4, "sdma", {}, {"in-flight"}),
        (0, "rdma", {"fenced": "true"}, set()),
    ],
)
def test_an_rdma_write_ends_only_before_a_later_post_in_its_queue(checked, at, link, keys, codes):
    case = checked(trace_text(REFILLED.format(at=at, link=link), **PAIR, **keys))
    assert verdict(*case) == ("failed" if codes else "passed", codes)


def test_streams_that_take_turns_share_the_queue_for_a_peer(checked):
    streams = """
    0:0 copy input[0,8] ccl[0,8]; post go; wait done; post 1 data link=rdma
    0:1 wait go; write 1 ccl[0,8] ccl[0,8] link=rdma; post done
    1 wait 0 data; copy ccl[0,8] output[0,8]
    """
    assert verdict(*checked(trace_text(streams, **PAIR))) == ("passed", set())


def test_a_plain_race_is_not_told_again_as_in_flight(checked):
    streams = "0 copy input[0,8] ccl[0,8]; write 1 ccl[0,8] ccl[0,8] link=rdma\n1 copy ccl[0,8] output[0,8]"
    assert verdict(*checked(trace_text(streams, **PAIR))) == ("failed", {"race"})


COUNTED = """
0 write 1 input[0,4] ccl[0,4]; post 1 full; write 1 input[4,4] ccl[4,4]; post 1 full
1 wait 0 full; copy ccl[0,4] output[0,4]; wait 0 full; copy ccl[4,4] output[4,4]
"""


def test_a_counter_may_be_posted_ahead(checked, hccl):
    assert verdict(*checked(trace_text(COUNTED, **PAIR))) == ("failed", {"notify-reuse"})
    text = trace_text(COUNTED, **PAIR, counters="[full]")
    assert verdict(*checked(text)) == ("passed", set())
    assert hccl("simulate", "-", "--schedules", 30, stdin=text).exit_code == 0
    assert verdict(*checked(hccl("convert", "-", stdin=text).stdout)) == ("passed", set())


def test_a_counter_with_two_posting_streams_is_not_exempt(checked):
    streams = "0:0 post a; post b; wait done; wait done\n0:1 wait a; post done\n0:2 wait b; post done"
    text = trace_text(streams, collective="allgather", count=0, counters="[done]")
    assert verdict(*checked(text)) == ("failed", {"notify-reuse"})


def test_one_task_in_races_on_two_buffers_gives_two_faults(checked):
    streams = """
    0:0 post go; copy ccl[0,8] output[0,8]; wait done
    0:1 wait go; copy input[0,8] ccl[0,8]; copy output[0,8] spare[0,8]; post done
    """
    (case,) = checked(trace_text(streams, collective="allgather", count=8, dtype="int8"))
    assert sorted(it["buffer"] for it in case["diagnostics"]) == ["ccl", "output"]


def test_a_read_too_early_and_a_read_too_late_are_two_faults(checked):
    streams = """
    0 copy input[0,4] ccl[0,4]; post 1 a; copy input[4,4] ccl[0,4]; wait 1 b; copy input[4,4] ccl[8,4]
    1 wait 0 a; read 0 ccl[0,4] output[0,4]; post 0 b; read 0 ccl[8,4] output[4,4]
    """
    (case,) = checked(trace_text(streams, **PAIR))
    assert sorted((it["code"], it["offset"]) for it in case["diagnostics"]) == [("race", 0), ("race", 8)]
