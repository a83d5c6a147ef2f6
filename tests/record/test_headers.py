"""The stand-in headers accept what the toolkit's accept, and reject what they reject."""

import os
import re
import subprocess

import pytest

from tests.support import ROOT

INCLUDE = ROOT / "hcclcheck" / "record" / "runtime" / "include"
FOLDERS = [INCLUDE / name for name in ("", "hccl", "hcomm", "hcomm/ccu")]
HEADERS = sorted(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.h*"))
KERNEL_START = "#include <ccu/ccu_primitives.hpp>\nnamespace ccu = AscendC::ccu;\n"


def compile_errors(*arguments, text="", standard="c++14"):
    """What g++ prints, with every warning an error. The file `-` is the text."""
    flags = [f"-std={standard}", "-fsyntax-only", "-Wall", "-Wextra", "-Wshadow", "-Werror"]
    command = ["g++", *flags, *(f"-I{folder}" for folder in FOLDERS), "-x", "c++", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    assert bool(done.returncode) == bool(done.stderr)
    return done.stderr


def lines_with_errors(start, lines):
    """Which of the lines do not compile after `start`. One run of g++ judges them all."""
    only_errors_at_their_use = ["-w", "-ftrack-macro-expansion=0"]
    errors = compile_errors(*only_errors_at_their_use, "-", text=f'{start}\n#line 1 "tried"\n' + "\n".join(lines))
    numbers = re.findall(r"^tried:(\d+):\d+: +(?:error|required from here)", errors, re.MULTILINE)
    assert bool(numbers) == bool(errors), errors
    return {lines[int(number) - 1] for number in numbers}


def test_each_header_compiles_alone(tmp_path):
    # Those are the last parts of acl_rt.h.
    headers = [header for header in HEADERS if not header.startswith("stand_in/acl_for_")]
    sources = [tmp_path / f"{header.replace('/', '-')}.cc" for header in headers]
    for source, header in zip(sources, headers, strict=True):
        source.write_text(f"#include <{header}>\n")
    assert "hccl/hccl.h" in HEADERS
    assert compile_errors(*sources) == ""


def test_all_headers_compile_together_as_cpp17():
    assert compile_errors("-", text="".join(f"#include <{header}>\n" for header in HEADERS), standard="c++17") == ""


def test_c_headers_can_stand_in_extern_c():
    text = 'extern "C" {\n#include <hccl/hccl.h>\n#include <hccl_rank_graph.h>\n#include <hcomm_primitives.h>\n}\n'
    assert compile_errors("-", text=text) == ""


@pytest.mark.parametrize(
    ("header", "declared", "left_out"),
    [
        ("securec.h", "memcpy_s printf strlen", "HcclResult"),
        ("acl/acl.h", "aclrtMemcpy aclrtGetSocName", "HcclComm memcpy_s"),
        ("hccl/hccl_types.h", "HcclSendRecvItem HCCL_COMM_ALGO_MAX_LENGTH", "aclrtStream ThreadHandle u32"),
        ("hccl/hccl.h", "HcclAlltoAllVC HcclGetRankId", "HcommWriteOnThread HcclRankGraphGetLinks"),
        ("hccl/hccl_comm.h", "HcclThreadAcquire HcclOpDesc", "HcclAllReduce CommLink std::min"),
        ("hccl/hccl_res.h", "HcclChannelAcquire memcpy_s", "HcclThreadExportToCommEngine HcclGetRankId"),
        ("hccl/hccl_res_expt.h", "HcclThreadExportToCommEngine HcclCommAddExchangeInfo", "HcommDataType"),
        ("hccl/hccl_rank_graph.h", "CommTopo HcclGetHeterogMode", "HcclGetRankSize"),
        ("hccl/hccl_diag.h", "HcclDfxOpInfo u64 std::string", "HcclGetCommName aclrtStream"),
        ("hccl/hccl_ccu_res.h", "HcclCommQueryCcuIns CcuResult", "HcommCcuKernelLaunch"),
        ("hccl/hcomm_primitives.h", "HcommReadOnThread aclrtStream", "HcclResult HcommThreadJoin std::min"),
        ("hcomm/hcomm_primitives_expt.h", "HcommThreadJoin HcommBatchTransferDesc", "HcclComm"),
        ("ccu/ccu_launch.h", "HcommCcuKernelLaunch HcclThreadAcquire", "HcommCcuGetMemToken"),
        ("ccu/ccu_res.h", "HcommCcuGetMemToken HcommCcuResType", "HcommCcuKernelLaunch HcclResult"),
        ("ccu/ccu_variable.hpp", "AscendC::ccu::CondExpr HcommLocalCopyOnThread", "AscendC::ccu::Event std::vector"),
        ("ccu/ccu_primitives.hpp", "AscendC::ccu::LoopCfg", "HcommCcuKernelLaunch HcommCcuGetMemToken std::sort"),
    ],
)
def test_a_header_declares_only_its_part(header, declared, left_out):
    def uses(names):
        return [f"namespace user {{ using ::{name}; }}" for name in names.split()]

    assert lines_with_errors(f"#include <{header}>", uses(declared) + uses(left_out)) == set(uses(left_out))


def test_only_ccu_headers_declare_ccu_types():
    """The HCCL library defines these itself."""
    includes = "".join(f"#include <{header}>\n" for header in HEADERS if not re.search("ccu|stand_in", header))
    assert compile_errors("-", text=includes + "int CcuResult(); struct CcuLoopCfg {}; enum HcommCcuResType {};") == ""


def test_an_entry_must_match_its_declaration():
    right = 'extern "C" HcclResult HcclSend(void *, uint64_t, HcclDataType, uint32_t, HcclComm, aclrtStream);'
    wrong = 'extern "C" HcclResult HcclRecv(void *, uint32_t, HcclDataType, uint32_t, HcclComm, aclrtStream);'
    assert lines_with_errors("#include <hccl/hccl.h>", [right, wrong]) == {wrong}


def test_a_call_that_is_not_recorded_has_its_parameters():
    right = "HcclResult Right(HcclComm comm, ChannelHandle *channels) { return HcclChannelDestroy(comm, channels, 1); }"
    wrong = "HcclResult Wrong(HcclComm comm) { return HcclChannelDestroy(comm); }"
    assert lines_with_errors("#include <hccl/hccl_res.h>", [right, wrong]) == {wrong}


def kernels(bodies):
    return [f"void Kernel{number}() {{ {body} }}" for number, body in enumerate(bodies)]


def test_what_a_ccu_kernel_may_write():
    bodies = [
        "ccu::Variable a, b; const ccu::Variable c = a; c = 1; c = a + b; c += b; a = std::move(b);",
        "ccu::Variable a; CCU_IF(a == 0) { CCU_IF(a != 1) {} CCU_ELSE {} } CCU_DO {} CCU_WHILE(a != 2);",
        "ccu::Variable a, b; a = a * b; a <<= b; a = ~b; CCU_IF(a < b) {}",
        "ccu::Variable step; ccu::Address a; a = step + a; a = a + 8; a += step;",
        "ccu::LocalAddr a, b; a = b; a = std::move(b); ccu::RemoteAddr far; far.addr = a.addr;",
        "ccu::Array<ccu::Event> a(0), b(2); a = std::move(b); ccu::EventWait(a[1], 3);",
        "ccu::Variable a(1); ccu::Event b(1), c(1, 2); ccu::Array<ccu::Variable> d(1, 2);",
        "ccu::Variable word; ccu::Func body([&]() noexcept { word = 1; }); ccu::Loop loop(word, body);",
        "static ccu::Func twice([](ccu::Variable a) { a += a; });",
        "ccu::LoopCfg one; CcuLoopCfgInit(&one); ccu::Func body([] {}); ccu::Loop loop(one, body);",
        "ccu::LoopGroupCfg all; CcuLoopGroupCfgInit(&all); all.varOffset = 1; ccu::LoopGroup group(all, 1, {});",
        'throw ccu::detail::CcuException(CCU_E_PARA, "why").code();',
    ]
    for standard in ("c++14", "c++17"):
        assert compile_errors("-", text=KERNEL_START + "\n".join(kernels(bodies)), standard=standard) == ""


def test_what_a_ccu_kernel_may_not_write():
    bodies = [
        "const ccu::Variable a; CCU_IF(a == 0) {}",
        "const ccu::Variable a; CCU_WHILE(a < 4) {}",
        "ccu::Variable a; if (a == 0) {}",
        "CCU_IF(true) {}",
        "ccu::Variable a = 1;",
        "ccu::Variable a, b; a = b = 1;",
        "ccu::Variable a, b; a = a + b + b;",
        "ccu::Variable a; ccu::Address b; a = b + a;",
        "ccu::Event a, b; a = b;",
        "ccu::CcuBuffer a, b; a = b;",
        "ccu::LocalAddr a; ccu::RemoteAddr b; a = b;",
        "ccu::Array<int> a(1);",
        "ccu::Array<ccu::RemoteAddr> a(1);",
        "ccu::Array<ccu::CcuBuffer> a(1, 2);",
        "ccu::Array<ccu::Event> a(1), b(a);",
        "int turns = 0; ccu::Func body([turns]() mutable { turns++; });",
        "ccu::Func body([] { return CCU_SUCCESS; });",
        "ccu::Func body([] {}), other(body);",
        "ccu::GetResByChannel<ccu::Event>(1, 0);",
    ]
    assert lines_with_errors(KERNEL_START, kernels(bodies)) == set(kernels(bodies))


@pytest.mark.parametrize("name", ["my_allreduce", "my_ccu_broadcast"])
def test_an_example_compiles_as_cpp14_with_no_warning(name):
    folder = ROOT / "examples" / name
    own_headers = [f"-I{header.parent}" for header in folder.rglob("*.h")]
    assert compile_errors(*own_headers, *folder.rglob("*.cc")) == ""
