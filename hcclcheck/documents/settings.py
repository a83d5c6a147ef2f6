"""Small files of settings: one mapping, whose keys are known."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from hcclcheck.base.errors import InputError, placed
from hcclcheck.base.spelling import parse_choice
from hcclcheck.documents.loading import documents, parse_document, read_text
from hcclcheck.documents.nodes import Map
from hcclcheck.documents.source import Source


def built_in_named(text: str, kind: str, names: Sequence[str]) -> str | None:
    """None if the text names a file, which wins over a built-in one of the same name."""
    is_file = text == "-" or (os.path.lexists(text) and not os.path.isdir(text))
    if is_file or not re.fullmatch(r"[\w -]+", text):
        return None
    try:
        return parse_choice(kind, text, names)
    except InputError:
        raise InputError(f"no such file or built-in {kind}; built in: {', '.join(names)}", text) from None


def only_document(path: str, kind: str, keys: Sequence[str], may_be_empty: bool = False) -> object:
    found = list(documents(read_text(Source(path)), path))
    if may_be_empty and not found:
        return None
    if len(found) != 1:
        raise InputError(f"a {kind} file is one mapping, with the keys {', '.join(keys)}")
    return parse_document(found[0])


def entries(
    node: object, known: Sequence[str], aliases: Mapping[str, str], line: int | None
) -> Iterator[tuple[str, object, int]]:
    if not isinstance(node, Map):
        raise InputError(f"expected a mapping with the keys {', '.join(known)}", line=line)
    seen = set()
    for key, value in node.items():
        with placed(line=node.line_of(key)):
            name = parse_choice("key", key, known, aliases)
        if name in seen:
            raise InputError(f"duplicate key '{key}'; '{name}' is there in another spelling", line=node.line_of(key))
        seen.add(name)
        yield name, value, node.line_of(key)
