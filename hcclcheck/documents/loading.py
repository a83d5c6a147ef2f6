"""A file as documents, each of them YAML or JSON."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.documents.budget import MAX_TEXT_CHARS, Budget, LimitError
from hcclcheck.documents.json_text import JsonParser
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.skipping import BLOCK_COMMENT, skipper
from hcclcheck.documents.source import Source

_skip_preamble = skipper(r"\s+", r"#[^\n]*", r"(?<![^\n])%(?:YAML|TAG)[^\n]*")
_skip_to_object = skipper(r"[\s\[]+", r"(?:#|//)[^\n]*", BLOCK_COMMENT)
_JSON_START = re.compile(r'\{\s*["}/]|\]|(?<=\[)\Z')
# From a text and the number of its first line to nodes.
Parse = Callable[[str, int], object]


class Document(NamedTuple):
    text: str
    line: int
    is_json: bool
    may_be_yaml: bool  # JSON with some quotes left out is still YAML


def read_text(source: Source) -> str:
    try:
        return tidied(source.text(MAX_TEXT_CHARS))
    except MemoryError:
        raise InputError("there is not enough memory to read it", source.file) from None


def tidied(text: str) -> str:
    # Web pages indent with no-break spaces. libyaml would count the others as line ends, which no editor does.
    for blank in "\xa0\x85\u2028\u2029":
        text = text.replace(blank, " ")
    # Joined files have a byte order mark inside, and old Windows tools end a file with Ctrl-Z.
    return without_terminal_codes(text).replace("\ufeff", "").rstrip("\x1a\0")


def documents(text: str, file: str) -> Iterator[Document]:
    """Those that are not empty. They are parsed apart, so that a mistake in one does not hide the others."""
    named_yaml = file.lower().removesuffix(".gz").endswith((".yaml", ".yml"))
    line = 1
    for index, part in enumerate(_split(text)):
        if _skip_preamble(part, 0) < len(part):
            is_json = bool(_JSON_START.match(part, _skip_to_object(part, 0)))
            yield Document(part, line, is_json, named_yaml or index > 0 or not is_json)
        if part is not text:
            line += part.count("\n")


def parse_document(document: Document, budget: Callable[[], Budget] = Budget) -> object:
    """`budget` gives the limits, afresh for each syntax that is tried."""

    def as_json(text: str, line: int) -> object:
        return JsonParser(text, line, budget()).whole()

    def as_yaml(text: str, line: int) -> object:
        from hcclcheck.documents.yaml_text import YamlParser

        return YamlParser(text, line, budget()).whole()

    return parse_with(document, as_json, as_yaml)


def parse_with(document: Document, as_json: Parse, as_yaml: Parse) -> object:
    if document.is_json:
        try:
            return as_json(document.text, document.line)
        except InputError as error:
            if isinstance(error, LimitError) or not document.may_be_yaml:
                raise
    return as_yaml(document.text, document.line)


def _split(text: str) -> Iterator[str]:
    """YAML forbids `---` and `...` at the start of a line anywhere but between documents."""
    start = 3 if re.match(r"---(?!\S)", text) else 0
    # A quick look first, as most large files are one document.
    if "-" in text or "..." in text:
        for marker in re.finditer(r"\n(?:---|\.\.\.)(?!\S)", text):
            yield text[start : marker.start() + 1]
            start = marker.end()
    yield text[start:]
