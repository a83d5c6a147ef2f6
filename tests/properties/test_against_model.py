import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from hcclcheck.diagnose.diagnostics import describe
from hcclcheck.diagnose.folding import fold
from hcclcheck.engine import analyse, blocks, bursts, conflicts, history, order
from hcclcheck.model.vocabulary import COLLECTIVES
from hcclcheck.rules.codes import CODES, FLAG_CODES, INCIDENT_CODES, NOTE_CODES
from hcclcheck.rules.options import Options
from hcclcheck.rules.table import Rules, apply_rules, rules_for
from tests.naive.model import judge
from tests.properties.compare import checked, disagreement
from tests.properties.samples import sample, scaled

COUNTS = {"tiny": 500, "small": 300, "data": 400, "large": 35, "crowd": 25, "bursts": 400, "noise": 800}


@pytest.fixture(autouse=True)
def short_bursts(monkeypatch):
    """The samples are small."""
    monkeypatch.setattr(bursts, "_LEAST_MOVES", 2)


@cache
def judged(family):
    drawn = [sample(family, seed) for seed in range(COUNTS[family])]
    return [(one, judge(*one)) for one in drawn]


def disagreements(family):
    return {seed: text for seed, pair in enumerate(judged(family)) if (text := disagreement(*pair))}


@pytest.mark.parametrize("family", COUNTS)
def test_the_checker_agrees_with_the_model(family):
    assert disagreements(family) == {}


