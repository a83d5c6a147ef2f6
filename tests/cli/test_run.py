import json
import re
import subprocess
from dataclasses import replace

import pytest

from hcclcheck import __version__, build_trace
from tests.support import (
    COMMAND,
    TRACES,
    cases_of,
    log_text,
    rule_example,
    run_process,
    verdict,
    without_tasks,
    yaml_text,
)

GOOD, BAD, OPEN = rule_example("race", "good"), rule_example("race"), rule_example("incomplete-trace")
NAMES = ["A.small", "A.big", "B.small", "Sizes/B.big/0"]
MANY = yaml_text(*(replace(build_trace("ring", "allgather", ranks=2), name=name) for name in NAMES))


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"{number}.yaml" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return write


@pytest.mark.parametrize(
    ("texts", "code"), [([GOOD], 0), ([GOOD, OPEN], 3), ([OPEN, BAD, GOOD], 1), ([BAD, "ranks: [", OPEN], 2)]
)
def test_exit_codes(hccl, files, texts, code):
    assert hccl("run", *files(*texts)).exit_code == code


def test_the_other_files_are_checked_after_one_that_cannot_be_read(hccl, files, tmp_path):
    report = json.loads(hccl("run", tmp_path / "absent.log", *files(GOOD), "--format", "json").stdout)
    assert [case["status"] for case in report["cases"]] == ["passed"]
    assert [error["file"] for error in report["errors"]] == [str(tmp_path / "absent.log")]


def test_the_json_report_has_the_promised_keys(checked):
    (case,) = checked(BAD)
    (found,) = case.pop("diagnostics")
    promised = {"name": "Race.bad", "file": "-", "status": "failed", "collective": "sendrecv", "ranks": 2, "tasks": 10}
    assert case.items() >= (promised | {"inferred": []}).items()
    place = {"code": "race", "severity": "error", "ranks": [1], "buffer": "ccl", "offset": 0, "size": 16}
    assert found.items() >= place.items()
    assert {(it["rank"], it["stream"], it["index"], it["line"]) for it in found["tasks"]} == {
        (0, 0, 2, 15),
        (1, 0, 1, 21),
    }


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("A.*", NAMES[:2]),
        ("A.big:B.*", NAMES[1:3]),
        ("-*big*", ["A.small", "B.small"]),
        ("?.*-A.*:*.big", ["B.small"]),
        ("*/0", NAMES[3:]),
    ],
)
def test_the_filter_has_googletests_grammar(hccl, pattern, names):
    assert hccl("run", "-", "--list", "--filter", pattern, stdin=MANY).stdout.split() == names


def test_gtest_filter_is_the_default_and_its_shard_variables_are_ignored(hccl, monkeypatch):
    for name, value in {"GTEST_FILTER": "A.*", "GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_INDEX": "1"}.items():
        monkeypatch.setenv(name, value)
    assert hccl("run", "-", "--list", stdin=MANY).stdout.split() == NAMES[:2]
    assert hccl("run", "-", "--list", "--filter", "*", stdin=MANY).stdout.split() == NAMES


def test_a_filter_that_matches_nothing_is_an_error(hccl):
    outcome = hccl("run", "-", "--filter", "[AB].*", stdin=MANY)
    assert (outcome.exit_code, "matches none of the 4 cases" in outcome.stderr) == (2, True)


def test_strict_makes_a_warning_fail(checked):
    text = rule_example("unordered-reduce")
    assert [checked(text, *flags)[0]["status"] for flags in ([], ["--strict"])] == ["passed", "failed"]


def test_ignoring_never_passes_what_was_not_judged(checked):
    assert verdict(checked(rule_example("unconsumed-post"), "--ignore", "unconsumed-post")[0]) == ("passed", set())
    assert verdict(checked(rule_example("deadlock"), "--ignore", "deadlock")[0]) == ("inconclusive", set())
    assert checked(OPEN, "--ignore", "incomplete-trace")[0]["status"] == "inconclusive"


