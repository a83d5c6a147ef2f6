"""Folders as people have them, the cache, and the commands."""

import json
import shutil

import pytest

from hcclcheck import InputError, build_trace, check
from hcclcheck.record.recording import build_operator
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.opening import open_subject
from hcclcheck.testing import assert_correct
from tests.support import ROOT, verdict

EXAMPLE = ROOT / "examples" / "my_allreduce"
TINY = """#include <hccl/hccl_comm.h>
#include "size.h"
extern "C" HcclResult HcclAllGather(void *in, void *out, uint64_t n, HcclDataType, HcclComm, aclrtStream stream) {
    aclrtMemcpyAsync(out, n * 4, in, n * SIZE, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);  // 复制
    return HCCL_SUCCESS;
}
"""


@pytest.fixture
def tiny(tmp_path):
    project = tmp_path / "我的 算子" / "code" / "v2"
    for folder in ("op_host", "inc", "build/op_host", "op_host/CMakeFiles"):
        (project / folder).mkdir(parents=True)
    (project / "op_host" / "entry.cc").write_bytes(TINY.replace("\n", "\r\n").encode("gbk"))
    (project / "inc" / "size.h").write_text("#ifndef SIZE\n#define SIZE 4\n#endif\n")
    for junk in ("build/op_host/old.cc", "op_host/CMakeFiles/id.cpp", "op_host/._entry.cc"):
        (project / junk).write_text("#error")
    return project


def test_a_folder_as_people_have_it_is_built_and_left_as_it_is(tiny, hccl, monkeypatch):
    monkeypatch.chdir(tiny.parents[2])
    before = sorted(tiny.rglob("*"))
    outcome = hccl("sweep", "我的 算子", "--ranks", 1, "--count", 4, "-D", "SIZE=2")
    assert outcome.exit_code == 1
    assert "--> 我的 算子/code/v2/op_host/entry.cc:4" in outcome.stdout
    assert "// 复制" in outcome.stdout
    assert sorted(tiny.rglob("*")) == before


def test_an_edit_to_a_header_or_the_flags_is_seen(tiny, monkeypatch):
    def passes():
        return check(build_trace(tiny, "allgather", ranks=1)).passed

    assert passes()
    (tiny / "inc" / "size.h").write_text("#ifndef SIZE\n#define SIZE 2\n#endif\n")
    assert not passes()
    monkeypatch.setenv("CXXFLAGS", "-DSIZE=4 -O2")
    assert passes()


def test_headers_are_found_below_include_and_not_in_an_old_copy(tiny):
    for folder in ("backup", "include/my_op"):
        (tiny / folder).mkdir(parents=True)
    (tiny / "backup" / "size.h").write_text("#define SIZE 2\n")
    (tiny / "inc" / "size.h").write_text('#include "my_op/types.h"\n')
    (tiny / "include" / "my_op" / "types.h").write_text("#define SIZE 4\n")
    assert check(build_trace(tiny, "allgather", ranks=1)).passed


def test_a_named_folder_is_searched_first(tiny, tmp_path):
    (tmp_path / "size.h").write_text("#define SIZE 2\n")
    operator = build_operator(str(tiny), Settings(includes=(str(tmp_path),)))
    assert [file for file in operator.files if file.endswith("/size.h")] == [str(tmp_path / "size.h")]


def test_a_source_outside_the_sides_is_left_out_with_a_warning_if_it_is_of_no_use(tiny):
    (tiny / "tools").mkdir()
    (tiny / "tools" / "broken.cc").write_text("#error")
    (tiny / "tools" / "second.cc").write_text(TINY)
    broken, second = build_operator(str(tiny), Settings()).warnings
    assert (broken.file, "does not compile" in broken.message) == (str(tiny / "tools" / "broken.cc"), True)
    assert (second.file, "uses nothing of it" in second.message) == (str(tiny / "tools" / "second.cc"), True)


def test_the_time_of_the_build_is_no_change_to_a_file(tiny):
    (tiny / "inc" / "size.h").write_text("#define SIZE 4\nstatic_assert(__DATE__[8] == '9');\n")
    assert check(build_trace(tiny, "allgather", ranks=1)).passed


