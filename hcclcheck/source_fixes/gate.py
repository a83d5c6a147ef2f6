"""The cases that an edit has to pass. On one case many wrong values equal the right one, so they differ widely."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hcclcheck.model.params import UNEVEN_KEYS
from hcclcheck.model.task import CCL
from hcclcheck.model.topology import Topology
from hcclcheck.source_fixes.trials import MOST_STEPS, SECOND, Outcome, Shape, Trials
from hcclcheck.subjects.workshop import Build, Run
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.request import Request

_TOPOLOGIES = ("1", "2", "3", "2x2", "3x1", "2+3", "8")
# These join the gate once an edit has passed the others. Their calls are small.
_FURTHER_TOPOLOGIES = ("2+1+3", "3+1", "4", "7", "3x2", "8+4", "2x8")
# A case that takes more is too slow for the gate, or does not end.
_STEPS_OF_A_SMALL_CASE = 60_000
_FACTOR_OF_SWITCHES = 8
_ODD_COUNT, _LARGE_COUNT = 9241, 120_000_007
_MOST_CASES, _FEWEST_CASES = 30, 14
_MOST_WORK = SECOND * 3 // 4
_PLANNING_WORK = SECOND // 4
# After so many refusals with a value, and no call that is accepted, no other case with it is tried.
_MOST_REFUSALS = 3
_MOST_TOO_LONG = 2


class Entry(NamedTuple):
    case: Combination
    unedited: Outcome
    most_steps: int

    @property
    def is_cut_off(self) -> bool:
        return self.unedited.steps > self.most_steps

    @property
    def has_passed(self) -> bool:
        return self.unedited.status == "passed"

    @property
    def is_telling(self) -> bool:
        return self.unedited.status in ("passed", "failed") and not self.is_cut_off


class Passage(NamedTuple):
    """How an edit has passed the gate."""

    outcomes: Sequence[tuple[Entry, Outcome]]

    @property
    def shapes(self) -> Iterator[tuple[Entry, Shape, Shape]]:
        """Of each case that has both, the shape without the edit and the one with it."""
        for entry, outcome in self.outcomes:
            if entry.unedited.shape and outcome.shape:
                yield entry, entry.unedited.shape, outcome.shape

    @property
    def other_faults(self) -> frozenset[str]:
        return frozenset(code for _, outcome in self.outcomes for code in outcome.errors)


class Gate:
    def __init__(self, trials: Trials, wide: Request, failing: Combination, is_endless: bool) -> None:
        """`wide` is the sweep to take the cases from."""
        self._trials = trials
        self._further = [] if wide.grid.named_topologies else list(map(Topology.parse, _FURTHER_TOPOLOGIES))
        self.failing = self.entry(failing, _STEPS_OF_A_SMALL_CASE if is_endless else MOST_STEPS)
        self.entries = sorted([self.failing, *self._chosen(wide)], key=lambda entry: entry.unedited.cost)

    def entry(self, case: Combination, most_steps: int = _STEPS_OF_A_SMALL_CASE) -> Entry:
        return Entry(case, self._trials.run(self._trials.workshop.unedited, case, most_steps=most_steps), most_steps)

    def passage(self, build: Build, edit: int, removed: frozenset[str]) -> Passage | None:
        """None if a case refutes the edit. A case may keep faults that it had, if their codes are not `removed`."""
        outcomes = []
        for entry in self._all_entries():
            before = entry.unedited
            most_steps = _FACTOR_OF_SWITCHES * min(entry.most_steps, before.steps + _STEPS_OF_A_SMALL_CASE // 2)
            outcome = self._trials.run(build, entry.case, edit, most_steps)
            # Switches in a long loop take too many steps by themselves. The real text is tried on this case later.
            if edit and outcome.steps > most_steps and entry.case.size.is_large and not entry.is_cut_off:
                continue
            if outcome.status == before.status == "inconclusive":
                continue
            keeps_others = outcome.status == "failed" and outcome.errors <= before.errors - removed
            if not (outcome.status == "passed" or keeps_others):
                # It is the likeliest to refute the next edit too.
                self.entries.sort(key=lambda other: other is not entry)
                return None
            outcomes.append((entry, outcome))
        return Passage(outcomes)

    def _all_entries(self) -> Iterator[Entry]:
        yield from list(self.entries)
        while self._further:
            for entry in self._on(self._further.pop(0)):
                self.entries.append(entry)
                yield entry

    def _on(self, topology: Topology) -> list[Entry]:
        """One call with a count that no rank count divides."""
        entries = (self.entry(replace(case, repeat=1)) for case in self._variants(topology, _ODD_COUNT))
        return [entry for entry in entries if entry.is_telling]

    def _variants(self, topology: Topology, count: int) -> Iterator[Combination]:
        """The failing call on another shape, at the first root and the last."""
        failing = self.failing.case
        unset: dict[str, Any] = dict.fromkeys(UNEVEN_KEYS)
        even = replace(failing.params, **unset)
        for root in dict.fromkeys([None] if even.root is None else [0, topology.ranks - 1]):
            call = failing.call._replace(params=replace(even, ranks=None, topology=topology, count=count, root=root))
            yield replace(failing, name=f"{topology}/count{count}_root{root}", call=call, mixed=())

    def _chosen(self, wide: Request) -> Iterator[Entry]:
        """Each is the case that brings the most new values for its size."""
        start = self._trials.work
        waiting = {case.name: (case, _values(case)) for case in self._planned(wide)}
        covered = set(_values(self.failing.case))
        refusals: Counter[Hashable] = Counter()
        taken, too_long = 1, 0
        while waiting and taken < _MOST_CASES and (self._trials.work - start < _MOST_WORK or taken < _FEWEST_CASES):
            case, values = max(waiting.values(), key=lambda pair: len(pair[1] - covered) / (4 + pair[0].size.ranks))
            del waiting[case.name]
            if values <= covered:
                return
            if any(refusals[value] >= _MOST_REFUSALS for value in values - covered):
                continue
            if case.size.is_large and too_long >= _MOST_TOO_LONG:
                continue
            entry = self.entry(case)
            # A fault can keep loops from being folded. Such a case is short once it is fixed.
            is_too_long = entry.unedited.status == "inconclusive" and case.size.is_large
            too_long += is_too_long
            if entry.is_telling or is_too_long:
                # An empty call is often accepted before anything is looked at.
                covered |= values if case.has_data else {value for value in values if "empty" in value}
                taken += 1
                yield entry
            else:
                refusals.update(value for value in values - covered if len(value) == 2 and value[0] != "size")

    def _planned(self, wide: Request) -> list[Combination]:
        failing = self.failing.case
        usual = wide.grid.named_topologies or list(map(Topology.parse, _TOPOLOGIES))
        topologies = [*usual, *filter(None, [failing.params.topology])]
        if failing.subject.registered:
            # Most cases of a library would run other algorithms, and to plan them takes long.
            counts = (1, _ODD_COUNT, failing.params.count or 0, (failing.params.count or 0) + 1, _LARGE_COUNT)
            return [case for topology in topologies for count in counts for case in self._variants(topology, count)]
        request = replace(wide, grid=replace(wide.grid, topologies=topologies), speeds=None, shard=None)
        self._trials.work += _PLANNING_WORK
        run = Run(edit=0, most_steps=_STEPS_OF_A_SMALL_CASE, most_tasks=_STEPS_OF_A_SMALL_CASE, known=())
        with self._trials.workshop.quickly(run):
            return request.combinations([self._trials.workshop.unedited.subject])


def _values(case: Combination) -> frozenset[tuple[Hashable, ...]]:
    """Its values on each axis, and on the pairs of axes that often hide a slip."""
    params, ranks = case.params, case.size.ranks
    count, block = params.count or 0, case.size.block_bytes
    scale = sum(block > limit for limit in (64, 1 << 16, 1 << 22, params.buffers[CCL], 1 << 32))
    size = (scale, count % max(ranks, 2) == 0, count < ranks) if count else "empty"
    topology, root = str(params.topology), params.root and (1 + (params.root == ranks - 1))
    if not count:
        return frozenset({("size", size)})
    return frozenset({
        ("entry", (params.collective, case.call.entry)), ("topology", topology), ("size", size), ("root", root),
        ("type", params.element_size), ("integer", "int" in (params.dtype or "")), ("operator", params.reduce),
        ("in place", params.in_place), ("ccl", params.buffers[CCL]), ("mixed", bool(case.mixed)), ("setup", case.setup),
        ("null", case.call.null_input), ("uneven", bool(params.counts or params.send_counts)),
        ("topology", topology, root), ("topology", topology, scale > 2), ("size", size, ranks > 2),
        ("entry", params.collective, scale, ranks > 2),
    })  # fmt: skip
