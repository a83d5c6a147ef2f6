"""A task's call stack: recorded by the builder, written, read back and shown."""

import json

import pytest

from hcclcheck import Frame, build_trace, check

ALGORITHM = """\
def push(rank, peer):
    rank.main.write(peer, rank.input, rank.ccl.at(0, 4))


def gather(rank):
    peer = 1 - rank.id
    if rank.id:
        push(rank, peer)
    else:
        push(rank, peer)
    rank.main.copy(rank.input, rank.output_blocks[rank.id])
    rank.main.copy(rank.ccl.at(0, 4), rank.output_blocks[peer])
"""
PUSH = [{"file": "mine.py", "line": 2, "function": "push"}, {"file": "mine.py", "line": 10, "function": "gather"}]


@pytest.fixture
def written(hccl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(ALGORITHM)
    assert (
        hccl("gen", "allgather", "--ranks", 2, "--count", 1, "--algorithm", "mine.py:gather", "-o", "t.yaml").exit_code
        == 0
    )
    return "t.yaml"


def test_the_builder_records_the_users_frames(written):
    race = check(build_trace("mine.py:gather", "allgather", ranks=2, count=1)).diagnostics[0]
    write = race.tasks[1]
    assert [frame[:3] for frame in write.stack] == [("mine.py", 2, "push"), ("mine.py", 10, "gather")]
    assert (write.file, write.line) == ("mine.py", 2)
    assert write.focus == Frame("mine.py", 10, "gather", "push(rank, peer)")


def test_a_generator_gets_the_stack_of_whoever_resumes_it():
    def steps(rank):
        while True:
            yield rank.main.copy(rank.input, rank.output)

    def algorithm(rank):
        walk = steps(rank)
        next(walk)
        next(walk)

    first, second = build_trace(algorithm, "allgather", ranks=1).streams[0].tasks
    assert second.source[1].line == first.source[1].line + 1


def test_gen_and_convert_write_the_stacks(hccl, written):
    case = json.loads(hccl("convert", written, "--format", "json").stdout)
    assert case["streams"][1]["tasks"][0]["source"] == ["mine.py:2 push", "mine.py:8 gather"]


def test_a_built_in_algorithm_is_written_without_our_lines(hccl):
    assert "source" not in hccl("gen", "allgather", "--ranks", 2).stdout


def test_the_json_report_has_the_stack(hccl, written):
    (case,) = json.loads(hccl("run", written, "--format", "json").stdout)["cases"]
    write = case["diagnostics"][0]["tasks"][1]
    assert (write["file"], write["stack"]) == ("t.yaml", PUSH)


@pytest.mark.parametrize(
    "command",
    [["run"], ["show"], ["order", "1:0:0", "0:0:2"], ["why", "--rank", 0, "--buffer", "ccl"], ["cost", "-v"]],
    ids=lambda command: command[0],
)
def test_every_command_that_cites_a_task_shows_its_stack(hccl, written, command):
    assert "at mine.py:2 push < " in hccl(command[0], written, *command[1:]).stdout


def test_sweep_shows_the_line_that_tells_the_task_from_its_siblings(hccl, written):
    text = hccl("sweep", "mine.py:gather", "--collective", "allgather", "--ranks", 2, "--count", 1).stdout
    assert " 8 | push(rank, peer)\n" in text


@pytest.mark.parametrize(
    ("source", "words"), [("[input, 0, 4]", "did you mean 'src'"), ("[Push]", "is not FILE:LINE FUNCTION")]
)
def test_a_bad_stack_is_refused_with_its_line(hccl, source, words):
    outcome = hccl("run", "-", stdin=f"streams:\n  - rank: 0\n    tasks:\n      - {{op: nop, source: {source}}}\n")
    assert outcome.exit_code == 2
    assert "-:4: " in outcome.stderr
    assert words in outcome.stderr
