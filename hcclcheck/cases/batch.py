"""The one loop that checks cases, one after another or several at once."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError, placed
from hcclcheck.base.workers import Shard, ordered_map
from hcclcheck.cases.checking import check_calls
from hcclcheck.cases.selection import Selected
from hcclcheck.model.result import Result
from hcclcheck.rules.options import Options


class Job(Protocol):
    """One case, from a file or from an algorithm. It may be sent to another process."""

    @property
    def name(self) -> str: ...

    def check(self, options: Options) -> Result:
        """Raises InputError if its traces cannot be had."""


class CallsInFiles(NamedTuple):
    """One case of a file, or under --sequence all."""

    cases: Sequence[Selected]

    @property
    def name(self) -> str:
        return self.cases[0].name

    def check(self, options: Options) -> Result:
        with placed(self.cases[0].case.file):
            return check_calls([selected.load() for selected in self.cases], options).result


class Outcome(NamedTuple):
    name: str  # of the job; empty for an error that belongs to none
    found: Result | InputError


def check_all(jobs: Iterable[Job | InputError], options: Options, workers: int) -> Generator[Outcome, None, None]:
    """The outcome of each job, in their order. An error among the jobs is passed on. Close this to stop the work."""
    return ordered_map(partial(_outcome, options=options), jobs, workers, _lost)


def jobs_of(
    cases: Iterable[Selected | InputError], sequence: bool = False, started: Callable[[str], None] = lambda _: None
) -> Iterator[Job | InputError]:
    """`started` is told the name of each case as it is handed on."""
    calls: list[Selected] = []
    for case in cases:
        if isinstance(case, InputError):
            yield case
        elif sequence:
            calls.append(case)
        else:
            started(case.name)
            yield CallsInFiles([case])
    if calls:
        yield CallsInFiles(calls)


def of_shard(cases: Iterator[Selected | InputError], shard: Shard | None) -> Iterator[Selected | InputError]:
    position = 0
    for case in cases:
        if isinstance(case, InputError) or shard is None or shard.has(position):
            yield case
        position += isinstance(case, Selected)


def _outcome(job: Job | InputError, options: Options) -> Outcome:
    if isinstance(job, InputError):
        return Outcome("", job)
    try:
        with collector_paused():
            return Outcome(job.name, job.check(options))
    except InputError as error:
        # Its traceback would keep the half-built trace alive.
        return Outcome(job.name, error.with_traceback(None))
    except MemoryError:
        pass
    return Outcome(job.name, InputError(f"{job.name}: there is not enough memory to check it"))


def _lost(job: Job | InputError, cause: str) -> Outcome:
    if isinstance(job, InputError):
        return Outcome("", job)
    return Outcome(job.name, InputError(f"{job.name} was not checked: its worker {cause}"))
