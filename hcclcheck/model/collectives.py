"""Each collective as a value: the sizes of its buffers and its required result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from hcclcheck.base.errors import KeyMistake
from hcclcheck.base.limits import MAX_RANKS_WITH_PAIR_BLOCKS, check_limit
from hcclcheck.model.params import Matrix, Params
from hcclcheck.model.task import INPUT, OUTPUT

UNBOUNDED = 2**63

ROOTED = frozenset({"gather", "reduce", "scatter", "broadcast"})
REDUCING = frozenset({"allreduce", "reduce", "reducescatter", "reducescatterv"})
WITH_COUNTS = frozenset({"allgatherv", "reducescatterv"})
WITH_SEND_COUNTS = frozenset({"alltoallv", "alltoallvc"})
# Those whose input, or output, has one block for each rank.
WIDE_INPUT = frozenset({"reducescatter", "scatter", "alltoall", "batchsendrecv"})
WIDE_OUTPUT = frozenset({"allgather", "gather", "alltoall", "batchsendrecv"})
# Those whose result has a block for each pair of ranks.
WITH_PAIR_BLOCKS = frozenset({"allgather", "allgatherv", "alltoall", "batchsendrecv"}) | WITH_SEND_COUNTS


@dataclass(slots=True, unsafe_hash=True)
class Required:
    """Bytes that must hold the given inputs at the end.

    Each source is (bit mask of ranks, input offset). `reduced` says that the sources are to be combined.
    Never change one. It is not frozen only because that is slower to build, and each pair of ranks may need one.
    """

    buffer: str
    offset: int
    size: int
    sources: tuple[tuple[int, int], ...]
    reduced: bool


class Alias(NamedTuple):
    """In place: the buffer that lies inside the other, and its offset there."""

    buffer: str
    offset: int


def size_parameter(collective: str) -> str:
    """The parameter without which the collective's result is not known."""
    if collective in WITH_COUNTS:
        return "counts"
    if collective in WITH_SEND_COUNTS:
        return "send_counts"
    return "outputs" if collective == "custom" else "count"


def ranks_in(mask: int) -> list[int]:
    if mask & (mask - 1) == 0:
        return [mask.bit_length() - 1] if mask else []
    return [rank for rank, bit in enumerate(reversed(bin(mask))) if bit == "1"]


def packed(counts: Sequence[int]) -> tuple[int, ...]:
    return tuple(accumulate(counts[:-1], initial=0))


