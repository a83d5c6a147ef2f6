"""The report of a sweep: each fault once, as soon as it is found, and then what was and was not tried."""

import sys
import textwrap
from collections import defaultdict
from collections.abc import Sequence

from hcclcheck.base.errors import InputError, InputWarning, Unsupported
from hcclcheck.base.phrases import number_runs, plural
from hcclcheck.model.result import Result
from hcclcheck.reports import text
from hcclcheck.reports.reporter import Reporter
from hcclcheck.reports.screens import Screens
from hcclcheck.reports.terminal import Lines, Terminal
from hcclcheck.subjects.subject import Unseen
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.reached import Reached, reached
from hcclcheck.sweep.rivals import rivals_json, rivals_text, timed_calls
from hcclcheck.sweep.session import Session, Step
from hcclcheck.sweep.untried import Outcomes, pinned_axes, refused_values

_MOST_VALUES_SHOWN = 12
_MOST_FILES_SHOWN = 6
_NAME_COLUMNS = 100
_MOST_GROUPS_SHOWN = 6
_INDENT = " " * 13


class SweepReport:
    def __init__(self, reporter: Reporter, session: Session) -> None:
        self._reporter, self._session = reporter, session
        self._terminal, self._verbosity = reporter.terminal, reporter.settings.verbosity
        self._screens = Screens(self._terminal) if self._terminal else None

    def start(self, configs: Sequence[str]) -> None:
        """`configs` are the files of settings that were used."""
        if configs:
            self._reporter.more_json["config"] = list(configs)
        if configs and self._terminal:
            self._terminal.line(("[ SETTINGS ] ", "green"), f"from {' and '.join(configs)}")
        for subject in self._session.subjects:
            for warning in subject.warnings:
                self._reporter.remarks.warn(warning)
        for machine in dict.fromkeys(subject.machine for subject in self._session.subjects if subject.machine):
            self._reporter.more_json["machine"] = machine
            self._say(("[ ASSUMING ] ", "green"), (machine, "dim"))

    def show(self, step: Step) -> None:
        if not (self._terminal and self._screens and isinstance(step.outcome, Result)):
            return
        if self._verbosity > 0:
            text.write_case(self._terminal, step.outcome, self._verbosity)
        elif step.new_group:
            only_first = step.outcome.status == "failed" and self._session.edits_source(step.combination)
            self._screens.write_case(step.outcome, self._verbosity, only_first)
        self._terminal.flush()

    def add(self, lines: Lines) -> None:
        """More about the last case that was shown."""
        if self._terminal and self._screens:
            self._screens.write(lines)
            self._terminal.flush()

    def finish(self, unseen: Sequence[Unseen]) -> None:
        """Hands every outcome to the reporter, and prints the text that goes before its summary."""
        outcomes, reporter = self._session.outcomes(), self._reporter
        results = [(combination, outcome) for combination, outcome in outcomes if isinstance(outcome, Result)]
        for _, result in results:
            reporter.add(result, show=False)
        reporter.examples = [group.result for group in self._session.groups.all]
        if self._verbosity <= 0:
            self._write_groups()
        if self._verbosity == 0:
            self._write_passes([combination for combination, result in results if result.passed])
        refused = self._write_refusals(outcomes)
        if results:
            self._write_untried(outcomes, unseen, refused)
        self._add_errors(outcomes)
        self._write_costs(results)
        for subject in self._session.subjects:
            if subject.registered:
                self._write_algorithms(reached(subject, self._session.request, outcomes))

    def _say(self, *parts: str | tuple[str, str]) -> None:
        if self._terminal and self._verbosity >= 0:
            self._terminal.line(*parts)

    def _write_groups(self) -> None:
        if not (self._terminal and self._screens):
            return
        shown = [group for group in self._session.groups.all if group.result.name in self._screens.shown]
        for group in [group for group in shown if group.others][:_MOST_GROUPS_SHOWN]:
            if self._verbosity == 0 or not group.result.passed:
                mark = text.MARKS[group.result.status]
                self._terminal.line(mark, f"the same as {group.result.name} in {_extent(group.others)}")
        if left_out := self._screens.left_out:
            self._terminal.line(
                ("[   MORE   ] ", "yellow"), f"{plural(left_out, 'more case')} with other faults; see -v"
            )

    def _write_passes(self, passed: Sequence[Combination]) -> None:
        by_suite: dict[str, list[Combination]] = defaultdict(list)
        for combination in passed:
            by_suite[combination.suite].append(combination)
        for suite, combinations in by_suite.items():
            self._say(("[       OK ] ", "green"), suite, (f"  ({_extent(combinations)})", "dim"))

    def _write_refusals(self, outcomes: Outcomes) -> dict[str, dict[str, list[str]]]:
        """Two lines for each suite. Returns the values that each refuses."""
        terminal = self._terminal or Terminal(self._reporter.settings.color, sys.stderr)
        # A rival that cannot be forced on a call only leaves a gap in the table of times.
        outcomes = [pair for pair in outcomes if not pair[0].rival_of]
        refusals = [(combination, outcome) for combination, outcome in outcomes if isinstance(outcome, Unsupported)]
        self._reporter.more_json["skipped"] = [
            {"name": combination.name, "reason": refusal.message} for combination, refusal in refusals
        ]
        by_suite = {}
        for suite in dict.fromkeys(combination.family for combination, _ in refusals):
            values, others = refused_values([pair for pair in outcomes if pair[0].family == suite])
            by_suite[suite] = values
            parts = [f"{axis} {', '.join(names)}".removeprefix("placement ") for axis, names in values.items()]
            if others:
                parts.append(f"and {_extent(others)}" if values else _extent(others))
            of_suite = [pair for pair in refusals if pair[0].family == suite]
            kinds = _equal_errors([pair for pair in of_suite if pair[0].has_data] or of_suite)
            terminal.line(("[  SKIPPED ] ", "yellow"), f"{suite} refuses {'; '.join(parts) or 'empty calls'}")
            reasons = [refusal.message for refusal, _ in kinds]
            if reasons[1:] and self._verbosity <= 0:
                reasons = [f"{reasons[0]} ({plural(len(reasons) - 1, 'more reason')} with -v)"]
            for reason in reasons:
                terminal.line(_INDENT, (reason, "dim"))
        terminal.flush()
        return by_suite

    def _write_untried(self, outcomes: Outcomes, unseen: Sequence[Unseen], refused: object) -> None:
        axes = list(pinned_axes(self._session.request, outcomes))
        axes += ["the cases after the first failure"] if self._session.stopped_early else []
        lines = {file: list(numbers) for of_subject in unseen for file, numbers in of_subject.lines.items() if numbers}
        self._reporter.more_json["not_tried"] = {"axes": axes, "refused": refused, "lines": lines}
        if axes:
            self._say(("[ NOT TRIED] ", "yellow"), ", ".join(axes))
        shown = list(lines)[: None if self._verbosity > 0 else _MOST_FILES_SHOWN]
        for file in shown:
            self._say(("[ NOT RUN  ] ", "yellow"), f"{file}: {_line_numbers(lines[file], self._verbosity > 0)}")
        if len(shown) < len(lines):
            self._say(("[ NOT RUN  ] ", "yellow"), f"lines of {plural(len(lines) - len(shown), 'more file')}; see -v")
        for name in dict.fromkeys(name for of_subject in unseen for name in of_subject.options):
            self._reporter.remarks.warn(InputWarning(f"--option {name} has no effect: no case read that variable"))

    def _write_algorithms(self, algorithms: Reached) -> None:
        self._reporter.more_json["algorithms"] = algorithms._asdict()
        checked, unchecked = len(algorithms.checked), len(algorithms.unchecked)
        mark = ("[ REACHED  ] ", "yellow" if unchecked else "green")
        self._say(mark, f"{checked} of {plural(checked + unchecked, 'algorithm')} checked")
        for reason, names in algorithms.by_reason.items():
            self._say(("[ UNCHECKED] ", "yellow"), f"{len(names)}: {reason}")
            for line in textwrap.wrap(", ".join(names), _NAME_COLUMNS):
                self._say(_INDENT, (line, "dim"))

    def _add_errors(self, outcomes: Outcomes) -> None:
        errors = [(combination, outcome) for combination, outcome in outcomes if isinstance(outcome, InputError)]
        broken = [(combination, error) for combination, error in errors if not isinstance(error, Unsupported)]
        for error, combinations in _equal_errors(broken):
            more = f" and {len(combinations) - 1:,} more" if combinations[1:] else ""
            told = InputError(f"{error.message} (in {combinations[0].name}{more})", error.file, error.line)
            told.traceback = error.traceback
            self._reporter.add(told)
        if errors and len(errors) == len(outcomes) and not broken:
            self._reporter.add(InputError("nothing was checked: every combination with data was refused"))

    def _write_costs(self, results: Sequence[tuple[Combination, Result]]) -> None:
        speeds = self._session.request.speeds_for(self._session.subjects)
        if speeds is None:
            return
        timed = timed_calls(
            (combination, result.seconds) for combination, result in results if result.seconds is not None
        )
        self._reporter.more_json |= rivals_json(timed)
        if self._terminal:
            self._terminal.lines(rivals_text(timed, speeds.origin))


