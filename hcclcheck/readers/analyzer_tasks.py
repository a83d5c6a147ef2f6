"""The text of one task in the analyzer's log, in either dialect."""

import re

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, check_limit
from hcclcheck.model.task import Op, Slice, Task
from hcclcheck.model.vocabulary import HCCL_DTYPES, OPERATORS

HCOMM_DTYPES = {number: name for number, name in HCCL_DTYPES.items() if number < 13} | {
    13: "hif8",
    14: "fp8e4m3",
    15: "fp8e5m2",
}

_LINK = r"link=link prototyp=LinkProtoStub::(\w+)"
_SLICE = r"DataSlice\[BufferType::([^\]]{1,200})\]"
# The commonest line of all has a pattern of its own, with the fewest groups.
_PLAIN_SIGNAL = re.compile(
    r"\[(?:(P)ost|Wait)\] ?: ?\[remoteRank=([0-9]{1,20}), (notifyId=[0-9]+), "
    r"link=link prototyp=LinkProtoStub::SDMA, notifyType=NotifyTypeStub::READY, originated tag=\w*\]"
).match
_LOCAL_SIGNAL = re.compile(r"\[?Local(?:(P)ostTo|WaitFrom)(?:\] ?: ?)?\[(topicId=-?[0-9]+)\]").match
_SIGNAL = re.compile(
    rf"\[?(?:(P)ost|Wait)(?:\] ?: ?)?\[remoteRank=([0-9]{{1,20}}), (?:(notifyId=-?[0-9]+), )?{_LINK}, "
    r"notifyType=NotifyTypeStub::(\w+), originated tag=([^\]]*)\]"
).match
_MOVE = re.compile(
    rf"\[?(\w+)(?:\] ?: ?)?\[(?:remoteRank=([0-9]{{1,20}}), {_LINK}, )?"
    r"(?:dataType=([0-9]{1,9}), reduceOp=([0-9]{1,9}), )?"
    rf"(?:src|local)Slice={_SLICE}, (?:dst|remote)Slice={_SLICE}\]"
).match
_SLICE_FIELDS = re.compile(r"(\w+), offset=(?:0[xX]([0-9a-fA-F]+)|([0-9]+)), size=(?:0[xX]([0-9a-fA-F]+)|([0-9]+))")
# For each kind of move: its op, whether it has a peer, whether it reduces, and whether dst is printed first.
_MOVES = {
    "LocalCopy": (Op.COPY, False, False, False),
    "LocalReduce": (Op.REDUCE, False, True, False),
    "Read": (Op.READ, True, False, True),
    "ReadReduce": (Op.READ_REDUCE, True, True, True),
    "Write": (Op.WRITE, True, False, False),
    "WriteReduce": (Op.WRITE_REDUCE, True, True, False),
}
_POST, _WAIT = Op.POST, Op.WAIT


class TaskParser:
    def __init__(self) -> None:
        self.dtypes = HCCL_DTYPES
        # Tasks by their text. The caller looks here first.
        self.known: dict[str, Task] = {}
        # The (peer, notify) of posts and waits whose tag hides which notify they use.
        self.vague: set[tuple[Op, int, str]] = set()
        # The analyzer for Ascend 950 wrote it.
        self.is_950 = False
        # Moves are the dearest to parse and the likeliest to recur on other ranks, so they are kept for longer.
        self._moves: dict[str, Task] = {}
        self._slices: dict[str, Slice] = {}
        self._ranks: dict[str, int] = {}

    def parse(self, text: str) -> Task | None:
        """None if the text is no whole task."""
        if match := _PLAIN_SIGNAL(text):
            post, peer, notify = match.groups()
            task = Task(_POST if post else _WAIT, self._ranks.get(peer) or self._rank(peer), notify)
        elif match := _LOCAL_SIGNAL(text):
            task = Task(_POST if match[1] else _WAIT, None, match[2])
        elif text in self._moves:
            task = self._moves[text]
        elif match := _MOVE(text):
            kind, peer, link, dtype, operator, first, second = match.groups()
            op, remote, reduces, swapped = _MOVES.get(kind, (None, False, False, False))
            if op is None or remote == (peer is None) or reduces == (dtype is None):
                return None
            slices = self._slices
            src, dst = slices.get(first) or self._slice(first), slices.get(second) or self._slice(second)
            if src is None or dst is None:
                return None
            if swapped:
                src, dst = dst, src
            task = Task(op, self._rank(peer) if remote else None, "", "rdma" if link == "RDMA" else "sdma", src, dst)
            if reduces:
                task.reduce, task.dtype = self._reduction(int(operator), int(dtype))
            self._moves[text] = task
        elif match := _SIGNAL(text):
            post, peer, number, link, kind, tag = match.groups()
            parts = (number, link if link != "SDMA" else None, kind if kind != "READY" or not number else None)
            notify = " ".join(filter(None, parts))
            task = Task(_POST if post else _WAIT, self._rank(peer), notify, "rdma" if link == "RDMA" else "sdma")
            self.is_950 |= tag.startswith("Ins")
            if number is None and tag in ("POST", "WAIT"):
                self.vague.add((task.op, int(peer), notify))
        else:
            return None
        self.known[text] = task
        return task

    def forget_if_full(self) -> None:
        """A small table stays in the processor's cache, and most repeats are within one rank."""
        if len(self.known) > 10_000:
            self.known.clear()
        if len(self._moves) > 10_000:
            self._moves.clear()
        if len(self._slices) > 100_000:
            self._slices.clear()

    def _rank(self, text: str) -> int:
        return self._ranks.get(text) or self._ranks.setdefault(text, int(text))

    def _slice(self, text: str) -> Slice | None:
        fields = _SLICE_FIELDS.fullmatch(text)
        if fields is None:
            return None
        buffer, hex_offset, offset, hex_size, size = fields.groups()
        piece = Slice(
            buffer.lower(),
            int(hex_offset, 16) if hex_offset else int(offset),
            int(hex_size, 16) if hex_size else int(size),
        )
        check_limit("offset or size", max(piece.offset, piece.size), MAX_NUMBER)
        self._slices[text] = piece
        return piece

    def _reduction(self, operator: int, dtype: int) -> tuple[str, str]:
        if operator >= len(OPERATORS):
            raise InputError(f"reduceOp={operator} is none of HCCL's operators (0 sum, 1 prod, 2 max, 3 min)")
        if dtype not in self.dtypes:
            raise InputError(f"dataType={dtype} is none of HCCL's data types")
        return OPERATORS[operator], self.dtypes[dtype]
