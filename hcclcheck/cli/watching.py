"""`sweep --watch`: runs some work again whenever a file is saved."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import click

_POLL_SECONDS = 0.1
_SOURCES = (".py", ".cc", ".cpp", ".cxx", ".asc", ".h", ".hpp", "hcclcheck.yaml")

# It tells which files it has read, as soon as it knows.
Work = Callable[[Callable[[Sequence[str]], None]], None]


def watch(work: Work, folders: Sequence[str]) -> None:
    """Until Ctrl-C. Each run is a process of its own, so it loads Python afresh and a save can end it."""
    files: set[str] = set()
    while True:
        stamps = _stamps([*files, *_sources_in(folders)])
        ours, theirs = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.get_context("fork").Process(target=_run, args=(work, theirs))
        process.start()
        try:
            # A file that is new among those read has not changed.
            while (now := _stamps([*files, *_sources_in(folders)])) == stamps:
                if ours.poll(_POLL_SECONDS):
                    files.update(ours.recv())
                    stamps = _stamps(files - now.keys()) | now
        finally:
            process.terminate()
            process.join()
        # An editor may save in several steps.
        time.sleep(_POLL_SECONDS)
        click.clear()


def _run(work: Work, pipe: "Connection[Any, Any]") -> None:
    try:
        work(pipe.send)
    except SystemExit as ending:
        # From 128 on, a signal has ended it.
        if isinstance(ending.code, int) and ending.code < 128:
            sys.stdout.flush()
            click.echo("Waiting for a file to be saved. Ctrl-C ends this.", err=True)


def _sources_in(folders: Sequence[str]) -> Iterator[str]:
    for parent, below, names in (entry for folder in folders for entry in os.walk(folder)):
        below[:] = (name for name in below if not name.startswith("."))
        yield from (os.path.join(parent, name) for name in names if name.endswith(_SOURCES) and name[0] != ".")


def _stamps(files: Iterable[str]) -> dict[str, tuple[int, int]]:
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            stamps[file] = status.st_mtime_ns, status.st_size
    return stamps
