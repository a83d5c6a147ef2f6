"""The named shapes of the machine, as an operator sees them."""

import pytest

from tests.record.conftest import OPERATORS


@pytest.mark.parametrize(
    ("flags", "seen"),
    [
        ("--ranks 8", "mesh8 1/4/0"),
        ("--ranks 8 --dies halves", "mesh8 0/4/0"),
        ("--ranks 4 --dies halves", "mesh4 1/4/0"),
        ("--ranks 4x1 --dies halves", "mesh1 | clos4 0/4/127 1/4/127"),
        ("--ranks 2x2x2", "mesh2 | clos8 0/4/127"),
        ("--ranks 2x2x2 --fabric pods", "mesh2 | clos4 | clos8 0/4/127"),
        ("--ranks 2x2x2 --fabric uboe", "mesh2 | clos4 | clos8 0/7/127"),
        ("--ranks 2 --fabric uplink", "mesh2 1/4/0 | clos2 0/4/127"),
        ("--ranks 4 --fabric ubx", "mesh4 clos4 1/4/0 1/4/127 of 18"),
        ("--ranks 8 --fabric ubx", "mesh4 clos8 1/4/127 1/4/1 of 17"),
        ("--ranks 8 --fabric pcie", "mesh4 clos8 1/2/127"),
        ("--ranks 4 --fabric clos", "clos4 1/4/127"),
    ],
)
def test_a_shape_has_its_networks_and_links(swept, monkeypatch, flags, seen):
    monkeypatch.setenv("SCENE", "fabric")
    report = swept(OPERATORS / "probe", "--count", 1, *flags.split())
    assert report["skipped"][0]["reason"].endswith(f"prints: {seen}")
