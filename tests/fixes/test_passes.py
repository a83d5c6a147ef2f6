"""Each pass repairs one wrong line of an algorithm, on all ranks and in all rounds, and adds no needless task."""

import pytest

from hcclcheck import build_trace, check, load
from tests.naive.model import judge
from tests.support import log_text, yaml_text
from tests.traces import trace_text

RANKS, BLOCK, CHUNK = 3, 40, 16


def push_allgather(bug=None):
    """In three rounds, each rank writes a chunk into its slot on each peer, which copies it out."""

    def algorithm(rank):
        peers = [peer for peer in range(RANKS) if peer != rank.id]
        for offset in range(0, BLOCK, CHUNK):
            size = min(CHUNK, BLOCK - offset)
            chunk = rank.input.at(0 if bug == "source stands still" else offset, size)
            with rank.main.fork(len(peers)) as sides:
                for side, peer in zip(sides, peers, strict=True):
                    side.post("ready", peer)
                    side.wait("ready", peer)
                    if bug != "no write":
                        side.write(peer, chunk, rank.ccl.at(rank.id * CHUNK, size))
                    if bug == "wait before post":
                        side.wait("data", peer)
                    if bug != "no post":
                        side.post("date" if bug == "wrong notify" else "data", peer)
                    if bug not in ("no wait", "wait before post"):
                        side.wait("data", peer)
                    place = peer * BLOCK + (0 if bug == "destination stands still" else offset)
                    side.copy(rank.ccl.at(peer * CHUNK, size), rank.output.at(place, size))
            rank.main.copy(chunk, rank.output.at(rank.id * BLOCK + offset, size))

    return build_trace(algorithm, "allgather", ranks=RANKS, count=BLOCK // 4)


def fixed(hccl, tmp_path, text):
    hccl("convert", "-", "--fix", "-o", tmp_path / "fixed.yaml", stdin=text)
    return load(tmp_path / "fixed.yaml")[0]


def diagnostics_of(checked, streams, *flags, **keys):
    return checked(trace_text(streams, dtype="int8", **keys), *flags)[0]["diagnostics"]


@pytest.mark.parametrize(
    "bug",
    [
        "no post",
        "no wait",
        "wrong notify",
        "wait before post",
        "no write",
        "source stands still",
        "destination stands still",
    ],
)
def test_one_wrong_line_is_repaired(hccl, tmp_path, bug):
    trace = fixed(hccl, tmp_path, yaml_text(push_allgather(bug)))
    assert (judge(trace, 2).status, trace.task_count) == ("passed", push_allgather().task_count)


def test_a_fixed_log_loses_the_failure_of_its_test(hccl, tmp_path):
    text = log_text(push_allgather("no wait")).replace("[       OK ]", "[  FAILED  ]")
    (tmp_path / "st.log").write_text(text)
    assert load(tmp_path / "st.log")[0].doubts
    assert not fixed(hccl, tmp_path, text).doubts


def test_no_wait_is_removed_to_end_a_hang(checked):
    (hang,) = diagnostics_of(checked, "0 copy input[0,8] output[0,8]; wait a", collective="allreduce", ranks=1, count=8)
    assert (hang["code"], hang["help"]) == ("deadlock", None)


def test_no_reduce_is_dropped_while_the_result_stays_wrong(checked):
    streams = "0 copy input[0,8] output[0,8]; reduce ccl[0,8] output[0,8]"
    diagnostics = diagnostics_of(checked, streams, collective="allreduce", ranks=2, count=8)
    assert {diagnostic["help"] for diagnostic in diagnostics} == {None}


def test_a_move_that_lies_wholly_past_the_end_is_not_0_bytes_too_long(checked):
    streams = "0 copy input[0,8] output[0,8]; copy input[0,8] small[8,8]"
    (error,) = diagnostics_of(checked, streams, collective="allreduce", ranks=1, count=8, buffers="{small: 4}")
    assert error["message"] == "this copy is one too many"


def swap(rank):
    main, peer = rank.main, 1 - rank.id
    main.copy(rank.input, rank.output_blocks[rank.id])
    main.write(peer, rank.input, rank.ccl.at(0, 4))
    main.post("landed", peer)
    main.wait("landed", peer)
    main.copy(rank.ccl.at(0, 4), rank.output_blocks[peer])


def test_a_line_of_a_program_moves_on_all_ranks_or_on_none():
    # Waiting first would help on one rank, and hang on both.
    cause, _ = check(build_trace(swap, "allgather", ranks=2, count=1), repeat=2).diagnostics
    assert cause.edits
    assert all(edit.startswith("on a new notify") for edit in cause.edits)


def test_a_race_is_no_effect_of_a_reused_notify_that_does_not_cause_it():
    race, reuse = check(build_trace(swap, "allgather", ranks=2, count=1), repeat=2).diagnostics
    assert [(race.code, race.effect_of), (reuse.code, reuse.effect_of)] == [("race", None), ("notify-reuse", 0)]


def test_only_a_fault_between_calls_is_said_to_need_them():
    def needs_calls(trace):
        return [any("back-to-back" in note for note in fault.notes) for fault in check(trace, repeat=2).diagnostics]

    assert needs_calls(build_trace(swap, "allgather", ranks=2, count=1)) == [True, True]
    assert needs_calls(push_allgather("no post")) == [False]
