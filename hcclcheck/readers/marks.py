"""Words that only one format has, and the search for a second format in a file."""

import re
from typing import NamedTuple

from hcclcheck.documents.searching import contains

ANALYZER, VM_LOG, VM_GRAPH, MSCCL, NATIVE = "analyzer_log", "vm_log", "vm_graph", "msccl", "native"
_WORDS = {
    "[HCCL-VM-CHECKER]": VM_LOG,
    "Op summary, opIndex=": VM_LOG,
    "streamIdx : ": VM_LOG,
    ", taskIdx:": VM_LOG,
    "v3_task_graph {": VM_GRAPH,
    "threadIdx : ": ANALYZER,
    ", threadIdx:": ANALYZER,
    "stream/queue id is": ANALYZER,
    "rank id is 0": ANALYZER,
}
_MARK = re.compile("|".join(map(re.escape, _WORDS)) + r"|<(?i:algo\s+[\w:]+\s*=)|<!(?:DOCTYPE algo|ENTITY)")
_STREAMS_KEY = re.compile(r"""(?:^[ \t-]*|[{,]\s*)["']?streams["']?[ \t]*:""", re.MULTILINE | re.IGNORECASE)
_TASKS_KEY = re.compile(r"""\btasks["']?[ \t]*:\s*[-\[&]""", re.IGNORECASE)


class _Sign(NamedTuple):
    """How the tasks of a format begin. A mention of the format, as in a comment, is not enough."""

    reader: str
    name: str
    needle: str  # is looked for first, since that is many times faster than a pattern
    pattern: re.Pattern[str]


_SIGNS = (
    _Sign(VM_LOG, "an HCCL-VM log", "Op summary, opIndex=", re.compile(r"Op summary, opIndex=[0-9]")),
    _Sign(VM_GRAPH, "an HCCL-VM graph", "v3_task_graph", re.compile(r"digraph v3_task_graph \{")),
    _Sign(ANALYZER, "an analyzer log", ", threadIdx:", re.compile(r"rankIdx:[0-9]+, threadIdx:[0-9]+, \[")),
    _Sign(ANALYZER, "an analyzer log", "stream/queue", re.compile(r"stream/queue id is [0-9]")),
    _Sign(MSCCL, "MSCCL XML", "<algo", re.compile(r"<algo\s+[\w:]+\s*=")),
    _Sign(NATIVE, "a YAML or JSON trace", "streams", _STREAMS_KEY),
)


def first_mark(text: str) -> str | None:
    """The reader of the first format that the text has a word of."""
    mark = _MARK.search(text)
    return mark and _WORDS.get(mark[0], MSCCL)


def has_native_keys(text: str) -> bool:
    return "streams" in text.casefold() and bool(_STREAMS_KEY.search(text) and _TASKS_KEY.search(text))


class OtherFormat:
    """Watches what a reader is given for the tasks of another format, which that reader would pass over."""

    def __init__(self, reader: str) -> None:
        self._signs = [sign for sign in _SIGNS if sign.reader != reader]
        self.name = ""
        self.line = 0

    def watch(self, line: int, text: str) -> None:
        for sign in () if self.name else self._signs:
            found = sign.pattern.search(text) if contains(text, sign.needle) else None
            if found and (sign.reader != NATIVE or has_native_keys(text)):
                self.name, self.line = sign.name, line + text.count("\n", 0, found.start())
                return
