import pytest

from hcclcheck.documents.searching import places


@pytest.mark.parametrize(("needle", "found"), [("aba", [0, 2]), ("c", [6]), ("bb", []), ("ax", [])])
def test_every_place_of_a_needle_is_found(needle, found):
    assert sorted(places(needle, "ababa c")) == found
