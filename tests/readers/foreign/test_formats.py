import gzip
import io
import itertools
import zipfile

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.readers.formats import read_cases
from tests.readers.foreign.verdicts import PASSED, verdict

NOISE = "compiling some_file.cc with many flags\n" * 20_000
DUMP = """rankId is : 0
threadIdx : 0, taskNum : 1
rankIdx:0, threadIdx:0, [LocalCopy]:[srcSlice=DataSlice[BufferType::INPUT, offset=0x0, size=0x4], \
dstSlice=DataSlice[BufferType::OUTPUT, offset=0x0, size=0x4]]
"""
TRACE = """collective: allgather
ranks: 1
count: 1
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
"""


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("st.log", DUMP)
    return data.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "it is empty"),
        (" \n\n", "it is empty"),
        (zipped(), "it is an archive"),
        (b"\x7fELF\x02\x01\x01" + bytes(3_000_000), "it is binary data"),
        ('<trees><tree root="0"><send src="0" dst="1"/></tree></trees>', "ForestColl's tree XML"),
        ('<?xml version="1.0"?><testsuites/>', "no <algo> element"),
        ('{"name": "a", "gpus": [{"id": 0, "threadblocks": []}]}', "MSCCL++"),
        ("digraph g { a -> b }", "not HCCL-VM's"),
        ("[ RUN      ] A.b\n[       OK ] A.b (1 ms)\n", "EnableTaskPrint()"),
        (NOISE + "[ RUN      ] A.b\n[       OK ] A.b (1 ms)\n" + NOISE, "EnableTaskPrint()"),
        ("[HCCL-VM-CHECKER][CHECKER_RUN_SUMMARY] All Success (Total Op: 0)\n", "it shows no operator"),
        ("Dear all,\n", "it is not a YAML or JSON trace"),
        (gzip.compress(NOISE.encode())[:-40], "compressed data ends early"),
        ("x" * 3_000_000, "this line is past the limit"),
    ],
    ids=itertools.count(),
)
def test_a_file_with_no_trace_is_told_what_it_is(save, content, words):
    with pytest.raises(InputError) as caught:
        list(read_cases(str(save(content))))
    assert words in caught.value.message


def test_a_test_keeps_its_name_across_megabytes_of_other_output(judge):
    result = judge(f"{NOISE}[ RUN      ] AllGather.one\n{NOISE}{DUMP}[       OK ] AllGather.one (1 ms)\n")
    assert (result.name, result.tasks, result.status) == ("AllGather.one", 1, "passed")


def test_a_dump_after_a_closed_test_is_not_that_tests(judge):
    assert judge(f"[ RUN      ] A.b\n{NOISE}[       OK ] A.b (1 ms)\n{NOISE}{DUMP}").name == "case"


@pytest.mark.parametrize("quote", ["[HCCL-VM-CHECKER]", "[ RUN      ] A.b", "<algo name=x>", "threadIdx : 0"])
def test_a_trace_may_quote_another_format(judge, quote):
    assert verdict(judge(f"# from {quote}\nname: '{quote}'\n{TRACE}")) == PASSED
