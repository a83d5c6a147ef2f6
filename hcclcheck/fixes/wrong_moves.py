"""The pass that changes moves to make the result right: one move, or all that one statement issues."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from hcclcheck.fixes.edits import Change, Removal
from hcclcheck.fixes.oddness import Oddness
from hcclcheck.fixes.patterns import is_one_bug, statement_of
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.remedies import Remedy, remedies
from hcclcheck.fixes.trial import Trial
from hcclcheck.fixes.wrong_byte import WrongByte

# A change to a whole statement ranks between a change to one task and a change to two.
_SIZE_OF_STATEMENT = 1.5


class _Kind(NamedTuple):
    """With no `statement`, it is any that uses the buffer: one wrong variable may feed several."""

    mistake: Mistake
    buffers: tuple[str, str]  # of the slice that changes, before and after
    statement: Hashable = None


def change_moves(trial: Trial) -> Iterator[Proposal]:
    """The changes that explain the most wrong bytes come first, and of those the smallest and least odd."""
    if trial.wrong_ranges:
        yield from _Chooser(trial).proposals()


class _Chooser:
    def __init__(self, trial: Trial) -> None:
        self._facts, self._budget = trial.sums, trial.budget
        self._bytes, self._oddness = trial.wrong_bytes, Oddness(trial.sums)
        self._remedies = cache(self._remedies_by_kind)

    def proposals(self) -> Iterator[Proposal]:
        samples = self._bytes.samples
        explained: dict[Hashable, set[WrongByte]] = defaultdict(set)
        singles: dict[Hashable, Remedy] = {}
        for byte in samples:
            for kind, of_kind in self._remedies(byte).items():
                explained[kind].add(byte)
                for remedy in of_kind:
                    explained[remedy.edits].add(byte)
                    singles.setdefault(remedy.edits, remedy)
        ranks: dict[Remedy | _Kind, tuple[int, float, float]] = {}
        for key, wrong_bytes in explained.items():
            if not isinstance(key, _Kind):
                ranks[singles[key]] = -len(wrong_bytes), len(singles[key].edits), self._cost(singles[key])
            elif len(chosen := self._enough_for(key, samples)) > 1:
                cost = sum(map(self._cost, chosen)) / len(chosen) + (key.statement is None)
                ranks[key] = -len(wrong_bytes), _SIZE_OF_STATEMENT, cost
        for option in sorted(ranks, key=ranks.__getitem__):
            if isinstance(option, Remedy):
                yield Proposal(option.mistake, option.edits, self._kind(option)._replace(statement=None))
                continue
            edits = {edit.task: edit for remedy in self._enough_for(option, self._bytes.every) for edit in remedy.edits}
            in_order = [edits[task] for task in sorted(edits)]
            if is_one_bug(self._facts, in_order):
                yield Proposal(option.mistake, in_order, option._replace(statement=None))

    def _remedies_by_kind(self, byte: WrongByte) -> dict[_Kind, list[Remedy]]:
        distinct: dict[Hashable, Remedy] = {}
        for remedy in sorted(remedies(byte), key=self._cost):
            self._budget.spend(2)
            distinct.setdefault(remedy.edits, remedy)
        by_kind = defaultdict(list)
        for remedy in distinct.values():
            kind = self._kind(remedy)
            by_kind[kind].append(remedy)
            by_kind[kind._replace(statement=None)].append(remedy)
        return by_kind

    def _enough_for(self, kind: _Kind, wrong_bytes: Sequence[WrongByte]) -> list[Remedy]:
        """Remedies of one kind that agree with one another, and settle each rank's part of each byte once."""
        options = [self._remedies(byte).get(kind, []) for byte in wrong_bytes]
        self._budget.spend(len(options) / 4 + sum(map(len, options)))
        votes = Counter(remedy.edits for of_byte in options for remedy in of_byte)
        chosen: dict[Hashable, Remedy] = {}
        taken: dict[int, Change | Removal] = {}

        def preference(remedy: Remedy) -> tuple[float, ...]:
            support = -votes[remedy.edits], -remedy.settles.bit_count()
            return remedy.edits not in chosen, remedy.doubt > 1, *support, self._oddness.of(remedy.edits[0])

        for of_byte in sorted(options, key=len):
            settled, filled = 0, set()
            for remedy in sorted(of_byte, key=preference):
                agrees = all(taken.get(edit.task, edit) == edit for edit in remedy.edits)
                if agrees and not remedy.settles & settled and remedy.fills not in filled:
                    settled |= remedy.settles
                    filled |= {remedy.fills} - {None}
                    chosen[remedy.edits] = remedy
                    taken.update((edit.task, edit) for edit in remedy.edits)
        return list(chosen.values())

    def _cost(self, remedy: Remedy) -> float:
        return 4 * remedy.doubt + self._oddness.of(remedy.edits[0])

    def _kind(self, remedy: Remedy) -> _Kind:
        edit = remedy.edits[0]
        old = self._facts.graph.tasks[edit.task]
        new = edit.new if isinstance(edit, Change) else old
        before, after = (old.src, new.src) if remedy.mistake is Mistake.SOURCE else (old.dst, new.dst)
        return _Kind(remedy.mistake, (before.buffer, after.buffer), statement_of(old))
