"""The builder. An algorithm is a function that takes a `Rank` and adds that rank's tasks; it runs once for each."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.base.limits import MAX_TASKS, check_limit
from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.generate.regions import Piece, Region, whole_number
from hcclcheck.generate.streams import StreamBuilder, TaskPool
from hcclcheck.model.collectives import WIDE_INPUT, WIDE_OUTPUT, WITH_SEND_COUNTS, Collective, packed
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL, INPUT, OUTPUT, Stream
from hcclcheck.model.topology import Topology


class _Call:
    """What all ranks of one call share."""

    def __init__(self, params: Params) -> None:
        self.params = params
        self.topology = params.topology or Topology.parse(params.ranks)
        self.collective = Collective(params, self.topology.ranks)
        self.pool = TaskPool()
        self.server_of = [server for server in self.topology.servers for _ in server]
        self.pod_of = [pod for pod in self.topology.pods for _ in pod]

    @cached_property
    def largest_block(self) -> int:
        params = self.params
        counts = map(max, params.send_counts) if params.send_counts else params.counts or [params.count or 0]
        return max(counts) * params.element_size


class Rank:
    """One rank's view of the call: who it is, its buffers and its streams. Offsets and sizes are in bytes."""

    def __init__(self, call: _Call, id: int) -> None:
        self._call = call
        self._streams: dict[int, StreamBuilder] = {}
        self._next_stream = 1
        self.id = id
        self.params = call.params
        self.topology = call.topology
        self.ranks = call.topology.ranks
        self.server = call.server_of[id]
        self.pod = call.pod_of[id]
        self.root = call.params.root or 0
        self.element_size = call.params.element_size
        self.input = self.buffer(INPUT)
        self.output = self.buffer(OUTPUT)
        self.ccl = self.buffer(CCL)
        self.main = self.stream(0)

    def buffer(self, name: str) -> Region:
        """A whole buffer. Any name but `input` and `output` is scratch."""
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"a buffer has a name, as in 'ccl', not {name!r}")
        name = name.strip().lower()
        return Region(name, 0, self._call.collective.size(self.id, name), self.element_size)

    def stream(self, id: int, name: str | None = None) -> StreamBuilder:
        """The stream with this number, to start and join by hand. `fork` does both for you.

        Reports show `name` beside the number.
        """
        id = whole_number("a stream's number", id)
        if id not in self._streams:
            self._streams[id] = StreamBuilder(self, id, self._call.pool)
        if name is not None:
            self._streams[id]._add_name(name)
        return self._streams[id]

    @cached_property
    def input_blocks(self) -> Sequence[Region]:
        """The block of the input that is meant for each rank, displacements applied."""
        params = self.params
        if params.collective in WITH_SEND_COUNTS and params.send_counts:
            displs = params.send_displs[self.id] if params.send_displs else None
            return self._blocks(self.input, params.send_counts[self.id], displs)
        if params.collective == "reducescatterv" and params.counts:
            return self._blocks(self.input, params.counts, params.displs)
        if params.collective not in WIDE_INPUT:
            raise ValueError(f"the input of {params.collective} has no block for each rank; use rank.input.split(n)")
        return self.input.split(self.ranks)

    @cached_property
    def output_blocks(self) -> Sequence[Region]:
        """The block of the output that comes from each rank, displacements applied."""
        params = self.params
        if params.collective in WITH_SEND_COUNTS and params.send_counts:
            displs = params.recv_displs[self.id] if params.recv_displs else None
            return self._blocks(self.output, [row[self.id] for row in params.send_counts], displs)
        if params.collective == "allgatherv" and params.counts:
            return self._blocks(self.output, params.counts, params.displs)
        if params.collective not in WIDE_OUTPUT:
            raise ValueError(f"the output of {params.collective} has no block for each rank; use rank.output.split(n)")
        return self.output.split(self.ranks)

    @property
    def largest_block(self) -> int:
        """The size of the largest block on any rank, so that all ranks can agree on their rounds."""
        return self._call.largest_block

    def rounds(self, size: int, slots: int = 1, through: Region | None = None) -> Iterator[Piece]:
        """Cuts `size` bytes into pieces of whole elements, such that `slots` pieces fit in the CCL buffer or `through`.

        Every piece but the last is as large as fits. No bytes means no rounds.
        """
        size, slots = whole_number("a size", size), whole_number("the number of slots", slots, least=1)
        room, unit = (through or self.ccl).size, self.element_size
        step = room // unit // slots * unit
        if size and not step:
            raise Unsupported(
                f"the CCL buffer is too small: {plural(slots, 'slot')} of one {self.params.dtype} element "
                f"cannot fit in {'' if through is None else 'the spare '}{byte_size(room)}"
            )
        count = -(-size // (step or 1))
        check_limit("rounds through the CCL buffer", count, MAX_TASKS)
        pool, tasks_before = self._call.pool, self._call.pool.count
        for done in range(count):
            if done == _SAMPLED_ROUNDS:
                _refuse_if_heading_for((pool.count - tasks_before) * count // done)
            yield Piece(done * step, min(step, size - done * step))

    def _blocks(self, buffer: Region, counts: Sequence[int], displs: Sequence[int] | None) -> list[Region]:
        unit = self.element_size
        return [buffer.at(at * unit, count * unit) for at, count in zip(displs or packed(counts), counts, strict=True)]

    def _unused_stream(self) -> StreamBuilder:
        while self._next_stream in self._streams:
            self._next_stream += 1
        return self.stream(self._next_stream)


Algorithm = Callable[[Rank], object]

_SAMPLED_ROUNDS = 100


def build_streams(params: Params, algorithm: Algorithm) -> list[Stream]:
    """Runs the algorithm on every rank. `params` is complete."""
    call = _Call(params)
    ranks = call.topology.ranks
    built: dict[int, list[Stream]] = {}

    def tasks_of(id: int) -> int:
        if id not in built:
            rank = Rank(call, id)
            algorithm(rank)
            streams = (stream._stream for _, stream in sorted(rank._streams.items()))
            built[id] = [stream for stream in streams if stream.tasks or stream.id == 0]
        return sum(len(stream.tasks) for stream in built[id])

    # A root may be far busier than the rest, so one rank alone is no reason to refuse.
    if tasks_of(0) * ranks > MAX_TASKS:
        _refuse_if_heading_for(min(map(tasks_of, (0, ranks // 2, ranks - 1))) * ranks)
    for id in range(ranks):
        tasks_of(id)
    return [stream for id in range(ranks) for stream in built[id]]


def _refuse_if_heading_for(tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise InputError(
            f"tasks: the trace would have about {tasks:,} or more, past the limit of {MAX_TASKS:,}; "
            "use fewer ranks, a smaller count or a larger CCL buffer"
        )
