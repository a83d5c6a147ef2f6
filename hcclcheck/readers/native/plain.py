"""The plain form that we write, checked without pydantic.

Each function gives what the models would give, or None to leave the matter to them. None of them words a mistake.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, MAX_RANKS
from hcclcheck.model.stack import MAX_FRAMES, Stack, parse_frame
from hcclcheck.model.task import MOVES, NO_SLICE, READS, REDUCES, WRITES, Op, Slice, Task
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import COLLECTIVES, DTYPE_SIZES, OPERATORS
from hcclcheck.readers.native.checked import Linked
from hcclcheck.rules.codes import CODES

LINKS = ("sdma", "rdma")
INFERABLE = (
    "collective", "ranks", "topology", "count", "dtype", "reduce", "root", "counts", "displs", "send_counts",
    "send_displs", "recv_displs", "pairs", "in_place", "buffers", "outputs",
)  # fmt: skip

# By name: the op, whether it moves bytes, whether it must have a peer, whether it reduces.
_OPS = {op.value: (op, op in MOVES, op in READS | WRITES, op in REDUCES) for op in (*MOVES, Op.POST, Op.WAIT, Op.NOP)}
_NOP = Op.NOP
_LINKS = {link: link for link in LINKS}
_BUFFERS = {name: name for name in ("input", "output", "ccl")}


class _NotPlain(Exception):
    pass


_NOT_PLAIN = (_NotPlain, KeyError, TypeError, ValueError)


def plain_task(node: dict[str, Any]) -> Task | Linked | None:
    try:
        op, moves, remote, reduces = _OPS[node["op"]]
        peer = None
        if remote or ("peer" in node and not moves and op is not _NOP):
            peer = _number(node["peer"])
        if moves:
            task, used = Task(op, peer, "", "sdma", _slice(node["src"]), _slice(node["dst"])), 3
        elif op is _NOP:
            task, used = Task(op), 1
        else:
            task, used = Task(op, peer, _label(node["notify"]), "sdma", NO_SLICE, NO_SLICE), 2
        left = len(node) - used - (peer is not None)
        return _with_options(task, node, left, reduces) if left else task
    except _NOT_PLAIN:
        return None


def _with_options(task: Task, node: dict[str, Any], left: int, reduces: bool) -> Task | Linked:
    if "link" in node:
        task.link, left = _LINKS[node["link"]], left - 1
    if reduces and "reduce" in node:
        task.reduce, left = _operator(node["reduce"]), left - 1
    if reduces and "dtype" in node:
        task.dtype, left = _dtype(node["dtype"]), left - 1
    if "source" in node:
        task.source, left = _stack(tuple(_list(node["source"]))), left - 1
    if not left:
        return task
    if left != ("id" in node) + ("after" in node):
        raise _NotPlain
    after = tuple(map(_label, _list(node["after"]))) if "after" in node else ()
    return Linked(task, _label(node["id"]) if "id" in node else None, after)


@lru_cache(maxsize=4096)
def _stack(frames: tuple[object, ...]) -> Stack:
    """Many tasks have the same one, and share it."""
    if len(frames) > MAX_FRAMES:
        raise _NotPlain
    return tuple(parse_frame(_text(frame)) for frame in frames)


def plain_keys(node: dict[str, Any], checks: dict[str, Callable[[Any], Any]]) -> dict[str, Any] | None:
    try:
        return {key: checks[key](value) for key, value in node.items()}
    except (*_NOT_PLAIN, InputError):
        return None


def _number(value: object) -> int:
    if type(value) is int and 0 <= value <= MAX_NUMBER:
        return value
    raise _NotPlain


def _rank(value: object) -> int:
    if type(value) is int and 0 <= value < MAX_RANKS:
        return value
    raise _NotPlain


def _ranks(value: object) -> int:
    return _rank(_number(value) - 1) + 1


def _text(value: object) -> str:
    if type(value) is str and value and value.isprintable() and value == value.strip():
        return value
    raise _NotPlain


def _label(value: object) -> str:
    if type(value) is str and value.isascii():
        return value
    return str(_number(value))


def _buffer(value: object) -> str:
    if type(value) is str and value.isascii() and value.isidentifier() and value.islower():
        return _BUFFERS.get(value, value)
    raise _NotPlain


def _slice(value: Any) -> Slice:
    if isinstance(value, dict) and len(value) == 3:
        value = [value["type"], value["offset"], value["size"]]
    buffer, offset, size = _list(value)
    return Slice(_buffer(buffer), _number(offset), _number(size))


def _list(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    raise _NotPlain


def _flag(value: Any) -> bool:
    return {"true": True, "false": False}[value]


def _one_of(*choices: object) -> Callable[[Any], Any]:
    known = {(type(choice), choice): choice for choice in choices}
    return lambda value: known[type(value), value]


def _each(check: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    return lambda value: tuple(map(check, _list(value)))


def _row(*checks: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    return lambda value: tuple(check(item) for check, item in zip(checks, _list(value), strict=True))


def _buffers(value: object) -> dict[str, int]:
    if not isinstance(value, dict):
        raise _NotPlain
    return {_buffer(name): _number(size) for name, size in value.items()}


def _output(value: Any) -> tuple[Any, ...]:
    if len(value) != 3:
        raise _NotPlain
    return _number(value["rank"]), _slice(value["dst"]), _pairs(value["sources"])


def _topology(value: object) -> Topology:
    return Topology.parse(_text(value) if isinstance(value, str) else value)


_operator = _one_of(*OPERATORS)
_dtype = _one_of(*DTYPE_SIZES)
_labels = _each(_label)
_numbers = _each(_number)
_pairs = _each(_row(_number, _number))
_codes = _each(_one_of(*CODES))

STREAM_KEYS: dict[str, Callable[[Any], Any]] = {
    "rank": _rank,
    "stream": _number,
    "ordered": _flag,
    "name": _text,
    "beside": _flag,
    "tasks": _list,
}
PARAMS_KEYS: dict[str, Callable[[Any], Any]] = {
    "collective": _one_of(*COLLECTIVES),
    "ranks": _ranks,
    "topology": _topology,
    "count": _number,
    "dtype": _dtype,
    "reduce": _operator,
    "root": _number,
    "counts": _numbers,
    "displs": _numbers,
    "send_counts": _each(_numbers),
    "send_displs": _each(_numbers),
    "recv_displs": _each(_numbers),
    "pairs": _pairs,
    "in_place": _flag,
    "buffers": _buffers,
    "outputs": _each(_output),
    "counters": _labels,
    "expect": _codes,
    "allow": _codes,
    "incomplete": lambda value: _text(None if str(value).lower() in ("true", "false", "yes", "no") else value),
}
CASE_KEYS: dict[str, Callable[[Any], Any]] = PARAMS_KEYS | {
    "version": _one_of(1),
    "name": _text,
    "inferred": _each(_one_of(*INFERABLE)),
    "order_complete": _flag,
    "maybe_incomplete": PARAMS_KEYS["incomplete"],
    "ambiguous_notifies": _each(_row(_number, _number, _label)),
    "isolated": _flag,
    "fenced": _flag,
    "runtime_buffers": _each(_buffer),
    "runtime_notifies": _flag,
    "streams": _list,
}
