"""Where an operator's buffers lie, and whether input and output share their bytes.

HCCL-VM calls an address INPUT whenever it lies in the input, so in place no task names those bytes OUTPUT.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from hcclcheck.base.errors import placed
from hcclcheck.model.collectives import Collective
from hcclcheck.model.task import CCL, INPUT, MOVES, OUTPUT, REDUCES, Slice
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import Wording
from hcclcheck.readers.vm.nodes import DECIMAL, PLAIN_BUFFERS, number, rank_number
from hcclcheck.readers.vm.operators import Line

_LAYOUT = re.compile(
    rf"rank ?({DECIMAL}), bufType= *([012]), startAddr= *({DECIMAL}), size= *({DECIMAL}), globalOffset= *({DECIMAL})"
)
_PRIVATE_OUTPUT = "own_output"


@dataclass
class Layout:
    addresses: dict[tuple[int, str], int] = field(default_factory=dict)
    sizes: dict[tuple[int, str], int] = field(default_factory=dict)

    @property
    def buffers(self) -> dict[str, int]:
        """The sizes that are parameters. Those of input and output follow from the count."""
        sizes = [size for (_, buffer), size in self.sizes.items() if buffer == CCL]
        return {CCL: max(sizes)} if sizes else {}

    def shifts(self) -> dict[int, int | None]:
        """For each rank with both buffers: where the output starts from the input, or None if they do not overlap."""
        found: dict[int, int | None] = {}
        for (rank, buffer), start in self.addresses.items():
            if buffer == INPUT and (rank, OUTPUT) in self.addresses:
                shift = self.addresses[rank, OUTPUT] - start
                found[rank] = shift if -self.sizes[rank, OUTPUT] < shift < self.sizes[rank, INPUT] else None
        return found

    @property
    def in_place(self) -> bool | None:
        return any(shift is not None for shift in self.shifts().values()) if self.addresses else None


def read_layout(lines: list[Line]) -> Layout:
    layout = Layout()
    for line, text in lines:
        if found := _LAYOUT.search(text):
            with placed(line=line):
                key = rank_number(found[1]), PLAIN_BUFFERS[int(found[2])]
                start, size, offset = map(number, found.group(3, 4, 5))
            if size:
                layout.addresses.setdefault(key, max(0, start - offset))
                layout.sizes[key] = max(offset + size, layout.sizes.get(key, 0))
    return layout


def settle_placement(trace: Trace, layout: Layout) -> None:
    """Makes the tasks and `in_place` of a trace agree, from the addresses if the log gives them."""
    params = trace.params
    if params.in_place is None:
        _guess_placement(trace)
    elif params.in_place and layout.in_place:
        _fit_addresses(trace, layout)
    params = trace.params
    if params.in_place and params.collective in ("allgather", "gather") and params.count:
        _rename_spanning_slices(trace, params.count * params.element_size)


def _fit_addresses(trace: Trace, layout: Layout) -> None:
    params = trace.params
    collective, odd = Collective(params, trace.ranks), []
    for rank, shift in layout.shifts().items():
        alias = collective.alias(rank) if rank < trace.ranks else None
        due = alias and (alias.offset if alias.buffer == OUTPUT else -alias.offset)
        if shift == due or (shift is not None and not collective.known and params.collective != "custom"):
            continue
        if params.collective == "reduce" and rank != collective.root and shift is None:
            _rename_output(trace, rank)
        else:
            odd.append(rank)
    if odd and not params.incomplete:
        reason = (
            f"input and output overlap, but on {Wording().ranks(odd)} not as in an in-place call; "
            "give all ranks separate buffers, or all the in-place layout"
        )
        trace.params = replace(params, in_place=False, incomplete=reason)


def _rename_output(trace: Trace, owner: int) -> None:
    """In a reduce that only the root calls in place, the others' outputs are scratch."""
    for stream in trace.streams:
        for position, task in enumerate(stream.tasks):
            if task.src.buffer == OUTPUT and task.src_rank(stream.rank) == owner:
                task = replace(task, src=task.src._replace(buffer=_PRIVATE_OUTPUT))
            if task.dst.buffer == OUTPUT and task.dst_rank(stream.rank) == owner:
                task = replace(task, dst=task.dst._replace(buffer=_PRIVATE_OUTPUT))
            stream.tasks[position] = task
    size = (trace.params.count or 0) * trace.params.element_size
    if size:
        trace.params = replace(trace.params, buffers={**trace.params.buffers, _PRIVATE_OUTPUT: size})


def _rename_spanning_slices(trace: Trace, block: int) -> None:
    """A slice of the output that starts in the rank's own block is called INPUT, however far it goes."""
    only = (trace.params.root or 0) if trace.params.collective == "gather" else None

    def renamed(rank: int, piece: Slice) -> Slice:
        spans = piece.buffer == INPUT and piece.offset < block < piece.end and only in (None, rank)
        return Slice(OUTPUT, rank * block + piece.offset, piece.size) if spans else piece

    for stream in trace.streams:
        for position, task in enumerate(stream.tasks):
            src, dst = renamed(task.src_rank(stream.rank), task.src), renamed(task.dst_rank(stream.rank), task.dst)
            if (src, dst) != (task.src, task.dst):
                stream.tasks[position] = replace(task, src=src, dst=dst)


def _accesses(trace: Trace) -> Iterator[tuple[int, Slice, bool]]:
    """(whose memory, which bytes, whether they are written)."""
    for stream in trace.streams:
        for task in stream.tasks:
            if task.op in MOVES:
                yield task.src_rank(stream.rank), task.src, False
                yield task.dst_rank(stream.rank), task.dst, True


def _guess_placement(trace: Trace) -> None:
    params = trace.params
    if params.collective == "broadcast":
        return
    inputs: dict[int, int] = {}
    outputs: dict[int, set[int]] = {}
    input_written = set()
    for rank, piece, written in _accesses(trace):
        if piece.buffer == INPUT:
            inputs[rank] = max(piece.end, inputs.get(rank, 0))
            input_written |= {rank} if written else set()
        elif piece.buffer == OUTPUT:
            outputs.setdefault(rank, set()).add(piece.offset)
    reduces = any(task.op in REDUCES for stream in trace.streams for task in stream.tasks)
    if input_written and not outputs:
        # Unless it is a broadcast, which has one buffer anyway.
        if params.collective or reduces or input_written == inputs.keys():
            trace.params = replace(params, in_place=True)
            trace.inferred = (*trace.inferred, "in_place")
    elif params.count is None and (input_written - outputs.keys() or _own_block_unnamed(inputs, outputs)):
        trace.maybe_incomplete = trace.maybe_incomplete or (
            "a graph does not show whether the call is in place; check the log that names it, "
            "or give --count, with --in-place if it is"
        )


def _own_block_unnamed(inputs: dict[int, int], outputs: dict[int, set[int]]) -> bool:
    """As in an allgather or scatter that is in place, or that forgets each local copy."""
    if not inputs or not outputs:
        return False
    if len(inputs) == 1:
        return not inputs.keys() & outputs.keys()
    block = min(inputs.values())
    return (
        bool(block)
        and max(map(max, outputs.values())) >= block
        and not any(offset // block == rank for rank, offsets in outputs.items() for offset in offsets)
    )
