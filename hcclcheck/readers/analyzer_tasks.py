"""The text of one task in the analyzer's log, in either dialect."""

import re
from dataclasses import dataclass

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, check_limit
from hcclcheck.model.task import READS, REDUCES, WRITES, Op, Slice, Task
from hcclcheck.model.vocabulary import HCCL_DTYPES, OPERATORS

HCOMM_DTYPES = {number: name for number, name in HCCL_DTYPES.items() if number < 13} | {
    13: "hif8",
    14: "fp8e4m3",
    15: "fp8e5m2",
}

_LINK = r"link=link prototyp=LinkProtoStub::(\w+)"
_SLICE = r"DataSlice\[BufferType::([^\]]{1,200})\]"
_LOCAL_SIGNAL = re.compile(r"\[?Local(?:(P)ostTo|WaitFrom)(?:\] ?: ?)?\[(topicId=-?[0-9]+)\]").match
_SIGNAL = re.compile(
    rf"\[?(?:(P)ost|Wait)(?:\] ?: ?)?\[remoteRank=([0-9]{{1,20}}), (?:(notifyId=-?[0-9]+), )?{_LINK}, "
    r"notifyType=NotifyTypeStub::(\w+), originated tag=([^\]]*)\]"
).match
_MOVE_HEAD = re.compile(
    rf"\[?(\w+)(?:\] ?: ?)?\[(?:remoteRank=([0-9]{{1,20}}), {_LINK}, )?"
    r"(?:dataType=([0-9]{1,9}), reduceOp=([0-9]{1,9}), )?(?:src|local)"
).fullmatch
_MOVE_TAIL = re.compile(rf"{_SLICE}, (?:dst|remote)Slice={_SLICE}\]").match
_SLICE_FIELDS = re.compile(r"(\w+), offset=(?:0[xX]([0-9a-fA-F]+)|([0-9]+)), size=(?:0[xX]([0-9a-fA-F]+)|([0-9]+))")
_MOVES = {
    "LocalCopy": Op.COPY, "LocalReduce": Op.REDUCE, "Read": Op.READ, "ReadReduce": Op.READ_REDUCE,
    "Write": Op.WRITE, "WriteReduce": Op.WRITE_REDUCE,
}  # fmt: skip
_POST, _WAIT = Op.POST, Op.WAIT

# It ends the head of a move. The tail holds the two slices.
_HEAD_END = "Slice="
# It stands before the number of a signal's notify.
_BEFORE_ID = "Id="
_DIGITS = "0123456789"


@dataclass(slots=True)
class _SignalForm:
    """All that the text of a plain post or wait says, but for the number of its notify."""

    op: Op
    peer: int | None
    name: str  # of the notify, up to its number
    tail: str  # the text after the number


@dataclass(slots=True)
class _Head:
    """All that the text of a move says ahead of its slices."""

    text: str
    op: Op
    peer: int | None
    link: str
    reduce: str | None
    dtype: str | None
    dst_is_first: bool


_NO_HEAD = _Head("", Op.NOP, peer=None, link="", reduce=None, dtype=None, dst_is_first=False)


