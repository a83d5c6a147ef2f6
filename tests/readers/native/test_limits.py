"""Input past a limit is refused by name. Where the real limit would take long to reach, it is lowered."""

import gzip
import json

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.documents import budget as document_budget
from hcclcheck.documents import source
from hcclcheck.readers.native import budget, cases
from tests.readers.native.support import DATA, YAML, as_json, edited, refusal, trace

BOMB = "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"x-{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]\n" for level in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (edited("ranks: 2", "ranks: 1000000000"), "ranks: 1,000,000,000 is past the limit of 16,384"),
        (edited("ranks: 2", "topology: 1000x1000x1000"), "past the limit of 16,384"),
        (edited("ranks: 2", "topology: " + "9" * 99), "past the limit of 16,384"),
        ("streams: [{rank: 1000000000, tasks: []}]", "past the limit of 16,384 ranks"),
        ('{"streams": [{"rank": 16384, "tasks": [{"op": "nop"}]}]}', "past the limit of 16,384 ranks"),
        (edited("256", str(2**64)), "past the limit of 18,446,744,073,709,551,615"),
        (edited("[input, 0,", f"[input, {2**64},"), "src.offset: number: 18,446,744,073,709,551,616 is past"),
        (edited("256", "1e99"), "a huge number is past the limit"),
        ("streams: " + "[" * 100_000, "nesting is past the limit of 32"),
        ("streams:\n" + "- " * 100_000, "nesting is past the limit of 32"),
        ('{"streams": ' + "[" * 100_000, "nesting is past the limit of 32"),
        ('{"streams": [{"tasks": [{"src": ' + "[" * 9000 + "]" * 9000 + "}]}]}", "nesting is past the limit of 32"),
        (BOMB + YAML, "aliases expand to is past the limit of 2,000,000"),
        ("streams: &loop [*loop]", "has no finished anchor"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal(text, words):
    assert words in refusal(text).message


@pytest.mark.parametrize("text", [YAML, YAML.replace("{op", "{OP"), as_json(), as_json().replace('"rank"', '"Rank"')])
@pytest.mark.parametrize(("limit", "used", "words"), [("MAX_TASKS", 12, "tasks"), ("MAX_STREAMS", 2, "streams")])
def test_tasks_and_streams_are_counted_exactly(monkeypatch, text, limit, used, words):
    monkeypatch.setattr(budget, limit, used)
    assert trace(text).task_count == 12
    monkeypatch.setattr(budget, limit, used - 1)
    assert f"the number of {words} is past the limit" in refusal(text).message


@pytest.mark.parametrize("text", ["x-junk: [" + "0, " * 100 + "]\n" + YAML, json.dumps(DATA | {"x-junk": [0] * 100})])
def test_values_outside_tasks_are_counted(monkeypatch, text):
    monkeypatch.setattr(document_budget, "MAX_VALUES", 50)
    assert trace(YAML.replace("{op", "{OP")).task_count == 12
    assert "the number of values" in refusal(text).message


def test_cases_are_counted(monkeypatch):
    monkeypatch.setattr(cases, "MAX_CASES", 2)
    assert "the number of cases" in refusal("---\n".join([YAML] * 3)).message


def test_a_compression_bomb(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_ALWAYS_INFLATED_BYTES", 1 << 20)
    path = tmp_path / "bomb.gz"
    path.write_bytes(gzip.compress(b"\n" * (2 << 20)))
    with pytest.raises(InputError, match="expands past the limit of 250 times"):
        list(source.Source(str(path)).blocks())
