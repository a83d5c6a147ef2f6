"""A model file, in YAML or JSON: a call tree, and the settings of its step."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from math import ceil
from typing import Any, NamedTuple, TypeVar

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, check_limit
from hcclcheck.base.phrases import plural
from hcclcheck.base.spelling import near_spelling, parse_number, squeeze
from hcclcheck.documents.budget import AliasLimitError, Budget, LimitError, YamlDepthError
from hcclcheck.documents.loading import documents, parse_document, read_text
from hcclcheck.documents.lookalikes import lookalike_hint
from hcclcheck.documents.nodes import Map, Null, describe, line_at
from hcclcheck.documents.source import Source
from hcclcheck.plan.tree import CallTree, Cost

MAX_CALLS = 1_000_000
MAX_DEPTH = 10_000
_MAX_VALUES = 12 * MAX_CALLS
_LONGEST_UNIT = 20
_MAX_NESTING = 2 * MAX_DEPTH + 2

_TOP_KEYS = ("call", "batch_size", "devices", "bytes_per_parameter", "cost_unit")
_CALL_KEYS = ("name", "memory", "checkpoint", "calls", "cost", "parameters", "batchnorm", "repeat")
_MEANT = {
    "calls": "call", "root": "call", "batch": "batch_size", "ranks": "devices",
    "call": "calls", "children": "calls", "callees": "calls", "routine": "name", "params": "parameters",
    "times": "repeat", "count": "repeat", "copies": "repeat", "layers": "repeat", "unit": "cost_unit",
}  # fmt: skip
_DECIMAL = re.compile(r"\+?([0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(e[+-]?[0-9]{1,2})?", re.I)

Value = TypeVar("Value")


class Model(NamedTuple):
    """With a batch size, the tree's sizes are those of one sample. `cost_unit` is B if the costs are sizes."""

    tree: CallTree
    batch_size: int | None
    devices: int | None
    bytes_per_parameter: Cost | None
    cost_unit: str

    @property
    def parameter_memory(self) -> int:
        """What each device holds through the whole step, whatever its share of the batch."""
        return ceil(sum(self.tree.parameters) * (self.bytes_per_parameter or 0))


def read_model(path: str) -> Model:
    try:
        models = list(documents(read_text(Source(path)), path))
        if not models:
            raise InputError("the file is empty; a model file has a call tree under the key 'call'")
        if len(models) > 1:
            raise InputError("a model file holds one model, and a second document starts here", line=models[1].line)
        with _room_for_a_tree():
            return _model(parse_document(models[0], lambda: Budget(_MAX_NESTING, _MAX_VALUES)))
    except AliasLimitError as error:
        raise error.at(path) from None
    except YamlDepthError as error:
        cause = f"YAML is read only to a depth of 499 calls; write the model as JSON, which goes to {MAX_DEPTH:,}"
        raise InputError(cause, path, error.line) from None
    except LimitError as error:
        limits = f"{MAX_CALLS:,} calls, {MAX_DEPTH:,} deep, in {_MAX_VALUES:,} values"
        raise InputError(f"the model is past the limits of {limits}", path, error.line) from None
    except InputError as error:
        raise error.at(path) from None


def parse_amount(text: str) -> Cost:
    """A cost or a weight: as `parse_number`, but it need not be whole."""
    text = text.strip()
    if text.isdigit() or not _DECIMAL.fullmatch(text):
        try:
            return parse_number(text)
        except InputError as error:
            raise InputError(error.message.replace("a whole number of", "a number of")) from None
    amount = Fraction(text)
    check_limit("number", int(amount), MAX_NUMBER)
    return int(amount) if amount.denominator == 1 else amount


@contextmanager
def _room_for_a_tree() -> Iterator[None]:
    """The parsers recurse, though only in Python frames, which take no room on the C stack."""
    frames = sys.getrecursionlimit()
    sys.setrecursionlimit(frames + 4 * _MAX_NESTING)
    try:
        with collector_paused():
            yield
    finally:
        sys.setrecursionlimit(frames)