class TaskParser:
    """A pattern takes long. So a new text is first cut into pieces, to see if earlier texts had the same."""

    def __init__(self) -> None:
        self._dtypes = HCCL_DTYPES
        # The (peer, notify) of posts and waits whose tag hides which notify they use.
        self.vague: set[tuple[Op, int, str]] = set()
        # The analyzer for Ascend 950 wrote it.
        self.is_950 = False
        self.remote_reduces: set[Op] = set()
        self._slices: dict[str, Slice] = {}
        self._ranks: dict[str, int] = {}
        # By their text up to the number.
        self._signals: dict[str, _SignalForm] = {}
        self._heads: dict[str, _Head] = {}
        self._tails: dict[str, tuple[Slice, Slice]] = {}
        # That of the last move. The next one is likely to have the same.
        self._last_head = _NO_HEAD

    @property
    def highest_peer(self) -> int:
        return max(self._ranks.values(), default=0)

    def use_hcomm_dtypes(self) -> None:
        if self._dtypes is not HCOMM_DTYPES:
            self._dtypes = HCOMM_DTYPES
            self._heads.clear()
            self._last_head = _NO_HEAD

    def parse(self, text: str) -> Task | None:
        """None if the text is no whole task."""
        if (tail := text.removeprefix(self._last_head.text)) != text:
            return self._move(self._last_head, tail)
        start, _, rest = text.partition(_BEFORE_ID)
        if form := self._signals.get(start):
            digits = rest.removesuffix(form.tail)
            if digits != rest and digits.isdigit() and digits.isascii():
                return Task(form.op, form.peer, form.name + digits)
        start, end, tail = text.partition(_HEAD_END)
        # The tail first: a line that is cut short is only damaged, whatever its head says.
        is_whole = end and (tail in self._tails or self._parse_tail(tail))
        if is_whole and (head := self._heads.get(start) or self._parse_head(start)):
            self._last_head = head
            return self._move(head, tail)
        return self._signal(text)

    def forget_if_full(self) -> None:
        for table in (self._signals, self._heads, self._tails):
            if len(table) > 10_000:
                table.clear()
        if len(self._slices) > 100_000:
            self._slices.clear()

    def _signal(self, text: str) -> Task | None:
        if match := _LOCAL_SIGNAL(text):
            task = Task(_POST if match[1] else _WAIT, None, match[2])
            self._learn_signal(text, task)
        elif match := _SIGNAL(text):
            post, peer, number, link, kind, tag = match.groups()
            parts = (number, link if link != "SDMA" else None, kind if kind != "READY" or not number else None)
            notify = " ".join(filter(None, parts))
            task = Task(_POST if post else _WAIT, self._rank(peer), notify, "rdma" if link == "RDMA" else "sdma")
            if notify == number:
                self._learn_signal(text, task)
            self.is_950 |= tag.startswith("Ins")
            if number is None and tag in ("POST", "WAIT"):
                self.vague.add((task.op, int(peer), notify))
        else:
            return None
        return task

    def _learn_signal(self, text: str, task: Task) -> None:
        head, _, rest = text.partition(_BEFORE_ID)
        if not rest.startswith("-"):
            self._signals[head] = _SignalForm(task.op, task.peer, task.notify.rstrip(_DIGITS), rest.lstrip(_DIGITS))

    def _move(self, head: _Head, tail: str) -> Task | None:
        slices = self._tails.get(tail) or self._parse_tail(tail)
        if slices is None:
            return None
        src, dst = slices
        if head.dst_is_first:
            src, dst = dst, src
        return Task(head.op, head.peer, "", head.link, src, dst, head.reduce, head.dtype)

    def _parse_head(self, text: str) -> _Head | None:
        match = _MOVE_HEAD(text)
        if match is None:
            return None
        kind, peer, link, dtype, operator = match.groups()
        op = _MOVES.get(kind)
        remote, reduces = op in READS or op in WRITES, op in REDUCES
        if op is None or remote == (peer is None) or reduces == (dtype is None):
            return None
        reduce, dtype = self._reduction(int(operator), int(dtype)) if reduces else (None, None)
        rank = self._rank(peer) if remote else None
        if remote and reduces:
            self.remote_reduces.add(op)
        link = "rdma" if link == "RDMA" else "sdma"
        head = self._heads[text] = _Head(text + _HEAD_END, op, rank, link, reduce, dtype, dst_is_first=op in READS)
        return head

    def _parse_tail(self, text: str) -> tuple[Slice, Slice] | None:
        match = _MOVE_TAIL(text)
        if match is None:
            return None
        first = self._slices.get(match[1]) or self._slice(match[1])
        second = self._slices.get(match[2]) or self._slice(match[2])
        if first is None or second is None:
            return None
        self._tails[text] = first, second
        return first, second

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
        if dtype not in self._dtypes:
            raise InputError(f"dataType={dtype} is none of HCCL's data types")
        return OPERATORS[operator], self._dtypes[dtype]
