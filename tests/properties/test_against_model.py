from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from hcclcheck.analysis import blocks, order
from hcclcheck.model.codes import CODES, NOTE_CODES
from hcclcheck.model.spelling import COLLECTIVES
from tests.naive.model import judge
from tests.properties.compare import checked, disagreement
from tests.properties.samples import sample, scaled

COUNTS = {"tiny": 500, "small": 300, "data": 400, "large": 25, "crowd": 25, "noise": 800}


@cache
def judged(family):
    drawn = [sample(family, seed) for seed in range(COUNTS[family])]
    return [(one, judge(*one)) for one in drawn]


def disagreements(family):
    return {seed: text for seed, pair in enumerate(judged(family)) if (text := disagreement(*pair))}


@pytest.mark.parametrize("family", COUNTS)
def test_the_checker_agrees_with_the_model(family):
    assert disagreements(family) == {}


@pytest.mark.parametrize("family", ["large", "crowd"])
def test_it_agrees_when_every_question_is_left_to_the_batch_pass(family, monkeypatch):
    monkeypatch.setattr(order.Order, "surely_before", lambda *_: False)
    assert disagreements(family) == {}


def test_it_agrees_when_blocks_are_kept_in_pages(monkeypatch):
    monkeypatch.setattr(blocks, "_PAGE", 1)
    assert disagreements("data") == {}


def test_the_samples_reach_every_code_and_pass_for_every_collective():
    pairs = [pair for family in COUNTS for pair in judged(family)]
    # Only where the order is settled are all codes compared.
    settled = Counter(code for _, due in pairs if not due.errors & {"race", "notify-reuse"} for code in due.codes)
    sole_errors = Counter(code for _, due in pairs if len(due.errors) == 1 for code in due.errors)
    assert [code for code in CODES if code not in NOTE_CODES and settled[code] + sole_errors[code] < 3] == []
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
        if "misaligned" not in codes:  # which the scaling would mend
            assert checked(one._replace(trace=scaled(one.trace, 2**30))).codes == codes, seed
            compared += 1
    assert compared > 250
