"""Exit 0 means that no test and no task of a log was lost."""

import gzip
import json
import zlib

import pytest

from hcclcheck import build_trace, check, load
from hcclcheck.base.errors import InputError
from tests.readers.foreign.xml_files import swap
from tests.readers.logs.dialects import hcomm_allreduce, ring_log
from tests.support import cases_of, log_text, rule_example

NOISE = "[INFO] a line of other output\n"


def announce(tests):
    return f"[==========] Running {tests} tests from 1 test suite.\n"


def without_dump(name, closing="  FAILED  "):
    return f"[ RUN      ] {name}\n{NOISE}" + f"[{closing}] {name} (1 ms)\n" * bool(closing)


@pytest.fixture
def statuses(hccl):
    def run(text, *flags):
        outcome = hccl("run", "-", "--format", "json", *flags, stdin=text)
        return {case["name"]: case["status"] for case in cases_of(outcome) if case["status"] != "passed"}

    return run


@pytest.mark.parametrize("closing", ["  FAILED  ", ""])
@pytest.mark.parametrize("noise", [0, 20_000])
def test_a_test_that_failed_or_died_before_its_dump_is_inconclusive(statuses, closing, noise):
    text = without_dump("A.first", closing) + NOISE * noise + ring_log() + without_dump("A.last", closing)
    assert statuses(text) == {"A.first": "inconclusive", "A.last": "inconclusive"}


def test_other_tests_with_no_dump_and_the_closing_list_are_no_cases(checked):
    text = without_dump("A.a", "       OK ") + without_dump("A.b", "  SKIPPED ") + ring_log()
    text += without_dump("A.c", "  FAILED  ") + "[  FAILED  ] 1 test, listed below:\n[  FAILED  ] A.c\n"
    assert [case["name"] for case in checked(text)] == ["AllReduce.ring_3", "A.c"]


def test_each_run_that_starts_too_few_tests_has_a_lost_rest(statuses):
    text = announce(2) + ring_log() + announce(1) + ring_log() + announce(3) + ring_log()
    assert list(statuses(text)) == ["rest of stdin", "rest of stdin#2"]


@pytest.mark.parametrize(
    ("name_filter", "lost"), [("AllReduce.*", True), ("A.b", True), ("AllReduce.ring_3", False), ("*-rest*", False)]
)
def test_the_rest_is_selected_if_it_may_hold_a_wanted_case(statuses, name_filter, lost):
    assert bool(statuses(announce(2) + ring_log(), "--filter", name_filter)) == lost


@pytest.mark.parametrize(
    ("first", "second"),
    [(ring_log(), swap()), (swap(), ring_log()), (ring_log(), rule_example("race")), (swap(), hcomm_allreduce())],
    ids=["log-xml", "xml-log", "log-yaml", "xml-hcomm"],
)
def test_a_second_format_is_refused(hccl, first, second):
    outcome = hccl("run", "-", "--format", "json", stdin=f"{first}\n{second}")
    assert outcome.exit_code == 2
    assert "another format" in json.loads(outcome.stdout)["errors"][0]["message"]


def passes(path):
    try:
        return all(check(trace).passed for trace in load(path))
    except InputError:
        return False


def several_tests(last):
    first = log_text(build_trace("ring", "allgather", ranks=2, count=2))
    return announce(3) + first + without_dump("A.other", "       OK ") + last


LAST_TESTS = {
    "hccl": log_text(build_trace("mesh", "broadcast", ranks=2, count=2)),
    "hcomm": hcomm_allreduce(),
}


@pytest.mark.parametrize("dialect", LAST_TESTS)
def test_a_log_cut_at_any_byte_passes_only_with_its_closing_line(tmp_path, dialect):
    text, path = several_tests(LAST_TESTS[dialect]), tmp_path / "cut.log"
    closed = text.rindex("[       OK ]") + len("[       OK ]")
    for size in range(len(text) + 1):
        path.write_text(text[:size])
        assert passes(path) == (size >= closed), text[:size][-200:]


def test_a_gzipped_log_cut_at_any_byte_never_passes(tmp_path):
    data, path = gzip.compress(several_tests(LAST_TESTS["hccl"]).encode()), tmp_path / "cut.log.gz"
    for size in range(len(data) + 1):
        path.write_bytes(data[:size])
        assert passes(path) == (size == len(data))


def test_the_rest_of_a_gzip_stream_is_lost_between_two_tests_too(tmp_path):
    packer = zlib.compressobj(wbits=31)
    (tmp_path / "st.log.gz").write_bytes(packer.compress(ring_log().encode()) + packer.flush(zlib.Z_FULL_FLUSH))
    results = [check(trace) for trace in load(tmp_path / "st.log.gz")]
    assert [(it.name, it.status) for it in results] == [("AllReduce.ring_3", "passed"), ("rest of st", "inconclusive")]
