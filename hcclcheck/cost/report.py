"""Many cases: their estimates, their timeline file, and the report on them."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.cost.estimate import Estimate, estimate
from hcclcheck.cost.json_form import estimate_json
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.perfetto import PerfettoWriter
from hcclcheck.cost.text import comparison_text, estimate_text
from hcclcheck.model.trace import Trace
from hcclcheck.reports.exits import exit_code
from hcclcheck.reports.json_report import report_json
from hcclcheck.reports.terminal import Terminal
from hcclcheck.writers.atomic import atomic_text_file


def estimates(
    traces: Iterable[Trace], speeds: Speeds, waste: bool | None, perfetto: str | None
) -> Generator[Estimate, None, None]:
    """The estimate of each trace. The file `perfetto` appears after the last one."""
    with ExitStack() as stack:
        timeline = None if perfetto is None else PerfettoWriter(stack.enter_context(atomic_text_file(perfetto)))
        any_timed = False
        for trace in traces:
            with collector_paused():
                timed = estimate(trace, speeds, waste)
            if timeline and timed.timing:
                timeline.add(timed.facts, timed.timing)
                any_timed = True
            yield timed.estimate
        if timeline and not any_timed:
            raise InputError("no case could be timed, so it was not written", perfetto)
        if timeline:
            timeline.close()


class CostReport:
    """Prints each case as it comes, and a table of all at the end."""

    def __init__(self, terminal: Terminal, *, as_json: bool, verbose: bool, quiet: bool) -> None:
        self._terminal = terminal
        self._as_json, self._verbose, self._quiet = as_json, verbose, quiet
        self._estimates: list[Estimate] = []

    def add(self, case: Estimate) -> None:
        if not self._as_json and not self._quiet:
            if self._estimates:
                self._terminal.line()
            self._terminal.lines(estimate_text(case, self._verbose))
        self._estimates.append(case)

    def finish(self, errors: Sequence[InputError]) -> int:
        """Returns the exit code."""
        if self._as_json:
            print(report_json(map(estimate_json, self._estimates), errors), file=self._terminal.file)
        elif self._quiet and self._estimates:
            self._terminal.lines(comparison_text(self._estimates))
        elif len(self._estimates) > 1:
            self._terminal.line()
            self._terminal.lines(comparison_text(self._estimates))
        return exit_code((case.result.status for case in self._estimates), len(errors))
