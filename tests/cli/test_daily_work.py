"""Baselines, saved parameters, several reports, and options."""

import json
from itertools import islice

import pytest
import yaml

from hcclcheck import InputError, build_trace, check, load
from hcclcheck.cases import checking
from hcclcheck.generate.catalog import algorithms
from hcclcheck.generate.faults import mutants
from hcclcheck.testing import assert_correct
from tests.readers.foreign.xml_files import swap
from tests.readers.logs.dialects import ring_log
from tests.support import ROOT, cases_of, log_text, rule_example, verdict

LOG = ROOT / "examples" / "st.log"


@pytest.fixture
def against(hccl, tmp_path):
    """The outcome of `run` on the second text, with the report on the first as its baseline."""

    def run(before, after, *flags):
        hccl("run", "-", "-o", tmp_path / "known.json", stdin=before)
        return hccl("run", "-", "--baseline", tmp_path / "known.json", *flags, stdin=after)

    return run


@pytest.mark.parametrize("code", ["race", "deadlock", "missing-data", "incomplete-trace", "api-misuse"])
def test_a_known_fault_fails_no_case_when_its_lines_shift(against, code):
    outcome = against(rule_example(code), "\n\n" + rule_example(code))
    assert (outcome.exit_code, f"[{code}]" in outcome.stdout, "1 known fault" in outcome.stdout) == (0, True, True)


def without_copies_to_output(*ranks):
    trace = build_trace("ring", "allgather", ranks=3, count=4)
    for stream in (it for it in trace.streams if it.rank in ranks):
        stream.tasks[:] = [task for task in stream.tasks if task.dst.buffer != "output"]
    return log_text(trace)


@pytest.mark.parametrize("most", [2000, 1])
def test_a_new_fault_of_the_same_code_fails_and_is_the_one_shown(against, monkeypatch, most):
    monkeypatch.setattr(checking, "MAX_FINGERPRINTS", most)
    assert against(without_copies_to_output(0), without_copies_to_output(0)).exit_code == 0
    (case,) = cases_of(against(without_copies_to_output(0), without_copies_to_output(0, 2), "--format", "json"))
    assert case["status"] == "failed"
    assert most == 1 or {(it["known"], *it["ranks"]) for it in case["diagnostics"]} == {(True, 0), (False, 2)}


def test_a_fault_that_is_gone_is_named(against):
    outcome = against(without_copies_to_output(1), without_copies_to_output())
    assert (outcome.exit_code, "[   GONE   ] AllGather.ring_3: missing-data" in outcome.stdout) == (0, True)


