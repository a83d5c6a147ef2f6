"""Adding tasks to a stream."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_TASKS, check_limit
from hcclcheck.base.phrases import plural
from hcclcheck.base.spelling import parse_choice
from hcclcheck.generate.regions import Region, whole_number
from hcclcheck.generate.stacks import Stacks
from hcclcheck.model.task import Op, Slice, Stream, Task
from hcclcheck.model.vocabulary import parse_dtype, parse_operator

if TYPE_CHECKING:
    from hcclcheck.generate.builder import Rank

Held = TypeVar("Held")

_MOST_NAMES = 3


class TaskPool:
    """The tasks of one trace. Equal ones are checked once and share an object."""

    def __init__(self) -> None:
        self.count = 0
        self.known: dict[tuple[Any, ...], Task] = {}
        self.stacks = Stacks()
        self._slices: dict[Region, Slice] = {}

    def make(self, op: Op, peer: int | None, link: str, *operands: Any) -> Task:
        if op is Op.ZERO:
            return Task(op, dst=self._slice(*operands))
        if op in (Op.POST, Op.WAIT):
            return self._signal(op, peer, link, *operands)
        return self._move(op, peer, link, *operands)

    def _signal(self, op: Op, peer: int | None, link: str, notify: str) -> Task:
        if not isinstance(notify, str) or not notify.strip():
            raise TypeError(f"a notify is a name, and comes before the peer: {op}('ready', peer); got {notify!r}")
        return Task(op, None if peer is None else whole_number("a peer", peer), notify, _link(link))

    def _move(
        self, op: Op, peer: Any, link: str, src: Region, dst: Region, operator: str | None, dtype: str | None
    ) -> Task:
        return Task(
            op,
            peer=None if op in (Op.COPY, Op.REDUCE) else whole_number("a peer", peer),
            link=_link(link),
            src=self._slice(src),
            dst=self._slice(dst),
            reduce=operator and parse_operator(operator),
            dtype=dtype and parse_dtype(dtype),
        )

    def _slice(self, region: Region) -> Slice:
        if not isinstance(region, Region):
            raise TypeError(f"a move takes regions, as in rank.ccl.at(offset, size), not {type(region).__name__}")
        if region not in self._slices:
            offset, size = whole_number("an offset", region.offset), whole_number("a size", region.size)
            self._slices[region] = Slice(region.buffer, offset, size)
        return self._slices[region]


class StreamBuilder:
    """One stream of one rank. Its tasks run in the order in which they are added."""

    def __init__(self, rank: "Rank", id: int, pool: TaskPool) -> None:
        self.rank = rank
        self.id = id
        self._pool = pool
        self._stream = Stream(rank.id, id)
        self._names: list[str] = []
        # Each side stream belongs to one parent, so that forks on parallel streams never share one.
        self._children: list[StreamBuilder] = []
        self._forked = 0

    def copy(self, src: Region, dst: Region) -> None:
        """dst = src, on this rank."""
        self._add(Op.COPY, None, "sdma", src, dst, None, None)

    def reduce(self, src: Region, dst: Region, *, operator: str | None = None, dtype: str | None = None) -> None:
        """dst = dst + src, on this rank. The operator and type default to the call's."""
        self._add(Op.REDUCE, None, "sdma", src, dst, operator, dtype)

    def read(self, peer: int, src: Region, dst: Region, *, link: str = "sdma") -> None:
        """This rank's dst = the peer's src."""
        self._add(Op.READ, peer, link, src, dst, None, None)

    def write(self, peer: int, src: Region, dst: Region, *, link: str = "sdma") -> None:
        """The peer's dst = this rank's src."""
        self._add(Op.WRITE, peer, link, src, dst, None, None)

    def read_reduce(
        self, peer: int, src: Region, dst: Region, *,
        link: str = "sdma", operator: str | None = None, dtype: str | None = None,
    ) -> None:  # fmt: skip
        """Reduces the peer's src into this rank's dst."""
        self._add(Op.READ_REDUCE, peer, link, src, dst, operator, dtype)

    def write_reduce(
        self, peer: int, src: Region, dst: Region, *,
        link: str = "sdma", operator: str | None = None, dtype: str | None = None,
    ) -> None:  # fmt: skip
        """Reduces this rank's src into the peer's dst."""
        self._add(Op.WRITE_REDUCE, peer, link, src, dst, operator, dtype)

    def zero(self, dst: Region) -> None:
        """Fills dst with zeros, on this rank. A sum can start from them."""
        self._add(Op.ZERO, None, "sdma", dst)

    def post(self, notify: str, peer: int | None = None, *, link: str = "sdma") -> None:
        """Sets a notify on the peer, or on this rank."""
        self._add(Op.POST, peer, link, notify)

    def wait(self, notify: str, peer: int | None = None, *, link: str = "sdma") -> None:
        """Waits until the peer, or this rank, has set the notify, and clears it."""
        self._add(Op.WAIT, peer, link, notify)

    def handshake(
        self, *, lend_to: int | Iterable[int] | None = None, borrow_from: int | Iterable[int] | None = None,
        channel: int = 0, link: str = "sdma",
    ) -> "Bracket[None]":  # fmt: skip
        """A `with` block during which `lend_to` may touch this rank's scratch, and this stream that of `borrow_from`.

        The lender posts READY and waits for FIN; the borrower waits for READY and posts FIN. The two take turns, so
        the same notifies serve every step and call. Streams that talk to one peer at once need a channel each.
        """
        suffix = str(whole_number("a channel", channel) or "")
        ready, fin = "ready" + suffix, "fin" + suffix
        guests, hosts = _peers(lend_to), _peers(borrow_from)
        before: list[_Signal] = []
        after: list[_Signal] = []
        for peer in guests:
            before.append((self, Op.POST, peer, link, ready))
        for peer in hosts:
            before.append((self, Op.WAIT, peer, link, ready))
            after.append((self, Op.POST, peer, link, fin))
        for peer in guests:
            after.append((self, Op.WAIT, peer, link, fin))
        return Bracket(before, after, None)

    def fork(self, count: int, names: str | Iterable[str] | None = None) -> "Bracket[Sequence[StreamBuilder]]":
        """A `with` block that starts `count` side streams, gives them as a list, and joins them at its end.

        `names` is one name for each stream, or one for all. Reports show them.
        """
        count = whole_number("the number of streams", count)
        check_limit("streams", count, MAX_TASKS // 4)
        while len(self._children) < self._forked + count:
            self._children.append(self.rank._unused_stream())
        sides = self._children[self._forked : self._forked + count]
        if names is not None:
            for side, name in zip(sides, _name_each(count, names), strict=True):
                side._add_name(name)
        return _Fork(self, sides)

    def _add_name(self, name: str) -> None:
        """A later fork uses the same streams again, so one stream can get several names."""
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"a stream's name is text, as in name='to_left', not {name!r}")
        name = " ".join(name.split())
        if name not in self._names and len(self._names) <= _MOST_NAMES:
            self._names.append(name)
            more = ", ..." if len(self._names) > _MOST_NAMES else ""
            self._stream.name = ", ".join(self._names[:_MOST_NAMES]) + more

    def _add(self, *fields: Any) -> None:
        pool = self._pool
        stack = pool.stacks.number(sys._getframe(2))
        try:
            task = pool.known[stack, fields]
        except (KeyError, TypeError):  # or a list among the arguments, which `make` names
            task = pool.make(*fields)
            task.source = pool.stacks.known[stack]
            pool.known[stack, fields] = task
        pool.count += 1
        if pool.count > MAX_TASKS:
            raise InputError(f"tasks: the trace passes the limit of {MAX_TASKS:,}")
        self._stream.tasks.append(task)


