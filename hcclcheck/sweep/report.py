"""The report of a sweep: each fault once, at the smallest combination that has it."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.base.phrases import number_runs, plural
from hcclcheck.cost.network import Speeds
from hcclcheck.generate.user_code import explain_user_error
from hcclcheck.model.result import Result
from hcclcheck.reports import text
from hcclcheck.reports.reporter import Reporter
from hcclcheck.reports.terminal import Terminal
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.contest import contests, contests_json, contests_text
from hcclcheck.sweep.groups import group_findings

Outcomes = Sequence[tuple[Combination, Result | InputError]]
_MOST_VALUES_SHOWN = 12


def report_sweep(reporter: Reporter, outcomes: Outcomes) -> None:
    """Hands every outcome to the reporter, and prints the text that goes before its summary."""
    stderr, verbosity = Terminal(reporter.settings.color, sys.stderr), reporter.settings.verbosity
    checked = [(combination, it) for combination, it in outcomes if isinstance(it, Result)]
    for _, result in checked:
        reporter.add(result, show=verbosity > 0)
    if verbosity <= 0:
        groups = group_findings(checked)
        reporter.examples = [group.smallest for group in groups]
    if reporter.terminal and verbosity <= 0:
        if verbosity == 0:
            _write_passes(reporter.terminal, checked)
        for group in groups:
            if verbosity == 0 or not all(it.known for it in group.smallest.diagnostics) or not group.smallest.passed:
                text.write_case(reporter.terminal, group.smallest)
                if group.others:
                    reporter.terminal.line(f"{'':13}the same in {_extent(group.others)}")
    skipped = _equal_errors([(combination, it) for combination, it in outcomes if isinstance(it, Unsupported)])
    reporter.more_json["skipped"] = [
        {"name": combination.name, "reason": it.message} for combination, it in outcomes if isinstance(it, Unsupported)
    ]
    for error, found in skipped:
        (reporter.terminal or stderr).line(("[  SKIPPED ] ", "yellow"), f"{_extent(found)}: {error.message}")
    if reporter.terminal:
        reporter.terminal.flush()
    broken = [(one, it) for one, it in outcomes if isinstance(it, InputError) and not isinstance(it, Unsupported)]
    for error, found in _equal_errors(broken):
        more = f" and {len(found) - 1:,} more" * (len(found) > 1)
        reporter.add(InputError(f"{error.message} (in {found[0].name}{more})", error.file, error.line))
        explain_user_error(error)
    if skipped and not checked and not broken:
        reporter.add(InputError("nothing was checked: every combination was refused"))


def report_machine(reporter: Reporter, machine: str) -> None:
    reporter.more_json["machine"] = machine
    if reporter.terminal and reporter.settings.verbosity >= 0:
        reporter.terminal.line(("[ ASSUMING ] ", "green"), (machine, "dim"))


def report_costs(reporter: Reporter, outcomes: Outcomes, speeds: Speeds) -> None:
    results = ((combination, result) for combination, result in outcomes if isinstance(result, Result))
    found = contests((combination, result.seconds) for combination, result in results if result.seconds is not None)
    reporter.more_json["cost"] = contests_json(found)
    if reporter.terminal:
        reporter.terminal.lines(contests_text(found, speeds.origin))


def _write_passes(terminal: Terminal, checked: Sequence[tuple[Combination, Result]]) -> None:
    by_subject: dict[object, list[Combination]] = defaultdict(list)
    for combination, result in checked:
        if result.passed:
            by_subject[combination.suite].append(combination)
    for passed in by_subject.values():
        terminal.line(("[       OK ] ", "green"), passed[0].suite, (f"  ({_extent(passed)})", "dim"))


def _equal_errors(errors: Sequence[tuple[Combination, InputError]]) -> list[tuple[InputError, list[Combination]]]:
    """The first of each kind, with all its combinations. Errors of one kind differ in their numbers alone."""
    kinds: dict[object, tuple[InputError, list[Combination]]] = {}
    for combination, error in errors:
        words = "".join(char for char in error.message if char.isalpha())
        kinds.setdefault((error.file, error.line, words), (error, []))[1].append(combination)
    return list(kinds.values())


def _extent(combinations: Sequence[Combination]) -> str:
    """`12 combinations: topology 3, 2x3; count 1-4, 1024`."""
    calls = [combination.params for combination in combinations]
    shapes = list(dict.fromkeys(str(call.topology) for call in calls))
    hidden = len(shapes) - _MOST_VALUES_SHOWN
    parts = ["topology " + ", ".join(shapes[:_MOST_VALUES_SHOWN]) + f" and {hidden} more" * (hidden > 0)]
    for key in ("count", "root"):
        if values := {value for call in calls if (value := getattr(call, key)) is not None}:
            parts.append(f"{key} {number_runs(sorted(values))}")
    for name in dict.fromkeys(it.name for combination in combinations for it in combination.options):
        texts = dict.fromkeys(it.text for combination in combinations for it in combination.options if it.name == name)
        parts.append(f"{name} {', '.join(texts)}")
    return f"{plural(len(calls), 'combination')}: {'; '.join(parts)}"
