"""The readers' shortcuts for large traces give what the long way gives."""

import json
import re

import pytest

from hcclcheck import build_trace, load
from hcclcheck.base.errors import InputError
from hcclcheck.readers import analyzer_repeats, analyzer_tasks, analyzer_text
from hcclcheck.readers.native import json_tasks
from hcclcheck.writers.analyzer_log import write_analyzer_log

LINK = "link=link prototyp=LinkProtoStub::"


def read(path):
    try:
        return [([(it.tasks, list(it.lines)) for it in trace.streams], trace.edges) for trace in load(path)]
    except InputError as error:
        return str(error)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "nhr.log"
    with path.open("w", encoding="utf-8") as file:
        write_analyzer_log([build_trace("nhr", "allreduce", ranks=7, count=70)], file)
    return path


def test_a_dump_is_the_same_in_mappings(log, monkeypatch):
    log.write_text(log.read_text().replace("threadIdx : 0", "Id \u00e9\nthreadIdx : 0"), encoding="utf-8")
    on_heap = read(log)
    monkeypatch.setattr(analyzer_text, "_MOST_CHARS_ON_HEAP", 0)
    monkeypatch.setattr(analyzer_text, "_LEAST_MAPPED_CHARS", 1)
    assert read(log) == on_heap


def test_a_move_from_known_pieces_is_the_move_that_its_text_gives(log):
    moves = re.findall(r"\[\w+\]:.*Slice=.*", log.read_text())
    parser = analyzer_tasks.TaskParser()
    assert all(map(parser.parse, moves))
    # Known pieces in wrong places, and lines that are cut short.
    damaged = ["Slice=".join(move.split("Slice=")[at] for at in (0, 2, 1)) for move in moves]
    for text in [*moves, *damaged, *(move[:-1] for move in moves)]:
        assert parser.parse(text) == analyzer_tasks.TaskParser().parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "[LocalPostTo]:[topicId=12]",
        "LocalWaitFrom[topicId=-12] ",
        f"[Wait]:[remoteRank=3, notifyId=12, {LINK}SDMA, notifyType=NotifyTypeStub::READY, originated tag=WAIT]",
        f"[Post]:[remoteRank=3, notifyId=12, {LINK}RDMA, notifyType=NotifyTypeStub::READY, originated tag=POST]",
        f"[Post]:[remoteRank=3, notifyId=12, {LINK}SDMA, notifyType=NotifyTypeStub::FIN, originated tag=POST]",
    ],
)
def test_a_signal_from_known_pieces_is_the_signal_that_its_text_gives(text):
    numbered = [text.replace("12", number) for number in ("7", "007", "-7", "", "7x", "\u00b2", "\u0663")]
    changed = [text.replace(old, new) for old, new in (("=3", "=4"), ("SDMA", "RDMA"), ("READY", "FIN"), ("-", ""))]
    for other in [*numbered, *changed, *(text[:end] for end in range(len(text)))]:
        parser = analyzer_tasks.TaskParser()
        assert parser.parse(text)
        assert parser.parse(other) == analyzer_tasks.TaskParser().parse(other), other


def test_a_move_that_is_cut_short_is_only_damaged_whatever_its_type():
    assert analyzer_tasks.TaskParser().parse("[LocalReduce]:[dataType=44, reduceOp=0, srcSlice=DataSlice[Buff") is None


def test_a_tag_of_ascend_950_counts_on_a_signal_with_an_id_too():
    parser = analyzer_tasks.TaskParser()
    parser.parse(
        f"Post[remoteRank=1, notifyId=0, {LINK}SDMA, notifyType=NotifyTypeStub::READY, originated tag=InsPost]"
    )
    assert parser.is_950


def test_texts_are_remembered_only_while_enough_of_them_recur(monkeypatch):
    monkeypatch.setattr(analyzer_repeats, "_MOST_TEXTS", 3)
    monkeypatch.setattr(analyzer_repeats, "_BLOCKS_OF_PAUSE", 1)
    parsed = []
    repeats = analyzer_repeats.Repeats(parsed.append)
    for block in ("aabbccdd", "efgh", "ii", "jj"):
        for text in block:
            repeats.parse(text)
        repeats.end_block()
    assert "".join(parsed) == "abcd" + "efgh" + "ii" + "j"


@pytest.mark.parametrize(
    "task",
    [
        '"op": "nop", "id": "c"',
        '"op": "nop", "after": ["a", "b"]',
        '"op": "nop", "id": "c", "after": ["a"]',
        '"op": "nop", "after": ["a"], "id": "c"',
        '"id": "c", "op": "nop", "after": ["b"]',
        '"op": "nop", "id": "c", "id": "d"',
        '"op": "nop", "after": [], "after": ["a"]',
        '"op": "nop", "id": "a"',
        '"op": "nop", "after": ["none"]',
        '"op": "post", "notify": "x, "id": "c"',
        '"op": "post", "id": "c"',
        '"op": "zero", "dst": ["ccl", 0, 4], "id": "c", "after": ["a"]',
    ],
)
def test_links_at_the_end_of_a_json_task_are_read_as_anywhere_else(task, tmp_path, monkeypatch):
    tasks = [{"op": "nop", "id": "a"}, {"op": "nop", "id": "b"}, {"op": "last"}]
    text = json.dumps({"ranks": 1, "streams": [{"rank": 0, "tasks": tasks, "ordered": False}]})
    path = tmp_path / "trace.json"
    path.write_text(text.replace('{"op"', '\n{"op"').replace('"op": "last"', task))
    with_shortcut = read(path)
    monkeypatch.setattr(json_tasks.TaskLists, "read", lambda *_: None)
    assert read(path) == with_shortcut
