"""Going through the selected cases, past those that cannot be read."""

import sys
from collections.abc import Iterable, Iterator

from hcclcheck.base.errors import InputError
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.model.trace import Trace
from hcclcheck.reports.terminal import Terminal
from hcclcheck.reports.text import write_error


def readable(
    traces: Iterable[Trace | InputError], errors: list[InputError], progress: ProgressBar, color: str = "auto"
) -> Iterator[Trace]:
    """Each error is printed, and added to `errors`."""
    for trace in traces:
        if isinstance(trace, InputError):
            errors.append(trace)
            with progress.hidden():
                write_error(Terminal(color, sys.stderr), trace)
        else:
            yield trace
