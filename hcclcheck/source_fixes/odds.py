"""What the edits that were tried say about their sites, and so which edit to try next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from hcclcheck.source_fixes.edits import Edit, How
from hcclcheck.source_fixes.syntax import Node
from hcclcheck.source_fixes.trials import Outcome

# How much likelier each outcome of a wrong edit is at the faulty site than at a sound one.
_NO_CHANGE, _NEW_CODES, _MORE_FAULTS, _AS_MANY_FAULTS, _FEWER_FAULTS, _PASS = 0.55, 0.85, 0.85, 1.15, 1.6, 3
_LEAST, _MOST = 0.03, 8
# The other sites of a statement learn a little too.
_SHARE_OF_THE_STATEMENT, _LEAST_OF_A_STATEMENT, _MOST_OF_A_STATEMENT = 0.15, 0.25, 6
_SHARE_OF_A_PASS = 0.7

_Site = tuple[Node, bool]


class Odds:
    def __init__(self, unedited: Outcome) -> None:
        self._unedited = unedited
        self._of_sites: dict[_Site, float] = defaultdict(lambda: 1)
        self._of_statements: dict[_Site, float] = defaultdict(lambda: 1)
        # By site, the most that an edit there did: below 1 for fewer faults, and from 1 on for a pass.
        self.promise: dict[Node, float] = {}

    def chance(self, edit: Edit) -> float:
        site, statement = _keys(edit)
        return edit.chance * self._of_sites[site] * self._of_statements[statement]

    def learn(self, edit: Edit, outcome: Outcome) -> None:
        ratio, before = self._ratio(outcome), self._unedited
        site, statement = _keys(edit)
        self._of_sites[site] = min(max(self._of_sites[site] * ratio, _LEAST), _MOST)
        share = _SHARE_OF_A_PASS if ratio == _PASS else _SHARE_OF_THE_STATEMENT
        shared = self._of_statements[statement] * ratio**share
        self._of_statements[statement] = min(max(shared, _LEAST_OF_A_STATEMENT), _MOST_OF_A_STATEMENT)
        if ratio >= _FEWER_FAULTS:
            promise = 1 + edit.chance if ratio == _PASS else (1 - outcome.faults / before.faults) * edit.chance
            self.promise[edit.site] = max(promise, self.promise.get(edit.site, 0))

    def in_order(self, numbered: Iterable[tuple[int, Edit]]) -> Iterator[tuple[int, Edit]]:
        """Each is the likeliest of those that are left, by all that has been learnt when it is asked for."""
        queues: dict[_Site, list[tuple[int, Edit]]] = defaultdict(list)
        for number, edit in sorted(numbered, key=lambda pair: pair[1].chance):
            queues[_keys(edit)[0]].append((number, edit))
        while queues:
            site = max(queues, key=lambda site: self.chance(queues[site][-1][1]))
            yield queues[site].pop()
            if not queues[site]:
                del queues[site]

    def _ratio(self, outcome: Outcome) -> float:
        before = self._unedited
        if outcome.status == "passed":
            return _PASS
        if outcome.digest == before.digest:
            return _NO_CHANGE
        # After a hang or a crash, nothing else is judged.
        if outcome.status != "failed" or not outcome.errors <= before.errors:
            return _NEW_CODES
        if before.shape is None or "deadlock" in before.errors:
            return 1
        if outcome.faults == before.faults:
            return _AS_MANY_FAULTS
        return _FEWER_FAULTS if outcome.faults < before.faults else _MORE_FAULTS


def _keys(edit: Edit) -> tuple[_Site, _Site]:
    """What is learnt of a statement's values says nothing of a missing statement next to it."""
    is_added = edit.changes[0].how in (How.BEFORE, How.AFTER)
    return (edit.site, is_added), (edit.site.statement, is_added)
