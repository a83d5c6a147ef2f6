"""HCCL-VM's tasks as both its log and its graph file tell them, and what they are in a trace."""

from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, MAX_RANKS, check_limit
from hcclcheck.model.task import CCL, INPUT, OUTPUT, Op, Slice, Task

NOP = Task(Op.NOP)
MS_CCU = "ms_ccu"
PLAIN_BUFFERS = (INPUT, OUTPUT, CCL)

# Kinds have the names that the graph file gives them.
MOVES = frozenset({"TRANS_MEM", "REDUCE"})
BATCHES = frozenset({"BATCH_TRANS_MEM", "BATCH_REDUCE"})
KERNELS = frozenset({"CCU_GRAPH", "AIV_GRAPH"})
SIGNALS = frozenset({"RECORD", "WAIT"})
BOUNDARIES = frozenset({"START", "END"})

# Python refuses to convert thousands of digits, so no pattern takes that many.
DECIMAL = r"[0-9]{1,40}"
HEX = r"0[xX][0-9a-fA-F]{1,40}"


class Place(NamedTuple):
    rank: int
    slice: Slice


class Notify(NamedTuple):
    """An AICPU notify."""

    poster: int
    waiter: int
    id: int


class Event(NamedTuple):
    """Bits of a CCU event register."""

    cke: int
    mask: int


class Action(NamedTuple):
    kind: str
    src: Place | None = None
    dst: Place | None = None
    notify: Notify | None = None
    event: Event | None = None
    dtype: str | None = None
    reduce: str | None = None
    boundary: str = ""
    die: int | None = None  # set inside a CCU kernel
    reserved: bool = False  # a plain reduce whose type or operator is none that HCCL has

    def reducing(self, dtype: str | None, operator: str | None) -> "Action":
        in_ms = any(place and place.slice.buffer == MS_CCU for place in (self.src, self.dst))
        reserved = not (dtype and operator) and self.kind in MOVES and not in_ms
        return self._replace(dtype=dtype, reduce=operator, reserved=reserved)


class Node(NamedTuple):
    id: int
    rank: int
    stream: int
    action: Action
    line: int


def rank_number(text: str) -> int:
    check_limit("rank", int(text), MAX_RANKS - 1)
    return int(text)


def number(text: str) -> int:
    value = int(text, 16 if text[:2].lower() == "0x" else 10)
    check_limit("number", value, MAX_NUMBER)
    return value


def place(rank: str, memory: str, offset: int, size: int) -> Place:
    if size < 0:
        raise InputError("a slice ends before it starts")
    buffer = memory.lower()
    # A slice that lies in no buffer has no true rank either.
    return Place(0 if buffer == "invalid" or rank == "-" else rank_number(rank), Slice(buffer, offset, size))


def signal_task(rank: int, kind: str, notify: Notify) -> Task:
    op, peer = (Op.POST, notify.waiter) if kind == "RECORD" else (Op.WAIT, notify.poster)
    return Task(op, None if peer == rank else peer, str(notify.id))


def move_task(rank: int, action: Action) -> Task | str:
    """The task for a node that moves data, or why there is none."""
    src, dst = action.src, action.dst
    assert src is not None
    assert dst is not None
    if not src.slice.size and not dst.slice.size:
        return NOP
    if "invalid" in (src.slice.buffer, dst.slice.buffer):
        return "touches an address in no buffer that HCCL-VM knows; look for its error 201 in the log"
    if action.reserved:
        return "reduces with a type or operator that is reserved or unknown; see what the algorithm passes there"
    reduces = action.kind.endswith("REDUCE")
    if src.rank == dst.rank == rank:
        op, peer = Op.REDUCE if reduces else Op.COPY, None
    elif dst.rank == rank:
        op, peer = Op.READ_REDUCE if reduces else Op.READ, src.rank
    elif src.rank == rank:
        op, peer = Op.WRITE_REDUCE if reduces else Op.WRITE, dst.rank
    else:
        return f"moves data from rank {src.rank} to rank {dst.rank} on rank {rank}; issue it from one of those ranks"
    return Task(op, peer, src=src.slice, dst=dst.slice, reduce=action.reduce, dtype=action.dtype)
