"""Tells a file's format from its content, and hands it to that format's reader."""

import re
from collections.abc import Iterator
from importlib import import_module

from hcclcheck.model.errors import InputError
from hcclcheck.model.trace import Case
from hcclcheck.readers.source import Source

_HEAD_CHARS = 1 << 16
_LOG = re.compile(r"^[^#\n]*?(?:\[ RUN      \]|rankId is :|rank id is \d)", re.MULTILINE)
_NATIVE = re.compile(r"""(?:^|[{,])[ \t-]*["']?(?:version|collective|ranks|streams|name)["']?\s*:""", re.I | re.M)


def read_cases(file: str) -> Iterator[Case]:
    """The cases of a file, or of standard input for `-`, as they are found."""
    source = Source(file)
    head = source.head(_HEAD_CHARS)
    reader = "native" if _NATIVE.search(head) and not _LOG.search(head) else "analyzer_log"
    found = False
    # Imported late, so that a run pays only for the formats it meets.
    for case in import_module(f"hcclcheck.readers.{reader}").read(source):
        found = True
        yield case
    if not found:
        raise InputError("there is no trace in it", file)
