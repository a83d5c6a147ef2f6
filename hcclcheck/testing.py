"""An assertion for your own test suite."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import click

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.cases.batch import check_all, jobs_of
from hcclcheck.cases.selection import Selected, Selection
from hcclcheck.cli.keywords import as_flags, call_with_flags, options_by_name
from hcclcheck.cli.operators import open_subjects
from hcclcheck.cli.reporting import baseline_option, judging_options
from hcclcheck.cli.selection import selection_options
from hcclcheck.cli.sweep_flags import request_command, request_for
from hcclcheck.model.params import UNEVEN_KEYS, Params
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Case, Trace
from hcclcheck.readers.params_file import parse_params
from hcclcheck.reports.text import case_text
from hcclcheck.rules.options import Options
from hcclcheck.source_fixes.fixer import with_source_fix
from hcclcheck.subjects.opening import Named, names_traces
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.session import Session

__all__ = ["assert_correct"]


def assert_correct(algorithm: Named | Trace | Sequence[Trace], collective: str | None = None, **keywords: Any) -> None:
    """Checks the algorithm as `hcclcheck sweep` does, and fails with the diagnostics of the smallest bad combination.

    The keywords are that command's flags, as `ccl_size` for --ccl-size, with its defaults. A flag that takes several
    values takes one or a list, and `option` and `define` take a mapping too. Other keywords are keys of the trace
    format, such as `counts`. An exception in the algorithm is passed on with a note of the combination.

    In place of an algorithm it takes a trace, a list of them, or the path of a log or trace file. Those are checked as
    `hcclcheck run` does, one call each, and each keyword takes one value.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    keywords = {"collective": collective, **keywords}
    if isinstance(algorithm, str | os.PathLike) and names_traces(os.fspath(algorithm)):
        selection, options = _run_flags(keywords)
        _check_cases(selection.cases([os.fspath(algorithm)]), options)
    elif isinstance(algorithm, str | os.PathLike) or callable(algorithm):
        request = _sweep_flags([] if callable(algorithm) else [os.fspath(algorithm)], keywords)
        _check_sweep(Session(request, open_subjects([algorithm], request.settings)))
    else:
        traces = [algorithm] if isinstance(algorithm, Trace) else list(algorithm)
        if not traces:
            raise InputError("there must be at least one trace to check")
        selection, options = _run_flags(keywords)
        _check_cases([Selected(_as_case(trace), selection.flags) for trace in traces], options)


def _check_cases(cases: Iterable[Selected | InputError], options: Options) -> None:
    __tracebackhide__ = True
    for _, outcome in check_all(jobs_of(cases), options, workers=1):
        _need_pass(outcome)


def _check_sweep(session: Session) -> None:
    __tracebackhide__ = True
    with closing(session.run()) as steps:
        for step in steps:
            if isinstance(step.outcome, Result) and step.new_group:
                _need_pass(with_source_fix(session.request, step.combination, step.outcome))
            elif not isinstance(step.outcome, Unsupported):
                _need_pass(step.outcome)
    refusals = [outcome for _, outcome in session.outcomes() if isinstance(outcome, Unsupported)]
    if refusals and len(refusals) == len(session.steps):
        raise AssertionError(f"nothing was checked: {refusals[-1].message}")


def _need_pass(outcome: Result | InputError) -> None:
    __tracebackhide__ = True
    if isinstance(outcome, InputError):
        raise outcome
    if not outcome.passed:
        codes = ", ".join(dict.fromkeys(diagnostic.code for diagnostic in outcome.diagnostics))
        raise AssertionError(f"{outcome.name}: {codes or outcome.status}\n{case_text(outcome)}")


@click.command()
@selection_options
@judging_options()
@baseline_option
def _run(selection: Selection, options: Options) -> tuple[Selection, Options]:
    return selection, options


def _sweep_flags(algorithms: Sequence[str], keywords: dict[str, Any]) -> Request:
    placements = keywords.pop("in_place", None)
    if placements is not None:
        wanted = list(placements) if isinstance(placements, Iterable) else [placements]
        keywords |= {"in_place": any(wanted), "out_of_place": not all(wanted)}
    flags, params = _split(request_command, {"jobs": 1, **keywords})
    request, _ = request_for(algorithms, flags)
    return replace(request, grid=replace(request.grid, fixed=request.grid.fixed.overridden_by(params)))


def _run_flags(keywords: dict[str, Any]) -> tuple[Selection, Options]:
    if "size" in keywords:
        raise InputError("size is for an algorithm; for a log, give the count")
    flags, params = _split(_run, keywords)
    selection, options = call_with_flags(_run, as_flags(_run, flags))
    return replace(selection, flags=params.overridden_by(selection.flags)), options


def _split(command: click.Command, keywords: dict[str, Any]) -> tuple[dict[str, Any], Params]:
    """The keywords that are flags of the command, and the others as keys of the trace format."""
    names = options_by_name(command).keys() - set(UNEVEN_KEYS)
    flags = {key: value for key, value in keywords.items() if key in names}
    return flags, parse_params({key: value for key, value in keywords.items() if key not in names})


def _as_case(trace: Trace) -> Case:
    return Case(trace.name, trace.file, lambda given: replace(trace, params=trace.params.overridden_by(given)))
