"""A progress bar on standard error: only on a terminal, and only once the work has proved long."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hcclcheck.reports.plain import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY_SECONDS = 0.7


class ProgressBar:
    """A context manager. With no `total`, the bar pulses and counts."""

    def __init__(self, total: int | None = None, label: str = "checking") -> None:
        self._total, self._label, self._done = total, label, 0
        self._bar: Progress | None = None
        self._lock = threading.Lock()
        self._timer = threading.Timer(_DELAY_SECONDS, self._show)
        self._timer.daemon = True
        self._closed = False

    def __enter__(self) -> "ProgressBar":
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            # Imported here and not by the timer, so that no worker is forked in the middle of an import.
            import rich.progress  # noqa: F401

            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        with self._lock:
            self._closed = True
            if self._bar:
                self._bar.stop()

    def update(self, label: str | None = None, advance: int = 0, total: int | None = None) -> None:
        with self._lock:
            self._done += advance
            self._total = total or self._total
            self._label = self._label if label is None else printable(label)[:60]
            if self._bar:
                self._bar.update(
                    self._bar.task_ids[0], total=self._total, completed=self._done, description=self._label
                )

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Takes the bar off the screen while other output is printed."""
        with self._lock:
            if self._bar:
                self._bar.console.file.write("\r\x1b[2K")
                self._bar.console.file.flush()
            yield

    def _show(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

        columns = (
            BarColumn(20),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
        )
        bar = Progress(
            *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False,
            redirect_stderr=False,
        )  # fmt: skip
        while True:
            with self._lock:
                if self._closed:
                    return
                if self._bar is None:
                    self._bar = bar
                    bar.add_task(self._label, total=self._total, completed=self._done)
                    bar.start()
                bar.refresh()
            threading.Event().wait(0.1)
