"""Each `help` is carried out on the file as a user would, and the naive model judges the result."""

import re
from itertools import islice

import pytest
import yaml

from hcclcheck import build_trace, load
from hcclcheck.generate.faults import mutants
from tests.naive.model import DATA_CODES, judge
from tests.support import log_text, rule_example, without_tasks, yaml_text

PLACE = r"(after|before) line (\d+)"


class Editor:
    def __init__(self, text):
        self.lines = text.splitlines()
        self.added = {}

    def rank_at(self, number):
        return int(re.findall(r"- rank: (\d+)", "\n".join(self.lines[: int(number)]))[-1])

    def add(self, side, number, task):
        self.added.setdefault((side, int(number)), []).append(f"      - {task}")

    def signal(self, op, side, number, other, notify):
        self.add(side, number, f"{{op: {op}, peer: {self.rank_at(other)}, notify: {notify}}}")

    def carry_out(self, edit):
        name = f"new{sum(map(len, self.added.values()))}"
        if found := re.fullmatch(rf"move line (\d+) {PLACE}", edit):
            self.add(found[2], found[3], self.lines[int(found[1]) - 1].strip("- "))
            self.lines[int(found[1]) - 1] = ""
        elif found := re.fullmatch(r"remove line (\d+)", edit):
            self.lines[int(found[1]) - 1] = ""
        elif found := re.fullmatch(rf"add '(post|wait) (\w+)(?: (?:to|from) rank (\d+))?' {PLACE}", edit):
            peer = found[3] or self.rank_at(found[5])
            self.add(found[4], found[5], f"{{op: {found[1]}, peer: {peer}, notify: {found[2]}}}")
        else:
            (post_side, post), (wait_side, wait), *answer = re.findall(PLACE, edit)
            assert edit.startswith("on a new notify, add a"), edit
            self.signal("post", post_side, post, wait, name)
            self.signal("wait", wait_side, wait, post, name)
            for side, number in answer:
                self.signal("post", wait_side, wait, post, name + "back")
                self.signal("wait", side, number, wait, name + "back")

    def text(self):
        return "\n".join(
            part
            for number, line in enumerate(self.lines, 1)
            for part in (*self.added.get(("before", number), ()), line, *self.added.get(("after", number), ()))
        )


def errors(tmp_path, text, repeat):
    path = tmp_path / "edited.yaml"
    path.write_text(text)
    return judge(load(path)[0], repeat).errors


def with_edits(text, edits):
    editor = Editor(text)
    for edit in edits:
        editor.carry_out(edit)
    return editor.text()


@pytest.mark.parametrize("kind", ["drop-handshake", "drop-wait", "drop-join", "early-post", "drop-last-handshake"])
def test_all_edits_together_leave_only_the_faults_with_no_fix(checked, tmp_path, kind):
    helped = 0
    for algorithm, collective in (("ring", "allreduce"), ("mesh", "reducescatter"), ("pairwise", "alltoall")):
        for mutant in islice(mutants(build_trace(algorithm, collective, ranks=3, count=3), kind, seed=2), 5):
            text = yaml_text(mutant.trace)
            diagnostics = checked(text, "--repeat", 2)[0]["diagnostics"]
            edits = [edit for found in diagnostics for edit in found["edits"]]
            left = {it["code"] for it in diagnostics if not it["help"] and it["effect_of"] is None}
            if "race" in left:  # the data is then that of the model's own schedule
                left |= {*DATA_CODES, "reduce-undefined"}
            if edits and not any(edit.startswith("change") for edit in edits):
                helped += 1
                assert errors(tmp_path, with_edits(text, edits), 2) <= left, (mutant.change, edits)
    assert helped >= 3


def test_the_simplest_edit_is_offered(checked):
    assert checked(rule_example("race"))[0]["diagnostics"][0]["help"] == "move line 16 before line 15"


def test_a_missing_join_names_the_output_that_can_be_lost(checked):
    def algorithm(rank):
        rank.main.post("go")
        side = rank.stream(1)
        side.wait("go")
        side.copy(rank.input, rank.output)
        side.post("done")

    found = checked(yaml_text(build_trace(algorithm, "allgather", ranks=1, count=4)))[0]["diagnostics"][0]
    assert any("the call can return without rank 0 output[0x0,0x10)" in note for note in found["notes"])
    assert found["help"].startswith("add 'wait done' after line")


def test_no_order_is_offered_where_it_would_only_choose_which_data_is_lost(checked):
    case = yaml.safe_load(yaml_text(build_trace("star", "gather", ranks=3, count=4)))
    for task in (task for stream in case["streams"] for task in stream["tasks"]):
        if task.get("dst", [None])[0] == "output" and task["dst"][1]:
            task["dst"][1] = 16
    (race,) = (it for it in checked(yaml.safe_dump(case))[0]["diagnostics"] if it["code"] == "race")
    assert race["help"] is None or race["help"].startswith("change")


def test_a_large_trace_gets_its_fix_only_on_request(checked):
    trace = build_trace("ring", "allreduce", ranks=90)
    text = log_text(
        without_tasks(trace, lambda stream, task: task.notify == "fin" and {stream.rank, task.peer} == {0, 1})
    )
    first, second = (checked(text, *flags)[0]["diagnostics"][0] for flags in ([], ["--fixes"]))
    assert (first["help"], "--fixes" in first["notes"][-2] + first["notes"][-1]) == (None, True)
    assert second["help"]