def test_a_report_with_no_fingerprints_is_no_baseline(hccl, tmp_path):
    report = json.loads(hccl("run", LOG, "--format", "json").stdout)
    for found in (it for case in report["cases"] for it in case["diagnostics"]):
        del found["fingerprints"]
    (tmp_path / "old.json").write_text(json.dumps(report))
    outcome = hccl("run", LOG, "--baseline", tmp_path / "old.json")
    assert (outcome.exit_code, "write it again" in outcome.stderr) == (2, True)


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "cases": [3]}', '{"version": 2}', "[" * 100_000])
def test_a_file_that_is_no_report_is_refused(hccl, tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert hccl("run", LOG, "--baseline", tmp_path / "a.json").exit_code == 2


def test_one_run_writes_several_reports(hccl, tmp_path):
    outcome = hccl("run", LOG, "-o", tmp_path / "a.json", "-o", tmp_path / "a.xml", "--format", "github")
    assert ((tmp_path / "a.json").read_text()[0], (tmp_path / "a.xml").read_text()[0]) == ("{", "<")
    assert "::error" in outcome.stdout


@pytest.mark.parametrize("name", ["params.yaml", "params.json"])
def test_saved_parameters_give_the_same_verdicts_with_no_inference(hccl, tmp_path, name):
    traces = [build_trace(served[0], it, ranks=3, count=6) for it, served in algorithms().items()]
    broken = [it.trace for it in islice(mutants(traces[0], "drop-move", seed=1), 1)]
    twice = (
        ring_log().partition("[       OK ]")[0] + log_text(build_trace("ring", "allreduce", ranks=2)).partition("\n")[2]
    )
    (tmp_path / "d").mkdir()
    (tmp_path / "d" / "a.log").write_text(log_text(*traces[3:], *broken) + twice + "[ RUN      ] AllGather.died\n")
    (tmp_path / "d" / "b.xml").write_text(swap())
    first = hccl("run", tmp_path / "d", "--save-params", tmp_path / name, "--format", "json")
    second = hccl("run", tmp_path / "d", "--params", tmp_path / name, "--no-infer", "--format", "json")
    assert list(map(verdict, cases_of(first))) == list(map(verdict, cases_of(second)))
    assert name not in second.stderr
    assert "inferred" in (tmp_path / name).read_text()


def test_defaults_hold_for_every_entry(tmp_path):
    (tmp_path / "p.yaml").write_text("defaults: {dtype: fp16, count: 7}\ncases:\n  '*.one_shot': {count: 9}\n  '*': {}")
    assert sorted((it.params.dtype, it.params.count) for it in load(LOG, tmp_path / "p.yaml")) == [
        ("fp16", 7),
        ("fp16", 9),
    ]


def test_an_old_file_may_name_cases_defaults_and_cases(hccl, tmp_path):
    (tmp_path / "p.yaml").write_text("defaults: {count: 1}\ncases: {count: 2, buffers: {ccl: 8}}")
    text = "{name: cases, collective: allgather, ranks: 1, streams: []}"
    assert yaml.safe_load(hccl("convert", "-", "--params", tmp_path / "p.yaml", stdin=text).stdout)["count"] == 2


TILED = """
def tiled(rank, tile, label="x"):
    assert type(tile) is int and label in ("x", True)
    for start in range(0, rank.input.size, tile):
        rank.main.copy(rank.input.at(start, tile), rank.output.at(start, tile))
"""


def test_an_option_is_one_more_axis_and_cost_names_the_best_value(hccl, tmp_path):
    (tmp_path / "a.py").write_text(TILED)
    call = (f"{tmp_path / 'a.py'}:tiled", "--collective", "allgather", "--ranks", 1, "--count", 4)
    report = json.loads(
        hccl("sweep", *call, "--option", "tile=4,16", "--option", "label=true", "--cost", "--format", "json").stdout
    )
    assert [it["name"] for it in report["cases"]] == [
        f"AllGather.tiled_1/count4_tile={it}_label=true" for it in (4, 16)
    ]
    assert [it["fastest"] for it in report["cost"]] == [[f"{call[0]} tile=16 label=true"]]
    assert "takes no option 'tlie'; did you mean 'tile'" in hccl("sweep", *call, "--option", "tlie=4").stderr
    generate = ("gen", "allgather", "--algorithm", call[0], *call[3:], "--option")
    assert [hccl(*generate, it).exit_code for it in ("tile=4", "tile=4,8")] == [0, 2]


def test_show_takes_ranks(hccl):
    (case,) = cases_of(hccl("show", "-", "--rank", "0,2", "--format", "json", stdin=ring_log()))
    assert [it["rank"] for it in case["streams"]] == [0, 2]
    assert hccl("show", "-", "--rank", 3, stdin=ring_log()).exit_code == 2


def test_the_assertion_takes_a_log_or_a_trace():
    good, bad = load(LOG)
    assert_correct(good)
    assert str(check(bad)).startswith("[ RUN      ] AllReduce.one_shot")
    for subject in (bad, LOG, str(LOG)):
        with pytest.raises(AssertionError, match=r"error\[race\]"):
            assert_correct(subject)
    with pytest.raises(InputError, match="cannot read it"):
        assert_correct("absent.log")


@pytest.mark.parametrize("command", ["cost", "why --rank 0", "simulate", "view", "sweep", "gen --algorithm"])
def test_each_command_shows_the_frames_of_an_exception_in_the_algorithm(hccl, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.py").write_text("def helper():\n    return 1 / 0\n\n\ndef ring(rank):\n    helper()\n")
    call = ["--ranks", 2, *(["allgather"] if command.startswith("gen") else ["--collective", "allgather"])]
    outcome = hccl(*command.split(), "broken.py:ring", *call)
    assert outcome.exit_code == 2
    assert outcome.stderr.count('File "broken.py", line 6, in ring') == 1
