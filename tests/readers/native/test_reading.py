"""Traces as people type and save them."""

import codecs
import gzip
import json
import pickle
import subprocess
import sys

import pytest
import yaml

from hcclcheck.base.errors import InputError
from hcclcheck.model.params import Output, Params
from hcclcheck.model.task import Op, Slice, Task, TaskId
from hcclcheck.readers.formats import read_cases
from hcclcheck.readers.native.cases import cases_in
from hcclcheck.writers.native import write_json
from tests.readers.native.support import DATA, YAML, as_json, edited, meaning, task_lines, trace, traces, written

CLEAN = meaning(trace(YAML))
JSON = written(write_json, trace(YAML))


def test_a_plain_trace():
    it = trace(YAML)
    assert it.params == Params(collective="allgather", ranks=2, count=256, dtype="fp32", reduce="sum", root=0)
    assert it.streams[0].tasks[3] == Task(Op.READ, 1, src=Slice("input", 0, 1024), dst=Slice("output", 1024, 1024))
    assert task_lines(it) == [*range(11, 17), *range(20, 26)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("allgather", "AllGather"),
        ("allgather", "all_gather"),
        ("allgather", "ａｌｌｇａｔｈｅｒ"),
        ("allgather", "HCCL_CMD_ALLGATHER"),
        ("fp32", "float32"),
        ("dtype: fp32", "dtype: null"),
        ("dtype: fp32", "DType: FP32"),
        ("256", "0x100"),
        ("256", '"256"'),
        ("256", "2.56e2"),
        ("256", "256.0"),
        ("version: 1", "version: 1.0"),
        ("version: 1", "%YAML 1.2\n---\nversion: '1'"),
        ("version: 1", "$schema: trace.schema.json\nx-owner: {team: [a, b]}"),
        ("version: 1", "# 两个\tranks\n\n--- # first"),
        ("ranks: 2", "ranks:\t2\t\n\t\n\t# two"),
        ("    stream: 0\n", ""),
        ("    tasks:", "    Tasks:"),
        ("{op: copy", "{OP: Copy, link: SDMA, dtype: fp32"),
        ("- {op: copy", "-\t{op:\tcopy"),
        ("[input, 0, 1024]", "[INPUT, '0', 1KiB]"),
        ("[input, 0, 1024]", "{type: input, offset: 0, size: 1024}"),
        ("[input, 0, 1024]", "{Type: 'BufferType::INPUT', Offset: 0x0, Size: 1_024}"),
        ("notify: ready}", "notify: ready, src: null}  # {op: nop}\n\n# aside"),
        ("{op: post, peer: 1, notify: ready}", "op: post\n        peer: 1\n        notify: ready"),
        ("{op: post, peer: 1, notify: ready}", "{op: post,\n          peer: 1, notify: ready}"),
        ("{op: post, peer: 1, notify: ready}\n      - {op: wait, peer: 1, notify: ready}",
         "&p {op: post, peer: 1, notify: ready}\n      - {<<: *p, op: wait}"),
    ],
)  # fmt: skip
def test_other_spellings_mean_the_same(old, new):
    assert meaning(trace(edited(old, new))) == CLEAN


@pytest.mark.parametrize("name", ["on", "no", "010", "1e3", "0x10", "null", "true", "7", "1.50", "就绪"])
@pytest.mark.parametrize("op", ["op", "Op"])
def test_a_notify_stays_as_typed(name, op):
    text = edited("op: post, peer: 1, notify: ready", f"{op}: post, peer: 1, notify: {name}")
    assert trace(text).streams[0].tasks[1].notify == name


@pytest.mark.parametrize(
    "text",
    [
        JSON,
        as_json(),
        as_json(indent=0),
        as_json(indent="\t", sort_keys=True),
        as_json(separators=(",", ":")),
        json.dumps([DATA], indent=2),
        "// made by hand\n" + edited('"done"}\n', '"done"}, /* last */\n', JSON),
        edited('"count": 256', '"Count": 2.56e2, "root": null', JSON),
        str(DATA),
        yaml.safe_dump(DATA),
        yaml.safe_dump(DATA, default_flow_style=None, explicit_start=True, explicit_end=True),
        yaml.safe_dump([DATA], default_flow_style=True),
    ],
)
@pytest.mark.parametrize("file", ["t.json", "t.yaml", "-"])
def test_other_layouts_mean_the_same(text, file):
    assert meaning(trace(text, file)) == CLEAN


@pytest.mark.parametrize("text", [JSON, as_json(indent=2), as_json(indent=2, sort_keys=True)])
def test_a_json_task_has_the_line_of_its_brace(text):
    lines = text.split("\n")
    found = task_lines(trace(text, "t.json"))
    assert len(set(found)) == 12
    assert all(lines[line - 1].lstrip().startswith("{") and '"rank"' not in lines[line - 1] for line in found)
    assert all(lines[line - 2].rstrip().endswith(("[", "},")) for line in found)


@pytest.mark.parametrize("text", [YAML, JSON])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("utf-32"),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: gzip.compress(text.encode("utf-16")),
        lambda text: text.rstrip().encode() + b"\x1a",
        lambda text: "# 注释\n".encode("gbk") + text.encode(),
        lambda text: text.replace("copy", "\x1b[32mcopy\x1b[0m").encode(),
    ],
)
def test_other_ways_to_save_mean_the_same(tmp_path, text, save):
    path = tmp_path / "saved"
    path.write_bytes(save(text))
    (case,) = read_cases(str(path))
    assert meaning(case.parse(Params())) == CLEAN


def test_defaults():
    it = trace("streams: [{rank: 2, tasks: }]")
    assert (it.name, it.ranks, it.params) == ("t", 3, Params(dtype="fp32", reduce="sum", root=0))


