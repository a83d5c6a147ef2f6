"""The lines of HCCL-VM's checker log that hold a task or an operator's parameters."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_RANKS, check_limit
from hcclcheck.model.collectives import REDUCING, ROOTED, size_parameter
from hcclcheck.model.params import Params
from hcclcheck.model.vocabulary import HCCL_DTYPES, OPERATORS, parse_collective, parse_dtype, parse_operator
from hcclcheck.readers.vm.nodes import (
    BATCHES,
    DECIMAL,
    HEX,
    MOVES,
    SIGNALS,
    Action,
    Event,
    Node,
    Notify,
    Place,
    number,
    place,
    rank_number,
)

_KINDS = {
    "TransMem": "TRANS_MEM", "Reduce": "REDUCE", "BatchTransMem": "BATCH_TRANS_MEM", "BatchReduce": "BATCH_REDUCE",
    "RecordAICPU": "RECORD", "WaitAICPU": "WAIT", "RecordCCU": "RECORD", "WaitCCU": "WAIT",
    "CcuGraph": "CCU_GRAPH", "AivGraph": "AIV_GRAPH", "Start": "START", "End": "END",
}  # fmt: skip

_NODE = re.compile(rf"\[Task(\w+)\] node=({DECIMAL}), rank=({DECIMAL}), stream=({DECIMAL})(?![0-9])")
_SLICE = rf"rank ({DECIMAL}|-), (\w+), \[({HEX}), ?({HEX})\)"
_MOVE = re.compile(rf"src0?={_SLICE}, dst0?={_SLICE}")
_REDUCTION = re.compile(rf"dataType=({DECIMAL}), reduceOp=({DECIMAL}),")
_NOTIFY = re.compile(rf"notify=\{{recordRank=({DECIMAL}), waitRank=({DECIMAL}), notifyId=({DECIMAL})\}}")
_EVENT = re.compile(rf"ckeId=({DECIMAL}), ckeMask=({HEX}),")
_FIELD = re.compile(r"\b(\w+)=(\w{1,40})(?=,)")


class Summary(NamedTuple):
    params: Params
    callers: int | None  # the ranks that called the operator


def parse_node(text: str, line: int) -> Node | None:
    """None if the line is damaged or cut short."""
    head = _NODE.search(text)
    action = head and _action(head[1], text[head.end() :])
    if not head or not action:
        return None
    return Node(int(head[2]), rank_number(head[3]), number(head[4]), action, line)


def parse_summary(text: str) -> Summary:
    # A last value may be cut short, so only those before a comma count. No parameter stands last.
    fields = dict(_FIELD.findall(text))
    numbers = {key: number(value) for key, value in fields.items() if value.isascii() and value.isdigit()}
    ranks = numbers.get("rankCount") or None
    check_limit("ranks", ranks or 0, MAX_RANKS)
    name = fields.get("collectiveType", "")
    collective = "sendrecv" if name.lower() in ("send", "recv", "receive") else if_known(parse_collective, name)
    has_count = collective is not None and size_parameter(collective) == "count"
    count = numbers.get("elementCount") if has_count else None
    callers = numbers.get("opGroupSize")
    # The summary names one pair, so it tells the whole story only of a group of two.
    has_pair = collective == "sendrecv" and {"sourceRank", "targetRank"} <= numbers.keys() and (callers or 0) <= 2
    pairs: tuple[tuple[int, int], ...] | None = None
    if has_pair:
        pairs = ((numbers["sourceRank"], numbers["targetRank"]),)
    elif collective == "batchsendrecv":
        # HCCL-VM's test of it is always a ring of one block.
        collective, count = "sendrecv", count or None
        pairs = tuple((rank, (rank + 1) % ranks) for rank in range(ranks)) if ranks else None
    params = Params(
        collective,
        ranks,
        count=count,
        dtype=if_known(parse_dtype, fields.get("dataType", "")),
        reduce=if_known(parse_operator, fields.get("reduceType", "")) if collective in REDUCING else None,
        root=numbers.get("rootRank") if collective in ROOTED else None,
        pairs=pairs,
    )
    return Summary(params, callers)


@lru_cache(maxsize=256)
def if_known(parse: Callable[[str], str], text: str) -> str | None:
    with suppress(InputError):
        return parse(text)
    return None


@lru_cache(maxsize=1024)
def _action(name: str, fields: str) -> Action | None:
    kind = _KINDS.get(name, name)
    if kind in MOVES or kind in BATCHES:
        return _move(kind, fields)
    if kind not in SIGNALS:
        return Action(kind)
    if notify := _NOTIFY.search(fields):
        return Action(kind, notify=Notify(rank_number(notify[1]), rank_number(notify[2]), number(notify[3])))
    event = _EVENT.search(fields) if name.endswith("CCU") else None
    return event and Action(kind, event=Event(number(event[1]), number(event[2])))


def _move(kind: str, fields: str) -> Action | None:
    move = _MOVE.search(fields)
    if move is None:
        return None
    action = Action(kind, _place(*move.group(1, 2, 3, 4)), _place(*move.group(5, 6, 7, 8)))
    if not kind.endswith("REDUCE"):
        return action
    reduction = _REDUCTION.search(fields)
    if reduction is None:
        return None
    operator = int(reduction[2])
    return action.reducing(
        HCCL_DTYPES.get(int(reduction[1])), OPERATORS[operator] if operator < len(OPERATORS) else None
    )


def _place(rank: str, memory: str, start: str, end: str) -> Place:
    return place(rank, memory, number(start), number(end) - number(start))