def test_a_flat_folder_finds_its_kernels_configuration(tmp_path):
    (tmp_path / "entry.cc").write_text(TINY)
    (tmp_path / "size.h").write_text("#define SIZE 4\n")
    (tmp_path / "mine.json").touch()
    assert list(open_subject(tmp_path).operator.toolkit_home.rglob("mine.json"))


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ('#include "log.h"', "log.h comes with the contest's template"),
        ("int size = HcclNewCall();", "stand-in headers lack it"),
        ("int size = HcclRankGraphGetLayers(0, 0, 0);", "declared in <hccl/hccl_rank_graph.h>"),
        ("CommLink link;", "declared in <hccl/hccl_rank_graph.h>"),
        ("int size = HCOMM_REDUCE_SUM;", "declared in <hcomm/hcomm_primitives.h>"),
        ("#include <mine.h>", "name its folder with -I"),
    ],
)
def test_a_compile_error_names_the_line_and_the_likely_cause(tiny, header, words):
    (tiny / "inc" / "size.h").write_text(f"\n{header}\n")
    with pytest.raises(InputError, match=words) as raised:
        build_trace(tiny, "allgather", ranks=1)
    assert (raised.value.file, raised.value.line) == (str(tiny / "inc" / "size.h"), 2)


def test_a_broken_device_library_does_not_matter_to_a_ccu_operator(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "my_ccu_broadcast", tmp_path / "op")
    (folder / "op_kernel_aicpu").mkdir()
    (folder / "op_kernel_aicpu" / "old.cc").write_text("#error")
    assert_correct(folder, "broadcast", ranks=3, size="40KiB+4", strict=True)


def test_without_a_compiler_the_package_is_named(tiny, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(InputError, match=r"install the package g\+\+"):
        build_trace(tiny, "allgather", ranks=1)


def test_a_folder_of_several_operators_is_refused(hccl):
    message = hccl("sweep", ROOT / "examples").stderr
    assert "holds 3 operators (my_aiv_allgather, my_allreduce, my_ccu_broadcast)" in message


def test_run_builds_nothing_and_names_sweep(hccl):
    outcome = hccl("run", EXAMPLE)
    assert (outcome.exit_code, "hcclcheck sweep" in outcome.stderr) == (2, True)


def test_the_default_sweep_has_the_contests_sizes_and_mixed_calls(hccl, swept):
    names = hccl("sweep", ROOT / "examples" / "my_ccu_broadcast", "--list").stdout.split()
    assert {f"Broadcast.my_ccu_broadcast_8+4/{it}" for it in ("count104857601_root11", "mixed")} <= set(names)
    outcome = hccl("sweep", ROOT / "examples" / "my_ccu_broadcast", "--filter", "*_3/mixed", "-v")
    assert "1 x fp32, root 0; then 104857601 x int32, root 2; then 1 x fp32, root 1" in outcome.stdout
    assert outcome.exit_code == 0


@pytest.mark.parametrize("folder", ["my_allreduce", "my_ccu_broadcast"])
def test_a_written_trace_passes_and_keeps_its_sources(hccl, one_case, folder):
    text = hccl("gen", "--algorithm", ROOT / "examples" / folder, "--ranks", 3, "--size", "64KiB").stdout
    assert "kernel.cc:" in text
    assert verdict(one_case(text, "--repeat", 2, "--strict")) == ("passed", set())
    dies = json.loads(hccl("cost", "-", "--format", "json", stdin=text).stdout)["cases"][0]["ccu"]
    assert [(it["die"], it["buffers"], it["loops"], it["kernels"]) for it in dies] == [(1, 4, 4, 1)] * ("ccu" in folder)


def test_an_operator_is_timed_on_ascend950_and_so_are_its_rivals(hccl):
    call = ("--ranks", 2, "--count", 1024)
    text = hccl("gen", "--algorithm", EXAMPLE, *call).stdout
    assert "speeds from ascend950" in hccl("cost", "-", stdin=text).stdout
    rivals = ("sweep", EXAMPLE, "ring", "--collective", "allreduce", *call, "--cost", "-q")
    assert hccl(*rivals).stdout == hccl(*rivals, "--network", "ascend950").stdout


def test_a_written_trace_keeps_its_largest_ccu_transfer(hccl, one_case, tmp_path):
    text = hccl("gen", "--algorithm", ROOT / "examples" / "my_ccu_broadcast", "--ranks", 3, "--size", "64KiB").stdout
    limits = tmp_path / "limits.yaml"
    for size, expected in (("64KiB", ("passed", set())), ("1KiB", ("failed", {"device-limit"}))):
        limits.write_text(f"ccu_transfer_size: {size}")
        assert verdict(one_case(text, "--limits", limits)) == expected


def test_a_written_trace_keeps_a_misuse(hccl, one_case, probe, monkeypatch):
    monkeypatch.setenv("SCENE", "unknown_thread")
    outcome = hccl("gen", "--algorithm", probe.folder, "--ranks", 1, "--count", 0)
    assert "the recording stopped" in outcome.stderr
    assert verdict(one_case(outcome.stdout)) == ("failed", {"api-misuse"})
