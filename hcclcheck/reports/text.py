"""The report for people: diagnostics inside googletest-style progress lines, and a summary."""

import io
from collections import Counter
from collections.abc import Sequence

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.base.phrases import plural
from hcclcheck.model.result import Result
from hcclcheck.readers.folders import LEFT_OUT_RULE
from hcclcheck.reports.diagnostic_text import report_lines
from hcclcheck.reports.terminal import Lines, Terminal

MARKS = {
    "passed": ("[       OK ] ", "green"),
    "failed": ("[  FAILED  ] ", "red"),
    "inconclusive": ("[ NOT SURE ] ", "yellow"),
}
_MOST_NAMES = 50
_MOST_FILES = 3


def outcome_text(result: Result) -> str:
    """What a case's closing line says after its name."""
    counted = (it for it in result.diagnostics if it.code not in result.expect)
    counts = Counter("known fault" if it.known else it.severity if it.effect_of is None else "effect" for it in counted)
    parts = [plural(counts[kind], kind) for kind in ("error", "warning", "effect", "known fault") if counts[kind]]
    if result.passed and result.expect:
        parts.insert(0, f"{', '.join(result.expect)} as expected")
    if result.status == "inconclusive":
        parts.insert(0, ", ".join(["inconclusive", *(it.code for it in result.diagnostics if it.severity == "note")]))
    parts += filter(None, [result.reason, result.assumed and f"assuming {result.assumed}"])
    return "; ".join(parts)


def write_case(terminal: Terminal, result: Result, verbosity: int = 0) -> None:
    terminal.lines(case_lines(result, verbosity, report_lines(result.diagnostics, result.file, full=verbosity > 0)))


def case_lines(result: Result, verbosity: int, diagnostics: Lines) -> Lines:
    """Below verbosity 0, a clean pass is left out. Above it, tasks are counted."""
    is_clean = all(diagnostic.known or diagnostic.code in result.expect for diagnostic in result.diagnostics)
    if verbosity < 0 and result.passed and is_clean:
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


def write_warning(terminal: Terminal, warning: InputWarning) -> None:
    terminal.line(("warning", "bold yellow"), f": {warning}")


def write_left_out(terminal: Terminal, files: Sequence[str]) -> None:
    if files:
        names = ", ".join(files[:_MOST_FILES]) + ", ..." * (len(files) > _MOST_FILES)
        terminal.line(("[ LEFT OUT ] ", "yellow"), f"{plural(len(files), 'file')} left out ({names}): {LEFT_OUT_RULE}")


def write_summary(
    terminal: Terminal, results: Sequence[Result], errors: Sequence[InputError], list_names: bool = True
) -> None:
    tasks = plural(sum(result.tasks for result in results), "task")
    terminal.line(("[==========] ", "green"), f"{plural(len(results), 'case')}, {tasks}")
    if passed := [result for result in results if result.passed]:
        warned = sum(
            any(it.severity == "warning" and not it.known and it.code not in one.expect for it in one.diagnostics)
            for one in passed
        )
        terminal.line(
            ("[  PASSED  ] ", "green"), plural(len(passed), "case"), f", {warned} with warnings" * bool(warned)
        )
    if assuming := [result for result in passed if result.inferred]:
        keys = ", ".join(dict.fromkeys(key for result in assuming for key in result.inferred))
        advice = "to be sure, give them with flags or --params, and add --no-infer"
        terminal.line(("[  PASSED  ] ", "green"), f"{len(assuming)} of them assuming {keys}; {advice}")
    if known := sum(any(it.known for it in result.diagnostics) for result in results):
        terminal.line(("[  KNOWN   ] ", "yellow"), f"{plural(known, 'case')} with faults that the baseline has")
    gone = [f"{result.name}: {fault}" for result in results for fault in result.gone]
    if gone:
        terminal.line(("[   GONE   ] ", "green"), f"{plural(len(gone), 'known fault')} gone; renew the baseline:")
    for fault in gone[:_MOST_NAMES] + [f"and {len(gone) - _MOST_NAMES} more"] * (len(gone) > _MOST_NAMES):
        terminal.line(("[   GONE   ] ", "green"), fault)
    for status in ("inconclusive", "failed"):
        names = [result.name for result in results if result.status == status]
        if names:
            terminal.line(
                MARKS[status], plural(len(names), "case"), " inconclusive" * (status != "failed"), ":" * list_names
            )
        for name in names[:_MOST_NAMES] if list_names else ():
            terminal.line(MARKS[status], name)
        if list_names and len(names) > _MOST_NAMES:
            terminal.line(MARKS[status], f"and {len(names) - _MOST_NAMES} more")
    if errors:
        terminal.line(("[  ERRORS  ] ", "red"), f"{plural(len(errors), 'error')} kept input from being checked")
