"""Parameters given apart from a trace: in a `--params` file, or as keyword arguments."""

from collections.abc import Mapping

from hcclcheck.base.errors import InputError
from hcclcheck.documents.loading import documents, parse_document, read_text
from hcclcheck.documents.nodes import Map, Null
from hcclcheck.documents.source import Source
from hcclcheck.model.params import Params
from hcclcheck.readers.native.parts import params_from

_SHAPE = "a parameter file maps case names or patterns to their keys, as in '*': {collective: allreduce, count: 1024}"


def read_params_file(path: str) -> list[tuple[str, Params]]:
    """(pattern over case names, parameters), in the file's order."""
    try:
        text = read_text(Source(path))
        found = [entry for part in documents(text, path) for entry in _entries(parse_document(part), part.line)]
    except InputError as error:
        raise error.at(path) from None
    return found


def parse_params(mapping: Mapping[str, object]) -> Params:
    """Keys of the trace format, spelt in any way that a file may spell them. A value of None states nothing."""
    return params_from(dict(mapping))


def _entries(node: object, line: int) -> list[tuple[str, Params]]:
    if not isinstance(node, Map):
        raise InputError(_SHAPE, line=line)
    entries = []
    for pattern, keys in node.items():
        if keys is None or isinstance(keys, Null):
            keys = {}
        if not isinstance(keys, dict) or pattern == "buffers":
            raise InputError(f"'{pattern[:80]}' does not name cases; {_SHAPE}", line=node.line_of(pattern))
        try:
            entries.append((pattern, params_from(keys)))
        except InputError as error:
            raise InputError(f"{pattern[:200]}: {error.message}", line=error.line or node.line_of(pattern)) from None
    return entries
