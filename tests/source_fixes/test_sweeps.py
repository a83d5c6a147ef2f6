"""The search as users meet it. Each search takes some seconds, so each test checks much."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from hcclcheck.source_fixes import fixer
from hcclcheck.source_fixes.candidates import Candidates
from hcclcheck.source_fixes.trials import SECOND
from tests.support import COMMAND, ROOT, need_compiler

ONE_CASE = ("--ranks", 2, "--count", 4, "--jobs", 1)


@pytest.fixture
def short_search(monkeypatch):
    def limit(seconds):
        monkeypatch.setattr(fixer, "MOST_WORK", seconds * SECOND)
        monkeypatch.setattr(fixer, "_LEAST_WORK_FOR_A_SEARCH", seconds * SECOND)

    return limit


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def first_error(report):
    return next(case for case in report["cases"] if case["status"] == "failed")["diagnostics"][0]


def test_a_bug_in_a_lambda_of_a_class_is_one_diagnostic_and_is_fixed(broken, hccl):
    path = broken("call_.input + offset", "call_.input", styled=True)
    wrong = path.read_text()
    line = line_of(path, "call_.input")
    # The operator's settings say what its default sweep is.
    Path("op/hcclcheck.yaml").write_text("topology: [2, 3]\ncount: [5, 1500001]\nccl-size: 2MiB\n")
    outcome = hccl("sweep", "op", "--ranks", 2, "--fix", "--jobs", 1, "-o", "report.json")
    assert path.read_text() == wrong.replace("call_.input", "call_.input + offset")
    text = outcome.stdout
    assert (
        text.index("error[reduce-offset]")
        < text.index("[   FIX    ]")
        < text.index(f"  --> {path}:{line}\n  {line} - ")
    )
    assert f"[  FIXED   ] wrote {path}; with the fix, the default sweep passes (4 cases)" in text
    assert outcome.exit_code == 1
    report = json.loads(Path("report.json").read_text())
    cause, *effects = report["cases"][-1]["diagnostics"]
    assert cause["suspects"][0] == {"file": str(path), "line": line}
    assert [hunk["line"] for hunk in cause["source_fix"]["hunks"]] == [line]
    assert [effect["effect_of"] for effect in effects] == [0] * len(effects)


def test_an_edit_that_turns_the_faulty_path_off_is_no_fix(broken, hccl, monkeypatch):
    # No small edit can make this call again. To take the other branch would pass every case.
    path = broken("        CHECK(Add(offset, half, bytes - half));\n", "", styled=True)
    wrong = path.read_text().replace("CHECK(Add(offset, 0, half));", "CHECK(Add(offset, 64, half / 3));")
    wrong = wrong.replace("bytes > SMALL_BYTES", "bytes > SMALL_BYTES && offset != 1")
    path.write_text(wrong)
    # Only edits of that condition are tried, which keeps the test quick.
    ranked, line = Candidates.ranked, line_of(path, "offset != 1")
    monkeypatch.setattr(
        Candidates, "ranked", lambda self: [edit for edit in ranked(self) if edit.site.line == line][:9]
    )
    report = json.loads(hccl("sweep", "op", "--ranks", 2, "--count", 5000, "--fix", "--format", "json").stdout)
    error = first_error(report)
    assert (path.read_text(), error["source_fix"], report["fix"]["written"]) == (wrong, None, False)
    avoidance = "passes every case, but it only keeps the faulty lines from running, so it is no fix"
    assert f"an edit at {path}:{line} {avoidance}" in error["notes"]


def test_a_fix_is_not_written_while_the_default_sweep_fails(broken, hccl):
    path = broken(
        "    CHECK(Fork(res));\n", "    CHECK(Fork(res));\n    if (res.ranks == 5) {\n        abort();\n    }\n"
    )
    wrong = "#include <cstdlib>\n" + path.read_text().replace("rank = 1; rank <", "rank = 2; rank <")
    path.write_text(wrong)
    Path("op/hcclcheck.yaml").write_text("topology: [2, 5]\ncount: 4\n")
    text = hccl("sweep", "op", *ONE_CASE, "--fix").stdout
    assert "+ for (uint32_t rank = 1; rank < res.ranks; rank++) {" in text
    assert "some cases still fail as they did before, with operator-crash" in text
    assert "nothing was written: with the fix, AllReduce.op_5/count4 fails (operator-crash)" in text
    assert path.read_text() == wrong


def test_with_no_fix_a_ccu_fault_shows_the_launch_and_the_branch_that_was_skipped(broken, hccl, short_search):
    host = broken("= std::min(left, SLICE_BYTES);", "= 0, left = 0;", "op_host/broadcast.cc", "my_ccu_broadcast")
    short_search(0)
    text = hccl("sweep", "op", *ONE_CASE, "--root", 0).stdout
    kernel = Path("op/op_kernel_ccu/kernel.cc")
    assert f"rank 1 launches its kernel at {host}:{line_of(host, 'HcommCcuKernelLaunch')}, with the arguments " in text
    assert "[0] input+0x0, [1] token, " in text
    assert f"the CCU_IF at {kernel}:{line_of(kernel, 'CCU_IF(args[rest]')} is false" in text


def test_one_file_of_a_library_is_fixed(tmp_path, hccl):
    need_compiler()
    if shutil.which("cmake") is None:
        pytest.skip("needs cmake")
    source = shutil.copytree(ROOT / "tests/record/libraries/tiny", tmp_path / "source")
    path = source / "algorithms/direct.cc"
    path.write_text(path.read_text().replace("peer = 1;", "peer = 0;"))
    for side in ("host", "kernel"):
        command = ["cmake", "-S", source, "-B", tmp_path / side, f"-DSIDE={side}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        subprocess.run(command, check=True, capture_output=True)
    databases = [tmp_path / side / "compile_commands.json" for side in ("host", "kernel")]
    flags = ("--select", "AicpuAllReduceDirect", "--ranks", 3, "--count", 4, "--format", "json")
    (hunk,) = first_error(json.loads(hccl("sweep", *databases, *flags).stdout))["source_fix"]["hunks"]
    assert (Path(hunk["file"]).resolve(), hunk["new"]) == (
        path,
        ["    for (uint32_t peer = 1; peer < call.ranks; peer++) {"],
    )


def test_no_fixes_leaves_the_search_out_and_a_fault_of_two_calls_says_so(broken, hccl):
    broken("        CHECK(Handshake(peer, DONE));\n", "")
    error = first_error(json.loads(hccl("sweep", "op", *ONE_CASE, "--no-fixes", "--format", "json").stdout))
    assert (error["suspects"], error["source_fix"]) == ([], None)
    assert [note for note in error["notes"] if "back" in note] == [
        "this fault needs back-to-back calls; one call alone does not show it"
    ]


@pytest.mark.parametrize("flags", [["--fix"], ["--print-rank", 0], ["--debug", 0]])
def test_the_flags_for_cpp_refuse_another_algorithm(hccl, flags):
    outcome = hccl("sweep", "ring", "--collective", "allgather", *ONE_CASE, *flags)
    assert outcome.exit_code == 2
    assert f"{flags[0]} is for " in outcome.stderr


def test_one_rank_prints_in_a_passing_case_and_runs_under_gdb(broken, hccl):
    start = "    CHECK(HcommBatchModeStart(TAG));\n"
    path = broken(start, start + '    __builtin_printf("I am %u\\n", res.rank);\n')
    outcome = hccl("sweep", "op", *ONE_CASE, "--print-rank", 1)
    assert (outcome.exit_code, outcome.stderr) == (0, "rank 1 of AllReduce.op_2/count4 prints:\n1> I am 1\n1> I am 1\n")
    assert "there is no rank 2: the case has ranks 0 to 1" in hccl("sweep", "op", *ONE_CASE, "--print-rank", 2).stderr
    if shutil.which("gdb") is None:
        pytest.skip("needs gdb")
    commands = f"break kernel.cc:{line_of(path, 'I am')}\ncontinue\nprint res.rank\nkill\n"
    words = [*COMMAND, "sweep", "op", "--ranks", "2", "--count", "4,5", "--debug", "1"]
    done = subprocess.run(words, input=commands, capture_output=True, text=True, timeout=120)
    assert "--debug takes one of the 2 cases: AllReduce.op_2/count4, as none fails" in done.stderr
    assert "$1 = 1\n" in done.stdout


def test_a_compiler_that_runs_out_of_memory_ends_the_search_and_keeps_the_verdict(broken, hccl, monkeypatch):
    broken("call_.input + offset", "call_.input", styled=True)
    limit = ("sh", "-c", 'ulimit -v 55000; exec "$@"', "sh")
    monkeypatch.setattr("hcclcheck.record.build.rebuilding._WITH_BOUNDED_MEMORY", limit)
    outcome = hccl("sweep", "op", "--ranks", 2, "--size", "512MiB", "--jobs", 1)
    assert (outcome.exit_code, "the compiler needs over 4 GiB" in outcome.stdout) == (1, True)