@pytest.mark.parametrize("family", COUNTS)
def test_it_agrees_when_fixes_are_searched_for(family):
    for seed, pair in enumerate(judged(family)[: COUNTS[family] // 5]):
        assert disagreement(*pair, fixes=True) == "", seed


@pytest.mark.parametrize("family", ["large", "crowd"])
def test_it_agrees_when_every_question_is_left_to_the_search(family, monkeypatch):
    monkeypatch.setattr(order.Order, "plainly_before", lambda self, a, b: a < b and self.lane[a] == self.lane[b])
    monkeypatch.setattr(order, "_TASKS_PER_SEARCH", 0)
    assert disagreements(family) == {}


@pytest.mark.parametrize("family", ["large", "crowd"])
def test_it_agrees_when_every_question_is_left_to_the_batch_pass(family, monkeypatch):
    monkeypatch.setattr(order.Order, "plainly_before", lambda *_: False)
    monkeypatch.setattr(order.Order, "_found_before", lambda *_: False)
    assert disagreements(family) == {}


@pytest.mark.parametrize("family", ["small", "large", "crowd"])
def test_it_agrees_when_a_batch_of_the_exact_pass_holds_three_bits(family, monkeypatch):
    monkeypatch.setattr(order.Order, "plainly_before", lambda *_: False)
    monkeypatch.setattr(order.Order, "_found_before", lambda *_: False)
    monkeypatch.setattr(order, "_LEAST_BATCH", 3)
    monkeypatch.setattr(order, "_LARGEST_BATCH", 3)
    assert disagreements(family) == {}


@pytest.mark.parametrize("batch", [5, 1024])
@pytest.mark.parametrize("family", ["small", "data", "crowd", "bursts", "noise"])
def test_it_agrees_when_every_space_counts_as_crowded(family, batch, monkeypatch):
    monkeypatch.setattr(conflicts, "_FREE_STEPS", -(10**9))
    monkeypatch.setattr(order, "_LEAST_BATCH", batch)
    monkeypatch.setattr(order, "_LARGEST_BATCH", batch)
    assert disagreements(family) == {}


@pytest.mark.parametrize("limits", [["_SCANS_PER_MAP"], ["_SCANS_PER_TREE"], ["_SCANS_PER_MAP", "_SCANS_PER_TREE"]])
def test_the_map_and_the_interval_tree_of_the_history_give_the_same_reports(limits, monkeypatch):
    samples = [one for one, _ in judged("data")[:150]]
    scanned = list(map(checked, samples))
    for limit in limits:
        monkeypatch.setattr(history, limit, -1)
    assert list(map(checked, samples)) == scanned
    assert disagreements("data") == {}


@pytest.mark.parametrize("family", ["data", "bursts", "noise"])
def test_the_replay_gives_the_same_reports_without_its_shortcuts(family, monkeypatch):
    samples = [one for one, _ in judged(family)[:300]]
    with_shortcuts = list(map(checked, samples))
    monkeypatch.setattr(blocks.Blocks, "only", lambda *_: None)
    assert list(map(checked, samples)) == with_shortcuts


@pytest.mark.parametrize(("least", "least_share"), [(2, 0.5), (bursts._LEAST_MOVES, 0.05)])
def test_bursts_give_the_same_reports_as_their_moves_one_by_one(least, least_share, monkeypatch):
    monkeypatch.setattr(bursts, "_LEAST_MOVES", least)
    samples = [one for one, _ in judged("bursts")]
    assert sum(bool(analyse(one.trace)._bursts.long) for one in samples) > len(samples) * least_share
    with_bursts = list(map(checked, samples))
    monkeypatch.setattr(bursts.Bursts, "_burst_from", lambda *_: bursts.Burst([0], {}))
    assert list(map(checked, samples)) == with_bursts


@pytest.mark.parametrize("family", ["small", "data", "noise"])
def test_the_order_of_the_rules_does_not_matter(family):
    def found(one, chance=None):
        options = Options(deterministic=one.deterministic)
        steps = [chance.sample(step, len(step)) if chance else step for step in rules_for(options)]
        facts = analyse(*[one.trace] * one.repeat)
        described = describe(facts, findings := apply_rules(facts, options, Rules(*steps)), fold(facts, findings))
        return [(it.fault.code, [finding.tasks for finding in it.fault.findings], it.account) for it in described]

    for seed, (one, _) in enumerate(judged(family)[:150]):
        assert found(one, random.Random(seed)) == found(one), seed


def test_it_agrees_when_blocks_are_kept_in_pages(monkeypatch):
    monkeypatch.setattr(blocks, "_PAGE", 1)
    assert disagreements("data") == {}


def test_the_samples_reach_every_code_and_pass_for_every_collective():
    pairs = [pair for family in COUNTS for pair in judged(family)]
    # Only where the order is settled are all codes compared.
    settled = Counter(code for _, due in pairs if not due.errors & {"race", "notify-reuse"} for code in due.codes)
    sole_errors = Counter(code for _, due in pairs if len(due.errors) == 1 for code in due.errors)
    not_modelled = (*NOTE_CODES, *INCIDENT_CODES, *FLAG_CODES, "device-limit")
    assert [code for code in CODES if code not in not_modelled and settled[code] + sole_errors[code] < 3] == []
    passes = Counter(one.trace.params.collective for one, due in pairs if due.status == "passed")
    assert [name for name in COLLECTIVES if passes[name] < 10] == []


@pytest.mark.parametrize("family", ["large", "crowd"])
def test_large_samples_both_pass_and_race(family):
    large = [due for one, due in judged(family) if one.trace.task_count > 200]
    assert sum(due.status == "passed" for due in large) >= 3
    assert sum("race" in due.errors and "notify-reuse" not in due.errors for due in large) >= 2


@pytest.mark.parametrize("family", ["tiny", "small"])
def test_what_is_correct_by_construction_passes_both(family):
    for seed in range(100):
        one = sample(family, seed, mutations=0)._replace(repeat=1, deterministic=False)
        assert (judge(*one).status, checked(one).status) == ("passed", "passed"), seed


@pytest.mark.parametrize(
    ("change", "note"), [({"incomplete": "cut off"}, "incomplete-trace"), ({"collective": None}, "unknown-collective")]
)
def test_it_agrees_on_what_can_be_judged_of_a_case_with_a_note(change, note):
    statuses = Counter()
    for seed, (one, _) in enumerate(judged("small")[:150]):
        if not one.trace.params.in_place and not one.trace.params.outputs:
            one = one._replace(trace=replace(one.trace, params=replace(one.trace.params, **change)))
            due, result = judge(*one), checked(one)
            assert note in result.codes, seed
            assert result.status == due.status, seed
            statuses[result.status] += 1
    assert set(statuses) == {"failed", "inconclusive"}


@pytest.mark.parametrize("family", ["data", "noise"])
def test_sizes_of_gibibytes_give_the_same_codes(family):
    compared = 0
    for seed, (one, _) in enumerate(judged(family)[:300]):
        codes = checked(one).codes
        if "misaligned" not in codes:  # which the scaling would remove
            assert checked(one._replace(trace=scaled(one.trace, 2**30))).codes == codes, seed
            compared += 1
    assert compared > 250
