"""One bug gives one error, which points at the task to change. `convert --fix` makes the fix."""

import json
from itertools import islice

import pytest

from hcclcheck import build_trace, check, load
from hcclcheck.generate.faults import mutants
from tests.naive.model import judge
from tests.support import ROOT, rule_example, yaml_text


def causes(result):
    return [it for it in result.diagnostics if it.severity == "error" and it.effect_of is None]


@pytest.mark.parametrize("kind", ["shift-offset", "shorten-copy", "drop-move", "reduce-twice", "wrong-operator"])
def test_convert_fixes_wrong_data_with_no_new_notify(hccl, tmp_path, kind):
    correct, fixed = build_trace("ring", "allreduce", ranks=4, count=64), tmp_path / "fixed.yaml"
    for mutant in islice(mutants(correct, kind, seed=3), 4):
        assert len(causes(check(mutant.trace))) == 1, mutant.change
        outcome = hccl("convert", "-", "--fix", "-o", fixed, stdin=yaml_text(mutant.trace))
        assert outcome.stderr.startswith("fixed AllReduce.ring_4:\n  "), mutant.change
        (trace,) = load(fixed)
        assert (judge(trace).status, trace.task_count) == ("passed", correct.task_count), mutant.change


def gather_with(place, size=lambda rank, peer: 0):
    """An allgather in which each rank reads its peers' inputs to `place(rank, peer, bytes)` of its output."""

    def algorithm(rank):
        block = rank.input.size
        for peer in range(rank.ranks):
            short = block - size(rank.id, peer)
            if peer == rank.id:
                rank.main.copy(rank.input, rank.output.at(peer * block, block))
                continue
            with rank.main.handshake(lend_to=peer, borrow_from=peer):
                rank.main.read(peer, rank.input.at(0, short), rank.output.at(place(rank.id, peer, block), short))

    return check(build_trace(algorithm, "allgather", ranks=4, count=16))


@pytest.mark.parametrize(
    ("place", "words"),
    [
        (lambda rank, peer, block: peer * block // 4, "4 times too small"),
        (lambda rank, peer, block: rank * block, "use this rank's number, where the peer's is right"),
    ],
)
def test_one_wrong_line_is_one_error_that_names_the_pattern(place, words):
    result = gather_with(place)
    (found,) = causes(result)
    assert words in found.message
    assert found.cause.focus.text.startswith("rank.main.read")
    assert all(it.effect_of == 0 for it in result.diagnostics[1:])


def test_a_dropped_tail_is_named():
    (found,) = causes(gather_with(lambda rank, peer, block: peer * block, size=lambda rank, peer: 4))
    assert (found.message, len(found.diff)) == ("this read is 4 bytes too short, so the tail is dropped", 12)


def test_two_bugs_stay_two(one_case):
    text = yaml_text(build_trace("ring", "allgather", ranks=4, count=4))
    lines = text.splitlines()
    copies = [at for at, line in enumerate(lines) if "op: copy, src: [ccl" in line or "op: copy, src: [input" in line]
    lines[copies[0]] = lines[copies[0]].replace("[input, 0, 16]", "[ccl, 4096, 16]")
    del lines[copies[-1]]
    found = [it for it in one_case("\n".join(lines))["diagnostics"] if it["effect_of"] is None]
    found = [it for it in found if it["severity"] == "error"]
    assert sorted(it["cause"]["rank"] for it in found) == [0, 3]


def test_the_patch_of_two_calls_is_one_and_its_effects_take_a_line(hccl):
    flags = (ROOT / "examples" / "st.log", "--filter", "*one_shot", "--repeat", 2)
    cause, effect = json.loads(hccl("run", *flags, "--format", "json").stdout)["cases"][0]["diagnostics"]
    assert cause["edits"] == ["move line 60 before line 59", "move line 77 before line 76"]
    assert (effect["effect_of"], effect["edits"]) == (0, [])
    assert "  = effect: error[race]: rank 1 can overwrite" in hccl("run", *flags).stdout
    assert hccl("run", *flags, "--format", "github").stdout.count("\n") == 1


def test_convert_says_what_it_cannot_fix(hccl):
    outcome = hccl("convert", "-", "--fix", stdin=rule_example("api-misuse"))
    assert (outcome.exit_code, outcome.stderr) == (0, "not fixed in ApiMisuse.bad: api-misuse\n")


def test_quiet_shows_a_warning_and_that_names_the_missing_order(hccl):
    assert "= note: nothing makes line" in hccl("run", "-", "-q", stdin=rule_example("unordered-reduce")).stdout


@pytest.mark.parametrize("kind", ["drop-post", "drop-wait"])
def test_a_signal_that_is_lost_in_a_loop_is_put_back(kind):
    for mutant in islice(mutants(build_trace("ring", "allgather", ranks=8), kind, seed=1), 6):
        (found,) = causes(check(mutant.trace))
        assert [edit.split()[0] for edit in found.edits] == ["add"], mutant.change
