"""Edits that pass every case, but only make the work simpler."""

from collections import Counter
from types import SimpleNamespace

import pytest

from hcclcheck.source_fixes.avoidance import does_less
from hcclcheck.source_fixes.gate import Entry, Passage
from hcclcheck.source_fixes.trials import Outcome, Shape

BEFORE = Shape(Counter(["first half", "second half"]), moved_bytes=8, moves=2, threads=1, channels=2, dies=2, lanes=0)
IN_ONE_PIECE = BEFORE._replace(tasks=Counter(["whole"]), moves=1)


@pytest.mark.parametrize(
    ("status", "after", "reason"),
    [
        ("failed", BEFORE._replace(dies=1), "does the work on fewer dies"),
        ("passed", IN_ONE_PIECE, "cuts the same data into fewer pieces"),
        ("failed", IN_ONE_PIECE, None),
    ],
)
def test_a_small_case_shows_an_edit_that_does_less(status, after, reason):
    case = SimpleNamespace(size=SimpleNamespace(is_large=False))
    entry = Entry(case, Outcome(status, shape=BEFORE), most_steps=0)
    assert does_less(Passage([(entry, Outcome("passed", shape=after))])) == reason
