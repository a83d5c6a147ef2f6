"""Tells a file's format from its content, and hands it to that format's reader."""

import os
import re
from collections.abc import Iterator
from importlib import import_module

from hcclcheck.base.errors import InputError, placed
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.source import Source
from hcclcheck.model.trace import Case
from hcclcheck.model.vocabulary import PARAMETERS_MARK
from hcclcheck.readers.analyzer_outcome import ERROR_MARK
from hcclcheck.readers.lost import lost_rest
from hcclcheck.readers.marks import ANALYZER, NATIVE, VM_LOG, OtherFormat, first_mark, has_native_keys
from hcclcheck.readers.native_head import looks_native

_HEAD_CHARS = 1 << 17
_TEST_START = "[ RUN      ]"
_GOOGLETEST_LINE = re.compile(r"\[(?: RUN      |       OK |  FAILED  |  SKIPPED )\]|=\] Running |rankId is :")
_GOOGLETEST_START = re.compile(r"\s*\[(?: RUN      |==========)\]")
_YAML_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)

_FORMATS = "a YAML or JSON trace, an HCCL analyzer log, an HCCL-VM log or graph, or MSCCL XML"
_NO_DUMP = "no test in it prints its tasks; in hcomm's tests, call EnableTaskPrint() before the check"
_STRANGERS = (
    (r"\APK\x03\x04|\ABZh[1-9]|\A.7zXZ|\A\(./.|\A7z..'|(?s:\A.{257}ustar)", "it is an archive; unpack it, or use gzip"),
    (r"[\x00-\x06\x0e-\x1a][^\n]{0,40}[\x00-\x06\x0e-\x1a]", f"it is binary data, not {_FORMATS}"),
    (r"<trees?[\s>]", "it is ForestColl's tree XML; check the MSCCL XML that ForestColl makes from it"),
    (r"<algo[\s>/]", "its <algo> element has no attributes, or is cut off"),
    (r"\A\s*<[?!\w]", "it is XML or HTML with no <algo> element, so no MSCCL algorithm"),
    (r"\bdigraph\b", "it is a DOT graph, but not HCCL-VM's, which starts with `digraph v3_task_graph {`"),
    (r"(?m)^#include [<\"]", "it is C++; `hcclcheck sweep FOLDER` builds and checks an operator"),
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
    other = OtherFormat(reader or "")
    if reader != NATIVE:
        source.watch = other.watch
    last = None
    with placed(file):
        # Imported late, so that a run pays only for the formats it meets.
        for last in import_module(f"hcclcheck.readers.{reader}").read(source) if reader else ():
            yield last
    if other.name:
        message = (
            f"{other.name} starts here, after text of another format, and is not checked; give it a file of its own"
        )
        raise InputError(message, file, other.line)
    if last is None:
        hint = _NO_DUMP if has_tests else "it shows no operator" if reader == VM_LOG else _what_it_is(head)
        cut = " (its compressed data ends early)" if source.cut_off else ""
        raise InputError(f"there is no trace in it{cut}: {hint or f'it is not {_FORMATS}'}", file)
    if source.cut_off and not last.is_rest:
        yield lost_rest(source, None, "the compressed data ends early, so the rest of the file is lost")


def starts_as_trace(file: str) -> bool:
    """Whether the beginning of a plain file plainly is that of a trace."""
    try:
        head = without_terminal_codes(Source(file).head(_HEAD_CHARS)) if os.path.isfile(file) else ""
    except InputError:
        return False
    return bool(first_mark(head) or (has_native_keys(head) and looks_native(head)))


def _reader_by_head(head: str, file: str) -> str | None:
    """None if the rest of the file has to tell."""
    text = _YAML_COMMENT.sub("", head)
    # A trace's name or `incomplete` may quote a log, and a log may print settings that look like YAML.
    if has_native_keys(text) and looks_native(head) and not _GOOGLETEST_START.match(text):
        return NATIVE
    if reader := first_mark(text):
        return reader
    if '"threadblocks"' in head and _MSCCLPP.match(head, max(0, head.find('"gpus"'))):
        raise InputError("it is an MSCCL++ execution plan, which cannot be checked; MSCCL's XML can", file)
    is_whole = len(head) < _HEAD_CHARS // 2
    if _TEST_START not in text and looks_native(head) and (is_whole or not file.lower().endswith((".log", ".log.gz"))):
        return NATIVE
    return None


def _reader_by_scan(source: Source, head: str) -> tuple[str | None, bool]:
    """Reads on to the first mark, and puts back what that reader needs. Also tells whether there are tests."""
    # Of the text before that, only what tells of tests is kept, so that memory does not follow the other output.
    lead_in: list[tuple[int, str]] = []
    reader = None
    try:
        for line, block in source.blocks():
            text = without_terminal_codes(block)
            if reader := first_mark(text):
                source.put_back([*lead_in, (line, block)] if reader == ANALYZER else [(line, block)])
                break
            if "]" in text or "rankId is" in text or PARAMETERS_MARK in text:
                for number, row in enumerate(text.split("\n"), line):
                    if _GOOGLETEST_LINE.search(row) or (lead_in and _tells_more(row, lead_in[-1][1])):
                        lead_in.append((number, row + "\n"))
    except InputError:
        # Such a file need have no line ends.
        if _what_it_is(head) is None or head.isspace():
            raise
        return None, False
    if reader is None and lead_in:
        reader = ANALYZER
        source.put_back(lead_in)
    return reader, any(_TEST_START in text for _, text in lead_in)


def _tells_more(row: str, last_kept: str) -> bool:
    """Of a row of errors, the first is enough."""
    return PARAMETERS_MARK in row or (ERROR_MARK in row and ERROR_MARK not in last_kept)


def _what_it_is(head: str) -> str | None:
    return next((answer for pattern, answer in _STRANGERS if re.search(pattern, head)), None)
