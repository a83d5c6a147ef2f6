"""What the end of a test, and guessed parameters, mean for the verdict."""

import shlex

import pytest

from hcclcheck import build_trace
from hcclcheck.generate.catalog import algorithms
from hcclcheck.model.task import Op
from tests.readers.logs.dialects import RING_FLAGS, ring_log
from tests.support import log_text, verdict, without_tasks

INCOMPLETE = ("inconclusive", {"incomplete-trace"})
UNCONFIRMED = ("inconclusive", {"unknown-collective"})
ENDINGS = {
    "failed": "st.cc:41: Failure\nwhat went wrong\n[  FAILED  ] AllReduce.ring_3 (3 ms)\n",
    "crashed": "what went wrong\nSegmentation fault (core dumped)\n",
}


def dump(log):
    """Without the lines of googletest."""
    return "".join(log.splitlines(keepends=True)[1:-1])


def ended(log, ending, with_run_line=True):
    return (log.splitlines(keepends=True)[0] if with_run_line else "") + dump(log) + ending


def notes(case):
    return [note for diagnostic in case["diagnostics"] for note in diagnostic["notes"]]


@pytest.mark.parametrize("with_run_line", [True, False])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_test_that_went_wrong_never_passes(one_case, ending, with_run_line):
    case = one_case(ended(ring_log(), ENDINGS[ending], with_run_line), *RING_FLAGS)
    assert verdict(case) == INCOMPLETE
    assert "it printed: what went wrong" in notes(case)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_fault_in_its_whole_dump_fails_the_case(one_case, ending):
    trace = build_trace("ring", "allreduce", ranks=3, count=6)
    broken = without_tasks(trace, lambda stream, task: stream.rank == 1 and task.dst.buffer == "output")
    assert verdict(one_case(ended(log_text(broken), ENDINGS[ending]), *RING_FLAGS)) == ("failed", {"missing-data"})


def test_a_crash_between_two_ranks_is_no_deadlock(one_case):
    text = ring_log().partition("rankId is : 2")[0] + ENDINGS["crashed"]
    assert verdict(one_case(text, *RING_FLAGS)) == INCOMPLETE


def test_every_dump_of_a_failed_test_is_in_doubt(checked):
    second = dump(log_text(build_trace("ring", "allreduce", ranks=3, count=9)))
    assert list(map(verdict, checked(ended(ring_log(), second + ENDINGS["failed"])))) == [INCOMPLETE] * 2


def test_a_repeated_dump_does_not_hide_a_failure_with_no_run_line(checked):
    cases = checked(dump(ring_log()) * 2 + ENDINGS["failed"], *RING_FLAGS)
    assert [case["status"] for case in cases] == ["passed", "inconclusive"]


@pytest.mark.parametrize(
    "ending", ["[ERROR] it differs\n[       OK ] AllReduce.ring_3\n", "[  SKIPPED ] AllReduce.ring_3\n"]
)
def test_only_a_clean_ok_confirms_guesses(one_case, ending):
    assert verdict(one_case(ended(ring_log(), ending))) == UNCONFIRMED
    assert one_case(ended(ring_log(), ending), *RING_FLAGS)["status"] == "passed"


def test_an_error_far_ahead_of_the_dump_counts(one_case):
    run_line, rest = ring_log().split("\n", 1)
    assert verdict(one_case(f"{run_line}\n[ERROR] it differs\n" + "noise\n" * 100_000 + rest)) == UNCONFIRMED


def test_a_number_of_ranks_that_is_only_counted_is_a_guess(one_case):
    flags = ("--collective", "allreduce", "--count", 6, "--dtype", "fp32", "--reduce", "sum")
    assert verdict(one_case(dump(ring_log()), *flags)) == UNCONFIRMED


@pytest.mark.parametrize("collective", algorithms())
def test_the_flags_of_the_note_settle_the_case(one_case, collective):
    log = log_text(build_trace(algorithms()[collective][0], collective, ranks=3, count=6))
    text = log.replace("[       OK ]", "[  SKIPPED ]")
    (flags,) = (note.partition("add: ")[2] for note in notes(one_case(text)) if "add: " in note)
    assert verdict(one_case(text, *shlex.split(flags), "--no-infer")) == ("passed", set())


@pytest.mark.parametrize("collective", algorithms())
def test_a_generated_log_states_its_parameters(hccl, one_case, collective):
    log = hccl("gen", collective, "--ranks", 3, "--count", 6, "--format", "hccl-log").stdout
    case = one_case(log.replace("[       OK ]", "[  SKIPPED ]"), "--no-infer")
    assert (case["collective"], verdict(case)) == (collective, ("passed", set()))


def test_a_flag_wins_over_the_stated_parameters(hccl, one_case):
    log = hccl("gen", "allgather", "--ranks", 2, "--count", 6, "--format", "hccl-log").stdout
    assert one_case(log, "--count", 7)["status"] == "failed"


def exchange(rank):
    """One half is reduced by a read, and the other by a write."""
    peer, (first, second) = 1 - rank.id, rank.input.split(2)
    shared, landing = rank.ccl.slots(2, first.size)
    rank.main.copy(rank.input, rank.ccl.at(0, rank.input.size))
    rank.main.copy(first, rank.output.split(2)[0])
    with rank.main.handshake(lend_to=peer, borrow_from=peer):
        rank.main.read_reduce(peer, shared, rank.output.split(2)[0])
        rank.main.write_reduce(peer, second, landing)
    rank.main.copy(landing, rank.output.split(2)[1])


def misprinted(trace):
    return log_text(trace).replace("[ReadReduce]", "[WriteReduce]")


@pytest.mark.parametrize("algorithm", ["ring", exchange])
def test_a_misprinted_read_reduce_is_no_failure(one_case, algorithm):
    case = one_case(misprinted(build_trace(algorithm, "allreduce", ranks=2, count=4)))
    assert verdict(case) == INCOMPLETE
    assert "read-reduce" in case["diagnostics"][0]["message"]


def test_a_call_that_is_wrong_in_both_readings_fails(one_case):
    trace = build_trace(exchange, "allreduce", ranks=2, count=4)
    broken = without_tasks(trace, lambda stream, task: stream.rank == 0 and task.op is Op.WRITE_REDUCE)
    assert one_case(misprinted(broken))["status"] == "failed"


def test_a_log_that_names_a_read_reduce_is_read_as_it_is(one_case):
    text = log_text(build_trace("ring", "allreduce", ranks=2, count=4)).replace("[ReadReduce]", "[WriteReduce]", 1)
    assert one_case(text)["status"] == "failed"


@pytest.mark.parametrize(
    "text",
    [
        ring_log(),
        dump(ring_log()),
        *(ended(ring_log(), ending) for ending in ENDINGS.values()),
        misprinted(build_trace("ring", "allreduce", ranks=2, count=4)),
    ],
    ids=["ok", "no-verdict", *ENDINGS, "misprinted"],
)
@pytest.mark.parametrize("flags", [(), ("--collective", "allreduce", "--dtype", "fp32", "--reduce", "sum")])
def test_convert_keeps_the_verdict(hccl, one_case, text, flags):
    converted = hccl("convert", "-", *flags, stdin=text).stdout
    assert verdict(one_case(converted)) == verdict(one_case(text, *flags))