def test_a_misspelt_code_gets_the_near_one(hccl):
    outcome = hccl("run", "-", "--ignore", "dedlock", stdin=GOOD)
    assert (outcome.exit_code, "'deadlock'" in outcome.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "expect", "status"), [(BAD, "race", "passed"), (BAD, "deadlock", "failed"), (GOOD, "race", "failed")]
)
def test_expect_needs_its_codes_and_no_other_error(checked, text, expect, status):
    assert checked(f"{text}expect: [{expect}]\n")[0]["status"] == status


def test_cases_that_pass_alone_can_race_in_sequence(checked):
    first = without_tasks(build_trace("ring", "allgather", ranks=2), lambda _, task: task.notify == "fin")
    text = yaml_text(first, build_trace("ring", "reducescatter", ranks=2))
    assert [case["status"] for case in checked(text)] == ["passed", "passed"]
    (both,) = checked(text, "--sequence")
    assert both["status"] == "failed"
    assert {task["call"] for it in both["diagnostics"] if it["code"] == "race" for task in it["tasks"]} == {0, 1}


def test_quiet_leaves_out_passes_and_verbose_counts_tasks(hccl, files):
    paths = files(GOOD, BAD)
    quiet = hccl("run", *paths, "-q").stdout
    assert "Race.good" not in quiet and "error[race]" in quiet
    assert f"10 tasks from {paths[1]}" in hccl("run", *paths, "-v").stdout


def test_a_pipe_gets_no_colour_and_no_wrapping(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    plain = run_process("run", "-", input=BAD).stdout
    assert "\x1b" not in plain
    assert max(map(len, plain.splitlines())) > 70
    assert "\x1b[" in run_process("run", "-", "--color", "always", input=BAD).stdout


def test_a_closed_pipe_ends_quietly(tmp_path):
    path = tmp_path / "st.log"
    path.write_text(log_text(build_trace("ring", "allreduce", ranks=32)))
    with subprocess.Popen([*COMMAND, "show", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_folder_is_read_in_order_of_names(hccl):
    files = [case["file"] for case in cases_of(hccl("run", TRACES / "correct", "--format", "json"))]
    assert files == sorted(map(str, (TRACES / "correct").iterdir()))


def test_version_and_help(hccl):
    assert hccl("--version").stdout == f"hcclcheck {__version__}\n"
    assert re.findall(r"^  (\w+)  ", hccl("--help").stdout, re.MULTILINE)[:2] == ["run", "gen"]


def test_every_command_has_its_help(hccl):
    names = re.findall(r"^  (\w+)  ", hccl("--help").stdout, re.MULTILINE)
    assert "sweep" in names
    for name in names:
        outcome = hccl(name, "--help")
        assert (name, outcome.exit_code, "Options:" in outcome.stdout) == (name, 0, True)


def test_run_imports_no_heavy_library_and_nothing_for_algorithms():
    packages = ("generate", "subjects", "record", "sweep", "queries")
    unwanted = {"numpy", "highspy", "pydantic", "yaml", *(f"hcclcheck.{name}" for name in packages)}
    script = (
        "import sys; from hcclcheck.cli.main import cli\n"
        "try: cli(['run', '-'])\n"
        f"finally: print({unwanted} & set(sys.modules))"
    )
    log = log_text(build_trace("ring", "allgather", ranks=2))
    done = subprocess.run([COMMAND[0], "-c", script], input=log, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "set()")


def test_the_list_of_commands_loads_nothing_that_only_their_work_needs():
    modules = ("cases.conversion", "generate.faults", "generate.output", "rulebook")
    unwanted = {"numpy", "highspy", "pydantic", *(f"hcclcheck.{name}" for name in modules)}
    script = (
        "import sys; from hcclcheck.cli.main import cli\n"
        "try: cli(['--help'])\n"
        f"finally: print({unwanted} & set(sys.modules))"
    )
    done = subprocess.run([COMMAND[0], "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "set()")


def test_a_stated_output_that_is_too_small_is_refused(hccl):
    text = "{collective: allgather, ranks: 2, count: 1, buffers: {output: 4}, streams: []}"
    assert "output has 4 bytes, but this allgather needs 8" in hccl("run", "-", stdin=text).stderr
