"""AIV kernels: the scenes of operators/vector, and the example with bugs put in."""

import json
import random
import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest

from hcclcheck import check
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.model.task import MOVES
from hcclcheck.record.recording import build_operator, record_calls
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.in_cpp import with_operator_defaults
from tests.naive.flags import Kind, Step, after, outcomes
from tests.record.conftest import OPERATORS
from tests.support import ROOT, need_compiler, verdict

EXAMPLE = ROOT / "examples" / "my_aiv_allgather"
KERNEL, HOST = "op_kernel/gather_kernel.asc", "op_host/all_gather.cc"
TEXT = (OPERATORS / "vector" / "op_kernel" / "scenes.asc").read_text()
SCENES = {scene[3]: scene for scene in re.finditer(r"(?ms)^// (\d) cores?: ([^\n]*)\nSCENE\((\w+)\).*?^\}", TEXT)}
DATA_CODES = {"missing-data", "wrong-source", "reduce-missing-rank", "reduce-duplicate", "reduce-offset"}
FLAGS = 2


@pytest.fixture(autouse=True)
def no_search_for_fixes(monkeypatch, clean_environment):
    monkeypatch.setenv("HCCLCHECK_NO_FIXES", "1")


@pytest.fixture(scope="module")
def played(operator_cache):
    need_compiler()
    operator = build_operator(str(OPERATORS / "vector"), Settings())

    def play(scene, cores=1, calls=2, count=1024, auto_sync=False, **variables):
        environment = tuple({"SCENE": scene, "CORES": str(cores), **variables}.items())
        changed = replace(operator, environment=environment, settings=Settings(auto_sync=auto_sync))
        return record_calls(changed, scene, [Call(with_operator_defaults(Params("allreduce", 1, count=count)))] * calls)

    return play


def codes(traces):
    return {diagnostic.code for diagnostic in check(traces).diagnostics}


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_gets_its_verdict_and_names_its_lines(played, name):
    scene = SCENES[name]
    first_line = TEXT.count("\n", 0, scene.start()) + 1
    marked = {number for number, line in enumerate(scene[0].splitlines(), first_line) if "// fault" in line}
    diagnostics = check(played(name, cores=scene[1])).diagnostics
    stacks = [stack for one in diagnostics for stack in (one.stack, *(task.stack for task in one.tasks))]
    assert {one.code for one in diagnostics} == set(scene[2].split()) - {"passed"}
    assert marked <= {frame.line for stack in stacks for frame in stack}


@pytest.mark.parametrize(("scene", "moves"), [("double_buffer", 2), ("summed_on_the_vector_pipe", 3)])
def test_a_loop_of_copies_is_folded(played, scene, moves):
    (trace,) = played(scene, calls=1, count=64_000)
    assert sum(task.op in MOVES for stream in trace.streams for task in stream.tasks) == moves


@pytest.mark.parametrize(
    ("scene", "cores", "words"),
    [
        ("flag_overtakes_last_tile", 2, "can overtake the data"),
        ("load_overtakes_store", 1, "even on one pipe"),
        ("buffer_reused_too_soon", 1, "MTE3_MTE2"),
    ],
)
def test_a_race_is_told_in_pipes_and_flags(played, scene, cores, words):
    assert words in " ".join(check(played(scene, cores, calls=1)).diagnostics[0].notes)


def test_the_compilers_events_are_taken_as_given_only_when_asked(played):
    assert codes(played("flag_read_with_no_event", auto_sync=True)) == set()
    assert codes(played("buffer_reused_too_soon", auto_sync=True)) == {"race"}


@pytest.mark.parametrize(
    ("host", "scene", "due"),
    [
        ("writes", "reads_the_script", {"api-misuse"}),
        ("waits and writes", "reads_the_script", set()),
        ("few arguments", "reads_the_script", {"api-misuse"}),
        ("no clearing", "handed_over", {"flag-race"}),
    ],
)
def test_what_the_host_does_to_a_context(played, host, scene, due):
    assert codes(played(scene, cores=2, HOST=host)) == due


@pytest.mark.parametrize(
    ("between", "scene", "due"),
    [
        ("kernel", "leaves_the_ccl_alone", set()),
        ("kernel", "clears_the_ccl", {"missing-data"}),
        ("kernel", "reads_a_flag_in_the_ccl", {"incomplete-trace"}),
        ("memset", "leaves_the_ccl_alone", {"incomplete-trace"}),
    ],
)
def test_the_ccl_holds_data_if_another_engine_uses_it(played, between, scene, due):
    assert codes(played(scene, BETWEEN_COPIES=between)) == due


