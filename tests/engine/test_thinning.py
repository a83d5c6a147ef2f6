"""Thinning keeps every pair of accesses that share a byte."""

from itertools import combinations
from random import Random

from hcclcheck.engine.bursts import Burst
from hcclcheck.engine.moves import Touch
from hcclcheck.engine.thinning import thinned


def meeting(sides):
    return {
        (one, other)
        for (one, _, start, end), (other, _, low, high) in combinations(sides, 2)
        if one != other and max(start, low) < min(end, high)
    }


def test_the_same_tasks_meet_before_and_after():
    dropped = 0
    for seed in range(2000):
        rng, sides, bursts, whole = Random(seed), [], {}, []
        for task in range(rng.randint(2, 5)):
            size, step = rng.choice([(2, 2), (2, 2), (2, 2), (2, 1), (4, 4), (7, 2)])
            starts = rng.sample(range(0, 32, step), rng.choice([1, 2, 6]))
            sides.append((task, Touch.WRITE, starts[0], starts[0] + size))
            sizes = {at: size + 2 for at in range(1, len(starts)) if rng.random() < 0.1}
            whole += [(task, Touch.WRITE, start, start + sizes.get(at, size)) for at, start in enumerate(starts)]
            if len(starts) > 1:
                bursts[task] = Burst([start - starts[0] for start in starts], sizes)
        left = thinned(sides, bursts)
        assert set(left) <= set(whole), seed
        assert meeting(left) == meeting(whole), seed
        dropped += len(whole) - len(left)
    assert dropped > 1000


def test_the_halving_steps_of_nhr_leave_one_range_each():
    hops = [1, 2, 4, 8, 16]
    sides = [(hop, Touch.READ, hop, hop + 1) for hop in hops]
    assert len(thinned(sides, {hop: Burst([*range(0, 64, 2 * hop)], {}) for hop in hops})) == len(hops)
