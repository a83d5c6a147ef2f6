"""Checks the selected cases one after another, or several at once."""

from collections.abc import Callable, Generator, Iterator
from functools import partial

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.workers import Shard, ordered_map
from hcclcheck.cases.checking import check_calls
from hcclcheck.cases.selection import Selected
from hcclcheck.model.result import Result
from hcclcheck.rules.options import Options

# The cases of one check: one, or under --sequence all.
_Job = list[Selected] | InputError


def check_all(
    cases: Iterator[Selected | InputError], options: Options, sequence: bool, jobs: int, started: Callable[[str], None]
) -> Generator[Result | InputError, None, None]:
    """In the order of the cases. `started` is told each name. Close the iterator to stop the work."""
    return ordered_map(partial(_check, options=options), _jobs(cases, sequence, started), jobs, _lost)


def of_shard(cases: Iterator[Selected | InputError], shard: Shard | None) -> Iterator[Selected | InputError]:
    position = 0
    for case in cases:
        if isinstance(case, InputError) or shard is None or shard.has(position):
            yield case
        position += isinstance(case, Selected)


def _jobs(cases: Iterator[Selected | InputError], sequence: bool, started: Callable[[str], None]) -> Iterator[_Job]:
    calls: list[Selected] = []
    for case in cases:
        if isinstance(case, InputError):
            yield case
        elif sequence:
            calls.append(case)
        else:
            started(case.name)
            yield [case]
    if calls:
        yield calls


def _check(job: _Job, options: Options) -> Result | InputError:
    if isinstance(job, InputError):
        return job
    try:
        with collector_paused():
            return check_calls([selected.load() for selected in job], options).result
    except InputError as error:
        return error.at(job[0].case.file)
    except MemoryError:
        pass
    return InputError(f"{job[0].name}: there is not enough memory to check it", job[0].case.file)


def _lost(job: _Job, cause: str) -> Result | InputError:
    if isinstance(job, InputError):
        return job
    return InputError(f"{job[0].name} was not checked: its worker {cause}", job[0].case.file)
