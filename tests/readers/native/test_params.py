import json

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.model.params import Params
from hcclcheck.readers.params_file import parse_params, read_params_file


def read(tmp_path, text, name="p.yaml"):
    path = tmp_path / name
    path.write_text(text, encoding="utf-8")
    return [(entry.pattern, entry.params) for entry in read_params_file(str(path))]


def test_entries_keep_their_order_and_state_no_defaults(tmp_path):
    text = "A/b.c#2: &base {Collective: AllReduce, count: 1Ki}\n010:\n'*': {<<: *base, count: 4, buffers: {CCL: 1MiB}}"
    assert read(tmp_path, text) == [
        ("A/b.c#2", Params(collective="allreduce", count=1024)),
        ("010", Params()),
        ("*", Params(collective="allreduce", count=4, buffers={"ccl": 1 << 20})),
    ]


def test_json(tmp_path):
    text = json.dumps({"tasks": {"send_counts": [[1, 2], [3, 4]], "in_place": False, "root": None}})
    assert read(tmp_path, text, "p.json") == [("tasks", Params(send_counts=((1, 2), (3, 4)), in_place=False))]


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "{}"])
def test_no_entries(tmp_path, text):
    assert read(tmp_path, text) == []


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a:\n  ranks: 2\n  cuont: 1\n", 3, "a: unknown key 'cuont' in the parameters; did you mean 'count'?"),
        ("a: {}\nb: {ranks: 1e9}\n", 2, "b: ranks: 1,000,000,000 is past the limit"),
        ("a: {}\na: {}\n", 2, "duplicate key 'a'"),
        ("collective: allreduce\ncount: 4\n", 1, "'collective' does not name cases"),
        ("- a\n", 1, "maps case names or patterns"),
        ("a: {}\n*: {count: 1}\n", 2, "needs quotes"),
        ("*.big: {count: 1}\n", 1, "needs quotes"),
        ("*big*: {count: 1}\n", 1, "needs quotes"),
    ],
)
def test_mistakes(tmp_path, text, line, words):
    with pytest.raises(InputError) as caught:
        read(tmp_path, text)
    assert words in caught.value.message
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "p.yaml"), line)


def test_python_values():
    given = {"count": 1e3, "counts": range(2), "pairs": [(0, 1)], "in_place": True, "root": None, "expect": {"race"}}
    assert parse_params(given) == Params(count=1000, counts=(0, 1), pairs=((0, 1),), in_place=True, expect=("race",))


@pytest.mark.parametrize(
    "given",
    [
        {"count": True},
        {"count": -1},
        {"count": 10**5000},
        {"dtype": 4},
        {"counts": "12"},
        {"counts": {1, 2}},
        {"cuont": 1},
    ],
    ids=lambda given: next(iter(given)),
)
def test_wrong_python_values(given):
    with pytest.raises(InputError, match=next(iter(given))):
        parse_params(given)
