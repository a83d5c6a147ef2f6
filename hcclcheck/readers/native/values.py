"""The types of single values in the models: how each is read, and how JSON Schema describes it."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BeforeValidator, Field, PlainValidator, WithJsonSchema

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, MAX_RANKS, check_limit
from hcclcheck.base.spelling import FLAGS, parse_choice, parse_number
from hcclcheck.documents.lookalikes import lookalike_hint
from hcclcheck.documents.nodes import Null, describe
from hcclcheck.documents.version import VERSION_SPELLINGS, parse_version
from hcclcheck.model import vocabulary
from hcclcheck.model.stack import MAX_FRAMES, Stack, parse_frame
from hcclcheck.model.task import Core, Op
from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import NEEDED_LIMITS
from hcclcheck.readers.native.plain import LINKS
from hcclcheck.rules.codes import CODES, RECORDED_CODES, parse_code

Item = TypeVar("Item")

INFERABLE = (
    "collective", "ranks", "topology", "count", "dtype", "reduce", "root", "counts", "displs", "send_counts",
    "send_displs", "recv_displs", "pairs", "in_place", "buffers", "outputs",
)  # fmt: skip
_POST_WORDS = ("record", "notify", "signal")  # what HCCL and other libraries call a post
_NUMBER_TEXT = r"^\s*\+?(0[xX][0-9a-fA-F_]+|[0-9][0-9_]*(\.[0-9]+)?([eE]\+?[0-9]+)?\s*([kKmMgGtT][iI])?[bB]?)\s*$"


def _number(value: Any) -> int:
    if isinstance(value, str | float) and not isinstance(value, Null):
        return parse_number(str(value))
    if isinstance(value, bool) or not hasattr(value, "__index__") or isinstance(value, Iterable):
        raise InputError(f"expected a whole number, found {describe(value)}")
    number = operator.index(value)
    if number < 0:
        raise InputError(f"{describe(number)} is not a whole number of 0 or more")
    check_limit("number", number, MAX_NUMBER)
    return number


def _ranks(value: object) -> int:
    ranks = _number(value)
    if not ranks:
        raise InputError("there must be at least 1 rank")
    if ranks > MAX_RANKS:
        raise InputError(f"{ranks:,} is past the limit of {MAX_RANKS:,}")
    return ranks


def _rank(value: object) -> int:
    rank = _number(value)
    if rank >= MAX_RANKS:
        raise InputError(f"{rank:,} is past the limit of {MAX_RANKS:,} ranks")
    return rank


def _op(text: str) -> Op:
    word = text.strip().lower()
    if word in _POST_WORDS:
        raise InputError(f"unknown op '{text}'; did you mean 'post'?")
    if word in vocabulary.OPERATORS:
        raise InputError(f"unknown op '{text}'; write `op: reduce` with `reduce: {word}`")
    return Op(parse_choice("op", text, map(str, Op)))


def _text(value: object) -> str:
    if not isinstance(value, str | int) or (isinstance(value, Null) and not value):
        raise InputError(f"expected a name or text, found {describe(value)}")
    return str(value)


def _label(value: object) -> str:
    """A name that is compared with others, so none of it may have been lost."""
    label = _text(value)
    if "\ufffd" in label:
        raise InputError(f"'{label[:40]}' has bytes that are not UTF-8; save the file as UTF-8")
    if label.startswith(("“", "”", "‘", "’")):
        raise InputError(f"cannot tell where the name {label[:40]} starts{lookalike_hint(label)}")
    return label


def buffer_name(value: object) -> str:
    name = _label(value).strip().lower().removeprefix("buffertype::")
    # Any name is a scratch buffer, so a damaged `input` would be misread in silence.
    if not re.fullmatch(r"[\w.:/#@+ -]+", name) or isinstance(value, Null):
        raise InputError(f"{describe(value)} is not a buffer's name{lookalike_hint(name)}")
    return name


def _flag(value: object) -> bool:
    flag = FLAGS.get(str(value).strip().lower()) if isinstance(value, str | int) else None
    if flag is None:
        raise InputError(f"expected true or false, found {describe(value)}")
    return flag


def _reason(value: object) -> str | None:
    text = _text(value).strip()
    if text.lower() in ("false", "no", ""):
        return None
    return "the trace says that tasks are missing" if text.lower() in ("true", "yes") else text


def _topology(value: object) -> Topology:
    def with_numbers(level: object, depth: int) -> object:
        if isinstance(level, list | tuple) and depth < 3:
            return [with_numbers(item, depth + 1) for item in level]
        return _number(level) if depth == 3 and isinstance(level, str) else level

    if isinstance(value, int):
        check_limit("ranks", value, MAX_RANKS)
    return Topology.parse(with_numbers(value, 0))


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Python callers may pass ranges and arrays too."""
    if isinstance(value, str | bytes | Mapping | set) or not isinstance(value, Iterable):
        raise InputError(f"expected a list in [...], found {describe(value)}")
    return tuple(value)


def _stack(value: object) -> Stack:
    frames = (value,) if isinstance(value, str) else as_tuple(value)
    if len(frames) == 3 and not all(isinstance(frame, str) and ":" in frame for frame in frames[1:]):
        raise InputError("this is a call stack, as in ['exec_op.cc:27 Push']; for a slice, did you mean 'src'?")
    check_limit("frames", len(frames), MAX_FRAMES)
    return tuple(parse_frame(_text(frame)) for frame in frames)