def random_cores(rng):
    """Most waits are for what the flag holds in one order of all steps, so that many programs are right."""
    cores = [[] for _ in range(rng.choice((2, 2, 3)))]
    values = (0,) * FLAGS
    for _ in range(rng.randint(2, 4)):
        writer, reader = rng.sample(cores, 2)
        flag = rng.randrange(FLAGS)
        kind = rng.choice((Kind.SET, Kind.SET, Kind.ADD) if flag else (Kind.SET,))
        signal = Step(
            kind, flag, rng.choice((1, 1, 2)) if kind is Kind.ADD else values[flag] + rng.choice((1, 1, 1, -1))
        )
        values = after(signal, values)
        wait = Step(rng.choice((Kind.AWAIT_EQUAL, Kind.AWAIT_AT_LEAST)), flag, values[flag] - (rng.random() < 0.1))
        slot = rng.randrange(3)
        if rng.random() < 0.5:
            writer.append(Step(Kind.WRITE, slot))
        writer.append(signal)
        if rng.random() < 0.85:
            reader.append(wait)
        if rng.random() < 0.5:
            reader.append(Step(Kind.READ, slot))
    return cores


def test_one_run_stands_for_every_interleaving(played):
    rng, seen = random.Random(29), Counter()
    for _ in range(250):
        cores = random_cores(rng)
        rows = [
            f"{core} {int(kind)} {place} {value}" for core, steps in enumerate(cores) for kind, place, value in steps
        ]
        traces = played("scripted", cores=len(cores), calls=1, count=24, SCRIPT=" ".join([str(len(rows)), *rows]))
        found, possible = codes(traces) - DATA_CODES, outcomes(cores, FLAGS)
        seen.update(found or ["accepted"])
        assert found or not possible, cores
        # The rules for flags are stricter than they need be. Where they hold, each other finding is exact.
        if found.isdisjoint({"flag-race", "flag-overwritten"}):
            assert ("hang" in possible) == ("deadlock" in found), cores
            assert "deadlock" in found or ("race" in possible) == ("race" in found), cores
    assert min(seen[key] for key in ("accepted", "race", "flag-race", "flag-overwritten", "deadlock")) >= 3, seen


def edited(tmp_path, file, old, new):
    copy = shutil.copytree(EXAMPLE, tmp_path / "gather")
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    return copy


def test_the_example_passes_on_other_numbers_of_cores(swept):
    report = swept(EXAMPLE, "--topology", "3", "--dtype", "fp32", "--filter", "*cores*", "--strict")
    assert {case["status"] for case in report["cases"]} == {"passed"}
    assert {re.search(r"cores_(\d+)", case["name"])[1] for case in report["cases"]} == {"1", "3", "19"}


@pytest.mark.parametrize(
    ("file", "old", "new", "code"),
    [
        (KERNEL, "GetValue(0) < barrier", "GetValue(0) != barrier", "flag-overwritten"),
        (HOST, "state.barriers += 2;", "", "race"),
    ],
)
def test_a_bug_in_the_example(swept, tmp_path, file, old, new, code):
    copy = edited(tmp_path, file, old, new)
    (case,) = swept(copy, "--topology", "2", "--count", "20000")["cases"]
    assert code in verdict(case)[1]
    assert not re.search(r"\bpost\b|notify|stream \d", json.dumps([one["message"] for one in case["diagnostics"]]))


def largest_counts(hccl, *flags):
    """By topology, of the cases of fp32 that a sweep of the example has."""
    cases = re.findall(r"allgather_(\S+)/count(\d+)(?:_huge)?$", hccl("sweep", EXAMPLE, "--list", *flags).stdout, re.M)
    return {topology: int(count) for topology, count in sorted(cases, key=lambda case: int(case[1]))}