def _model(node: object) -> Model:
    if isinstance(node, Map) and "streams" in node:
        raise InputError("this is a trace; a model file has a call tree under the key 'call'", line=node.line)
    top = _Keys(node, _TOP_KEYS, "a model file", None)
    if "call" not in top.values:
        raise top.mistake("call", "the key 'call' is missing; the call tree goes under it")
    batch_size, devices = (top.get(key, _positive) for key in ("batch_size", "devices"))
    bytes_per_parameter, unit = top.get("bytes_per_parameter", _amount), top.get("cost_unit", _unit)
    tree, stated_costs = _tree(_Keys(top.values["call"], _CALL_KEYS, "a call", top.node.line_of("call")))
    totals = tree.stored([False] * len(tree))
    tree.cost = [total if stated is None else stated for stated, total in zip(stated_costs, totals, strict=True)]
    costs_are_sizes = all(stated is None for stated in stated_costs[1:])
    return Model(tree, batch_size, devices, bytes_per_parameter, unit or ("B" if costs_are_sizes else ""))


class _Entry(NamedTuple):
    """A call as the file has it. `leads` has a size for each copy, and `total` counts its callers' copies too."""

    call: "_Keys"
    parent: int
    leads: list[int]
    depth: int
    total: int


class _Copies(NamedTuple):
    """The copies to add once the subtree of `first` is read."""

    first: int
    leads: list[int]


def _tree(root: "_Keys") -> tuple[CallTree, list[Cost | None]]:
    """The tree with no costs, and the cost that each call states."""
    if (root.get("repeat", _positive) or 1) > 1:
        raise root.mistake("repeat", "repeat: the root runs once; put this call in the 'calls' of a new root")
    tree, calls = CallTree(), 1
    stated_costs: list[Cost | None] = []
    waiting: list[_Entry | _Copies] = [_Entry(root, -1, [0], 1, 1)]
    while waiting:
        entry = waiting.pop()
        if isinstance(entry, _Copies):
            stated_costs += stated_costs[entry.first :] * len(entry.leads)
            tree.copy_last(entry.first, entry.leads)
            continue
        call, number = entry.call, len(tree)
        name = call.need("name", _name, "the name of its routine")
        listed = call.get("calls", _callees) or []
        callees = [_Keys(node, _CALL_KEYS, "a call", line_at(listed, [index])) for index, node in enumerate(listed)]
        repeats = [callee.get("repeat", _positive) or 1 for callee in callees]
        # Counted before any copy is made, so that a huge model is refused at once.
        for callee, repeat in zip(callees, repeats, strict=True):
            calls += entry.total * repeat
            if calls > MAX_CALLS and entry.total * repeat > 1:
                message = f"with 'repeat', the model is past the limit of {MAX_CALLS:,} calls"
                raise callee.mistake("repeat", message)
            if calls > MAX_CALLS or entry.depth >= MAX_DEPTH:
                raise LimitError.past("the tree is", MAX_CALLS, callee.node.line)
        memory = _memory(call, name, repeats)
        if number:
            tree.checkpoint.append(call.need("checkpoint", _size, "the size of its arguments"))
        else:
            tree.checkpoint.append(call.get("checkpoint", _size) or 0)
        tree.names.append(sys.intern(name))
        tree.parent.append(entry.parent)
        tree.lead.append(entry.leads[0])
        tree.tail.append(memory.pop())
        tree.parameters.append(call.get("parameters", _size) or 0)
        tree.channels.append(call.get("batchnorm", _size) or 0)
        stated_costs.append(call.get("cost", _amount))
        if len(entry.leads) > 1:
            waiting.append(_Copies(number, entry.leads[1:]))
        for callee, repeat in zip(reversed(callees), reversed(repeats), strict=True):
            waiting.append(_Entry(callee, number, memory[-repeat:], entry.depth + 1, entry.total * repeat))
            del memory[-repeat:]
    return tree, stated_costs


def _memory(call: "_Keys", name: str, repeats: list[int]) -> list[int]:
    """A size before the first callee, and one after each copy of each callee."""
    memory = call.need("memory", _sizes, "what its own code stores before, between and after its calls")
    copies = sum(repeats)
    if len(memory) == copies + 1:
        return memory
    if len(memory) == len(repeats) + 1:
        return [memory[0], *(size for size, repeat in zip(memory[1:], repeats, strict=True) for _ in range(repeat))]
    verb, other = ("makes", "") if copies == len(repeats) else ("lists", f", or {copies + 1:,} to count every repeat")
    raise call.mistake(
        "memory",
        f"memory: '{name[:80]}' {verb} {plural(len(repeats), 'call')}, so it needs "
        f"{plural(len(repeats) + 1, 'size')} (before, between and after its calls){other}, not {len(memory)}",
    )


