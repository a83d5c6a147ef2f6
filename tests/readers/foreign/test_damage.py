"""Files that are cut off or changed at random."""

import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclcheck.base.errors import InputError
from hcclcheck.cases import api
from tests.readers.foreign.samples import SAMPLES
from tests.readers.foreign.vm_files import GRAPH_NAME, ccu_kernel, through_ms

WORDS = (
    "",
    "0",
    "1",
    "2",
    "-1",
    "71",
    "0x10",
    "16384",
    "9" * 19,
    "9" * 5000,
    "-",
    "\n",
    '"',
    "<",
    "}",
    "->",
    "٣",
    "re",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


def results(folder, content, params):
    """None if the file is refused."""
    path = folder / "case.txt"
    path.write_bytes(content)
    try:
        return [api.check(trace) for trace in api.load(path, **params)]
    except InputError:
        return None


def test_a_log_cut_at_any_byte_never_fails_and_passes_only_when_whole(folder):
    text, params = SAMPLES["log"]
    # One prefix stands for all, which leaves few enough bytes to try each.
    data = (text[:70] + re.sub(r"(?m)^\[info.*?CHECKER\]", "", text[70:])).encode()
    tasks = data.count(b"taskIdx")
    passes = 0
    for cut in range(data.index(b"Start checking"), len(data) + 1):
        (result,) = results(folder, data[:cut], params)
        assert result.status == "inconclusive" or (result.status, result.tasks) == ("passed", tasks), cut
        passes += result.passed
    assert passes == len(data) - data.index(b"rankNum=2") - len(b"rankNum=")


@pytest.mark.parametrize("sample", SAMPLES)
@given(share=st.floats(0, 1), compressed=st.booleans())
@settings(max_examples=100)
def test_a_cut_file_never_fails_and_passes_only_when_whole(folder, sample, share, compressed):
    text, params = SAMPLES[sample]
    data = gzip.compress(text.encode(), mtime=0) if compressed else text.encode()
    (whole,) = results(folder, data, params)
    for result in results(folder, data[: int(share * len(data))], params) or ():
        assert result.status == "inconclusive" or (result.status, result.tasks) == ("passed", whole.tasks)


@given(cut=st.integers(100, len(SAMPLES["kernel"][0]) - 2))
@settings(max_examples=40)
def test_a_log_with_a_cut_graph_is_inconclusive(folder, cut):
    kernel = ccu_kernel(through_ms)
    (folder / GRAPH_NAME).write_text(kernel.dot[:cut])
    assert [it.status for it in results(folder, kernel.log().encode(), {})] == ["inconclusive"]


@st.composite
def changed(draw, text):
    """The text with a few words or lines replaced, dropped or repeated."""
    for _ in range(draw(st.integers(1, 3))):
        by_line = draw(st.booleans())
        parts = text.splitlines(keepends=True) if by_line else re.split(r"(\w+)", text)
        at, other = (draw(st.integers(0, len(parts) - 1)) for _ in range(2))
        parts[at] = draw(st.sampled_from((parts[other], "", parts[at] * 2) if by_line else (parts[other], *WORDS)))
        text = "".join(parts)
    return text


@pytest.mark.parametrize("sample", SAMPLES)
@given(data=st.data())
@settings(max_examples=100)
def test_a_changed_file_gets_a_verdict_or_a_message(folder, sample, data):
    text, params = SAMPLES[sample]
    found = results(folder, data.draw(changed(text)).encode(), params if data.draw(st.booleans()) else {})
    assert found is None or (found and all(result.passed or result.diagnostics for result in found))
