"""A build sees every change to what it read, does no work without one, and names the cause if a disk is full."""

import os
import subprocess
import tempfile

import pytest

from hcclcheck import InputError, check
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.record.build import cache
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.project import Library, Project, Unit
from hcclcheck.record.build.tools import Tools
from hcclcheck.record.build.units import build_project
from hcclcheck.record.recording import build_operator, record_calls
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.in_cpp import with_operator_defaults

ENTRY = """#include <acl/acl_rt.h>
#include <hccl/hccl_types.h>
#include "my/size.h"
extern "C" int Width();
HcclResult HcclAllGather(void *in, void *out, uint64_t n, HcclDataType, HcclComm, aclrtStream stream) {
    aclrtMemcpyAsync(out, n * 4, in, n * SIZE, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    return HCCL_SUCCESS;
}
"""


@pytest.fixture(autouse=True)
def trusts_new_files(monkeypatch):
    monkeypatch.setattr(cache, "_SETTLING_NANOSECONDS", 0)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An operator whose header lies in the second of two include folders outside it."""
    for name in ("op", "first/my", "se cond#$/my"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "op" / "entry.cc").write_text(ENTRY)
    (tmp_path / "se cond#$/my/size.h").write_text("#define SIZE 4\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def built():
    return build_operator("op", Settings(includes=("first", "se cond#$")))


def checked(operator):
    return check(record_calls(operator, "case", [Call(with_operator_defaults(Params("allgather", 1, count=4)))]))


def test_a_build_with_nothing_changed_compiles_and_links_nothing(folder, monkeypatch):
    first, words, run = built(), set(), Tools.run
    monkeypatch.setattr(Tools, "run", lambda tools, command, *more: words.update(command) or run(tools, command, *more))
    again = built()
    assert (again, again.files, words & {"-E", "-c", "-o"}) == (first, first.files, set())
    assert {str(folder / "op/entry.cc"), str(folder / "se cond#$/my/size.h")} <= again.files


@pytest.mark.parametrize("header", ["se cond#$/my/size.h", "first/my/size.h", "first/extra/new.h"])
def test_a_header_that_is_edited_or_new_is_seen_whatever_its_date(folder, header):
    (folder / "first/extra").mkdir()
    (folder / "se cond#$/my/size.h").write_text(
        '#define SIZE 4\n#if __has_include("extra/new.h")\n#define SIZE 2\n#endif'
    )
    assert checked(built()).passed
    (folder / header).write_text("#define SIZE 2\n")
    os.utime(folder / header, (0, 0))
    assert checked(built()).codes == {"missing-data"}


@pytest.mark.parametrize("flags", ["first/libwidth.a", "-L . -Lfirst -lwidth"])
def test_a_changed_static_library_is_seen(folder, monkeypatch, flags):
    (folder / "se cond#$/my/size.h").write_text("#define SIZE Width()\n")
    monkeypatch.setenv("CXXFLAGS", flags)
    for width, codes in ((4, set()), (2, {"missing-data"})):
        (folder / "width.c").write_text(f"int Width() {{ return {width}; }}")
        subprocess.run("g++ -xc -fPIC -c width.c && ar rc first/libwidth.a width.o", shell=True, check=True)
        operator = built()
        assert checked(operator).codes == codes
        assert str(folder / "first/libwidth.a") in operator.files


def test_a_fault_in_a_third_library_names_its_line(folder):
    (folder / "se cond#$/my/size.h").write_text("#define SIZE Width()\n")
    (folder / "width.cc").write_text('extern "C" int Width() {\n    throw 1;\n}')
    libraries = [
        Library("common", [Unit(folder / "width.cc", ())]),
        Library("host", [Unit(folder / "op/entry.cc", ("-Ise cond#$",))], needs=["common"]),
        Library("device", [Unit(folder / "width.cc", ("-DON_DEVICE",))]),
    ]
    (crash,) = checked(build_project(Project(".", folder, libraries), Settings())).diagnostics
    assert [(frame.file, frame.line) for frame in crash.stack] == [("width.cc", 2), ("op/entry.cc", 6)]


def test_a_read_only_cache_is_named(folder, monkeypatch):
    def refuse(path):
        raise OSError(30, "Read-only file system")

    # Permissions would not stop root.
    monkeypatch.setattr(cache.Path, "touch", refuse)
    with pytest.raises(InputError, match="cannot write the cache: Read-only file system; set XDG_CACHE_HOME"):
        built()


def test_a_full_cache_is_not_blamed_on_the_source(folder):
    with pytest.raises(InputError, match="cannot write the cache: No space left on device"):
        Compiler(str).run(["-E", "se cond#$/my/size.h", "-dM", "-MD", "-MF", "/dev/full"])


@pytest.mark.parametrize("full", ["job", "records"])
def test_a_full_temporary_folder_is_named(recorded, monkeypatch, tmp_path, full):
    paths = ("/dev/full" if name == full else tmp_path / name for name in ("job", "records"))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: open(next(paths), "w+b"))  # noqa: SIM115
    with pytest.raises(InputError, match="the temporary folder is full; make room there, or set TMPDIR"):
        recorded("events")
