import re

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.readers.msccl import document, fifo
from tests.readers.foreign.verdicts import PASSED, verdict
from tests.readers.foreign.xml_files import ring_allreduce, swap

CLEAN = swap()


@pytest.mark.parametrize(
    "text",
    [
        '<?xml version="1.0" encoding="UTF-16"?>\n' + CLEAN,
        '<!-- gen.py --protocol LL <algo name="x"> -->\n' + CLEAN.replace("</tb>", "<!-- 步骤 --></tb>"),
        "Solving... 3 < 4 & done\n" + CLEAN + "Wrote 1 file <stdout>\n",
        CLEAN.replace("  ", "\t").replace('"', "'"),
        CLEAN.replace("\n", ""),
        CLEAN.replace("<gpu ", '<gpu vendor="x" ').replace("</gpu>", "<note><step/></note></gpu>"),
        CLEAN.replace("algo", "ALGO").replace("Simple", "simple").replace("maxBytes", "maxbytes"),
        CLEAN.replace('cnt="1"', 'cnt=" 0x1 "').replace('srcbuf="i" srcoff="-1"', 'srcbuf="?" srcoff=""'),
        CLEAN.replace(' nchunksperloop="2"', "").replace('o_chunks="0"', 'o_chunks="2"'),
    ],
)
def test_forms_that_mean_the_same(judge, text):
    assert verdict(judge(text)) == PASSED


def test_two_algorithms_in_one_file_keep_their_lines(judge_all):
    first, second = judge_all("banner\n" + CLEAN + CLEAN)
    assert (first.line, second.line, second.name) == (2, 2 + CLEAN.count("\n"), "case#2")


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("<algo", '<!DOCTYPE algo [<!ENTITY a "aa">]>\n<algo', 1, "DTDs and entities are refused"),
        ("<algo", '\n<!DOCTYPE x SYSTEM "algo.dtd">\n<algo', 2, "DTDs and entities are refused"),
        ('name="test"', 'name="&a;"', 1, "undefined entity"),
        ("</algo>", "", 15, "ends inside <algo>, so the file is cut off"),
        ("</tb>", "</gpu>", 6, "mismatched tag"),
        ('ngpus="2"', 'ngpus="1000000000"', 1, "past the limits of 1 to 16,384"),
        ('ngpus="2"', 'ngpus="2" NGPUS="3"', 1, "one attribute twice"),
        ('proto="Simple"', 'proto="Simpel"', 1, "unknown proto"),
        ('coll="allgather"', 'coll="allgater"', 1, "did you mean 'allgather'"),
        ('maxBytes="4096"', 'maxBytes="4MiB"', 1, "not a whole number in plain digits"),
        ('cnt="1"', 'cnt="010"', 4, "without a leading zero"),
        ('cnt="1"', f'cnt="{"9" * 5000}"', 4, "not a whole number"),
        ('cnt="1"', 'cnt="72"', 4, "past the limits of 0 to 71"),
        (' hasdep="0"', "", 4, "<step> lacks the attribute 'hasdep'"),
        ('type="s"', 'type="ra"', 4, "no run time runs"),
        ('type="s"', 'type="send"', 4, "unknown step type"),
        ('srcbuf="i"', 'srcbuf="x"', 4, "unknown srcbuf"),
        ('send="1"', 'send="-1"', 4, "sends, but tb 0"),
        ('recv="1"', 'recv="-1"', 5, "receives, but tb 0"),
        ('send="1"', 'send="0"', 3, "its own gpu"),
        ('send="1"', 'send="2"', 3, "there are 2 gpus"),
        ('<tb id="0"', '<tb id="1"', 3, "no tb 0"),
        ('<gpu id="1"', '<gpu id="0"', 8, "already on line 2"),
        ("</tb>", "</tb><step/>", 6, "belongs in <tb>"),
        ("</tb>", "<a>" * 100_000, 6, "depth of XML elements"),
        ('name="test"', f'name="{"x" * 3_000_000}"', 1, "characters in one tag"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_cause_and_the_line(judge, old, new, line, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        judge(CLEAN.replace(old, new, 1))
    assert (caught.value.line, caught.value.file[-8:]) == (line, "case.txt")


def test_another_number_of_ranks_is_refused(judge):
    with pytest.raises(InputError, match="for 2 gpus, not 8"):
        judge(CLEAN, ranks=8)


def test_the_limit_on_messages(judge, monkeypatch):
    monkeypatch.setattr(fifo, "MAX_MESSAGE_ENDS", 100)
    with pytest.raises(InputError, match="sends and receives"):
        judge(ring_allreduce(chunks=71, maxBytes=0))


def test_a_file_on_one_line_may_pass_the_line_limit_of_logs(judge):
    padded = CLEAN.replace("\n", " " * (document.MAX_TAG_CHARS // 4))
    assert verdict(judge(padded)) == PASSED
