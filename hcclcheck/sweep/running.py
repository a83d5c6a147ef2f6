"""Builds and checks the combinations of a sweep."""

import functools
from collections.abc import Generator, Sequence

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.patterns import filter_matches, hyphen_hint
from hcclcheck.base.workers import Shard, ordered_map
from hcclcheck.cost.estimate import network_for
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.timing import Timing
from hcclcheck.engine import analyse
from hcclcheck.generate.catalog import Prepared
from hcclcheck.model.result import Result
from hcclcheck.rules.options import Options
from hcclcheck.sweep.grid import Combination, Grid, check, combinations, subjects

# With the estimated seconds, if they were asked for and the combination passes.
Outcome = tuple[Combination, Result | InputError, float | None]


def check_all(
    combinations: Sequence[Combination], options: Options, speeds: Speeds | None, jobs: int
) -> Generator[Outcome, None, None]:
    """In their order. With `speeds`, those that pass are timed. Close the iterator to stop the work."""
    return ordered_map(functools.partial(_check, options=options, speeds=speeds), combinations, jobs, _lost)


def select(
    algorithms: Sequence[Prepared], collectives: Sequence[str], grid: Grid, name_filter: str
) -> list[Combination]:
    every = combinations(subjects(algorithms, collectives), grid)
    matched = [combination for combination in every if filter_matches(name_filter, combination.name)]
    if not matched:
        hint = hyphen_hint(name_filter, (it.name for it in every)) or "; --list names them"
        raise InputError(f"the filter '{name_filter}' matches none of the {len(every)} cases{hint}")
    return matched


def of_shard(selected: list[Combination], shard: Shard, by_call: bool) -> list[Combination]:
    """`by_call` keeps together the algorithms that compete for one call."""
    keys = [repr(it.params) if by_call else it.name for it in selected]
    positions = {key: position for position, key in enumerate(dict.fromkeys(keys))}
    return [it for it, key in zip(selected, keys, strict=True) if shard.has(positions[key])]


def _check(combination: Combination, options: Options, speeds: Speeds | None) -> Outcome:
    try:
        with collector_paused():
            result, trace = check(combination, options)
            timed = speeds and result.passed and Timing(analyse(trace), network_for(trace, speeds))
            return combination, result, timed.seconds if timed else None
    except InputError as error:
        # Its traceback would keep the half-built trace alive.
        return combination, error.with_traceback(None), None
    except MemoryError:
        pass
    return combination, InputError("there is not enough memory to check it"), None


def _lost(combination: Combination, cause: str) -> Outcome:
    return combination, InputError(f"not checked: its worker {cause}"), None
