"""The parts of the search that need no compiler."""

import pytest

from hcclcheck.source_fixes.applying import NotApplied, write
from hcclcheck.source_fixes.candidates import Candidates
from hcclcheck.source_fixes.clues import Clues
from hcclcheck.source_fixes.edits import edited_texts
from hcclcheck.source_fixes.program import Program
from hcclcheck.source_fixes.slicing import Slice
from hcclcheck.source_fixes.switching import switched_texts
from hcclcheck.source_fixes.syntax import parse

API = b"""
typedef uint64_t ThreadHandle;
int32_t HcommCopy(ThreadHandle thread, void *dst, const void *src, uint64_t bytes);
int32_t HcommRecord(ThreadHandle thread, uint32_t notify);
int32_t HcommWait(ThreadHandle thread, uint32_t notify);
"""


def ranked(content, path="op.cc"):
    """The edits of a file in which every call of the API is cited."""
    program = Program([parse(path, content)], [parse("api.h", API)])
    lines = [(path, number) for number, line in enumerate(content.split(b"\n"), 1) if b"Hcomm" in line]
    clues = Clues(
        seeds=dict.fromkeys(lines, 1), innermost=frozenset(lines), cited=lines, foci=lines, wanted=frozenset(lines),
        is_of_order=False, is_of_data=False, lacks_a_signal=False, is_huge=True, is_overrun=False,
    )  # fmt: skip
    return Candidates(program, Slice(program, clues.seeds, clues.innermost, run={}), clues).ranked()


def texts_of(content, path="op.cc"):
    return {text.encode("latin-1"): edit for edit in ranked(content, path) for text in edited_texts(edit).values()}


RIGHT = b"""constexpr uint32_t READY = 0;
constexpr uint32_t DONE = 1;
#define MUST(call) if (call) { return; };
#define AT(rank) ((rank) * block)
struct Job { uint64_t count, unit; uint32_t ranks; };
void Run(const Job &job, ThreadHandle main, ThreadHandle side, char *out, char *in)
{
    const uint64_t share = (job.count + job.ranks - 1) / job.ranks;
    const uint64_t block = share * job.unit;
    for (uint32_t rank = 0; rank < job.ranks; rank++) {
        HcommRecord(side, READY);
        HcommWait(side, READY);
        HcommCopy(main, out + AT(rank), in + rank * block, block);  // its share
        HcommRecord(side, DONE);
        HcommWait(side, DONE);
    }
}
"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("(job.count + job.ranks - 1) / job.ranks", "job.count / job.ranks"),
        ("share * job.unit", "share"),
        ("rank < job.ranks", "rank <= job.ranks"),
        ("rank = 0", "rank = 1"),
        ("in + rank * block", "in"),
        ("HcommCopy(main", "HcommCopy(side"),
        ("((rank) * block)", "((rank) * share)"),
        ("DONE = 1", "DONE = 0"),
        ("const uint64_t block", "const uint32_t block"),
        ("DONE);\n        HcommWait(side, DONE)", "READY);\n        HcommWait(side, READY)"),
        ("        HcommWait(side, DONE);\n", ""),
        ("        HcommRecord(side, DONE);\n        HcommWait(side, DONE);\n", ""),
        (
            "HcommWait(side, READY);\n        HcommCopy(main, out + AT(rank), in + rank * block, block);  // its share",
            "HcommCopy(main, out + AT(rank), in + rank * block, block);  // its share\n        HcommWait(side, READY);",
        ),
    ],
)
def test_a_slip_has_an_edit_that_gives_the_right_text(right, wrong):
    assert right.encode() in RIGHT
    assert RIGHT in texts_of(RIGHT.replace(right.encode(), wrong.encode()))


def test_no_edit_raises_a_limit():
    limit = b"constexpr uint64_t MOST = 4096;\n"
    texts = texts_of(limit + b"void F(char *to) { HcommCopy(0, to, to, MOST); }\n")
    assert {text.split(b"\n")[0] for text in texts} == {
        limit.strip().replace(b"4096", to) for to in (b"4096", b"4095", b"2048")
    }


def test_each_switch_has_a_line_that_names_its_edit():
    edits = dict(enumerate((edit for edit in ranked(RIGHT)[:300] if edit.switches), 1))
    (switched,) = switched_texts(edits).values()
    lines = switched.text.split("\n")
    assert {number for line in switched.own_lines for number in switched.suspects[line]} == edits.keys()
    for line in switched.own_lines:
        (number,) = switched.suspects[line]
        assert "HCCLCHECK_ON" not in lines[line - 1] or f"HCCLCHECK_ON({number})" in lines[line - 1]


@pytest.mark.parametrize(("encoding", "line_end"), [("gbk", "\r\n"), ("utf-8-sig", "\n")])
def test_writing_keeps_the_encoding_the_line_ends_and_the_mode(tmp_path, encoding, line_end):
    right = ("// 等待对端\n" + RIGHT.decode()).replace("\n", line_end).encode(encoding)
    path = tmp_path / "op.cc"
    path.write_bytes(right.replace(f"        HcommWait(side, DONE);{line_end}".encode(), b""))
    path.chmod(0o640)
    write(texts_of(path.read_bytes(), str(path))[right])
    assert (path.read_bytes(), path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (right, 0o640, [path])


def test_a_file_that_has_changed_is_left_alone(tmp_path):
    path = tmp_path / "op.cc"
    edit = ranked(RIGHT, str(path))[0]
    path.write_bytes(RIGHT + b"// saved meanwhile\n")
    with pytest.raises(NotApplied, match="has changed since it was read"):
        write(edit)
    assert path.read_bytes() == RIGHT + b"// saved meanwhile\n"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"void F( { HcommWait(",
        b"\xff\xfe\x00Hcomm",
        b"void F() { HcommWait(0, " + b"(" * 5000 + b"1" + b")" * 5000 + b"); }",
    ],
    ids=["empty", "cut off", "binary", "deep"],
)
def test_odd_text_gives_edits_that_can_be_written(content):
    assert content not in texts_of(content)