class _Keys:
    """A mapping whose keys may be in any letter case. Null counts as left out, and `x-` keys are the user's own."""

    def __init__(self, node: object, known: tuple[str, ...], what: str, line: int | None) -> None:
        if not isinstance(node, Map):
            hint = lookalike_hint(node) if isinstance(node, str) else ""
            raise InputError(
                f"expected {what}, with the keys {', '.join(known)}, but found {describe(node)}{hint}", line=line
            )
        self.node, self._what = node, what
        self.values: dict[str, object] = {}
        for key, value in node.items():
            name = key if key in known else next((plain for plain in known if squeeze(plain) == squeeze(key)), None)
            if name is None and key.startswith("x-"):
                continue
            if name is None:
                raise self.mistake(key, f"unknown key '{key[:80]}' in {what}{_hint(key, known)}")
            if name in self.values:
                raise self.mistake(key, f"duplicate key '{key}'; '{name}' is there in another spelling")
            if isinstance(value, Null) and not value and name != "calls":
                raise self.mistake(key, f"the key '{key}' has no value")
            self.values[name] = str(value) if name == "name" and isinstance(value, Null) else value

    def get(self, key: str, parse: Callable[[Any], Value]) -> Value | None:
        value = self.values.get(key)
        if value is None or isinstance(value, Null):
            return None
        try:
            return parse(value)
        except InputError as error:
            raise self.mistake(key, f"{key}: {error.message}", error.line) from None

    def need(self, key: str, parse: Callable[[Any], Value], meaning: str) -> Value:
        value = self.get(key, parse)
        if value is None:
            name = self.values.get("name")
            who = f"the call '{str(name)[:80]}'" if name else self._what
            raise self.mistake(key, f"{who} lacks the key '{key}': {meaning}")
        return value

    def mistake(self, key: str, message: str, line: int | None = None) -> InputError:
        return InputError(message, line=line or self.node.line_of(key))


def _hint(key: str, known: tuple[str, ...]) -> str:
    if _MEANT.get(squeeze(key)) in known:
        return f"; did you mean '{_MEANT[squeeze(key)]}'?"
    if squeeze(key) in map(squeeze, _TOP_KEYS):
        return "; it belongs at the top of the file"
    if squeeze(key) in _CALL_KEYS:
        return "; it belongs to a call, indented under the key 'call'"
    if ":" in key:
        return "; YAML needs a space after a colon"
    return lookalike_hint(key) or near_spelling(key, known) or f"; its keys are {', '.join(known)}"


def _scalar(value: object, wanted: str) -> str:
    if not isinstance(value, str | int) or isinstance(value, Null):
        raise InputError(f"expected {wanted}, found {describe(value)}")
    return str(value)


def _name(value: object) -> str:
    name = _scalar(value, "a name").strip()
    if not name:
        raise InputError("it is empty")
    # Two names that lost different bytes would become one routine.
    if "\ufffd" in name or name.startswith(("“", "‘")):
        raise InputError(f"cannot read '{name[:40]}'{lookalike_hint(name)}")
    return name


def _size(value: object) -> int:
    if type(value) is int and 0 <= value <= MAX_NUMBER:
        return value
    text = _scalar(value, "a whole number")
    try:
        return parse_number(text)
    except InputError as error:
        raise InputError(error.message + lookalike_hint(text)) from None


def _positive(value: object) -> int:
    if not (number := _size(value)):
        raise InputError("it must be at least 1")
    return number


def _unit(value: object) -> str:
    unit = _name(value)
    if len(unit) > _LONGEST_UNIT or not unit.isprintable():
        raise InputError(f"expected a short word such as FLOP or ms, of at most {_LONGEST_UNIT} characters")
    return unit


def _amount(value: object) -> Cost:
    return parse_amount(_scalar(value, "a number"))


def _sizes(value: object) -> list[int]:
    sizes = []
    for index, item in enumerate(value if isinstance(value, list) else [value]):
        try:
            sizes.append(_size(item))
        except InputError as error:
            raise InputError(error.message, line=line_at(value, [index])) from None
    return sizes


def _callees(value: object) -> list[object]:
    if not isinstance(value, list):
        hint = "; start each call with a dash" if isinstance(value, Mapping) else ""
        raise InputError(f"expected a list, found {describe(value)}{hint}")
    return value
