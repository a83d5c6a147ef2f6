"""Tells a file's format from its content, and hands it to that format's reader."""

import os
import re
from collections import deque
from collections.abc import Iterator
from importlib import import_module

from hcclcheck.base.errors import InputError
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.source import Source
from hcclcheck.model.trace import Case
from hcclcheck.readers.native_head import looks_native

_HEAD_CHARS = 1 << 17
_ANALYZER = "analyzer_log"
_TEST_START = "[ RUN      ]"
# Each reader with words that only its format has. The first that a file holds decides.
_MARKS = {
    "[HCCL-VM-CHECKER]": "vm_log",
    "Op summary, opIndex=": "vm_log",
    "streamIdx : ": "vm_log",
    ", taskIdx:": "vm_log",
    "v3_task_graph {": "vm_graph",
    "threadIdx : ": _ANALYZER,
    ", threadIdx:": _ANALYZER,
    "stream/queue id is": _ANALYZER,
    "rank id is 0": _ANALYZER,
}
_MARK = re.compile("|".join(map(re.escape, _MARKS)) + r"|<(?i:algo\s+[\w:]+\s*=)|<!(?:DOCTYPE algo|ENTITY)")
_LEAD_IN = re.compile(r"\[ RUN      \]|\[       OK \]|\[  FAILED  \]|\[  SKIPPED \]|rankId is :")
_YAML_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_STREAMS_KEY = re.compile(r"""(?:^[ \t-]*|[{,]\s*)["']?streams["']?[ \t]*:""", re.MULTILINE | re.IGNORECASE)
_TASKS_KEY = re.compile(r"""\btasks["']?[ \t]*:\s*[-\[&]""", re.IGNORECASE)

_FORMATS = "a YAML or JSON trace, an HCCL analyzer log, an HCCL-VM log or graph, or MSCCL XML"
_NO_DUMP = "no test in it prints its tasks; in hcomm's tests, call EnableTaskPrint() before the check"
_STRANGERS = (
    (r"\APK\x03\x04|\ABZh[1-9]|\A.7zXZ|\A\(./.|\A7z..'|(?s:\A.{257}ustar)", "it is an archive; unpack it, or use gzip"),
    (r"[\x00-\x06\x0e-\x1a][^\n]{0,40}[\x00-\x06\x0e-\x1a]", f"it is binary data, not {_FORMATS}"),
    (r"<trees?[\s>]", "it is ForestColl's tree XML; check the MSCCL XML that ForestColl makes from it"),
    (r"<algo[\s>/]", "its <algo> element has no attributes, or is cut off"),
    (r"\A\s*<[?!\w]", "it is XML or HTML with no <algo> element, so no MSCCL algorithm"),
    (r"\bdigraph\b", "it is a DOT graph, but not HCCL-VM's, which starts with `digraph v3_task_graph {`"),
    (r"\A\s*\Z", "it is empty"),
)
_MSCCLPP = re.compile(r'"gpus"\s*:\s*\[(?s:.*?)"threadblocks"\s*:')


def read_cases(file: str) -> Iterator[Case]:
    """The cases of a file, or of standard input for `-`, as they are found."""
    source = Source(file)
    head = without_terminal_codes(source.head(_HEAD_CHARS))
    reader, has_tests = _reader_by_head(head, file), _TEST_START in head
    if reader is None:
        reader, has_tests = _reader_by_scan(source, head)
    found = False
    try:
        # Imported late, so that a run pays only for the formats it meets.
        for case in import_module(f"hcclcheck.readers.{reader}").read(source) if reader else ():
            found = True
            yield case
    except InputError as error:
        raise error.at(file) from None
    if not found:
        hint = _NO_DUMP if has_tests else "it shows no operator" if reader == "vm_log" else _what_it_is(head)
        cut = " (its compressed data ends early)" if source.cut_off else ""
        raise InputError(f"there is no trace in it{cut}: {hint or f'it is not {_FORMATS}'}", file)


def starts_as_trace(file: str) -> bool:
    """Whether the beginning of a plain file plainly is that of a trace."""
    try:
        head = without_terminal_codes(Source(file).head(_HEAD_CHARS)) if os.path.isfile(file) else ""
    except InputError:
        return False
    return bool(_MARK.search(head) or (_STREAMS_KEY.search(head) and _TASKS_KEY.search(head) and looks_native(head)))


def _reader_by_head(head: str, file: str) -> str | None:
    """None if the rest of the file has to tell."""
    text = _YAML_COMMENT.sub("", head)
    mark = _MARK.search(text)
    # A trace's name or `incomplete` may quote a log, and a log may print settings that look like YAML.
    if _STREAMS_KEY.search(text) and _TASKS_KEY.search(text) and looks_native(head):
        return "native"
    if mark:
        return _MARKS.get(mark[0], "msccl")
    if '"threadblocks"' in head and _MSCCLPP.match(head, max(0, head.find('"gpus"'))):
        raise InputError("it is an MSCCL++ execution plan, which cannot be checked; MSCCL's XML can", file)
    is_whole = len(head) < _HEAD_CHARS // 2
    if _TEST_START not in text and looks_native(head) and (is_whole or not file.lower().endswith((".log", ".log.gz"))):
        return "native"
    return None


def _reader_by_scan(source: Source, head: str) -> tuple[str | None, bool]:
    """Reads on to the first mark, and puts back what that reader needs. Also tells whether there are tests."""
    test_start: list[tuple[int, str]] = []
    since: deque[tuple[int, str]] = deque(maxlen=4)
    try:
        for block in source.blocks():
            text = without_terminal_codes(block[1])
            if mark := _MARK.search(text):
                reader = _MARKS.get(mark[0], "msccl")
                source.put_back([*test_start, *since, block] if reader == _ANALYZER else [block])
                return reader, bool(test_start)
            if _TEST_START in text:
                test_start = [block]
                since.clear()
            elif _LEAD_IN.search(text):
                since.append(block)
    except InputError:
        # Such a file need have no line ends.
        if _what_it_is(head) is None or head.isspace():
            raise
        return None, False
    source.put_back([*test_start, *since])
    return (_ANALYZER if test_start or since else None), bool(test_start)


def _what_it_is(head: str) -> str | None:
    return next((answer for pattern, answer in _STRANGERS if re.search(pattern, head)), None)
