"""A file as documents, each of them YAML or JSON."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.model.errors import InputError
from hcclcheck.readers.native.budget import MAX_TEXT_CHARS, LimitError
from hcclcheck.readers.native.json_text import JsonParser
from hcclcheck.readers.noise import without_terminal_codes
from hcclcheck.readers.source import Source

_JSON_START = re.compile(r'(?>\s++|#[^\n]*+|//[^\n]*+|/\*(?s:.*?)\*/|\[)*+(?:\{\s*+["}/]|\]|(?<=\[)\Z)')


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
        if not re.fullmatch(r"(?>\s++|#[^\n]*+|(?<![^\n])%(?:YAML|TAG)[^\n]*+)*+", part):
            is_json = bool(_JSON_START.match(part))
            yield Document(part, line, is_json, named_yaml or index > 0 or not is_json)
        if part is not text:
            line += part.count("\n")


def parse_document(document: Document) -> object:
    if document.is_json:
        try:
            return JsonParser(document.text, document.line).whole()
        except InputError as error:
            if isinstance(error, LimitError) or not document.may_be_yaml:
                raise
    from hcclcheck.readers.native.yaml_text import parse_yaml

    return parse_yaml(document.text, document.line)


def _split(text: str) -> Iterator[str]:
    """YAML forbids `---` and `...` at the start of a line anywhere but between documents."""
    start = 3 if re.match(r"---(?!\S)", text) else 0
    # A quick look first, as most large files are one document.
    if "-" in text or "..." in text:
        for marker in re.finditer(r"\n(?:---|\.\.\.)(?!\S)", text):
            yield text[start : marker.start() + 1]
            start = marker.end()
    yield text[start:]