def test_a_sweep_chooses_smaller_blocks_on_more_ranks(hccl):
    counts = largest_counts(hccl)
    assert [counts[topology] * 4 >> 20 for topology in ("2", "3", "8", "2x8")] == [4096, 800, 127, 32]
    assert largest_counts(hccl, "--topology", "8") == {"8": counts["8"]}
    assert largest_counts(hccl, "--topology", "2x8", "--count", "209715201") == {"2x8": 209715201}


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("const uint64_t blockBytes", "const uint32_t blockBytes", "*_2/count1073742852_huge"),
        ("(input) + done", "(input)", "*_3/count209715201"),
    ],
)
def test_a_sweep_keeps_the_large_cases_on_few_ranks(swept, tmp_path, old, new, name):
    report = swept(edited(tmp_path, HOST, old, new), "--filter", name)
    assert [case["status"] for case in report["cases"]] == ["failed"]
    assert "AIV at large sizes on many ranks (--size)" in report["not_tried"]["axes"]


@pytest.mark.parametrize(("offered", "due"), [(256, ("passed", set())), (128, ("failed", {"api-misuse"}))])
def test_a_core_reaches_only_the_bytes_that_the_peer_has_offered(swept, tmp_path, offered, due):
    copy = shutil.copytree(EXAMPLE, tmp_path / "gather")
    text = (copy / HOST).read_text()
    # Each rank's input takes the place of its ccl.
    for old, new in {
        "uint32_t ranks, State &state": "uint32_t ranks, void *input, State &state",
        "Connect(comm, rank, ranks,": "Connect(comm, rank, ranks, input,",
        "HcclMemHandle offer;": f"""HcclMemHandle offers[2], &offer = offers[1];
            const CommMem data = {{COMM_MEM_TYPE_DEVICE, input, {offered}}};
            CHECK(HcclCommMemReg(comm, "input", &data, offers));""",
        "memHandles = &offer": "memHandles = offers",
        "memHandleNum = 1": "memHandleNum = 2",
        "ccl[rank] = reinterpret_cast<uint64_t>(ccl)": "ccl[rank] = reinterpret_cast<uint64_t>(input)",
        "Rank] = reinterpret_cast<uint64_t>(ccl)": "Rank] = reinterpret_cast<uint64_t>(offered[1].addr)",
    }.items():
        assert old in text
        text = text.replace(old, new)
    (copy / HOST).write_text(text)
    (case,) = swept(copy, "--topology", "2", "--count", "64", "--dtype", "fp32", "--repeat", "1")["cases"]
    assert verdict(case) == due


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (HOST, "sizeof(Context::myFlags)", "2 * FLAG_BYTES", None),
        (HOST, "sizeof(Context::myFlags)", "2 * FLAG_BYTES - 1", "stores to rank 0 context[0x420,0x440)"),
        # It reads the table of addresses, which lies ahead of the peer's flags.
        (KERNEL, "context_->ccl[peer]", "((uint64_t *)context_->flags[peer])[peer - 128L]", "loads from rank"),
    ],
)
def test_a_core_reaches_only_the_offered_part_of_a_context(swept, tmp_path, file, old, new, words):
    (case,) = swept(edited(tmp_path, file, old, new), "--topology", "2", "--count", "64")["cases"]
    assert verdict(case) == (("failed", {"api-misuse"}) if words else ("passed", set()))
    assert all(words in diagnostic["message"] for diagnostic in case["diagnostics"])


def test_a_file_keeps_a_fault_of_the_flags_with_its_tasks(hccl, tmp_path):
    source = tmp_path / "trace.yaml"
    copy = edited(tmp_path, KERNEL, "GetValue(0) < barrier", "GetValue(0) == barrier - 1 || flag.GetValue(0) > barrier")
    hccl("gen", "allgather", "--algorithm", copy, "--ranks", "2", "--count", "8", "-o", source)
    (case,) = json.loads(hccl("run", source, "--format", "json").stdout)["cases"]
    assert verdict(case) == ("failed", {"flag-overwritten"})
    assert [task["stack"][0]["function"] for task in case["diagnostics"][0]["tasks"]] == ["MeetAllRanks"] * 2


def test_an_entry_that_takes_bytes_needs_its_flag(swept, tmp_path):
    copy = edited(tmp_path, HOST, "count * WidthOf(type)", "count")
    (case,) = swept(copy, "--topology", "2", "--count", "64")["cases"]
    assert "--count-in-bytes" in case["diagnostics"][0]["notes"][0]
    assert verdict(swept(copy, "--topology", "2", "--count", "64", "--count-in-bytes")["cases"][0]) == ("passed", set())
