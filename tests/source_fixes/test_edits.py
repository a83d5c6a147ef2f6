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


def lines_with(word, content, path="op.cc"):
    return [(path, number) for number, line in enumerate(content.split(b"\n"), 1) if word in line]


def ranked(content, path="op.cc", cited=b"Hcomm"):
    """The edits of a file in which every call of the API is cited."""
    program = Program([parse(path, content)], [parse("api.h", API)])
    lines = lines_with(cited, content, path)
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


RING = b"""#define TRY(call) do { int code = (call); if (code != 0) { return code; } } while (0)
class Piece {
public:
    Piece(uint64_t total, uint32_t parts) : total_(total), parts_(parts) {}
private:
    uint64_t total_, parts_;
};
class Ring {
    template <typename Send> int Step(Send send) {
        TRY(HcommRecord(main_, 0));
        return send();
    }
    int Run(char *out, uint64_t count, uint64_t mostCount, uint64_t typeSize) {
        for (uint64_t doneCount = 0; doneCount < count; doneCount += mostCount) {
            const uint64_t nowCount = std::min(mostCount, count - doneCount);
            const uint64_t offset = doneCount * typeSize;
            const uint64_t bytes = nowCount * typeSize;
            const uint32_t from = (rank_ + ranks_ - 1) % ranks_;
            const Piece piece(count, ranks_);
            TRY(Step([&]() {
                return HcommCopy(main_, out + offset, slots_[from], bytes);
            }));
        }
        return 0;
    }
    ThreadHandle main_;
    uint32_t rank_, ranks_;
    char *slots_[8];
};
"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("count - doneCount", "count"),
        ("offset = doneCount * typeSize", "offset = doneCount"),
        ("slots_[from], bytes", "slots_[from], nowCount"),
        ("rank_ + ranks_ - 1", "rank_ + 1"),
    ],
)
def test_a_common_slip_is_among_the_first_edits_also_for_a_lambda_in_a_macro(right, wrong):
    # The compiler gives all that stands in a macro's arguments the line of the macro.
    edits = ranked(RING.replace(right.encode(), wrong.encode()), cited=b"TRY(Step")[:30]
    assert RING.decode() in [text for edit in edits for text in edited_texts(edit).values()]


def test_no_edit_is_one_that_would_only_break_the_build():
    edits = ranked(RING, cited=b"TRY(")
    changes = [change for edit in edits for change in edit.changes]
    assert len(changes) > 500
    assert [change.text for change in changes if change.node.inside("macro_body")] == []
    assert [change.text for change in changes if "piece." in change.text or "Piece(" in change.text] == []
    # Each lambda there would instantiate the template again, until the compiler has no memory left.
    assert [
        change.text for change in changes if change.node.inside("template_declaration") and "[&]" in change.text
    ] == []


def test_a_checked_call_does_not_make_the_other_checked_calls_suspect():
    program = Program([parse("op.cc", RING)], [parse("api.h", API)])
    cited = lines_with(b"TRY(HcommRecord", RING)
    suspicion = Slice(program, dict.fromkeys(cited, 1), frozenset(cited), run={})
    (other,) = (part for part in suspicion.parts if part.text.startswith("TRY(Step"))
    assert suspicion.of(other.children[0].arguments[0]) < 0.1


def test_a_value_of_a_ccu_kernel_is_followed_to_the_host():
    content = b"""enum Arg { ARG_PLACE, ARG_BYTES };
void Host(uint64_t *args, uint64_t rank, uint64_t block) {
    args[ARG_PLACE] = rank * block;
    args[ARG_BYTES] = block;
}
void Kernel(Variable place, Variable bytes) {
    LoadArg(place, ARG_PLACE);
    LoadArg(bytes, ARG_BYTES);
    Transfer(place);
}
"""
    cited = lines_with(b"Transfer", content)
    suspicion = Slice(Program([parse("op.cc", content)], []), dict.fromkeys(cited, 1), frozenset(cited), run={})
    assert [part.line for part in suspicion.parts[:2] if suspicion.within(part) > 0.5] == [3]


def test_a_comment_of_several_lines_moves_no_line():
    file = parse("op.cc", b"/* A licence\n * of two lines */\nint first;\n").file
    assert file.code.split("\n")[2] == "int first;"


def test_an_aiv_kernel_can_get_a_barrier_that_it_has_nowhere():
    right = b"""using namespace AscendC;
__aicore__ inline void Push(GlobalTensor<int> to, LocalTensor<int> tile) {
    HcommCopy(to, tile);
    PipeBarrier<PIPE_ALL>();
    HcommRecord(to);
}
"""
    assert right in texts_of(right.replace(b"    PipeBarrier<PIPE_ALL>();\n", b""))


def test_a_return_with_no_value_may_share_a_line_with_a_task():
    right = b"""void Run(ThreadHandle main, uint32_t ranks) {
    if (ranks == 1) { HcommWait(main, 0); return; }
}
"""
    assert right in texts_of(right.replace(b"main, 0", b"main, 1"))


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
