"""The report for people: diagnostics inside googletest-style progress lines, and a summary."""

import io
from collections import Counter
from collections.abc import Sequence

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.base.phrases import first_few, plural
from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.readers.folders import LEFT_OUT_RULE
from hcclcheck.reports.diagnostic_text import report_lines
from hcclcheck.reports.terminal import Lines, Part, Terminal

MARKS = {
    "passed": ("[       OK ] ", "green"),
    "failed": ("[  FAILED  ] ", "red"),
    "inconclusive": ("[ NOT SURE ] ", "yellow"),
}
_MOST_NAMES = 50
_MOST_FILES = 3


def outcome_text(result: Result) -> str:
    """What a case's closing line says after its name."""
    counts = Counter(
        _counted_as(diagnostic) for diagnostic in result.diagnostics if diagnostic.code not in result.expect
    )
    parts = [plural(counts[kind], kind) for kind in ("error", "warning", "effect", "known fault") if counts[kind]]
    if result.passed and result.expect:
        parts.insert(0, f"{', '.join(result.expect)} as expected")
    if result.status == "inconclusive":
        notes = [diagnostic.code for diagnostic in result.diagnostics if diagnostic.severity == "note"]
        parts.insert(0, ", ".join(["inconclusive", *notes]))
    parts += filter(None, [result.reason, result.assumed and f"assuming {result.assumed}"])
    return "; ".join(parts)


def _counted_as(diagnostic: Diagnostic) -> str:
    if diagnostic.known:
        return "known fault"
    return diagnostic.severity if diagnostic.effect_of is None else "effect"


def write_case(terminal: Terminal, result: Result, verbosity: int = 0) -> None:
    terminal.lines(case_lines(result, verbosity, report_lines(result.diagnostics, result.file, full=verbosity > 0)))


def case_lines(result: Result, verbosity: int, diagnostics: Lines) -> Lines:
    """Below verbosity 0, a clean pass is left out. Above it, tasks are counted."""
    if verbosity < 0 and result.passed and not result.unexcused():
        return
    about = result.description
    if result.inferred:
        about += f"; inferred: {', '.join(result.inferred)}"
    if verbosity > 0:
        about += f"; {plural(result.tasks, 'task')}" + (f" from {result.file}" if result.file else "")
    yield [("[ RUN      ] ", "green"), result.name, (f"  ({about})", "dim")]
    yield from diagnostics
    outcome = outcome_text(result)
    yield [MARKS[result.status], result.name, f" ({outcome})" if outcome else ""]
    if result.rerun:
        yield [("[  RERUN   ] ", "dim"), result.rerun]


def case_text(result: Result) -> str:
    text = io.StringIO()
    write_case(Terminal("never", text), result)
    return text.getvalue().rstrip()


def write_error(terminal: Terminal, error: InputError) -> None:
    terminal.line(("error", "bold red"), f": {error}")
    terminal.lines([line] for line in error.traceback)


def write_warning(terminal: Terminal, warning: InputWarning) -> None:
    terminal.line(("warning", "bold yellow"), f": {warning}")


def write_left_out(terminal: Terminal, files: Sequence[str]) -> None:
    if files:
        names = first_few(files, _MOST_FILES)
        terminal.line(("[ LEFT OUT ] ", "yellow"), f"{plural(len(files), 'file')} left out ({names}): {LEFT_OUT_RULE}")


def write_summary(
    terminal: Terminal, results: Sequence[Result], errors: Sequence[InputError], list_names: bool = True
) -> None:
    tasks = plural(sum(result.tasks for result in results), "task")
    terminal.line(("[==========] ", "green"), f"{plural(len(results), 'case')}, {tasks}")
    if passed := [result for result in results if result.passed]:
        warned = sum(bool(result.unexcused("warning")) for result in passed)
        with_warnings = f", {warned} with warnings" if warned else ""
        terminal.line(("[  PASSED  ] ", "green"), plural(len(passed), "case"), with_warnings)
    if assuming := [result for result in passed if result.inferred]:
        keys = ", ".join(dict.fromkeys(key for result in assuming for key in result.inferred))
        advice = "to be sure, give them with flags or --params, and add --no-infer"
        terminal.line(("[  PASSED  ] ", "green"), f"{len(assuming)} of them assuming {keys}; {advice}")
    if known := sum(any(diagnostic.known for diagnostic in result.diagnostics) for result in results):
        terminal.line(("[  KNOWN   ] ", "yellow"), f"{plural(known, 'case')} with faults that the baseline has")
    if gone := [f"{result.name}: {fault}" for result in results for fault in result.gone]:
        heading = f"{plural(len(gone), 'known fault')} gone; renew the baseline:"
        _write_list(terminal, ("[   GONE   ] ", "green"), heading, gone)
    for status, word in (("inconclusive", " inconclusive"), ("failed", "")):
        names = [result.name for result in results if result.status == status]
        heading = plural(len(names), "case") + word
        if names and list_names:
            _write_list(terminal, MARKS[status], f"{heading}:", names)
        elif names:
            terminal.line(MARKS[status], heading)
    if errors:
        terminal.line(("[  ERRORS  ] ", "red"), f"{plural(len(errors), 'error')} kept input from being checked")


def _write_list(terminal: Terminal, mark: Part, heading: str, names: Sequence[str]) -> None:
    for text in (heading, *names[:_MOST_NAMES]):
        terminal.line(mark, text)
    if more := names[_MOST_NAMES:]:
        terminal.line(mark, f"and {len(more)} more")
