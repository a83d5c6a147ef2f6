"""`sweep --print-rank` and `sweep --debug`: one rank of one case."""

from collections.abc import Sequence
from dataclasses import replace

from hcclcheck.base.errors import InputError
from hcclcheck.cli import values
from hcclcheck.model.result import Result
from hcclcheck.model.stack import Frame
from hcclcheck.subjects.subject import Subject
from hcclcheck.subjects.workshop import NotBuilt, Workshop
from hcclcheck.sweep.choosing import smallest_failing
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.request import Request


def one_case(request: Request, subjects: Sequence[Subject], flag: str) -> tuple[Combination, Workshop]:
    """The only case, or else the smallest that fails."""
    workshop = subjects[0].workshop() if len(subjects) == 1 else None
    if workshop is None:
        raise InputError(f"{flag} is for one C++ operator; Python prints to the terminal, and has breakpoint()")
    cases = request.combinations(subjects)
    case = smallest_failing(request, subjects[0]) if cases[1:] else cases[0]
    if cases[1:]:
        why = "the smallest that fails" if _result(request, case).status == "failed" else "as none fails"
        values.tell(f"{flag} takes one of the {len(cases)} cases: {case.name}, {why}; --filter chooses another")
    return case, workshop


def print_rank(case: Combination, workshop: Workshop, rank: int) -> None:
    """To standard error, so that a report on standard output stays whole."""
    lines = workshop.output_of(rank, case.traces_of).splitlines()
    values.tell(f"rank {rank} of {case.name} prints{':' if lines else ' nothing'}")
    for line in lines:
        values.tell(f"{rank}> {line.expandtabs()}")


def debug(request: Request, case: Combination, workshop: Workshop, rank: int) -> None:
    with workshop:
        try:
            workshop.debug(rank, case.traces_of, _stops(_result(request, case)))
        except NotBuilt:
            raise InputError("the operator does not build with -g; has a file changed? Run the command again") from None


def _result(request: Request, case: Combination) -> Result:
    return case.check(replace(request.options, fixes=False))


def _stops(result: Result) -> list[Frame]:
    """The line that the first diagnostic points at."""
    frames = (
        frame
        for diagnostic in result.diagnostics[:1]
        for frame in (*(task.focus for task in diagnostic.tasks), *diagnostic.stack)
    )
    return [frame for frame in frames if frame][:1]