def _words(value: object) -> object:
    """`race`, and `race, deadlock`, are lists too."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return re.findall(r"[^\s,]+", value) if isinstance(value, str) else as_tuple(value)


def unchecked_list(value: object) -> object:
    """A key with nothing under it is an empty list."""
    if value is None or isinstance(value, Null):
        return []
    if not isinstance(value, list):
        hint = "; start each item with a dash" if isinstance(value, Mapping) else ""
        raise InputError(f"expected a list, found {describe(value)}{hint}")
    return value


def row(value: Any, *names: str) -> tuple[Any, ...]:
    items = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(items, list | tuple):
        items = [value]
    if len(items) != len(names):
        hint = lookalike_hint("".join(item for item in items if isinstance(item, str)))
        raise InputError(f"expected [{', '.join(names)}], found {describe(value)}{hint}")
    return tuple(items)


def row_of(*names: str) -> BeforeValidator:
    return BeforeValidator(lambda value: row(value, *names))


def _named(parse: Callable[[str], object]) -> PlainValidator:
    return PlainValidator(lambda value: parse(_text(value)))


def _one_of(what: str, choices: Iterable[str]) -> PlainValidator:
    return _named(lambda text: parse_choice(what, text, choices))


def _choice_schema(choices: Iterable[str], aliases: Iterable[str] = (), prefix: str = "") -> WithJsonSchema:
    """Editors offer the plain names, and the pattern admits the other spellings."""

    def loose(word: str) -> str:
        spaced = re.sub(r"(all|to|reduce|scatter|gather|batch|send|8)(?=[a-z2])", r"\1_", word)
        return re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", re.sub("[_-]", "[ _-]?", spaced))

    plain = list(choices)
    start = f"({loose(prefix)}_)?" if prefix else ""
    pattern = f"^{start}({'|'.join(map(loose, [*plain, *aliases]))})$"
    return WithJsonSchema({"type": "string", "anyOf": [{"enum": plain}, {"pattern": pattern}]})


def _number_schema(least: int, most: int) -> WithJsonSchema:
    return WithJsonSchema({"type": ["integer", "string"], "minimum": least, "maximum": most, "pattern": _NUMBER_TEXT})


def _nested(items: dict[str, Any], depth: int) -> dict[str, Any]:
    return _nested({"type": "array", "minItems": 1, "items": items}, depth - 1) if depth else items


# An editor's YAML parser takes `on` for true and `1e3` for a number.
_ANY_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})
_TOPOLOGY_SCHEMA = {"anyOf": [{"type": ["string", "integer"]}, _nested({"type": ["integer", "string"]}, 3)]}
_STACK_SCHEMA = {"type": ["array", "string"], "items": {"type": "string"}, "maxItems": MAX_FRAMES}

Number = Annotated[int, PlainValidator(_number), _number_schema(0, MAX_NUMBER)]
RankCount = Annotated[int, PlainValidator(_ranks), _number_schema(1, MAX_RANKS)]
Rank = Annotated[int, PlainValidator(_rank), _number_schema(0, MAX_RANKS - 1)]
Version = Annotated[int, PlainValidator(parse_version), WithJsonSchema({"enum": [1, *VERSION_SPELLINGS]})]
Text = Annotated[str, PlainValidator(_text), _ANY_SCALAR]
Label = Annotated[str, PlainValidator(_label), _ANY_SCALAR]
Reason = Annotated[str | None, PlainValidator(_reason), _ANY_SCALAR]
Buffer = Annotated[
    str, PlainValidator(buffer_name), WithJsonSchema({"type": "string", "examples": ["input", "output", "ccl"]})
]
_ABOUT_A_STACK = Field(description="The program's call stack, innermost first: 'FILE:LINE FUNCTION'.")
Source = Annotated[Any, PlainValidator(_stack), WithJsonSchema(_STACK_SCHEMA), _ABOUT_A_STACK]
Flag = Annotated[bool, PlainValidator(_flag), WithJsonSchema({"enum": [True, False, *FLAGS, 0, 1]})]
TopologyValue = Annotated[Any, PlainValidator(_topology), WithJsonSchema(_TOPOLOGY_SCHEMA)]
CollectiveName = Annotated[
    str,
    _named(vocabulary.parse_collective),
    _choice_schema(vocabulary.COLLECTIVES, vocabulary.COLLECTIVE_ALIASES, "hccl_cmd"),
]
Dtype = Annotated[
    str,
    _named(vocabulary.parse_dtype),
    _choice_schema(vocabulary.DTYPE_SIZES, vocabulary.DTYPE_ALIASES, "hccl_data_type"),
]
Operator = Annotated[
    str,
    _named(vocabulary.parse_operator),
    _choice_schema(vocabulary.OPERATORS, vocabulary.OPERATOR_ALIASES, "hccl_reduce"),
]
OpName = Annotated[Op, _named(_op), _choice_schema(map(str, Op))]
Code = Annotated[str, _named(parse_code), _choice_schema(CODES)]
Link = Annotated[str, _one_of("link", LINKS), _choice_schema(LINKS)]
CoreName = Annotated[Core, _one_of("core", get_args(Core)), _choice_schema(get_args(Core))]
IncidentCode = Annotated[str, _one_of("code", RECORDED_CODES), _choice_schema(RECORDED_CODES)]
NeededLimit = Annotated[str, _one_of("limit", NEEDED_LIMITS), _choice_schema(NEEDED_LIMITS)]
ParameterName = Annotated[str, _one_of("parameter", INFERABLE), _choice_schema(INFERABLE)]

ListOf = Annotated[tuple[Item, ...], BeforeValidator(as_tuple)]


class _OrOne:
    """Marks a list that may be written as its only item."""

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> dict[str, Any]:
        return {"anyOf": [handler(core_schema), {"type": ["string", "number"]}]}


Words = Annotated[tuple[Item, ...], BeforeValidator(_words), _OrOne()]
Labels = Annotated[
    tuple[Label, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int) else as_tuple(value)),
    _OrOne(),
]
