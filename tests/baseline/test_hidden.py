"""A known fault hides no new one."""

import json

import pytest

from tests.support import cases_of

HEAD = "version: 1\nname: g\ncollective: {collective}\nranks: 2\ncount: 4\ndtype: int8\nstreams:\n"
OFFER = [
    "{op: copy, src: [input, 0, 4], dst: [ccl, 0, 4]}",
    "{op: wait, peer: 0, notify: done}",
]
OWN = "{op: copy, src: [input, 0, 4], dst: [output, 0, 4]}"
READ = "{op: read, peer: 1, src: [ccl, 0, 4], dst: [output, 4, 4]}"
ADD = "{op: read_reduce, peer: 1, src: [ccl, 0, 4], dst: [output, 0, 4]}"
DONE = "{op: post, peer: 1, notify: done}"
HANG = "{op: wait, peer: 1, notify: never}"
SPREAD = "{op: copy, src: [output, 4, 4], dst: [output, 0, 4]}"
ADD_OWN = "{op: reduce, src: [input, 0, 4], dst: [output, 0, 4]}"
HARMLESS = "{op: copy, src: [input, 0, 4], dst: [ccl, 8, 4]}"
SHORT = "{op: read, peer: 1, src: [ccl, 0, 2], dst: [output, 4, 4]}"


def trace(collective, *root_tasks):
    """Nothing tells the root that rank 1 has filled its CCL buffer."""
    rows = (f"  - {{rank: {rank}, tasks: [{', '.join(tasks)}]}}\n" for rank, tasks in enumerate([root_tasks, OFFER]))
    return HEAD.format(collective=collective) + "".join(rows)


@pytest.fixture
def later(hccl, tmp_path):
    """The case of the second text, with the report on the first as its baseline."""

    def run(before, after, as_last_release=False):
        report = json.loads(hccl("run", "-", "--format", "json", stdin=before).stdout)
        if as_last_release:
            del report["cases"][0]["hidden"]
        (tmp_path / "known.json").write_text(json.dumps(report))
        (case,) = cases_of(hccl("run", "-", "--baseline", tmp_path / "known.json", "--format", "json", stdin=after))
        return case["status"], [found["code"] for found in case["diagnostics"] if not found["known"]]

    return run


@pytest.mark.parametrize("old", [False, True])
def test_a_copy_of_racing_bytes_over_right_ones_is_new(later, old):
    status, new = later(trace("gather", OWN, READ, DONE), trace("gather", OWN, READ, SPREAD, DONE), old)
    assert (status, len(new)) == ("failed", 1)


@pytest.mark.parametrize("old", [False, True])
def test_a_second_addition_to_a_racing_sum_is_new(later, old):
    assert later(trace("reduce", OWN, ADD, DONE), trace("reduce", OWN, ADD, ADD_OWN, DONE), old)[0] == "failed"


def test_a_copy_of_bytes_that_a_bad_move_corrupts_is_new(later):
    before = trace("gather", OWN, SHORT, DONE)
    after = trace("gather", OWN, SHORT, "{op: copy, src: [output, 6, 2], dst: [output, 0, 2]}", DONE)
    assert later(before, after)[0] == "failed"


@pytest.mark.parametrize("old", [False, True])
def test_a_harmless_change_beside_a_known_race_passes(later, old):
    assert later(trace("gather", OWN, READ, DONE), trace("gather", HARMLESS, OWN, READ, DONE), old) == ("passed", [])


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("tasks", [(OWN, READ, DONE), (OWN, SHORT, DONE), (OWN, READ, HANG, DONE)])
def test_an_unchanged_case_passes(later, tasks, old):
    assert later(trace("gather", *tasks), trace("gather", *tasks), old) == ("passed", [])


@pytest.mark.parametrize("old", [False, True])
def test_new_moves_behind_a_known_hang_are_not_passed(later, old):
    before, after = trace("gather", OWN, HANG, READ, DONE), trace("gather", OWN, HANG, READ, SPREAD, DONE)
    assert later(before, after, old) == ("inconclusive", ["incomplete-trace"])


def test_a_known_fault_does_not_confirm_a_new_guess(later):
    stated = trace("gather", OWN, READ, DONE)
    guessed = stated.replace("ranks: 2", "ranks: 2\ninferred: [count]")
    assert later(guessed, guessed) == ("passed", [])
    assert later(stated, guessed) == ("inconclusive", ["unknown-collective"])
