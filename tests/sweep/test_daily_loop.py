"""Settings in a file, and the way from an edit to a verdict."""

import json
import shlex
import shutil
import signal
import subprocess

import pytest

from tests.support import COMMAND, ROOT, cases_of, need_compiler

COPY = "def copy(rank):\n    if {when}:\n        rank.main.copy(rank.input, rank.output)\n"
RANK_ONE = ("--collective", "allreduce", "--ranks", "1")


@pytest.fixture
def mine(tmp_path):
    def write(when, name="mine.py"):
        (tmp_path / name).write_text(COPY.format(when=when))
        return f"{tmp_path}/{name}:copy"

    return write


@pytest.fixture
def listed(hccl, tmp_path):
    def run(settings, *flags):
        (tmp_path / "set.yaml").write_bytes(settings if isinstance(settings, bytes) else settings.encode())
        return hccl("sweep", "ring", "--config", tmp_path / "set.yaml", "--list", *flags)

    return run


SETTINGS = "collective: allgather\nranks: [2, 3]\nsize: 24\n"


@pytest.mark.parametrize(
    "settings", [SETTINGS, SETTINGS.replace("\n", "\r\n").encode("utf-16"), SETTINGS.replace("[2, 3]", "2,3")]
)
def test_a_file_holds_flags(listed, settings):
    assert listed(settings).stdout.split() == ["AllGather.ring_2/count3", "AllGather.ring_3/count2"]


def test_a_flag_wins_over_its_whole_group(listed):
    assert listed(SETTINGS, "--topology", 4, "--count", 7).stdout.split() == ["AllGather.ring_4/count7"]


@pytest.mark.parametrize(
    ("line", "said"),
    [("topolgy: 2", "topology"), ("dtype: fp33", "fp32"), ("strict: maybe", "true or false"), ("root:", "no value")],
)
def test_a_mistake_is_told_with_its_line(listed, line, said):
    outcome = listed(f"collective: allgather\n{line}\n")
    assert (outcome.exit_code, "set.yaml:2" in outcome.stderr, said in outcome.stderr) == (2, True, True)


def test_a_path_is_relative_to_the_file(hccl, tmp_path):
    (tmp_path / "limits.yaml").write_text("streams: 2")
    (tmp_path / "set.yaml").write_text(SETTINGS.replace("[2, 3]", "4") + "limits: limits.yaml\nno-fixes: yes\n")
    outcome = hccl("sweep", "mesh", "--config", tmp_path / "set.yaml")
    assert (outcome.exit_code, "device-limit" in outcome.stdout, "set.yaml" in outcome.stdout) == (1, True, True)


def test_the_contest_has_4x3_for_scatter_alone(hccl):
    names = hccl("sweep", "mesh", "--collective", "scatter,allreduce", "--config", "contest", "--list").stdout.split()
    shapes = {(name.partition(".")[0], name.partition("/")[0].rpartition("_")[2]) for name in names}
    assert shapes == {("Scatter", "4x3")} | {(a, b) for a in ("Scatter", "AllReduce") for b in ("2x8", "4x1", "8+4")}


def test_the_file_in_an_operators_folder_serves_all_commands(hccl, tmp_path):
    need_compiler()
    folder = shutil.copytree(ROOT / "examples" / "my_allreduce", tmp_path / "op")
    (folder / "hcclcheck.yaml").write_text("topology: 3\ncount: 5\n")
    report = json.loads(hccl("sweep", folder, "--format", "json").stdout)
    assert (len(report["cases"]), report["config"]) == (1, [str(folder / "hcclcheck.yaml")])
    assert [case["name"] for case in cases_of(hccl("cost", folder, "--format", "json"))] == ["AllReduce.op_3/count5"]


def test_a_sweep_starts_with_the_last_failure(hccl, mine):
    algorithm = mine("rank.params.dtype != 'int16'")
    first, second = (cases_of(hccl("sweep", algorithm, *RANK_ONE, "--fail-fast", "--format", "json")) for _ in "12")
    assert (len(first) > 1, [case["status"] for case in second]) == (True, ["failed"])


def test_the_rerun_command_checks_only_that_case(hccl, mine):
    cases = cases_of(hccl("sweep", mine("rank.params.reduce != 'max'"), *RANK_ONE, "--strict", "--format", "json"))
    failed = next(case for case in cases if case["status"] == "failed")
    words = shlex.split(failed["rerun"])
    assert (words[:2], "--strict" in words) == (["hcclcheck", "sweep"], True)
    assert [case["name"] for case in cases_of(hccl(*words[1:], "--format", "json"))] == [failed["name"]]


def test_watch_sweeps_again_after_a_save(mine):
    command = [*COMMAND, "sweep", mine("True"), *RANK_ONE, "--count", "1", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            before = "".join(iter(process.stdout.readline, "Waiting for a file to be saved. Ctrl-C ends this.\n"))
            mine("False")
            after = "".join(iter(process.stdout.readline, "Waiting for a file to be saved. Ctrl-C ends this.\n"))
        finally:
            process.send_signal(signal.SIGINT)
    assert ("PASSED" in before, "FAILED" in after, process.returncode) == (True, True, 130)


def test_the_printed_flags_let_a_compiler_read_an_operator(hccl):
    need_compiler()
    example = ROOT / "examples" / "my_allreduce"
    flags = hccl("sweep", "--print-includes").stdout.splitlines()
    source = example / "op_kernel_aicpu" / "kernel.cc"
    assert subprocess.run(["g++", "-fsyntax-only", *flags, f"-I{example}/include", source]).returncode == 0


def test_why_and_view_show_the_smallest_failing_case(hccl, mine, tmp_path):
    algorithm = mine("rank.params.count != 2")
    assert "undefined" in hccl("why", algorithm, *RANK_ONE, "--rank", 0).stdout
    assert "1 failed" in hccl("view", algorithm, *RANK_ONE, "-o", tmp_path / "a.html").stderr
    assert "AllReduce.copy_1/count2" in (tmp_path / "a.html").read_text()


def test_diff_compares_all_calls_of_two_algorithms(hccl, mine):
    old, same, other = mine("True"), mine("1", "same.py"), mine("rank.params.dtype != 'fp16'", "other.py")
    assert hccl("diff", old, same, *RANK_ONE).exit_code == 0
    different = [
        case for case in cases_of(hccl("diff", old, other, *RANK_ONE, "--format", "json")) if case["differences"]
    ]
    assert different
    assert all("fp16" in case["name"] or "mixed" in case["name"] for case in different)


def test_run_never_runs_an_algorithm(hccl, mine):
    assert hccl("run", mine("True")).exit_code == 2


def test_a_flag_for_algorithms_is_not_dropped_for_a_trace(hccl):
    outcome = hccl("cost", ROOT / "traces" / "correct" / "03_allgather_ring.yaml", "--size", "1MiB")
    assert (outcome.exit_code, "--size is for an algorithm" in outcome.stderr) == (2, True)


def test_cost_gives_a_total_and_fits_120_columns(hccl):
    flags = ("--collective", "allreduce", "--ranks", 4, "--count", "256,4096", "--cost")
    report = json.loads(hccl("sweep", *flags, "--format", "json").stdout)
    assert report["cost_total"]["ring"] == {
        "seconds": sum(row["seconds"]["ring"] for row in report["cost"]),
        "cases": 2,
    }
    assert max(map(len, hccl("sweep", *flags).stdout.splitlines())) <= 120
