"""Two tasks that touch the same bytes in no fixed order."""

from collections.abc import Iterator

from hcclcheck.engine import Access, Facts, Touch
from hcclcheck.rules.findings import Finding, order_may_be_missing


class Race(Finding):
    """`first` ran first in the schedule that was tried. In a `crowd`, each may race with more tasks than are listed."""

    first: Access
    second: Access
    crowd: bool

    @property
    def space(self) -> int:
        return self.first.space

    @property
    def start(self) -> int:
        return max(self.first.start, self.second.start)

    @property
    def end(self) -> int:
        return min(self.first.end, self.second.end)

    @property
    def touches(self) -> set[Touch]:
        return {self.first.touch, self.second.touch}


def races(facts: Facts) -> Iterator[Race]:
    for conflict in facts.conflicts:
        first, second = facts.clashing_accesses(conflict)
        yield Race(
            code="unordered-reduce" if first.touch is second.touch is Touch.REDUCE else "race",
            ranks=(facts.layout.spaces[conflict.space].rank,),
            tasks=(conflict.first, conflict.second),
            curable=order_may_be_missing(facts),
            first=first,
            second=second,
            crowd=conflict.crowd,
        )
