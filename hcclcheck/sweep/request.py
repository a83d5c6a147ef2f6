"""What the flags of a sweep ask for."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hcclcheck.base.errors import InputError
from hcclcheck.base.patterns import filter_matches, hyphen_hint, wanted_names
from hcclcheck.base.workers import Shard
from hcclcheck.cost.network import ASCEND_950, Speeds
from hcclcheck.record.settings import Settings
from hcclcheck.rules.options import Options
from hcclcheck.subjects.opening import built_ins_for
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.grid import Grid
from hcclcheck.sweep.planning import Planner

_MOST_RANKS_AT_FIRST = 3


@dataclass(frozen=True, kw_only=True)
class Request:
    collectives: Sequence[str]  # none means all that a subject serves
    grid: Grid
    settings: Settings
    name_filter: str
    options: Options
    speeds: Speeds | None  # with these, the cases that pass are timed
    workers: int
    shard: Shard | None
    fail_fast: bool = False
    # The words of a command that repeats the sweep, but for its --filter.
    command: Sequence[str] = ()

    def stages(self, subjects: Sequence[Subject], urgent: Collection[str] = ()) -> Iterator[list[Combination]]:
        """The selected combinations, the smallest first, but those with an urgent name ahead of the others.

        The first stage is known at once. For the second the subjects are run, to see what they accept.
        No subjects means all built-in algorithms of the collectives.
        """
        served = self._served(subjects)
        planner = Planner(self.grid, self.options.repeat if "repeat" in self.grid.given_flags else None)
        selector = _Selector(self, self.speeds_for(subjects))
        crossed = selector.select(made for subject, names in served.items() for made in planner.crossed(subject, names))

        def in_order(combinations: Iterable[Combination]) -> list[Combination]:
            return sorted(combinations, key=lambda combination: (combination.name not in urgent, combination.size))

        def is_first(combination: Combination) -> bool:
            size = combination.size
            return combination.name in urgent or (not size.is_large and size.ranks <= _MOST_RANKS_AT_FIRST)

        # An urgent case that is not among these is the one to start with.
        waits = bool(urgent) and not any(combination.name in urgent for combination in crossed)
        if not waits:
            yield in_order(filter(is_first, crossed))
        further = []
        if wanted_names(self.name_filter) != {combination.name for combination in crossed}:
            planned = (made for subject, names in served.items() for made in planner.further(subject, names))
            further = selector.select(planned)
        selector.need_match()
        yield in_order([*(made for made in crossed if waits or not is_first(made)), *further])

    def combinations(self, subjects: Sequence[Subject]) -> list[Combination]:
        """Those of both stages."""
        return [combination for stage in self.stages(subjects) for combination in stage]

    def speeds_for(self, subjects: Sequence[Subject]) -> Speeds | None:
        """Unless a network is named, a subject with a machine and its rivals are timed on that machine."""
        has_machine = any(subject.machine for subject in subjects)
        return ASCEND_950 if has_machine and self.speeds == Speeds() else self.speeds

    def _served(self, subjects: Sequence[Subject]) -> dict[Subject, list[str]]:
        collectives = list(dict.fromkeys(self.collectives))
        served = {subject: collectives or subject.collectives() for subject in subjects}
        for collective in () if subjects else collectives:
            for subject in built_ins_for(collective):
                served.setdefault(subject, []).append(collective)
        return served


class _Selector:
    """Applies the filter and the shard."""

    def __init__(self, request: Request, speeds: Speeds | None) -> None:
        self._filter, self._shard, self._speeds = request.name_filter, request.shard, speeds
        self._passed_over: list[str] = []
        self._positions: dict[str, int] = {}

    def select(self, combinations: Iterable[Combination]) -> list[Combination]:
        selected = []
        for combination in combinations:
            if not filter_matches(self._filter, combination.name):
                self._passed_over.append(combination.name)
                continue
            # Algorithms that are timed on one call stay together.
            key = repr(combination.params) if self._speeds else combination.name
            position = self._positions.setdefault(key, len(self._positions))
            if self._shard is None or self._shard.has(position):
                selected.append(replace(combination, speeds=self._speeds))
        return selected

    def need_match(self) -> None:
        if not self._positions:
            hint = hyphen_hint(self._filter, self._passed_over) or "; --list names them"
            raise InputError(f"the filter '{self._filter}' matches none of the {len(self._passed_over)} cases{hint}")
