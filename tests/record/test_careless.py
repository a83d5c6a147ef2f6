"""Undefined behaviour, refusals, floods of tasks, and what a watch sees."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from hcclcheck import check
from hcclcheck.model.call import Call
from hcclcheck.readers.params_file import parse_params
from hcclcheck.record.recording import Refusal, build_operator, record_calls, watching
from hcclcheck.record.run import process
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.in_cpp import with_operator_defaults
from tests.record.conftest import OPERATORS
from tests.support import need_compiler

FOLDER = OPERATORS / "careless"
ENTRY = FOLDER / "op_host" / "entry.cc"


@pytest.fixture(scope="module")
def operator(operator_cache):
    need_compiler()
    return build_operator(str(FOLDER), Settings())


def record(operator, *counts):
    params = [parse_params({"collective": "allgather", "ranks": 1, "count": count}) for count in counts]
    return record_calls(operator, "case", [Call(with_operator_defaults(one)) for one in params])


def line_of(comment):
    return next(at for at, line in enumerate(ENTRY.read_text().splitlines(), 1) if line.endswith(f"// {comment}"))


@pytest.mark.parametrize(
    ("count", "comment", "words"),
    [
        (10, "array", "uses index 2 of an array of the type 'int [2]'"),
        (11, "last field", "uses index 2"),
        (12, "vector", "past the end of a vector"),
        (13, "heap", "writes outside a block of the heap"),
        (14, "memset", "writes outside a block of the heap"),
        (15, "pointer", "writes outside a static variable"),
        (16, "no return", "with no return"),
        (17, "shift", "shifts a number"),
        (18, "overflow", "in a multiplication"),
        (19, "freed", "has been freed"),
        (20, "unset on the heap", "never set"),
        (22, "short answer", "writes outside a local"),
    ],
)
def test_undefined_behaviour_fails_at_its_line(operator, count, comment, words):
    (crash,) = check(record(operator, count)).diagnostics
    assert (crash.code, crash.stack[0].line) == ("operator-crash", line_of(comment))
    assert words in crash.message


def test_an_open_array_at_the_end_of_a_struct_is_no_overrun(operator):
    assert check(record(operator, 21)).passed


def test_a_local_that_was_never_set_is_not_zero(operator):
    assert record(operator, 33)[0].streams[0].tasks[0].dst.offset == 0xFE % 4


def test_warnings_come_from_the_cache_too(operator):
    again = build_operator(str(FOLDER), Settings())
    assert again.warnings == operator.warnings
    places = [(warning.file, warning.line) for warning in again.warnings if "-Wreturn-type" in warning.message]
    assert places == [(str(ENTRY), line_of("no return"))]


def test_the_users_flags_win(monkeypatch):
    monkeypatch.setenv("CXXFLAGS", "-w -fno-sanitize=shift -std=c++14 -flto -fsanitize=address")
    operator = build_operator(str(FOLDER), Settings())
    assert (operator.warnings, check(record(operator, 17)).passed) == ((), True)
    assert check(record(operator, 13)).diagnostics[0].stack[0].line == line_of("heap")


def test_a_refusal_quotes_the_first_error_of_its_own_call(operator):
    with pytest.raises(Refusal) as raised:
        record(operator, 1, 30, 2)
    refusal = pickle.loads(pickle.dumps(raised.value))
    assert refusal.message == "the operator returns HCCL_E_PARA, and prints: [ERROR] a harmless one, at a count of 0"


def test_any_other_code_is_a_crash(operator):
    (crash,) = check(record(operator, 31)).diagnostics
    assert (crash.code, "gets HCCL_E_INTERNAL" in crash.message) == ("operator-crash", True)


def test_the_calls_before_a_crash_are_judged(operator):
    traces = record(replace(operator, environment=(("HALF", "1"),)), 2, 13, 2)
    assert [trace.was_stopped for trace in traces] == [False, True, True]
    assert check(traces).codes == {"missing-data", "operator-crash"}


def test_too_many_tasks_fail_only_if_they_never_end(operator, monkeypatch):
    monkeypatch.setattr(process, "LIMITS", process.LIMITS._replace(records=500))
    for counts in ([1000], [1 << 32], [1, 1000]):
        assert check(record(operator, *counts)).status == "inconclusive"
    (crash,) = check(record(operator, 32)).diagnostics
    assert (crash.code, crash.stack[-1].line) == ("operator-crash", line_of("runs away"))


def record_in_worker(operator, count):
    with suppress(Refusal):
        record(operator, count)


def test_a_watch_sees_the_lines_of_all_workers_however_their_calls_end(operator):
    with watching(operator) as watch, ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        list(pool.map(record_in_worker, [watch.operator] * 3, [1, 13, 30]))
    mistakes = {*range(line_of("array"), line_of("no mistake") + 1)} - {line_of("heap")}
    assert watch.unrun_lines() == {str(ENTRY): sorted({line_of("no return"), *mistakes, line_of("runs away")})}
    assert {line_of("heap"), line_of("gives up")} <= {line for line, ran in watch.lines()[str(ENTRY)].items() if ran}


def test_a_watch_sees_which_variables_are_read(operator):
    with watching(operator) as watch:
        record(replace(watch.operator, environment=(("HALF", "1"), ("HAL", "1"))), 2)
    assert watch.variables_read() == {"HALF"}