class Collective:
    """What one call takes and must give, in bytes. Raises InputError if the parameters contradict each other."""

    def __init__(self, params: Params, ranks: int) -> None:
        self.params = params
        self.ranks = ranks
        self.name = params.collective or ""
        self.root = params.root or 0
        self._unit = params.element_size
        self._block = (params.count or 0) * self._unit
        self._counts = params.counts or ()
        self._sent = params.send_counts or ()
        self.known = (
            bool(self.name)
            and getattr(params, size_parameter(self.name)) is not None
            and (self.name != "sendrecv" or params.pairs is not None)
        )
        self._validate()

    def size(self, rank: int, buffer: str) -> int:
        if buffer not in (INPUT, OUTPUT) or not self.known or self.name == "custom":
            return self.params.buffers.get(buffer, UNBOUNDED)
        if self.name in WITH_COUNTS or self.name in WITH_SEND_COUNTS:
            return max((offset + size for offset, size in self._parts(rank, buffer) if size), default=0)
        wide = self.name in (WIDE_INPUT if buffer == INPUT else WIDE_OUTPUT)
        return self._block * (self.ranks if wide else 1)

    def need_room(self) -> None:
        """Raises InputError if `buffers` states an input or output that is too small for the call."""
        for buffer in (INPUT, OUTPUT):
            if (stated := self.params.buffers.get(buffer)) is not None:
                needed = max(self.size(rank, buffer) for rank in range(self.ranks))
                if stated < needed:
                    raise KeyMistake(
                        f"buffers: {buffer} has {stated} bytes, but this {self.name} needs {needed}", "buffers"
                    )

    def input_is_defined(self, rank: int) -> bool:
        return not self.known or self.name not in ("scatter", "broadcast") or rank == self.root

    @property
    def alias_is_guessed(self) -> bool:
        """In place, with no parameters that tell where the smaller buffer lies in the larger."""
        has_offset = self.name in WITH_COUNTS or (self.name in WIDE_INPUT) != (self.name in WIDE_OUTPUT)
        return bool(self.params.in_place) and not self.known and (has_offset or not self.name)

    def alias(self, rank: int) -> Alias | None:
        """None unless the call is in place on this rank."""
        if not self.params.in_place or (self.name in ("scatter", "gather") and rank != self.root):
            return None
        if self.name in WITH_COUNTS and self.known:
            return Alias((INPUT if self.name == "allgatherv" else OUTPUT), self._displs[rank] * self._unit)
        if self.name in ("allgather", "gather"):
            return Alias(INPUT, rank * self._block)
        if self.name in ("reducescatter", "scatter"):
            return Alias(OUTPUT, rank * self._block)
        if self.name == "custom":
            given, wanted = self.size(rank, INPUT), self.size(rank, OUTPUT)
            if given * self.ranks == wanted:
                return Alias(INPUT, rank * given)
            if wanted * self.ranks == given:
                return Alias(OUTPUT, rank * wanted)
        return Alias(OUTPUT, 0)

    def gaps(self, rank: int) -> list[tuple[int, int]]:
        """The (start, end) ranges that displacements leave in the output. They belong to the caller."""
        if not self.known or (self.name != "allgatherv" and self.name not in WITH_SEND_COUNTS):
            return []
        found, reached = [], 0
        for offset, size in sorted(part for part in self._parts(rank, OUTPUT) if part[1]):
            if offset > reached:
                found.append((reached, offset))
            reached = offset + size
        return found

    def required(self, rank: int, first_peer: int = 0) -> Iterator[Required]:
        """Where the output has an equal block from each rank, those before `first_peer` are left out."""
        return filter(attrgetter("size"), self._required(rank, first_peer) if self.known else ())

    def _required(self, rank: int, first_peer: int) -> Iterator[Required]:
        name, block, everyone = self.name, self._block, (1 << self.ranks) - 1
        if name in ("gather", "reduce") and rank != self.root:
            return
        if name in WIDE_OUTPUT:
            offset = rank * block if name in WIDE_INPUT else 0
            for peer in range(first_peer, self.ranks if block else 0):
                yield Required(OUTPUT, peer * block, block, ((1 << peer, offset),), False)
        elif name in ("allreduce", "reduce", "reducescatter"):
            yield Required(OUTPUT, 0, block, ((everyone, rank * block if name in WIDE_INPUT else 0),), True)
        elif name == "scatter":
            yield Required(OUTPUT, 0, block, ((1 << self.root, rank * block),), False)
        elif name == "broadcast":
            yield Required(INPUT, 0, block, ((1 << self.root, 0),), False)
        elif name == "sendrecv":
            if rank in self._senders:
                yield Required(OUTPUT, 0, block, ((1 << self._senders[rank], 0),), False)
        elif name == "reducescatterv":
            unit = self._unit
            yield Required(OUTPUT, 0, self._counts[rank] * unit, ((everyone, self._displs[rank] * unit),), True)
        elif name == "custom":
            yield from self._custom.get(rank, ())
        else:
            for peer, (offset, size) in enumerate(self._parts(rank, OUTPUT)):
                source = 0 if name == "allgatherv" else self._send_displs[peer][rank] * self._unit
                yield Required(OUTPUT, offset, size, ((1 << peer, source),), False)

    def _parts(self, rank: int, buffer: str) -> list[tuple[int, int]]:
        """The (offset, size) of each peer's part of a buffer of a v form."""
        counts: Sequence[int]
        displs: Sequence[int]
        if self.name in WITH_COUNTS:
            shared = buffer == (OUTPUT if self.name == "allgatherv" else INPUT)
            counts, displs = (self._counts, self._displs) if shared else ([self._counts[rank]], [0])
        elif buffer == INPUT:
            counts, displs = self._sent[rank], self._send_displs[rank]
        else:
            counts = [row[rank] for row in self._sent]
            displs = self.params.recv_displs[rank] if self.params.recv_displs else packed(counts)
        return [(displ * self._unit, count * self._unit) for displ, count in zip(displs, counts, strict=True)]

    @cached_property
    def _displs(self) -> tuple[int, ...]:
        return self.params.displs or packed(self._counts)

    @cached_property
    def _send_displs(self) -> Matrix:
        return self.params.send_displs or tuple(map(packed, self._sent))

    @cached_property
    def _senders(self) -> dict[int, int]:
        return {receiver: sender for sender, receiver in self.params.pairs or ()}

    @cached_property
    def _custom(self) -> dict[int, list[Required]]:
        by_rank: dict[int, list[Required]] = {}
        for output in self.params.outputs or ():
            sources = tuple((1 << rank, offset) for rank, offset in output.sources)
            by_rank.setdefault(output.rank, []).append(Required(*output.dst, sources, len(sources) > 1))
        return by_rank

    def _validate(self) -> None:
        params, ranks = self.params, self.ranks
        if params.topology and params.topology.ranks != ranks:
            raise KeyMistake(
                f"ranks is {ranks}, but the topology {params.topology} has {params.topology.ranks}", "ranks"
            )
        if self.name in WITH_PAIR_BLOCKS:
            check_limit(f"ranks of {self.name}", ranks, MAX_RANKS_WITH_PAIR_BLOCKS)
        if self.name in ROOTED:
            self._need_rank("root", self.root)
        if self.name in WITH_COUNTS:
            for key, row in (("counts", params.counts), ("displs", params.displs)):
                if row is not None and len(row) != ranks:
                    raise KeyMistake(f"{key} has {len(row)} entries for {ranks} ranks", key)
        if self.name in WITH_SEND_COUNTS:
            for key in ("send_counts", "send_displs", "recv_displs"):
                rows = getattr(params, key)
                if rows is not None and (len(rows) != ranks or any(len(row) != ranks for row in rows)):
                    raise KeyMistake(f"{key} must have {ranks} rows of {ranks} entries, one for each rank", key)
        if self.name == "sendrecv":
            for sender, receiver in params.pairs or ():
                self._need_rank("pairs", max(sender, receiver))
                if self._senders[receiver] != sender:
                    raise KeyMistake(f"pairs: rank {receiver} has two senders, and one output", "pairs")
        if self.name == "custom":
            self._validate_outputs()
        if self.known and self.name == "allgatherv" and params.displs:
            self._need_disjoint("displs", 0)
        if self.known and self.name in WITH_SEND_COUNTS and params.recv_displs:
            for rank in range(ranks):
                self._need_disjoint("recv_displs", rank)

    def _validate_outputs(self) -> None:
        for output in self.params.outputs or ():
            self._need_rank("outputs", output.rank)
            if not output.sources:
                raise KeyMistake("outputs: an entry has no sources", "outputs")
            if output.dst.end > self.size(output.rank, output.dst.buffer):
                raise KeyMistake(f"outputs: {list(output.dst)} passes the end of its buffer", "outputs")
            for rank, offset in output.sources:
                self._need_rank("outputs", rank)
                if offset + output.dst.size > self.size(rank, INPUT):
                    raise KeyMistake(f"outputs: the source [{rank}, {offset}] passes the end of the input", "outputs")

    def _need_rank(self, key: str, rank: int) -> None:
        if rank >= self.ranks:
            raise KeyMistake(f"{key}: there is no rank {rank} among {self.ranks} ranks", key)

    def _need_disjoint(self, key: str, rank: int) -> None:
        reached = 0
        for offset, size in sorted(part for part in self._parts(rank, OUTPUT) if part[1]):
            if offset < reached:
                raise KeyMistake(
                    f"{key}: two ranks' parts overlap in the output, at element {offset // self._unit}", key
                )
            reached = offset + size
