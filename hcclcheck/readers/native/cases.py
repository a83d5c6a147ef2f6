"""Finds the cases of a file. Where a case's name and end are plain to see, it is not parsed until it is wanted."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_CASES
from hcclcheck.documents.budget import LimitError
from hcclcheck.documents.loading import Document, documents, parse_with, read_text
from hcclcheck.documents.nodes import Map, Null, Seq
from hcclcheck.documents.skipping import skipper
from hcclcheck.documents.source import Source
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Case, Trace
from hcclcheck.readers.native.assembly import assemble
from hcclcheck.readers.native.json_cases import JsonCaseParser

_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\]){1,1000}"'
_JSON_NAME = rf'\{{\n +(?:"version": 1,\s+)?"name": ({_STRING}),'
_skip_comment_lines = skipper(r"#.*\n", r"\n+")
_YAML_NAME = rf"(?:version: 1\n)?name: ({_STRING}|(?!null\n|Null\n|NULL\n)\w[\w./#-]*)\n(?=[a-z])"

# The stated name, the case as text or as nodes, and its line.
_Found = tuple[str | None, object, int]


def read(source: Source) -> Iterator[Case]:
    return cases_in(read_text(source), source.file, source.stem)


def cases_in(text: str, file: str, default_name: str) -> Iterator[Case]:
    names: Counter[str] = Counter()
    first_error = None
    number = 0
    for document in documents(text, file):
        for found in _cases_or_error(document):
            if isinstance(found, InputError) and first_error is None:
                # Raised at the end and not by a case, so that no filter can hide that the file is broken.
                first_error = found.at(file)
                continue
            stated, content, line = (None, found, document.line) if isinstance(found, InputError) else found
            if (number := number + 1) > MAX_CASES:
                raise LimitError.past("the number of cases is", MAX_CASES, line).at(file)
            name = _unused(stated or default_name, names)
            yield Case(name, file, partial(_parse, content, name, file, line))
    if first_error is not None:
        raise first_error


def _unused(name: str, names: Counter[str]) -> str:
    unused = name
    while names[unused]:
        names[name] += 1
        unused = f"{name}#{names[name]}"
    names[unused] = 1
    return unused


def _parse(content: object, name: str, file: str, line: int, given: Params) -> Trace:
    try:
        if isinstance(content, InputError):
            raise content
        node = _nodes(content) if isinstance(content, Document) else content
        return assemble(node, name, file, given)
    except InputError as error:
        raise error.at(file, line) from None
    except MemoryError:
        raise InputError("there is not enough memory to read this case", file, line) from None


def _nodes(document: Document) -> object:
    def as_yaml(text: str, line: int) -> object:
        from hcclcheck.readers.native.yaml_cases import parse_yaml_cases

        return parse_yaml_cases(text, line)

    with collector_paused():
        return parse_with(document, lambda text, line: JsonCaseParser(text, line).whole(), as_yaml)


def _cases_or_error(document: Document) -> Iterator[_Found | InputError]:
    try:
        yield from _json_cases(document) if not document.may_be_yaml else _yaml_cases(document)
    except InputError as error:
        yield InputError(error.message, line=error.line)
    except MemoryError:
        yield InputError("there is not enough memory to read it", line=document.line)


def _yaml_cases(document: Document) -> Iterator[_Found]:
    if named := re.compile(_YAML_NAME).match(document.text, _skip_comment_lines(document.text, 0)):
        yield _unquoted(named[1]), document, document.line
        return
    node = _nodes(document)
    if not isinstance(node, Seq):
        yield _name_in(node), node, document.line
    elif len(node.lines) != len(node):
        raise InputError("this is a list of numbers, not of cases", line=document.line)
    else:
        yield from ((_name_in(case), case, line) for case, line in zip(node, node.lines, strict=True))


def _json_cases(document: Document) -> Iterator[_Found]:
    text, parser = document.text, JsonCaseParser(document.text, document.line)
    name_at, skipping = re.compile(_JSON_NAME).match, True
    for _ in parser.case_starts():
        start, line = parser.position, parser.line
        if skipping and (named := name_at(text, start)):
            # As we write a case, only its last brace starts a line.
            end = text.find("\n}", start) + 2
            skipping = end > start + 1 and text.count("{", start, end) == text.count("}", start, end)
            if skipping:
                end += text.startswith("\n", end)  # a slice that is the whole text costs no memory
                parser.move_to(end)
                yield _unquoted(named[1]), Document(text[start:end], line, True, False), line
                continue
        with collector_paused():
            node = parser.case()
        yield _name_in(node), node, line


def _unquoted(name: str) -> str:
    return str(json.loads(name)).strip() if name.startswith('"') else name


def _name_in(node: object) -> str | None:
    name = node.get(node.spelling_of("name") or "name") if isinstance(node, Map) else None
    return str(name).strip() if isinstance(name, str | int) and not isinstance(name, Null) else None
