"""Traces as the algorithm analyzer of the hccl repository prints them, inside googletest's RUN and OK lines."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import TextIO

from typing_extensions import assert_never

from hcclcheck.base.errors import InputError
from hcclcheck.model.task import CCL, INPUT, MOVES, OUTPUT, READS, REDUCES, Op, Slice, Stream, Task
from hcclcheck.model.trace import NotifyKey, Trace, notify_key
from hcclcheck.model.vocabulary import HCCL_DTYPES, OPERATORS, PARAMETERS_MARK
from hcclcheck.writers.params_file import params_to_save

_MOST_LINE_CHARS = 100_000
_IDS_PER_RANK = 8192
_DTYPE_CODES = {name: code for code, name in HCCL_DTYPES.items()}


def write_analyzer_log(traces: Iterable[Trace], file: TextIO, comments: Iterable[str] = ()) -> None:
    """Raises InputError, before it writes any of a trace, if the dialect cannot hold it."""
    heading = "".join(f"# {_one_line(comment)}\n" for comment in comments)
    for trace in traces:
        _refuse_what_it_cannot_hold(trace)
        ids, name = _notify_ids(trace), _one_line(trace.name).replace(" ", "_")
        by_rank: dict[int, dict[int, list[Task]]] = defaultdict(dict)
        for stream in trace.streams:
            by_rank[stream.rank][stream.id] = stream.tasks
        file.write(f"{heading}[ RUN      ] {name}\n")
        heading = ""
        stated = json.dumps(params_to_save(trace), separators=(",", ":"))
        for start in range(0, len(stated), _MOST_LINE_CHARS):
            file.write(f"{PARAMETERS_MARK}{stated[start : start + _MOST_LINE_CHARS]}\n")
        for rank in range(trace.ranks):
            file.write(f"{'=' * 55}\nrankId is : {rank} \n")
            # An idle rank gets an empty stream, as readers number only the ranks that are printed.
            for number, tasks in sorted({0: [], **by_rank[rank]}.items()):
                file.write(f"threadIdx : {number}, taskNum : {len(tasks)} \n{'-' * 55}\n")
                # Equal tasks share one object, and its address is quicker to look up than its value.
                distinct = {id(task): task for task in tasks}
                lines = {
                    key: f"rankIdx:{rank}, threadIdx:{number}, {_text(task, rank, trace, ids)}\n"
                    for key, task in distinct.items()
                }
                file.writelines(lines[id(task)] for task in tasks)
        file.write(f"[       OK ] {name} (0 ms)\n")


def _text(task: Task, rank: int, trace: Trace, ids: dict[NotifyKey, int]) -> str:
    peer = rank if task.peer is None else task.peer
    link = f"link=link prototyp=LinkProtoStub::{task.link.upper()}"
    match task.op:
        case Op.POST | Op.WAIT:
            number = ids[notify_key(task, rank)]
            if peer == rank:
                return f"[{'LocalPostTo' if task.op is Op.POST else 'LocalWaitFrom'}]:[topicId={number}]"
            return (
                f"[{task.op.title()}]:[remoteRank={peer}, notifyId={number}, {link}, "
                f"notifyType=NotifyTypeStub::READY, originated tag={task.op.upper()}]"
            )
        case Op.COPY | Op.REDUCE:
            slices = f"srcSlice={_slice(task.src)}, dstSlice={_slice(task.dst)}"
            return f"[Local{task.op.title()}]:[{_reduction(task, trace)}{slices}]"
        case Op.READ | Op.READ_REDUCE | Op.WRITE | Op.WRITE_REDUCE:
            local, remote = (task.dst, task.src) if task.op in READS else (task.src, task.dst)
            slices = f"localSlice={_slice(local)}, remoteSlice={_slice(remote)}"
            kind = task.op.title().replace("_", "")
            return f"[{kind}]:[remoteRank={peer}, {link}, {_reduction(task, trace)}{slices}]"
        case Op.NOP | Op.ZERO:
            raise _refusal(f"a {task.op}")
    assert_never(task.op)


def _reduction(task: Task, trace: Trace) -> str:
    if task.op not in REDUCES:
        return ""
    dtype, operator = task.dtype or trace.params.dtype or "uint8", task.reduce or trace.params.reduce or "sum"
    return f"dataType={_DTYPE_CODES[dtype]}, reduceOp={OPERATORS.index(operator)}, "


def _slice(piece: Slice) -> str:
    return f"DataSlice[BufferType::{piece.buffer.upper()}, offset=0x{piece.offset:X}, size=0x{piece.size:X}]"


def _distinct_tasks(stream: Stream) -> Iterable[Task]:
    return {id(task): task for task in stream.tasks}.values()


def _notify_ids(trace: Trace) -> dict[NotifyKey, int]:
    """Numbers from the range of the waiting rank.

    Logs that are written apart may be checked as consecutive calls, where an id must not change its role. So the even
    ids go to the notifies that open something, side streams first and in their order, and the odd ids to the rest.
    """
    starts: dict[NotifyKey, None] = {}
    rest: dict[NotifyKey, None] = {}
    for stream in trace.streams:
        for position, task in enumerate(_distinct_tasks(stream)):
            if task.op in (Op.POST, Op.WAIT):
                is_start = stream.id and not position and task.op is Op.WAIT and task.peer in (None, stream.rank)
                (starts if is_start else rest)[notify_key(task, stream.rank)] = None
    ids, used = {}, defaultdict[tuple[int, bool], int](int)
    for key in starts | rest:
        closes = key not in starts and not key.notify.startswith("ready")
        if used[key.waiter, closes] == _IDS_PER_RANK // 2:
            raise _refusal(f"the notifies of rank {key.waiter}, which has {_IDS_PER_RANK:,} ids")
        ids[key] = key.waiter * _IDS_PER_RANK + 2 * used[key.waiter, closes] + closes
        used[key.waiter, closes] += 1
    return ids


def _refuse_what_it_cannot_hold(trace: Trace) -> None:
    if trace.edges or not all(stream.ordered for stream in trace.streams):
        raise _refusal("order that is given by edges")
    if trace.params.counters:
        raise _refusal("notifies that count")
    if trace.params.incomplete:
        raise _refusal("a trace that is marked incomplete")
    for stream in trace.streams:
        if stream.rank >= trace.ranks:
            raise _refusal(f"tasks on rank {stream.rank} of {trace.ranks}")
        for task in _distinct_tasks(stream):
            if task.op not in MOVES and task.op not in (Op.POST, Op.WAIT):
                raise _refusal(f"a {task.op}")
            for buffer in (task.src.buffer, task.dst.buffer) if task.op in MOVES else ():
                if buffer not in (INPUT, OUTPUT, CCL):
                    raise _refusal(f"the buffer '{buffer}'; it has only input, output and ccl")


def _refusal(what: str) -> InputError:
    return InputError(f"hccl-log cannot hold {what}; write yaml or json")


def _one_line(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)
