"""The C++ and the Python on the page."""

import json
import os
import re
import shutil
from dataclasses import replace

import pytest

from hcclcheck import build_trace
from hcclcheck.cases.checking import check_calls
from hcclcheck.model.result import Location, SourceFix, SourceHunk
from hcclcheck.rules.options import Options
from tests.support import ROOT, need_compiler, rule_example
from tests.view.actions import drawn_texts, press, write_page

KERNEL = "op/op_kernel_aicpu/kernel.cc"
JOIN, ADD = "    CHECK(Join(res));\n", "    CHECK(AddSlots(call, res, chunk));\n"
SECRET = "int Send() {\n    return SECRET;\n}\ndef Send(): SECRET\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def late_join(project):
    """The example operator, which now adds before it joins. Returns the line of the join."""
    need_compiler()
    shutil.copytree(ROOT / "examples/my_allreduce", "op")
    text = (project / KERNEL).read_text().replace(JOIN + ADD, ADD + JOIN)
    (project / KERNEL).write_text(text)
    return text.splitlines(keepends=True).index(JOIN) + 1


def current_line(page):
    row = page.locator("#code [aria-current=true]")
    return int(row.locator(".number").inner_text()), row.locator("code").inner_text().strip()


def citing(frame):
    return rule_example("race").replace("notify: first}", f"notify: first, source: [{json.dumps(frame)}]}}")


def test_a_trace_file_shows_the_line_of_the_text_report_and_its_fix_in_cpp(opened, hccl, project, late_join):
    hccl("gen", "allreduce", "--algorithm", "op", "--ranks", 2, "-o", "call.yaml")
    report = hccl("run", "call.yaml").stdout
    page = opened(project / "call.yaml")
    assert re.search(rf"\(move this\)\n.* < line {late_join} RunChunk", report)
    assert current_line(page) == (late_join, JOIN.strip())
    assert page.inner_text(".card .task").startswith(f"1cause kernel.cc:{late_join}: rank 0 ")
    assert page.inner_text(".card .help") == f"help: move line {late_join} before line {late_join - 1}"
    assert page.inner_text(".card .removed").split() == [str(late_join), "-", JOIN.strip()]

    page.locator(".card .task").nth(2).click()
    line, text = current_line(page)
    assert text.startswith("CHECK(HcommReadOnThread(")
    page.click("#stack button:has-text('AllReduceKernel')")
    assert current_line(page)[1].startswith("CHECK(RunChunk(")
    page.click("#code .issuing:has-text('HcommReadOnThread')")
    assert page.inner_text("#matches") == "1 of 2"
    assert page.inner_text("#detail").startswith(f"kernel.cc:{line}: rank 0 ")


def test_suspects_and_a_fix_of_the_source_take_the_place_of_the_fix_of_tasks(page, report, late_join):
    checked = check_calls([build_trace("op", "allreduce", ranks=2)], Options())
    hunk = SourceHunk(KERNEL, late_join - 1, old=(ADD.rstrip(),), new=("    if (a<b) {", "        Wait();", "    }"))
    first, *others = checked.result.diagnostics
    first = replace(first, suspects=(Location("op/include/common.h", 20),), source_fix=SourceFix((hunk,), cases=12))
    write_page(report, checked._replace(result=replace(checked.result, diagnostics=(first, *others))))
    page.goto(report.as_uri())
    assert page.inner_text(".card .help").endswith("checked on 12 cases")
    assert page.locator(".removed span:last-child").all_text_contents() == [ADD.strip()]
    assert page.locator(".added span:last-child").all_text_contents() == ["if (a<b) {", "    Wait();", "}"]
    page.click(".card .suspect button")
    with open("op/include/common.h") as header:
        assert current_line(page) == (20, header.readlines()[19].strip())
    assert page.locator("#code .suspect").count() == 1


def test_threads_go_by_their_names_in_consecutive_calls(page, report, late_join):
    write_page(report, check_calls([build_trace("op", "allreduce", ranks=2)] * 2, Options()))
    page.goto(report.as_uri())
    assert {"▾ rank 0 stream 0", "▾ rank 0 thread 0", "▾ rank 0 thread 1"} <= set(drawn_texts(page))
    for query, place in [
        ("0:1:3@2", "call 2 rank 0 thread 1 #3"),
        ("call 1 rank 1 thread 0 #2", "call 1 rank 1 thread 0 #2"),
        ("call 1 rank 1 stream 0 #1", "call 1 rank 1 stream 0 #1"),
    ]:
        page.fill("#search", query)
        assert page.evaluate("state.matches.map(task => tasks.place(task))") == [place]


def test_python_is_shown_as_text_and_only_around_the_cited_lines(opened, hccl, project):
    line = "rank.main.copy(rank.input, rank.output)  # </script><img src=x> 拷贝"
    (project / "mine.py").write_text("FAR_AWAY = 1\n" + "\n" * 9 + f"def gather(rank):\n    {line}\n", encoding="utf-8")
    hccl("gen", "allgather", "--algorithm", "mine.py:gather", "--ranks", 1, "-o", "call.yaml")
    page = opened(project / "call.yaml")
    press(page, "End")
    assert current_line(page) == (12, line)
    assert "FAR_AWAY" not in page.content()
    assert page.locator("img").count() == 0


def test_a_source_file_that_is_newer_than_the_trace_says_so(opened, project):
    (project / "call.yaml").write_text(citing("send.cc:2 Send"))
    (project / "send.cc").write_text(SECRET)
    os.utime(project / "call.yaml", (0, 0))
    assert "newer than the trace" in opened(project / "call.yaml").inner_text("#source-note")


@pytest.mark.parametrize(
    ("frame", "is_shown"),
    [
        ("send.cc:2 Send", True),
        ("{project}/send.cc:2 Send", True),
        ("send.py:4 Send", True),
        ("send.py:2 Send", False),
        ("send.cc:2 Other", False),
        ("send.cc:2", False),
        ("send.cc:99 Send", False),
        ("send.txt:2 Send", False),
        (".hidden/send.cc:2 Send", False),
        ("../outside.cc:2 Send", False),
        ("{project}/../outside.cc:2 Send", False),
        ("link_out.cc:2 Send", False),
        ("link_to_text.cc:2 Send", False),
        ("loop.cc:2 Send", False),
        ("pipe.cc:2 Send", False),
        ("x" * 300 + ".cc:2 Send", False),
    ],
)
def test_a_trace_file_can_name_only_source_files_of_the_project(hccl, project, frame, is_shown):
    (project / ".hidden").mkdir()
    for name in ("send.cc", "send.py", "send.txt", ".hidden/send.cc", "../outside.cc"):
        (project / name).write_text(SECRET)
    for link, target in (("link_out.cc", "../outside.cc"), ("link_to_text.cc", "send.txt"), ("loop.cc", "loop.cc")):
        (project / link).symlink_to(target)
    os.mkfifo(project / "pipe.cc")
    outcome = hccl("view", "-", "-o", "-", stdin=citing(frame.format(project=project)))
    assert (outcome.exit_code, "SECRET" in outcome.stdout) == (0, is_shown)


def test_the_home_folder_is_no_project(hccl, project, monkeypatch):
    (project / "send.cc").write_text(SECRET)
    monkeypatch.setenv("HOME", str(project))
    outcome = hccl("view", "-", "-o", "-", stdin=citing("send.cc:2 Send"))
    assert (outcome.exit_code, "SECRET" in outcome.stdout) == (0, False)