_Signal = tuple[StreamBuilder, Op, int | None, str, str]


class Bracket(Generic[Held]):
    """Posts and waits around a `with` block. They all get the line of the `with`."""

    def __init__(self, before: list[_Signal], after: list[_Signal], held: Held) -> None:
        self._before, self._after, self._held = before, after, held

    def __enter__(self) -> Held:
        for stream, op, peer, link, notify in self._before:
            stream._add(op, peer, link, notify)
        return self._held

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            for stream, op, peer, link, notify in self._after:
                stream._add(op, peer, link, notify)


class _Fork(Bracket[Sequence[StreamBuilder]]):
    def __init__(self, parent: StreamBuilder, sides: Sequence[StreamBuilder]) -> None:
        before: list[_Signal] = []
        after: list[_Signal] = []
        for side in sides:
            start, done = f"start{side.id}", f"done{side.id}"
            before += (parent, Op.POST, None, "sdma", start), (side, Op.WAIT, None, "sdma", start)
            after += (side, Op.POST, None, "sdma", done), (parent, Op.WAIT, None, "sdma", done)
        super().__init__(before, after, sides)
        self._parent = parent

    def __enter__(self) -> Sequence[StreamBuilder]:
        self._parent._forked += len(self._held)
        return list(super().__enter__())

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._parent._forked -= len(self._held)
        super().__exit__(error_type)


def _link(name: str) -> str:
    return name if name == "sdma" else parse_choice("link", name, ("sdma", "rdma"))


def _name_each(count: int, names: str | Iterable[str]) -> list[str]:
    listed = [names] * count if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if len(listed) != count:
        raise ValueError(f"fork({count}) needs {plural(count, 'name')}, one for each stream, but got {len(listed)}")
    return listed


def _peers(peers: int | Iterable[int] | None) -> Sequence[int]:
    if peers is None:
        return ()
    return list(peers) if type(peers) is not int and isinstance(peers, Iterable) else (peers,)
