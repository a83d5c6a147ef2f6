"""Proposals for wrong data, the likeliest first. Remedies of one kind at many places are one proposal."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hcclcheck.engine import WrongRange
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.edits import Change, Edit, Removal
from hcclcheck.fixes.habits import Habits
from hcclcheck.fixes.ledger import Ledger
from hcclcheck.fixes.patterns import is_one_bug
from hcclcheck.fixes.placement import placed
from hcclcheck.fixes.proposal import SIZE_OF_NEW_MOVE, Mistake, Proposal
from hcclcheck.fixes.remedies import Delivery, Remedy, WrongByte
from hcclcheck.fixes.trial import Trial

# So many wrong bytes are looked into before the first proposal. The others wait until a pattern needs them.
_SAMPLES = 16
_PIECES_OF_A_SAMPLE = 4
_MOST_SAMPLED_PLACES = 300
_MOST_SENDERS = 4


class _Option(NamedTuple):
    """Sorted by its first three fields."""

    unexplained: int  # of the samples
    size: float
    oddness: float
    what: Remedy | Delivery | None  # None stands for all remedies of that kind
    kind: Hashable


class _Kind(NamedTuple):
    """With no `role`, it is any statement that uses the buffer: one wrong variable may feed several."""

    mistake: Mistake
    buffers: tuple[str, str]  # of the slice that changes, before and after
    role: Hashable


class DataProposer:
    def __init__(self, trial: Trial, distinct_calls: int, budget: Budget) -> None:
        self._facts, self._budget = trial.sums, budget
        self._ledger, self._habits = Ledger(self._facts, budget), Habits(self._facts)
        self._wrong = [wrong for wrong in trial.wrong_ranges if wrong.call < distinct_calls]
        self._bytes: dict[tuple[int, int, int], WrongByte] = {}
        self._remedies: dict[WrongByte, list[Remedy]] = {}
        self._by_kind: dict[WrongByte, dict[_Kind, list[Remedy]]] = {}
        self._deliveries: dict[WrongByte, list[Delivery]] = {}

    def proposals(self) -> Iterator[Proposal]:
        spread = self._wrong[:: 1 + len(self._wrong) // _SAMPLES]
        samples = [byte for wrong in spread for byte in islice(self._pieces(wrong), _PIECES_OF_A_SAMPLE)]
        samples = samples[:: 1 + len(samples) // (2 * _SAMPLES)]
        # A long chain, as in a ring, costs much to look into, and its samples are mostly alike.
        samples = samples[:: 1 + sum(byte.tree_size for byte in samples) // _MOST_SAMPLED_PLACES]
        for option in sorted((*self._changes(samples), *self._additions(samples)), key=lambda option: option[:3]):
            if isinstance(option.what, Remedy):
                yield Proposal(option.what.mistake, option.what.edits, option.kind)
            elif isinstance(option.what, Delivery):
                yield from self._with_new_moves(option.what)
            elif isinstance(option.kind, _Kind):
                yield from self._everywhere(option.kind)

    @cached_property
    def _all_bytes(self) -> list[WrongByte]:
        return [byte for wrong in self._wrong for byte in self._pieces(wrong)]

    def _pieces(self, wrong: WrongRange) -> Iterator[WrongByte]:
        """The first byte of each stretch that has one history."""
        while wrong.size:
            key = wrong.call, wrong.space, wrong.start
            if key not in self._bytes:
                self._bytes[key] = WrongByte(self._facts, self._ledger, wrong, self._budget)
            yield self._bytes[key]
            wrong = wrong._replace(start=wrong.start + self._bytes[key].extent)

    def _remedies_for(self, byte: WrongByte) -> list[Remedy]:
        """Each once, the likeliest first."""
        if byte not in self._remedies:
            found = sorted(byte.remedies(), key=self._habits.oddness)
            self._remedies[byte] = list({remedy.edits: remedy for remedy in reversed(found)}.values())[::-1]
            self._budget.spend(2 * len(found))
        return self._remedies[byte]

    def _remedies_by_kind(self, byte: WrongByte) -> dict[_Kind, list[Remedy]]:
        if byte not in self._by_kind:
            found = self._by_kind[byte] = defaultdict(list)
            for remedy in self._remedies_for(byte):
                for kind in self._kinds(remedy):
                    found[kind].append(remedy)
        return self._by_kind[byte]

    def _deliveries_for(self, byte: WrongByte) -> list[Delivery]:
        """For each place, those from the likeliest senders."""
        if byte not in self._deliveries:
            by_place: dict[Hashable, list[Delivery]] = defaultdict(list)
            for delivery in sorted(byte.deliveries(), key=self._habits.remoteness):
                by_place[delivery.dst, delivery.start, delivery.before, delivery.reduces].append(delivery)
                self._budget.spend(0.5)
            kept = (delivery for own in by_place.values() for delivery in own[:_MOST_SENDERS])
            self._deliveries[byte] = sorted(kept, key=lambda it: (it.reduces, self._habits.remoteness(it)))
        return self._deliveries[byte]

    def _changes(self, samples: Sequence[WrongByte]) -> Iterator[_Option]:
        explained: dict[Hashable, set[WrongByte]] = defaultdict(set)
        remedies: dict[tuple[Edit, ...], Remedy] = {}
        for byte in samples:
            for remedy in self._remedies_for(byte):
                remedies.setdefault(remedy.edits, remedy)
                for key in (remedy.edits, *self._kinds(remedy)):
                    explained[key].add(byte)
        for edits, remedy in remedies.items():
            unexplained = len(samples) - len(explained[edits])
            yield _Option(unexplained, len(edits), self._habits.oddness(remedy), remedy, self._kinds(remedy)[-1])
        for kind in explained:
            if isinstance(kind, _Kind) and len(chosen := self._enough_for(kind, samples)) > 1:
                oddness = sum(map(self._habits.oddness, chosen)) / len(chosen)
                # It stands for all its places, so it goes before the single ones that explain as little.
                yield _Option(len(samples) - len(explained[kind]), 1.5, oddness + (kind.role is None), None, kind)

    def _additions(self, samples: Sequence[WrongByte]) -> Iterator[_Option]:
        explained: dict[Hashable, set[WrongByte]] = defaultdict(set)
        found: dict[Hashable, tuple[int, Delivery]] = {}
        for byte in samples:
            for turn, delivery in enumerate(self._deliveries_for(byte)):
                explained[_route(delivery)].add(byte)
                explained[self._part(delivery)].add(byte)
                found.setdefault(_route(delivery), (turn, delivery))
        for route, (turn, delivery) in found.items():
            reach = explained[self._part(delivery) if turn == 0 else route]
            yield _Option(len(samples) - len(reach), SIZE_OF_NEW_MOVE, turn, delivery, None)

    def _everywhere(self, kind: _Kind) -> Iterator[Proposal]:
        chosen = self._enough_for(kind, self._all_bytes)
        edits = sorted({edit for remedy in chosen for edit in remedy.edits}, key=_task_of)
        if is_one_bug(self._facts, kind.mistake, edits):
            if kind.mistake is Mistake.DESTINATION and self._wrong[0].required.reduced:
                yield Proposal(kind.mistake, self._slots_in_rank_order(edits), kind._replace(role=None))
            yield Proposal(kind.mistake, edits, kind._replace(role=None))

    def _enough_for(self, kind: _Kind, wrong_bytes: Sequence[WrongByte]) -> list[Remedy]:
        """Remedies of one kind that agree with one another, and settle each rank's part of each byte once."""
        options = [self._remedies_by_kind(byte).get(kind, []) for byte in wrong_bytes]
        self._budget.spend(len(options) / 4 + sum(map(len, options)))
        votes = Counter(remedy.edits for own in options for remedy in own)
        chosen: dict[tuple[Edit, ...], Remedy] = {}
        taken: dict[int, Edit] = {}

        def preference(remedy: Remedy) -> tuple[bool, bool, int, int, float]:
            oddness = self._habits.oddness(remedy._replace(doubt=0))
            return (
                remedy.edits not in chosen,
                remedy.doubt > 1,
                -votes[remedy.edits],
                -remedy.settles.bit_count(),
                oddness,
            )

        for own in sorted(options, key=len):
            settled, filled = 0, set()
            for remedy in sorted(own, key=preference):
                is_free = all(taken.get(_task_of(edit), edit) == edit for edit in remedy.edits)
                if is_free and not remedy.settles & settled and remedy.fills not in filled:
                    settled |= remedy.settles
                    filled |= {remedy.fills} - {None}
                    chosen[remedy.edits] = remedy
                    taken.update((_task_of(edit), edit) for edit in remedy.edits)
        return list(chosen.values())

    def _slots_in_rank_order(self, edits: Sequence[Edit]) -> list[Edit]:
        """Writes that shared one slot of a sum may take the free slots in any order. An author goes by rank."""
        moves, tasks = self._facts.moves, self._facts.graph.tasks
        new = {edit.task: edit.new for edit in edits if isinstance(edit, Change)}
        sharing: dict[Hashable, list[int]] = {(moves[task].dst, moves[task].start): [] for task in new}
        for move in moves.values():
            if not move.reduces and (move.dst, move.start) in sharing:
                sharing[move.dst, move.start].append(move.task)
        for writers in sharing.values():
            if len({self._facts.graph.rank_of(task) for task in writers}) == len(writers):
                slots = sorted(new.get(task, tasks[task]).dst for task in writers)
                new |= {
                    task: replace(new.get(task, tasks[task]), dst=slot)
                    for task, slot in zip(writers, slots, strict=True)
                }
        return [Change(task, new[task]) for task in sorted(new) if new[task] != tasks[task]]

    def _with_new_moves(self, first: Delivery) -> Iterator[Proposal]:
        """The move, as long as all the wrong bytes need it. Then with those that play its part elsewhere."""
        chosen: dict[Hashable, Delivery] = {}
        calls: dict[Hashable, int] = {}
        for byte in self._all_bytes:
            own = [it for it in self._deliveries_for(byte) if self._part(it) == self._part(first)]
            known = (it for it in own if _route(it) == _route(first) or _route(it) in chosen)
            if delivery := next(known, own[0] if own else None):
                route = _route(delivery)
                chosen[route], calls[route] = _spanning(chosen.get(route, delivery), delivery), byte.call
        self._budget.spend(len(self._all_bytes))
        route = _route(first)
        if route not in chosen or not (insertion := placed(self._facts, chosen[route], calls[route], self._budget)):
            return
        yield Proposal(Mistake.MISSING_MOVE, [insertion], self._part(first))
        if len(chosen) > 2 or len(chosen) == self._facts.calls[0].ranks == 2:
            others = (placed(self._facts, it, calls[key], self._budget) for key, it in chosen.items() if key != route)
            yield Proposal(Mistake.MISSING_MOVE, [insertion, *filter(None, others)], self._part(first))

    def _part(self, delivery: Delivery) -> Hashable:
        src, dst = self._facts.layout.spaces[delivery.src], self._facts.layout.spaces[delivery.dst]
        return Mistake.MISSING_MOVE, src.buffer, dst.buffer, src.rank == dst.rank, delivery.reduces

    def _kinds(self, remedy: Remedy) -> tuple[_Kind, _Kind]:
        """The narrow one, and the wide one."""
        edit = remedy.edits[0]
        old = self._facts.graph.tasks[_task_of(edit)]
        new = edit.new if isinstance(edit, Change) else old
        sides = (old.src, new.src) if remedy.mistake is Mistake.SOURCE else (old.dst, new.dst)
        buffers = sides[0].buffer, sides[1].buffer
        role = old.op, old.src.buffer, old.dst.buffer, old.source
        return _Kind(remedy.mistake, buffers, role), _Kind(remedy.mistake, buffers, None)


def _task_of(edit: Edit) -> int:
    assert isinstance(edit, Change | Removal)
    return edit.task


def _route(delivery: Delivery) -> Hashable:
    return delivery.src, delivery.dst, delivery.delta, delivery.reduces


def _spanning(one: Delivery, other: Delivery) -> Delivery:
    """Ranges that lie apart are left to another step."""
    if one.end < other.start or other.end < one.start:
        return one
    return one._replace(
        start=min(one.start, other.start),
        end=max(one.end, other.end),
        after=max(one.after, other.after),
        since=max(one.since, other.since),
        before=min(one.before, other.before),
    )
