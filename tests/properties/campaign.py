"""A longer comparison than the suite's: `python -m tests.properties.campaign FAMILY FIRST_SEED COUNT`."""

import sys
from collections import Counter

from tests.naive.model import judge
from tests.properties.compare import disagreement
from tests.properties.samples import sample


def main(family, first, count):
    tally = Counter()
    for seed in range(first, first + count):
        drawn = sample(family, seed)
        due = judge(*drawn)
        tally[due.status] += 1
        if difference := disagreement(drawn, due, fixes=True):
            tally["disagreed"] += 1
            print(f"{family} {seed}: {difference}")
    print(family, dict(tally))
    return 1 if tally["disagreed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
