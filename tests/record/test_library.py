"""A library that is built as its compile_commands.json says: libraries/tiny, configured by CMake."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from hcclcheck.testing import assert_correct
from tests.support import need_compiler

ONE_CALL = ("--ranks", 3, "--count", 4, "--engine", "AICPU")
QUICK = ("--jobs", 1, "--no-fixes")


class Tiny(NamedTuple):
    source: Path
    host: Path
    kernel: Path

    @property
    def both(self):
        return self.host, self.kernel


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, operator_cache):
    need_compiler()
    if shutil.which("cmake") is None:
        pytest.skip("needs cmake")
    top = tmp_path_factory.mktemp("tiny")
    source = shutil.copytree(Path(__file__).parent / "libraries" / "tiny", top / "source")
    # The toolkit's headers must give way to ours.
    (top / "toolkit/include/hccl").mkdir(parents=True)
    (top / "toolkit/include/hccl/hccl_comm.h").write_text("#error the toolkit's header\n")
    for side in ("host", "kernel"):
        flags = [f"-DSIDE={side}", f"-DTOOLKIT={top / 'toolkit'}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        subprocess.run(["cmake", "-S", source, "-B", top / side, *flags], check=True, capture_output=True)
    return Tiny(source, top / "host/compile_commands.json", top / "kernel/compile_commands.json")


@pytest.fixture
def library(swept, tiny):
    return lambda *flags: swept(*tiny.both, *flags, *QUICK)


@pytest.fixture
def edit(tiny):
    """Replaces text in a source until the test ends."""
    originals = {}

    def replace(name, old, new):
        path = tiny.source / name
        text = path.read_text()
        assert old in text
        originals.setdefault(path, text)
        path.write_text(text.replace(old, new))

    yield replace
    for path, text in originals.items():
        path.write_text(text)


def first_diagnostic(report):
    return report["cases"][0]["diagnostics"][0]


def test_the_default_sweep_reaches_each_algorithm_and_lists_the_rest(library):
    report = library("--engine", "AICPU")
    assert {case["status"] for case in report["cases"]} == {"passed"}
    assert report["algorithms"] == {
        "checked": ["AicpuAllReduceBoards", "AicpuAllReduceDirect", "AicpuAllReduceStar"],
        "unchecked": {
            "AicpuAllReduceDirectSpare": "chosen in no call that was probed; --select NAME forces one",
            "DpuAllReduceDirect": "for the DPU, which is not modelled",
        },
    }
    names = {case["name"] for case in report["cases"]}
    assert {
        "AllReduce.AicpuAllReduceBoards_4/count5_aicpu_ubx",
        "AllReduce.AicpuAllReduceDirect_3/count4_aicpu_inplace",
        "AllReduce.AicpuAllReduceStar_3/mixed_aicpu",
    } <= names
    assert all(case["name"].split(".")[1].split("_")[0] in case["algorithms"] for case in report["cases"])


def test_the_text_counts_the_algorithms_and_names_a_target_that_is_left_out(hccl, tiny):
    result = hccl("sweep", *tiny.both, *ONE_CALL, *QUICK)
    assert (result.exit_code, "1 of 5 algorithms checked" in result.stdout) == (0, True)
    assert "the target tiny_graph is left out" in result.stderr


def test_an_engine_that_chooses_the_same_adds_no_case_and_a_refusal_shows_its_first_error(library):
    report = library("--ranks", 3, "--count", 4)
    assert [case["name"] for case in report["cases"]] == ["AllReduce.AicpuAllReduceDirect_3/count4_aicpu"]
    (skipped,) = report["skipped"]
    assert skipped["name"].endswith("count4_ccu_ms")
    assert skipped["reason"].endswith("no algorithm for 3 ranks of type 4 on engine 4")


def test_a_fault_points_past_the_wrappers_and_its_command_repeats_it(hccl, tiny):
    flags = ("--filter", "*Direct_3/count4_aicpu_TINY*", "--option", "TINY_BUG=overrun", *QUICK)
    text = hccl("sweep", *tiny.both, "--ranks", 3, "--engine", "AICPU", *flags).stdout
    assert "algorithms/direct.cc:7\n" in text
    rerun = next(line for line in text.splitlines() if "RERUN" in line).partition("hcclcheck ")[2]
    again = hccl(*shlex.split(rerun))
    assert (again.exit_code, "] 1 case," in again.stdout) == (1, True)


def test_a_chosen_name_that_is_not_registered_fails(library):
    report = library("--ranks", 2, "--size", "1MiB", "--engine", "AICPU", "--option", "TINY_BUG=renamed")
    assert report["cases"][0]["status"] == "failed"
    assert "AicpuAllReduceOldStar, which is not registered" in first_diagnostic(report)["message"]


def test_a_weak_fallback_for_a_call_that_we_lack_is_no_fault(library):
    report = library(*ONE_CALL, "--option", "TINY_BUG=teleport")
    assert report["cases"][0]["status"] == "inconclusive"
    assert "calls HcommTeleport, which is not recorded" in first_diagnostic(report)["message"]


@pytest.mark.parametrize(("bug", "codes"), [("none", set()), ("no_join", {"race"})])
def test_a_reduce_on_the_aicpu_core_needs_its_join(library, bug, codes):
    (case,) = library(*ONE_CALL, "--dtype", "int64", "--option", f"TINY_BUG={bug}")["cases"]
    assert {diagnostic["code"] for diagnostic in case["diagnostics"]} & {"race", "device-limit"} == codes
    assert (case["status"] == "passed") == (not codes)


@pytest.mark.parametrize(("name", "is_forced"), [("AicpuAllReduceDirectSpare", True), ("AicpuAllReduceStar", False)])
def test_a_named_algorithm_is_forced_only_if_no_case_picks_it(library, name, is_forced):
    report = library("--ranks", 2, "--select", name)
    assert report["algorithms"] == {"checked": [name], "unchecked": {}}
    assert all(name in case["algorithms"] and case["status"] == "passed" for case in report["cases"])
    assert {"forced" in case["name"] for case in report["cases"]} == {is_forced}


def test_a_misspelt_algorithm_is_refused(library):
    (error,) = library("--select", "AicpuAllReduceStars")["errors"]
    assert error["message"].endswith("did you mean AicpuAllReduceStar?")


def test_cost_shows_where_the_selector_picks_a_slower_algorithm(library):
    (call,) = library("--ranks", 4, "--size", "64MiB", "--engine", "AICPU", "--cost")["cost"]
    (slow,) = call["slow_choices"]
    assert (slow["chosen"], slow["faster"]) == ("AicpuAllReduceStar", "AicpuAllReduceDirect")


def test_shards_share_out_the_cases(library):
    flags = ("--ranks", "2,3", "--count", "4,1000000", "--engine", "AICPU")
    whole, *parts = (
        [case["name"] for case in library(*flags, *more)["cases"]]
        for more in ((), ("--shard", "0/2"), ("--shard", "1/2"))
    )
    assert (len(whole), sorted(parts[0] + parts[1])) == (4, sorted(whole))


def test_a_baseline_knows_a_fault(hccl, tiny, tmp_path):
    words = ("sweep", *tiny.both, *ONE_CALL, *QUICK, "--option", "TINY_BUG=overrun")
    assert hccl(*words, "--output", tmp_path / "known.json").exit_code == 1
    assert hccl(*words, "--baseline", tmp_path / "known.json").exit_code == 0


def test_the_other_commands_take_a_library(hccl, tiny, tmp_path):
    named = (tiny.host.parent, "--build", tiny.kernel, "--ranks", 3, "--count", 4)
    made = hccl("gen", "allreduce", "--algorithm", *named, "--select", "AicpuAllReduceStar")
    assert "name: AllReduce.AicpuAllReduceStar_3" in made.stdout
    assert "AicpuAllReduceDirect" in hccl("cost", *named, "--engine", "AICPU").stdout
    assert hccl("view", *named, "--engine", "AICPU", "-o", tmp_path / "page.html").exit_code == 0
    assert hccl("diff", tiny.host, *named, "--engine", "AICPU").exit_code == 0


def test_assert_correct_takes_a_library(tiny):
    keywords = {"build": str(tiny.kernel), "ranks": 3, "count": 4, "engine": "AICPU", "fixes": False}
    assert_correct(tiny.host, **keywords)
    with pytest.raises(AssertionError, match="out-of-bounds"):
        assert_correct(tiny.host, option="TINY_BUG=overrun", **keywords)


def test_the_kernels_build_is_asked_for(swept, tiny):
    (error,) = swept(tiny.host, *ONE_CALL, *QUICK)["errors"]
    assert "name the kernel's compile_commands.json too" in error["message"]


def test_a_missing_name_gets_one_message_and_an_include_supplies_it(library, edit, tmp_path):
    edit("host/selector.cc", "1 << 20", "HCCL_NEXT_MONTH")
    (error,) = library(*ONE_CALL)["errors"]
    assert (Path(error["file"]).name, error["line"]) == ("selector.cc", 3)
    assert error["message"].endswith("hcclcheck's stand-in headers lack it, and -I can supply it")
    (tmp_path / "hccl").mkdir()
    (tmp_path / "hccl/hccl_comm.h").write_text("#include_next <hccl/hccl_comm.h>\n#define HCCL_NEXT_MONTH 16\n")
    (case,) = library(*ONE_CALL, "-I", tmp_path)["cases"]
    assert case["algorithms"] == ["AicpuAllReduceStar"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[{", "it is not JSON"),
        ("[]", "it lists no command"),
        ('[{"file": "a.cc"}]', "entry 1 has no 'directory'"),
        ("[7]", "entry 1 is no command of a compiler"),
        (json.dumps([{"directory": "/", "file": "a.cc", "command": "c++ -D'X"}]), "entry 1 is no command"),
        (json.dumps([{"directory": "/no", "file": "a.cc", "command": "c++ a.cc"}]), "none of its C++ files is there"),
    ],
)
def test_a_bad_database_is_refused(swept, tmp_path, text, words):
    (tmp_path / "compile_commands.json").write_text(text)
    assert words in swept(tmp_path)["errors"][0]["message"]


def test_a_custom_operator_with_no_registry_is_swept_as_an_operator(swept, tmp_path):
    root = Path(__file__).parents[2] / "examples" / "my_allreduce"
    entries = [
        {"directory": str(root), "file": file, "arguments": ["c++", "-I", "include", f"-D{side}", "-c", file]}
        for side, file in (("HOST", "op_host/all_reduce.cc"), ("KERNEL", "op_kernel_aicpu/kernel.cc"))
    ]
    (tmp_path / "compile_commands.json").write_text(json.dumps(entries))
    report = swept(tmp_path, "--ranks", 3, "--count", 4, *QUICK)
    assert ([case["status"] for case in report["cases"]], "algorithms" in report) == (["passed"], False)


def sweep_with_size(swept, folder, declaration):
    """The status of a library of one file, whose entry copies SIZE bytes for each element of 4."""
    (folder / "entry.cc").write_text(f"""#include <hccl/hccl.h>
{declaration}
extern "C" HcclResult HcclAllGather(void *in, void *out, uint64_t n, HcclDataType, HcclComm, aclrtStream stream) {{
    aclrtMemcpyAsync(out, n * 4, in, n * SIZE, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    return HCCL_SUCCESS;
}}
""")
    entry = {"directory": str(folder), "file": "entry.cc", "command": "c++ -c entry.cc"}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    (case,) = swept(folder, "--ranks", 1, "--count", 4, *QUICK)["cases"]
    return case["status"]


@pytest.mark.parametrize("source", ["static library", "file of flags", "search path"])
def test_a_change_outside_the_commands_is_seen(swept, tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    statuses = []
    for size in (4, 2):
        if source == "static library":
            Path("width.c").write_text(f"int Width() {{ return {size}; }}")
            subprocess.run("g++ -xc -fPIC -c width.c && ar rc libwidth.a width.o", shell=True, check=True)
            monkeypatch.setenv("CXXFLAGS", "-L. -lwidth")
            declaration = 'extern "C" int Width();\n#define SIZE Width()'
        elif source == "file of flags":
            Path("flags.txt").write_text(f"-DSIZE={size}")
            monkeypatch.setenv("CXXFLAGS", "@flags.txt")
            declaration = ""
        else:
            (folder := tmp_path / f"include{size}").mkdir()
            (folder / "size.h").write_text(f"#define SIZE {size}")
            monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(folder))
            declaration = "#include <size.h>"
        statuses.append(sweep_with_size(swept, tmp_path, declaration))
    assert statuses == ["passed", "failed"]
