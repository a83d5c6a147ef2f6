"""Which calls of an algorithm a command shows, where a sweep would make hundreds."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.generate.defaults import DEFAULT_COUNT
from hcclcheck.generate.sizes import CONTEST_SIZES
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Case, Trace
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.session import Session


def smallest_failing(request: Request, subject: Subject, in_one_call: bool = False) -> Combination:
    """The smallest case that fails. If none does, an inconclusive one. If all pass, a small one with data."""
    request = replace(request, options=replace(request.options, fixes=False), fail_fast=False)
    if in_one_call:
        grid = replace(request.grid, given_flags=request.grid.given_flags | {"repeat"})
        request = replace(request, grid=grid, options=replace(request.options, repeat=1))
    session = Session(request, [subject])
    with closing(session.run()) as steps:
        for combination, outcome, _ in steps:
            if isinstance(outcome, InputError) and not isinstance(outcome, Unsupported):
                raise outcome
            if isinstance(outcome, Result) and outcome.status == "failed" and not (in_one_call and combination.mixed):
                return combination
    outcomes = session.outcomes()
    checked = [(combination, outcome) for combination, outcome in outcomes if isinstance(outcome, Result)]
    if not checked:
        raise InputError(f"every call was refused: {outcomes[-1][1]}")

    def rank(combination: Combination, result: Result) -> tuple[bool, ...]:
        return (
            result.passed,
            bool(combination.mixed),
            combination.size.ranks < 3,
            combination.params.count != DEFAULT_COUNT,
        )

    return min(checked, key=lambda pair: rank(*pair))[0]


def one_failing_call(request: Request, subject: Subject) -> Iterator[Case]:
    combination = smallest_failing(request, subject, in_one_call=True)
    yield _case(combination.name, combination.traces(1)[0])


def typical_call(request: Request, subject: Subject) -> Iterator[Case]:
    """Of each collective: the most ranks that it accepts, at the contests' 512 MiB. A filter may name several."""
    grid = request.grid
    if request.name_filter == "*":
        is_sized = grid.counts or grid.sizes or grid.fixes_sizes("")
        grid = replace(grid, sizes=grid.sizes if is_sized else [CONTEST_SIZES[2]], roots=grid.roots[:1] or [0])
    selected = replace(request, grid=grid).combinations([subject])
    done: set[str] = set()
    refusal = None
    for combination in sorted(selected, key=lambda combination: -combination.size.ranks):
        if combination.suite in done and not (request.name_filter != "*" or grid.topologies[1:] or grid.sizes[1:]):
            continue
        try:
            yield _case(combination.name, combination.traces(1)[0])
            done.add(combination.suite)
        except Unsupported as error:
            refusal = refusal or error
    if refusal and not done:
        raise InputError(f"every call was refused: {refusal}")


def every_call(request: Request, subject: Subject) -> Iterator[Case]:
    """Each call of the sweep. Their names leave out the algorithm, so that those of two algorithms pair up."""
    any_accepted = False
    for combination in (combination for stage in request.stages([subject]) for combination in stage):
        suite, _, label = combination.suite.partition(".")
        name = f"{suite}.{combination.name.removeprefix(f'{suite}.{label}_')}"
        with suppress(Unsupported):
            traces = combination.traces(request.options.repeat)
            any_accepted = True
            for number, trace in enumerate(traces):
                if not number or trace is not traces[0]:
                    yield _case(f"{name} call {number + 1}" if number else name, trace)
    if not any_accepted:
        raise InputError("every call was refused")


def _case(name: str, trace: Trace) -> Case:
    alone = replace(trace, name=name, edges_from_before=[])
    return Case(name, trace.file, lambda _: alone, is_made=True)
