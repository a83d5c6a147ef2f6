"""A task in the plain form that we write, checked without pydantic.

Without it, a check of a ring allreduce on 96 ranks in JSON takes twice the CPU time. The helpers raise ValueError for
any other form.
"""

from functools import lru_cache
from typing import Any

from hcclcheck.base.limits import MAX_NUMBER
from hcclcheck.model.stack import MAX_FRAMES, Stack, parse_frame
from hcclcheck.model.task import MOVES, NO_SLICE, READS, REDUCES, WRITES, Op, Slice, Task
from hcclcheck.model.vocabulary import DTYPE_SIZES, OPERATORS
from hcclcheck.readers.native.checked import Linked

LINKS = ("sdma", "rdma")

# By name: the op, whether it moves bytes, whether it must have a peer, whether it reduces.
_OPS = {op.value: (op, op in MOVES, op in READS | WRITES, op in REDUCES) for op in (*MOVES, Op.POST, Op.WAIT, Op.NOP)}
_NOP = Op.NOP
# Each gives the one object that all tasks share for a name.
_LINKS = {link: link for link in LINKS}
_OPERATORS = {name: name for name in OPERATORS}
_DTYPES = {name: name for name in DTYPE_SIZES}
_BUFFERS = {name: name for name in ("input", "output", "ccl")}


def plain_task(node: dict[str, Any]) -> Task | Linked | None:
    """What the models would give, or None to leave the task to them. It words no mistake."""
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
    except (KeyError, TypeError, ValueError):
        return None


def _with_options(task: Task, node: dict[str, Any], left: int, reduces: bool) -> Task | Linked:
    if "link" in node:
        task.link, left = _LINKS[node["link"]], left - 1
    if reduces and "reduce" in node:
        task.reduce, left = _OPERATORS[node["reduce"]], left - 1
    if reduces and "dtype" in node:
        task.dtype, left = _DTYPES[node["dtype"]], left - 1
    if "source" in node:
        task.source, left = _stack(tuple(_list(node["source"]))), left - 1
    if not left:
        return task
    if left != ("id" in node) + ("after" in node):
        raise ValueError
    after = tuple(map(_label, _list(node["after"]))) if "after" in node else ()
    return Linked(task, _label(node["id"]) if "id" in node else None, after)


@lru_cache(maxsize=4096)
def _stack(frames: tuple[object, ...]) -> Stack:
    """Many tasks have the same one, and share it."""
    if len(frames) > MAX_FRAMES:
        raise ValueError
    return tuple(parse_frame(_text(frame)) for frame in frames)


def _number(value: object) -> int:
    if type(value) is int and 0 <= value <= MAX_NUMBER:
        return value
    raise ValueError


def _text(value: object) -> str:
    if type(value) is str and value and value.isprintable() and value == value.strip():
        return value
    raise ValueError


def _label(value: object) -> str:
    if type(value) is str and value.isascii():
        return value
    return str(_number(value))


def _buffer(value: object) -> str:
    if type(value) is str and value.isascii() and value.isidentifier() and value.islower():
        return _BUFFERS.get(value, value)
    raise ValueError


def _slice(value: Any) -> Slice:
    if isinstance(value, dict) and len(value) == 3:
        value = [value["type"], value["offset"], value["size"]]
    buffer, offset, size = _list(value)
    return Slice(_buffer(buffer), _number(offset), _number(size))


def _list(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    raise ValueError
