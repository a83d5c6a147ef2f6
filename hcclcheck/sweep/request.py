"""What the flags of a sweep ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hcclcheck.base.errors import InputError
from hcclcheck.base.patterns import filter_matches, hyphen_hint
from hcclcheck.base.workers import Shard
from hcclcheck.cost.network import Speeds
from hcclcheck.record.settings import Settings
from hcclcheck.rules.options import Options
from hcclcheck.subjects.opening import built_ins_for
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.grid import Grid, combinations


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

    def select(self, subjects: Sequence[Subject]) -> list[Combination]:
        """No subjects means all built-in algorithms of the collectives."""
        pairs = [(subject, name) for subject in subjects for name in self.collectives or subject.collectives()]
        pairs = pairs or [(subject, name) for name in self.collectives for subject in built_ins_for(name)]
        every = combinations(pairs, self.grid)
        matched = [combination for combination in every if filter_matches(self.name_filter, combination.name)]
        if not matched:
            hint = hyphen_hint(self.name_filter, (combination.name for combination in every)) or "; --list names them"
            raise InputError(f"the filter '{self.name_filter}' matches none of the {len(every)} cases{hint}")
        return [replace(combination, speeds=self.speeds) for combination in self._of_shard(matched)]

    def _of_shard(self, selected: list[Combination]) -> list[Combination]:
        """Algorithms that are timed on one call stay together."""
        if self.shard is None:
            return selected
        keys = [repr(combination.params) if self.speeds else combination.name for combination in selected]
        positions = {key: position for position, key in enumerate(dict.fromkeys(keys))}
        return [combination for combination, key in zip(selected, keys, strict=True) if self.shard.has(positions[key])]
