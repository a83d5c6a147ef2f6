"""Tiles hold what one value for each byte would."""

from itertools import groupby
from random import Random

from hcclcheck.engine.blocks import Blocks
from hcclcheck.engine.tiles import Tiles

BYTES = 24


def test_any_mix_of_reads_and_writes_agrees_with_a_list_of_bytes():
    answered = 0
    for seed in range(300):
        rng, tiles, held = Random(seed), Tiles(Blocks("a", merge=True)), ["a"] * BYTES
        for _ in range(12):
            size = rng.choice([2, 2, 2, 2, 3])
            grid = range(rng.choice([0, 0, 0, 1]), BYTES - size, rng.choice([size, size, size, 1]))
            starts = rng.choices(grid, k=rng.choice([1, 4]))
            if rng.random() < 0.5:
                one = len(starts) == 1
                found = [tiles.only(starts[0], starts[0] + size)] if one else tiles.only_each(starts, size)
                for start, value in zip(starts, found, strict=True):
                    assert value is None or set(held[start : start + size]) == {value}, seed
                    answered += value is not None
                continue
            values = rng.choices("abc", k=len(starts))
            if len(starts) == 1:
                tiles.set(starts[0], starts[0] + size, values[0])
            else:
                tiles.set_each(starts, size, values)
            for start, value in zip(starts, values, strict=True):
                held[start : start + size] = [value] * size
        merged = [(value, len([*run])) for value, run in groupby(held)]
        assert [(value, end - start) for start, end, value in tiles.get(0, BYTES)] == merged, seed
    assert answered > 2000
