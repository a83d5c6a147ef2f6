"""`sweep --fix`: writes a fix into the user's files, once whole sweeps pass on its real text."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.model.result import Result
from hcclcheck.source_fixes.edits import Edit, edited_texts
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.session import Session
from hcclcheck.writers.atomic import atomic_binary_file


class NotApplied(Exception):
    """Its text says why."""


def need_passes(requests: Iterable[Request], fixed: Subject, unedited: Subject, progress: Callable[[], None]) -> int:
    """Returns how many cases passed. Raises NotApplied at the first that does not, unless both subjects refuse it."""
    passed: set[str] = set()
    for request in requests:
        quiet = replace(request, options=replace(request.options, fixes=False), speeds=None, command=())
        with closing(Session(quiet, [fixed]).run()) as steps:
            for case, outcome, _ in steps:
                progress()
                if isinstance(outcome, Result) and outcome.passed:
                    passed.add(repr((case.call, case.mixed, case.setup)))
                elif not (isinstance(outcome, Unsupported) and _refuses(unedited, case)):
                    raise NotApplied(f"with the fix, {case.name} {_objection(outcome)}")
    return len(passed)


def write(edit: Edit) -> None:
    """Raises NotApplied. The bytes that the edit does not touch stay, and so do the encoding and the line ends."""
    texts = edited_texts(edit)
    try:
        for file in texts:
            if Path(file.path).read_bytes() != file.text.encode("latin-1"):
                raise NotApplied(f"{Path(file.path).name} has changed since it was read")
        for file, text in texts.items():
            with atomic_binary_file(file.path) as target:
                target.write(text.encode("latin-1"))
    except (OSError, InputError) as error:
        raise NotApplied(str(error)) from None


def _refuses(subject: Subject, case: Combination) -> bool:
    try:
        case.traces_of(subject)
    except InputError as error:
        return isinstance(error, Unsupported)
    return False


def _objection(outcome: Result | InputError) -> str:
    if isinstance(outcome, InputError):
        return "is refused" if isinstance(outcome, Unsupported) else f"cannot be checked: {outcome.message}"
    verb = "fails" if outcome.status == "failed" else "is inconclusive"
    return f"{verb} ({', '.join(sorted(outcome.codes))})"