def test_given_parameters_win():
    it = trace(edited("ranks: 2", "buffers: {ccl: 1, tmp: 2}"), given=Params(count=4, buffers={"ccl": 8}))
    assert (it.params.count, it.params.buffers) == (4, {"ccl": 8, "tmp": 2})


def test_every_parameter():
    it = trace(
        "collective: custom\ntopology: [[[0, '1']]]\nIn-Place: yes\nbuffers: {INPUT: 8, output: 0x8}\n"
        "outputs: [{rank: 1, dst: {type: output, offset: 0, size: 8}, sources: [[0, 0], [1, 0]]}]\n"
        "expect: RACE\nallow: [input_modified]\nincomplete: true\nstreams: []"
    )
    assert it.params.outputs == (Output(1, Slice("output", 0, 8), ((0, 0), (1, 0))),)
    assert (it.ranks, it.params.in_place, it.params.buffers) == (2, True, {"input": 8, "output": 8})
    assert (it.params.expect, it.params.allow, bool(it.params.incomplete)) == (("race",), ("input-modified",), True)


def test_ids_become_edges():
    it = trace(
        "streams:\n- {rank: 0, ordered: false, tasks: [{op: nop, after: [1, b]}, {op: nop, id: 1}]}\n"
        "- {rank: 1, stream: 3, tasks: [{op: nop, id: b, after: '1'}]}"
    )
    first, second, other = TaskId(0, 0, 0), TaskId(0, 0, 1), TaskId(1, 3, 0)
    assert it.edges == [(second, first), (other, first), (second, other)]
    assert [stream.ordered for stream in it.streams] == [False, True]


def test_an_aliased_list_of_tasks_serves_each_stream():
    it = trace("streams:\n- rank: 0\n  tasks: &all\n  - {op: post, notify: a}\n- rank: 1\n  tasks: *all\n")
    assert [(stream.tasks, list(stream.lines)) for stream in it.streams] == [([Task(Op.POST, notify="a")], [4])] * 2


def test_text_that_looks_like_tasks_stays_text():
    it = trace(edited("streams:", "incomplete: |\n  tasks:\n    - {op: nop}\nstreams:"))
    assert it.params.incomplete == "tasks:\n  - {op: nop}"
    assert it.task_count == 12


@pytest.mark.parametrize(
    ("guessed", "given", "count", "inferred"),
    [
        ("count, dtype", Params(), 256, ("count", "dtype")),
        ("count, dtype", Params(count=8), 8, ("dtype",)),
        ("count", Params(dtype="fp32"), 256, ("count",)),
        ("count", Params(dtype="int8"), None, ()),
    ],
)
def test_a_guess_lasts_until_it_or_its_ground_is_overridden(guessed, given, count, inferred):
    it = trace(edited("streams:", f"inferred: [{guessed}]\nstreams:"), given=given)
    assert (it.params.count, it.inferred) == (count, inferred)


@pytest.mark.parametrize(
    ("text", "file"),
    [
        (f"{YAML}---\n{YAML}...\n---\n{edited('name: swap', '')}---\n", "t.yaml"),
        (yaml.safe_dump([DATA, DATA, DATA | {"name": None}]), "t.yaml"),
        (json.dumps([DATA, DATA, DATA | {"name": None}]), "t.json"),
        (JSON + JSON + json.dumps(DATA | {"name": None}), "t.json"),
    ],
)
def test_several_cases_get_distinct_names_and_survive_pickling(text, file):
    cases = pickle.loads(pickle.dumps(list(cases_in(text, file, "t"))))
    assert [case.name for case in cases] == ["swap", "swap#2", "t"]
    assert [meaning(case.parse(Params()))[1:] for case in cases] == [CLEAN[1:]] * 3


def test_only_a_line_feed_ends_a_line():
    assert task_lines(trace(edited("fp32", "fp32  # a\u2028b\x85", edited("{op", "{OP")))) == task_lines(trace(YAML))


def test_lines_count_on_through_documents():
    assert task_lines(traces(f"{YAML}---\n{YAML}")[1])[0] == 25 + 1 + 11


@pytest.mark.parametrize(
    ("text", "file"),
    [
        (edited("op: copy", "op: cpy") + "---\n" + YAML, "t.yaml"),
        (edited("1024]}", "1024}") + "---\n" + YAML, "t.yaml"),
        (f"[{edited('copy', 'cpy', as_json())}, {as_json()}]", "t.json"),
        (f"[\n{edited(', 0,', ' 0,', JSON)},\n{JSON}]", "t.json"),
    ],
)
def test_a_bad_case_does_not_hide_the_next(text, file):
    bad, good = pickle.loads(pickle.dumps(list(cases_in(text, file, "t"))))
    with pytest.raises(InputError):
        bad.parse(Params())
    assert good.parse(Params()).task_count == 12


def test_a_document_with_no_readable_name_is_an_error_of_the_file():
    cases = cases_in(f"ranks: [\n---\n{YAML}", "t.yaml", "t")
    assert next(cases).name == "swap"
    with pytest.raises(InputError, match=r"t\.yaml:1: invalid YAML"):
        next(cases)


@pytest.mark.parametrize("text", [JSON, as_json(indent=1)])
def test_json_needs_no_yaml_library(text):
    code = "import sys; from hcclcheck.readers.formats import *; from hcclcheck.model.params import Params\n"
    code += "print(*[case.parse(Params()).name for case in read_cases('-')], *sys.modules)"
    words = subprocess.run([sys.executable, "-c", code], input=text, capture_output=True, text=True).stdout.split()
    assert words[0] == "swap"
    assert "yaml" not in words
