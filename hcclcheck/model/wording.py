"""Ranks, ranges and tasks in the words of the format that they came from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from typing_extensions import assert_never

from hcclcheck.base.phrases import number_runs
from hcclcheck.model.task import Op, Stream, Task


@dataclass(frozen=True)
class Wording:
    rank: str = "rank"
    stream: str = "stream"
    step: str = "#"  # stands directly before a task's number
    chunk_size: int = 0  # if set, ranges are told in chunks of this many bytes
    buffers: Mapping[str, str] = field(default_factory=dict)
    notify: str = "notify"
    post: str = "post"
    wait: str = "wait"
    # The names of notifies say what they are, as `topicId=3` does, so they need no noun and no quotes.
    bare_local_notifies: bool = False
    bare_remote_notifies: bool = False
    # The name of a stream says what it is, as `thread 2` does, and its number means nothing to the user.
    streams_by_name: bool = False

    def one_rank(self, rank: int) -> str:
        return f"{self.rank} {rank}"

    def ranks(self, ranks: Iterable[int]) -> str:
        """`rank 3`, or `ranks 0-2, 5`."""
        ordered = sorted(set(ranks))
        return self.one_rank(ordered[0]) if len(ordered) == 1 else f"{self.rank}s {number_runs(ordered)}"

    def span(self, buffer: str, offset: int, size: int) -> str:
        name, chunk = self.buffers.get(buffer, buffer), self.chunk_size
        if not chunk or offset % chunk or size % chunk or not size:
            return f"{name}[{offset:#x},{offset + size:#x})"
        first, last = offset // chunk, (offset + size) // chunk - 1
        return f"{name} chunk {first}" if first == last else f"{name} chunks {first}-{last}"

    def place(self, stream: Stream, position: int) -> str:
        """`rank 0 stream 1 #7`."""
        number = stream.steps[position] if stream.steps else position
        return f"{self.stream_name(stream)} {self.step}{number}"

    def stream_name(self, stream: Stream) -> str:
        """`rank 0 stream 1`, or `rank 0 stream 1 (to_left)`."""
        if self.streams_by_name and stream.name:
            return f"{self.rank} {stream.rank} {stream.name}"
        plain = f"{self.stream} {stream.id}"
        name = plain if stream.name in ("", plain) else f"{plain} ({stream.name})"
        return f"{self.rank} {stream.rank} {name}"

    def action(self, stream: Stream, position: int) -> str:
        """`write input[0x0,0x10) -> rank 1 ccl[0x0,0x10)`."""
        if stream.tasks[position].op is Op.NOP and position in stream.contexts and stream.core == "vector":
            return stream.contexts[position]
        text = stream.texts[position] if stream.texts else self.task(stream.tasks[position], stream.rank)
        return f"{text} [{stream.contexts[position]}]" if position in stream.contexts else text

    def task(self, task: Task, rank: int) -> str:
        match task.op:
            case Op.COPY | Op.REDUCE | Op.READ | Op.READ_REDUCE | Op.WRITE | Op.WRITE_REDUCE:
                src, dst = (
                    ("" if owner == rank else f"{self.rank} {owner} ") + self.span(*piece)
                    for owner, piece in ((task.src_rank(rank), task.src), (task.dst_rank(rank), task.dst))
                )
                return f"{task.op} {src} -> {dst}"
            case Op.POST | Op.WAIT:
                if task.peer in (None, rank):
                    return f"{task.op} {task.notify}"
                return f"{task.op} {task.notify} {'to' if task.op is Op.POST else 'from'} {self.rank} {task.peer}"
            case Op.ZERO:
                return f"zero {self.span(*task.dst)}"
            case Op.NOP:
                return "nop"
        assert_never(task.op)


# What an operator's threads are called. Where one number is meant, the first kind that has it is taken.
THREAD_KINDS = ("thread", "CCU thread", "CPU thread", "stream", "core")
_THREAD_NAME = re.compile(rf"\b(?:{'|'.join(THREAD_KINDS)}) [0-9]+\b")
OPERATOR_WORDING = Wording(stream="thread", bare_local_notifies=True, bare_remote_notifies=True, streams_by_name=True)


# How the words for a core's store of a flag begin.
FLAG_WRITES = SETS_FLAG, ADDS_TO_FLAG = "sets the flag", "adds to the flag"


def wording_for(streams: Sequence[Stream]) -> Wording:
    """A trace file tells by the names of its streams that it is an operator's, and is then worded as that was."""
    are_named = all(_THREAD_NAME.search(stream.name) for stream in streams)
    are_distinct = len({(stream.rank, stream.name) for stream in streams}) == len(streams)
    has_stacks = any(stream.tasks[0].source for stream in streams if stream.tasks)
    return OPERATOR_WORDING if are_named and are_distinct and has_stacks else Wording()
