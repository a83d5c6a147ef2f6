"""Keeps the failures of a sweep to about two screens. One bug can give dozens of errors."""

from dataclasses import replace

from hcclcheck.base.phrases import plural
from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.reports import text
from hcclcheck.reports.diagnostic_text import brief_line, report_lines
from hcclcheck.reports.terminal import Lines, Terminal

# Once so many lines are written, a diagnostic gets one line, and then a case does.
_LINES_FOR_WHOLE_DIAGNOSTICS, _LINES_FOR_WHOLE_CASES, _LINES_FOR_ALL = 36, 52, 66
_MOST_BRIEF = 5


class Screens:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._lines = 0
        self.shown: set[str] = set()  # the names of the cases that it has written
        self.left_out = 0

    def write(self, lines: Lines) -> None:
        for parts in lines:
            self._lines += 1
            self._terminal.line(*parts)

    def write_case(self, result: Result, verbosity: int, only_first: bool) -> None:
        """With `only_first`, the later diagnostics get one line each, as they may turn out to be effects."""
        is_first_failure = result.status == "failed" and only_first and not self.shown
        if self._lines < _LINES_FOR_WHOLE_CASES or is_first_failure:
            self.write(text.case_lines(result, verbosity, self._diagnostics(result, only_first)))
        elif self._lines < _LINES_FOR_ALL:
            about = brief_line(result.diagnostics[0]) if result.diagnostics else []
            self.write(iter([[text.MARKS[result.status], f"{result.name}: ", *about]]))
        else:
            self.left_out += 1
            return
        self.shown.add(result.name)

    def _diagnostics(self, result: Result, only_first: bool) -> Lines:
        causes = [index for index, diagnostic in enumerate(result.diagnostics) if diagnostic.effect_of is None]
        brief: list[Diagnostic] = []
        for start, end in zip(causes, [*causes[1:], len(result.diagnostics)], strict=False):
            cause = result.diagnostics[start]
            if not start or not (brief or only_first or self._lines > _LINES_FOR_WHOLE_DIAGNOSTICS):
                effects = [replace(effect, effect_of=0) for effect in result.diagnostics[start + 1 : end]]
                yield from report_lines([cause, *effects], result.file)
            else:
                brief.append(cause)
        yield from map(brief_line, brief[:_MOST_BRIEF])
        if brief:
            more = f"{plural(len(brief) - _MOST_BRIEF, 'more diagnostic')}; " if brief[_MOST_BRIEF:] else ""
            yield [(f"  ({more}-v shows each in full)", "dim")]
