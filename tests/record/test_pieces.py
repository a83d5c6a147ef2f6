"""Several sources are compiled together, and only what has changed is compiled again."""

import subprocess

import pytest

from hcclcheck.base.errors import UserCodeError
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.pieces import Batch, Texts


@pytest.fixture
def build(tmp_path):
    """Writes the files. Returns the groups that had to be compiled, and the exit code of the program."""
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()

    def run(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        compiler = Compiler(str)
        flags = [f"-I{tmp_path / 'first'}", f"-I{tmp_path / 'second'}"]
        batch = Batch(compiler, Texts(), flags, sorted(tmp_path.glob("*.cc")))
        pieces, groups = batch.plan()
        pieces += [piece for group in groups for piece in batch.compile(group)]
        compiler.run([*(piece.path for piece in pieces), "-o", tmp_path / "program"])
        exit_code = subprocess.run([tmp_path / "program"]).returncode
        return ["".join(source.stem for source in group) for group in groups], exit_code

    return run


SUM = {
    "a.cc": "int B(), C();\nint main() { return B() + C(); }\n",
    "b.cc": '#include "value.h"\nint B() { return VALUE; }\n',
    "c.cc": "int C() { return 10; }\n",
    "second/value.h": "#define VALUE 1\n",
}


def test_an_edited_file_gets_a_piece_of_its_own(build):
    assert build(SUM) == (["abc"], 11)
    assert build({}) == ([], 11)
    assert build({"c.cc": "int C() { return 20; }\n"}) == (["ab", "c"], 21)
    assert build({"c.cc": "int C() { return 30; }\n"}) == (["c"], 31)
    assert build(SUM) == ([], 11)


@pytest.mark.parametrize("header", ["second/value.h", "first/value.h", "value.h"])
def test_a_header_that_is_edited_or_hidden_by_a_new_one_is_seen(build, header):
    build(SUM)
    assert build({header: "#define VALUE 2\n"})[1] == 12


@pytest.mark.parametrize(
    ("in_b", "in_c"),
    [
        ("static int Own(int) { return 1; }", "static int Own(long) { return 10; }"),
        ("namespace { int Own(int) { return 1; } }", "namespace { int Own(int) { return 10; } }"),
        ("namespace {\nint Own(int) { return 1; }\n}", "namespace {\nint Own(long) { return 10; }\n}"),
        ("#define Own(x) 1", "#ifndef Own\n#define Own(x) 10\n#endif"),
    ],
)
def test_what_is_private_to_a_file_stays_so(build, in_b, in_c):
    files = {"b.cc": f"{in_b}\nint B() {{ return Own(0); }}\n", "c.cc": f"{in_c}\nint C() {{ return Own(0); }}\n"}
    assert build(SUM | files)[1] == 11


def test_an_error_names_its_own_file(build):
    with pytest.raises(UserCodeError) as caught:
        build(SUM | {"c.cc": "\nint C() { return nothing; }\n"})
    assert (caught.value.file.endswith("c.cc"), caught.value.line) == (True, 2)
