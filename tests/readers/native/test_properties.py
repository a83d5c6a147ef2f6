"""What is written reads back, and no shortcut changes what a text means."""

import json
import random
from contextlib import ExitStack
from unittest.mock import patch

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclcheck.base.errors import InputError
from hcclcheck.readers.native.models import CaseModel, DataSlice, StreamModel, TaskModel
from hcclcheck.writers.native import write_json, write_yaml
from tests.readers.native import strategies
from tests.readers.native.support import meaning, task_lines, traces, written

_READER = "hcclcheck.readers.native"
_SHORTCUTS = {
    "parts.plain_task": lambda node: None,
    "yaml_cases.lift_tasks": lambda text, line, budget: (text, []),
    "json_tasks.TaskLists.read": lambda self, start, line: None,
    "json_cases.JsonCaseParser._numbers": lambda self: None,
    "cases._JSON_NAME": "(?!)",
    "cases._YAML_NAME": "(?!)",
}


def outcome(text, file):
    """The traces with their lines, or None if the text is refused."""
    try:
        return [(meaning(trace), trace.line, task_lines(trace)) for trace in traces(text, file)]
    except InputError as error:
        assert error.file == file
        assert error.line is not None
        return None


def outcome_without_shortcuts(text, file):
    with ExitStack() as stack:
        for name, stand_in in _SHORTCUTS.items():
            stack.enter_context(patch(f"{_READER}.{name}", stand_in))
        return outcome(text, file)


def layouts(cases):
    as_json = written(write_json, *cases)
    data = json.loads(as_json)
    return [
        (written(write_yaml, *cases), "t.yaml"),
        (as_json, "t.json"),
        (json.dumps(data), "t.json"),
        (json.dumps(data, indent=1, sort_keys=True), "t.json"),
        (yaml.safe_dump(data), "t.yaml"),
    ]


case_lists = st.lists(strategies.traces(), min_size=1, max_size=2, unique_by=lambda trace: trace.name)


@given(case_lists)
def test_what_is_written_reads_back_in_every_layout(cases):
    for text, file in layouts(cases):
        found = outcome(text, file)
        assert [it[0] for it in found] == [meaning(case) for case in cases]
        assert found == outcome_without_shortcuts(text, file)


@given(strategies.traces())
def test_other_tools_read_the_same_data_from_our_yaml_and_json(trace):
    assert yaml.safe_load(written(write_yaml, trace)) == json.loads(written(write_json, trace))


@settings(max_examples=50)
@given(case_lists, st.integers())
def test_damaged_text_is_read_or_refused_alike_with_and_without_shortcuts(cases, seed):
    chance = random.Random(seed)
    for clean, file in layouts(cases) * 5:
        text = strategies.damaged(clean, chance)
        assert outcome(text, file) == outcome_without_shortcuts(text, file), text


_KEYS = st.sampled_from([key for model in (CaseModel, StreamModel, TaskModel, DataSlice) for key in model.model_fields])
_ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | strategies.labels
    | st.sampled_from(["nop", "custom"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("level", ["case", "stream", "task"])
@given(st.dictionaries(_KEYS, _ANYTHING, min_size=1, max_size=2))
def test_any_value_under_any_key_is_read_or_refused_alike(level, keys):
    task = {"op": "post", "notify": "a"} | (keys if level == "task" else {})
    stream = {"rank": 0, "tasks": [task]} | (keys if level == "stream" else {})
    case = {"streams": [stream]} | (keys if level == "case" else {})
    for text, file in ((json.dumps(case), "t.json"), (yaml.safe_dump(case), "t.yaml")):
        assert outcome(text, file) == outcome_without_shortcuts(text, file)


def test_a_comment_stays_a_comment(tmp_path):
    path = tmp_path / "t.yaml"
    with path.open("w", encoding="utf-8") as file:
        write_yaml(traces("streams: [{rank: 0, tasks: []}]"), file, ["one\nranks: 9\u2028count: 1\r\x00\ud800"])
    assert yaml.safe_load(path.read_text("utf-8")).keys() == {
        "version",
        "name",
        "ranks",
        "dtype",
        "reduce",
        "root",
        "streams",
    }
