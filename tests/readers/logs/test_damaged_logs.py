"""Logs as they really arrive."""

import codecs
import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclcheck import InputError, build_trace, check, load
from tests.readers.logs.dialects import hcomm_allreduce, ring_log
from tests.support import log_text, verdict

LOGS = {"hccl": ring_log(), "hcomm": hcomm_allreduce()}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines()).encode()


SAVED_AS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "powershell": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "colour": each_line(lambda line: f"\x1b[0;32m{line[:13]}\x1b[m{line[13:]}"),
    "ctest": each_line(lambda line: f"1: {line}"),
    "timestamps": each_line(lambda line: f"2026-03-01T08:15:02.1234567Z {line}"),
    "host name": each_line(lambda line: f"08:15:02 [build-node-7] {line}"),
    "like a heading": each_line(lambda line: f"{line}\n[INFO] ready, local rank id is 0"),
    "trimmed": each_line(str.rstrip),
    "other output": each_line(lambda line: f"{line}\n[INFO] 通信域 ready, rankSize[3]"),
    "stray bytes": lambda text: text.encode().replace(b"=\n", b"=\n\xff\xfe\xb5 s\n"),
}


@pytest.mark.parametrize("dialect", LOGS)
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_log_gives_the_clean_result_however_it_was_saved(checked, dialect, way):
    assert checked(SAVED_AS[way](LOGS[dialect])) == checked(LOGS[dialect])


def test_a_name_may_be_chinese(checked):
    assert checked(ring_log().replace("ring_3", "环形算法"))[0]["name"] == "AllReduce.环形算法"


def test_output_that_breaks_into_a_task_line_is_no_fault(checked):
    (case,) = checked(ring_log().replace("localSlice=", "local[INFO] timer\nSlice=", 1))
    assert verdict(case) == ("inconclusive", {"incomplete-trace"})


CUT_LOGS = {
    "ring": (log_text(build_trace("ring", "allreduce", ranks=2, count=4)), "allreduce", 2),
    "streams": (log_text(build_trace("star", "gather", ranks=3, count=4)), "gather", 3),
    "hcomm": (hcomm_allreduce(), "allreduce", 2),
}


@pytest.mark.parametrize("name", CUT_LOGS)
def test_a_correct_log_cut_at_any_byte_never_fails_and_passes_only_if_whole(tmp_path, name):
    text, collective, ranks = CUT_LOGS[name]
    params = {"collective": collective, "ranks": ranks, "count": 4, "dtype": "fp32", "reduce": "sum", "root": 0}
    last_task_ends = text.rindex("]\n", 0, text.index("[       OK ]")) + 1
    first_rank = re.search(r"rank(Id| id) is.*\n", text).end()
    path, statuses = tmp_path / "cut.log", set()
    for end in range(text.index("\n") + 1, len(text) + 1):
        path.write_text(text[:end])
        try:
            (trace,) = load(path, **params)
        except InputError:
            assert end < first_rank
            continue
        status = check(trace, infer=False).status
        assert status == "inconclusive" or (status == "passed" and end >= last_task_ends), end
        statuses.add(status)
    assert statuses == {"passed", "inconclusive"}


@settings(max_examples=300)
@given(st.data())
def test_a_mangled_log_gives_a_verdict_or_a_message(tmp_path_factory, data):
    text = data.draw(st.sampled_from(list(LOGS.values())))
    pieces = st.sampled_from(["", "\n", "9" * 25, "-1", "]", "\0", "rankId is : 7 \n", "[ RUN      ] ", "0x", "٣"])
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(pieces) + text[at + data.draw(st.sampled_from([0, 1, 5, 200])) :]
    path = tmp_path_factory.getbasetemp() / "mangled.log"
    path.write_text(text)
    try:
        assert {check(trace).status for trace in load(path)} <= {"passed", "failed", "inconclusive"}
    except InputError as error:
        assert str(error).startswith(str(path))


@pytest.mark.parametrize("noise", ["[INFO] timer\n", "timer"])
def test_output_that_breaks_into_the_last_task_of_an_hcomm_stream_is_no_fault(checked, noise):
    text = LOGS["hcomm"]
    start = text.index("[rankId:0, queueId:0, index:6]")
    for at in range(start + 1, text.index("remoteRank", start) - len("Wait[") + 1):
        assert verdict(checked(text[:at] + noise + text[at:])[0]) == ("inconclusive", {"incomplete-trace"}), at


def test_two_hcomm_tasks_on_one_line_are_no_fault(checked):
    (case,) = checked(LOGS["hcomm"].replace("\n[rankId:0, queueId:0, index:6]", "[rankId:0, queueId:0, index:6]"))
    assert verdict(case) == ("inconclusive", {"incomplete-trace"})


@pytest.mark.parametrize("copies", [0, 2])
def test_no_lost_or_doubled_task_line_fails_a_closed_dump(checked, copies):
    lines = LOGS["hccl"].splitlines(keepends=True)
    for at in (at for at, line in enumerate(lines) if line.startswith("rankIdx:2")):
        (case,) = checked("".join([*lines[:at], lines[at] * copies, *lines[at + 1 :]]))
        assert verdict(case) == ("inconclusive", {"incomplete-trace"}), at


def test_a_log_cut_before_its_first_task_is_no_call_of_size_0(checked):
    (case,) = checked(LOGS["hccl"].partition("threadIdx")[0])
    assert verdict(case) == ("inconclusive", {"incomplete-trace"})
