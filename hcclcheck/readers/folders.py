"""The trace files in a folder."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.documents.source import Source
from hcclcheck.readers.formats import starts_as_trace

TRACE_EXTENSIONS = (".yaml", ".yml", ".json", ".log", ".txt", ".out", ".dot", ".xml")
LEFT_OUT_RULE = f"only files that end in {', '.join(TRACE_EXTENSIONS)} are read, unless you name them"
_REPORT_HEAD_CHARS = 1 << 16
_STDOUT = 1
# How the files that we write begin.
_OWN_REPORT = re.compile(
    r"""\{"version": 1, "cases": \["""
    r"""|\{"displayTimeUnit": "ns", "traceEvents": \["""
    r"""|\{"\$schema": "[^"]*sarif[^\n]{0,99}"driver": \{"name": "hcclcheck\""""
    r"""|<\?xml [^>]*>\n<testsuites name="hcclcheck\""""
    r"|# The parameters of each case, for: hcclcheck"
    r"|::(?:error|warning|notice) [^\n]*title="
    r"|(?:(?:error: |warning: |\[ SETTINGS \] |\[ ASSUMING \] ).*\n)*"
    r"(?:\[ RUN      \] .*  \(.* (?:rank|gpu|call).*\)\n|\[=+\] [0-9,]+ cases?, )"
)


class Folder(NamedTuple):
    traces: list[str]
    left_out: list[str]  # for their names, or because they are no plain files

    @property
    def is_operator(self) -> bool:
        """Whether it holds C++ and no trace. Its CMakeLists.txt and its .json files are none."""
        has_sources = any(file.endswith((".cc", ".cpp")) for file in self.left_out)
        return has_sources and not any(file.endswith((".log", ".gz")) or starts_as_trace(file) for file in self.traces)


def scan_folder(folder: str, outputs: Sequence[str] = ()) -> Folder:
    """At any depth, in a stable order. Hidden folders and our own reports are passed over.

    `outputs` are the files that the command is about to write.
    """
    found = Folder([], [])
    visited = set()
    # A folder that cannot be listed is given as a file, so that reading it is an error and not a silent gap.
    walk = os.walk(folder, onerror=lambda error: found.traces.append(error.filename), followlinks=True)
    for parent, folders, files in walk:
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = os.path.join(parent, name)
            named_as_trace = not name.startswith(".") and name.lower().removesuffix(".gz").endswith(TRACE_EXTENSIONS)
            # Reading a named pipe would wait for ever. A broken link is kept, to be reported.
            if not named_as_trace or (os.path.exists(path) and not os.path.isfile(path)):
                found.left_out.append(path)
            elif not is_own_report(path, outputs):
                found.traces.append(path)
    return found


def is_own_report(path: str, outputs: Sequence[str] = ()) -> bool:
    try:
        head = Source(path).head(_REPORT_HEAD_CHARS)
    except InputError:
        return False
    if head:
        return bool(_OWN_REPORT.match(head)) and not starts_as_trace(path)
    # A report may be empty, and so is the file that the shell has just opened for our standard output.
    targets: list[str | int] = [*outputs, _STDOUT]
    for output in targets:
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.stat(output)):
                return True
    return False
