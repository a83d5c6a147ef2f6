from collections import Counter

from tests.naive.explorer import TooManyStatesError, explore
from tests.properties.compare import checked
from tests.properties.samples import sample


def explored(family, count, wanted):
    """(seed, the checker's errors, what goes wrong in some schedule) for samples that are small enough."""
    for seed in range(count):
        one = sample(family, seed)
        errors = {found.code for found in checked(one).diagnostics if found.severity == "error"}
        if wanted(errors):
            try:
                yield seed, errors, explore(*one, most_states=500)
            except TooManyStatesError:
                continue


def test_a_pass_holds_in_every_interleaving():
    outcomes = [*explored("tiny", 700, lambda errors: not errors), *explored("noise", 700, lambda errors: not errors)]
    assert [outcome for outcome in outcomes if outcome[2]] == []
    assert len(outcomes) > 250


def test_a_reported_fault_of_order_happens_in_some_interleaving():
    shows_as = {"race": "collision", "deadlock": "hang", "outside-call": "access outside the call"}
    seen = Counter()
    for seed, errors, troubles in explored(
        "tiny", 700, lambda errors: errors & {*shows_as} and "notify-reuse" not in errors
    ):
        for code in errors & {*shows_as}:
            assert shows_as[code] in troubles, (seed, code)
            seen[code] += 1
    assert all(seen[code] >= 5 for code in shows_as)
