"""A file gives the same result however it was captured and saved."""

import gzip

import pytest

from tests.readers.foreign.samples import SAMPLES
from tests.readers.foreign.verdicts import PASSED, verdict


def each_line(before="", after=""):
    return lambda text: "".join(f"{before}{line}{after}\n" for line in text.splitlines())


FORMS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CRLF twice": lambda text: text.replace("\n", "\r\r\n"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "GBK around it": lambda text: "开始检查\n".encode("gbk") + text.encode() + "完成\n".encode("gbk"),
    "stray bytes": lambda text: text.encode().replace(b"\n", b"\n\xff\xfe\x00\n"),
    "colour": each_line("\x1b[1;32m", "\x1b[0m\x1b[K"),
    "colour inside": lambda text: text.replace("=", "\x1b[0m="),
    "ctest": each_line("1: "),
    "timestamps": each_line("2026-01-02T03:04:05.6789012Z "),
    "both prefixes": each_line("[2026-01-02 03:04:05] job 7 | 12: "),
    "trailing blanks": each_line(after=" \t"),
    "other output": each_line(after="\n[info][PID:9][TID:9][proxy.cc][Run] 通信域 ready, name: x"),
    "no last line end": str.rstrip,
    "megabytes before it": lambda text: "compiling some_file.cc with many flags\n" * 30_000 + text,
    "settings before it": lambda text: "name: nightly\nranks: 2\n" + text,
    "inside a test": lambda text: f"[ RUN      ] Suite.name\n{text}[       OK ] Suite.name (1 ms)\n",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_the_result_is_that_of_the_clean_file(judge, sample, form):
    text, params = SAMPLES[sample]
    result = judge(FORMS[form](text), **params)
    assert (*verdict(result), result.tasks) == (*PASSED, judge(text, **params).tasks)


@pytest.mark.parametrize("sample", SAMPLES)
def test_lines_are_counted_from_the_start_of_the_file(judge, sample):
    text, params = SAMPLES[sample]
    assert judge(FORMS["megabytes before it"](text), **params).line == judge(text, **params).line + 30_000


@pytest.mark.parametrize("sample", ["log", "xml"])
def test_standard_input(hccl, sample):
    assert hccl("run", "-", stdin=SAMPLES[sample][0]).exit_code == 0


def test_a_name_in_chinese(hccl, save):
    assert hccl("run", "--list", save(SAMPLES["log"][0], "全收集.vm.log")).stdout == "全收集\n"
