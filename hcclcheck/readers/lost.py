"""Cases for work that a file speaks of and does not hold. Each is inconclusive."""

from functools import partial

from hcclcheck.documents.source import Source
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Case, Doubt, Trace


def lost_case(name: str, file: str, line: int | None, doubt: Doubt) -> Case:
    return Case(name, file, partial(_empty_trace, name, file, line, doubt))


def lost_rest(source: Source, line: int | None, reason: str, number: int = 1) -> Case:
    name = f"rest of {source.case_name(number)}"
    return lost_case(name, source.file, line, Doubt(reason))._replace(is_rest=True)


def _empty_trace(name: str, file: str, line: int | None, doubt: Doubt, given: Params) -> Trace:
    params = Params(incomplete=doubt.reason).overridden_by(given)
    return Trace(name, params, [], file, line, doubts=(doubt,) if doubt.notes else ())