def _line_numbers(numbers: Sequence[int], in_full: bool) -> str:
    runs = number_runs(numbers, most=len(numbers)) if in_full else number_runs(numbers)
    return f"line{'s' if numbers[1:] else ''} {runs}"


def _equal_errors(errors: Sequence[tuple[Combination, InputError]]) -> list[tuple[InputError, list[Combination]]]:
    """The first of each kind, with all its combinations. Errors of one kind differ in their numbers alone."""
    kinds: dict[object, tuple[InputError, list[Combination]]] = {}
    for combination, error in errors:
        words = "".join(char for char in error.message.replace(combination.name, "") if char.isalpha())
        kinds.setdefault((error.file, error.line, words), (error, []))[1].append(combination)
    return list(kinds.values())


def _extent(combinations: Sequence[Combination]) -> str:
    """`12 combinations: topology 3, 2x3; count 1-4, 1024`."""
    calls = [combination.params for combination in sorted(combinations, key=lambda combination: combination.size.ranks)]
    shapes = list(dict.fromkeys("uneven pods" if "[" in str(call.topology) else str(call.topology) for call in calls))
    parts = [f"topology {_some(shapes)}"]
    for key in ("count", "root"):
        if values := sorted({value for call in calls if (value := getattr(call, key)) is not None}):
            is_many = key == "count" and len(values) > _MOST_VALUES_SHOWN
            parts.append(f"count {values[0]} to {values[-1]}" if is_many else f"{key} {number_runs(values)}")
    if (dtypes := list(dict.fromkeys(call.dtype or "" for call in calls))) != ["fp32"]:
        parts.append(", ".join(dtypes) if len(dtypes) <= 3 else f"{len(dtypes)} types")
    if (operators := list(dict.fromkeys(call.reduce or "sum" for call in calls))) != ["sum"]:
        parts.append(", ".join(operators))
    if any(call.in_place for call in calls):
        parts.append("in place" if all(call.in_place for call in calls) else "in place too")
    options = [option for combination in combinations for option in combination.setup.options]
    for name in dict.fromkeys(option.name for option in options):
        parts.append(f"{name} {', '.join(dict.fromkeys(option.text for option in options if option.name == name))}")
    return f"{plural(len(calls), 'combination')}: {'; '.join(parts)}"


def _some(texts: Sequence[str]) -> str:
    hidden = len(texts) - _MOST_VALUES_SHOWN
    return ", ".join(texts[:_MOST_VALUES_SHOWN]) + (f" and {hidden} more" if hidden > 0 else "")
