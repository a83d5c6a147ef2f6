"""Parameters given apart from a trace: in a `--params` file, or as keyword arguments."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hcclcheck.base.errors import InputError, InputWarning, placed
from hcclcheck.base.patterns import glob_matches, has_wildcard, without_number
from hcclcheck.documents.loading import documents, parse_document, read_text
from hcclcheck.documents.nodes import Map, Null
from hcclcheck.documents.source import Source
from hcclcheck.model.params import Params
from hcclcheck.readers.native.models import ParamsModel
from hcclcheck.readers.native.validation import validate

_SHAPE = "a parameter file maps case names or patterns to their keys, as in '*': {collective: allreduce, count: 1024}"


class Entry(NamedTuple):
    pattern: str  # over case names
    params: Params
    line: int | None


class ParamsFile:
    """Gives each case the parameters of the first pattern that matches it, and knows which patterns gave none."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._entries = read_params_file(path)
        # Plain names are looked up, so that a file with an entry for each case costs no more than the cases do.
        self._named: dict[str, list[int]] = {}
        self._wild: list[int] = []
        for at, entry in enumerate(self._entries):
            (self._wild if has_wildcard(entry.pattern) else self._named.setdefault(entry.pattern, [])).append(at)
        self._applied: set[int] = set()
        self._hidden_by: dict[int, int] = {}

    def has(self, name: str) -> bool:
        return bool(self._matching(name))

    def _matching(self, name: str) -> list[int]:
        named = {at for key in (name, without_number(name)) for at in self._named.get(key, ())}
        return sorted(named.union(at for at in self._wild if glob_matches(self._entries[at].pattern, name)))

    def params_of(self, name: str) -> Params:
        matching = self._matching(name)
        if not matching:
            return Params()
        first, *hidden = matching
        self._applied.add(first)
        self._hidden_by.update(dict.fromkeys(hidden, first))
        return self._entries[first].params

    def warnings(self) -> Iterator[InputWarning]:
        """About the patterns that gave no case its parameters. Call it after `params_of` for the last case."""
        if not self._entries:
            yield InputWarning(f"it gives no parameters; {_SHAPE}", self._path)
        for at, entry in enumerate(self._entries):
            if at in self._applied:
                continue
            message = f"'{entry.pattern[:200]}' matches no case of the input; `run --list` names them"
            if entry.pattern == "defaults":
                message = (
                    "'defaults' is taken for the name of a case; to make it defaults, put the others under `cases`"
                )
            if at in self._hidden_by:
                earlier = self._entries[self._hidden_by[at]].pattern[:200]
                message = f"'{entry.pattern[:200]}' is never used: the first match applies, and '{earlier}' comes first"
            yield InputWarning(message, self._path, entry.line)


def read_params_file(path: str) -> list[Entry]:
    """In the file's order."""
    with placed(path):
        return entries_in(read_text(Source(path)), path)


def entries_in(text: str, path: str) -> list[Entry]:
    return [entry for part in documents(text, path) for entry in _entries(parse_document(part), part.line)]


def parse_params(mapping: Mapping[str, object]) -> Params:
    """Keys of the trace format, spelt in any way that a file may spell them. A value of None states nothing."""
    return validate(ParamsModel, mapping).as_params()


def _entries(node: object, line: int) -> list[Entry]:
    if node is None or isinstance(node, Null):
        return []
    if not isinstance(node, Map):
        raise InputError(_SHAPE, line=line)
    if not has_sections(node):
        return [Entry(pattern, _params(node, pattern), node.line_of(pattern)) for pattern in node]
    if stray := next((key for key in node if key not in ("defaults", "cases")), None):
        raise InputError(f"'{stray[:80]}' stands beside `cases`; move it under that key", line=node.line_of(stray))
    defaults, cases = _params(node, "defaults") if "defaults" in node else Params(), node["cases"]
    return [Entry(name, defaults.overridden_by(_params(cases, name)), cases.line_of(name)) for name in cases]


def has_sections(node: Mapping[str, object]) -> bool:
    """`cases` may also be the name of a case. Its keys are then parameters, of which only `buffers` is a mapping."""
    cases = node.get("cases")
    if not isinstance(cases, dict):
        return False
    return any(isinstance(value, dict) for key, value in cases.items() if key.lower() != "buffers")


def _params(node: Map, pattern: str) -> Params:
    keys = node[pattern]
    if keys is None or isinstance(keys, Null):
        keys = {}
    if not isinstance(keys, dict) or pattern == "buffers":
        raise InputError(f"'{pattern[:80]}' does not name cases; {_SHAPE}", line=node.line_of(pattern))
    with placed(line=node.line_of(pattern), key=pattern[:200]):
        return parse_params(keys)
