"""Compares what the replay leaves in the buffers with what the collective requires."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hcclcheck.engine.content import Content, Layer, Source, stacked
from hcclcheck.engine.history import History
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Move
from hcclcheck.engine.replay import Replay
from hcclcheck.model.collectives import WIDE_OUTPUT, Required, ranks_in
from hcclcheck.model.task import INPUT, OUTPUT


class WrongRange(NamedTuple):
    """Part of a required range. `start` and `end` count in the space, where the buffer begins at `base`."""

    call: int
    rank: int
    space: int
    start: int
    end: int
    base: int
    required: Required
    held: Content | None

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def wanted_layers(self) -> list[Layer]:
        return [Layer(offset - self.base - self.required.offset, mask) for mask, offset in self.required.sources]

    @property
    def wanted_sources(self) -> list[Source]:
        """Those of the first byte."""
        return [
            Source(rank, self.start + layer.shift) for layer in self.wanted_layers for rank in ranks_in(layer.ranks)
        ]


def find_wrong_ranges(layout: Layout, replay: Replay, history: Callable[[], History]) -> Iterator[WrongRange]:
    """Unknown bytes are not wrong. Bytes that no task writes are one range, however many ranks' blocks they span."""
    moves_by_call: dict[int, list[Move]] = {}
    for call, collective in enumerate(layout.collectives):
        left = replay
        # A result in scratch is judged as its own call leaves it, since the next call may write there.
        in_scratch = any(output.dst.buffer not in (INPUT, OUTPUT) for output in collective.params.outputs or ())
        if in_scratch and call + 1 < len(layout.collectives):
            for move in () if moves_by_call else history().timeline:
                moves_by_call.setdefault(replay.call_of(move), []).append(move)
            left = replay.afresh().run(moves_by_call.get(call, ()))
        for rank in range(collective.ranks):
            yield from _of_rank(layout, left, history, call, rank)


def _of_rank(
    layout: Layout, replay: Replay, history: Callable[[], History], call: int, rank: int
) -> Iterator[WrongRange]:
    collective, regions = layout.collectives[call], layout.regions[call]
    parts = collective.required(rank)
    while required := next(parts, None):
        space, base, _ = regions.get((rank, required.buffer)) or layout.region(call, rank, required.buffer)
        first = base + required.offset
        for start, end, held in replay.read(space, first, first + required.size, call):
            if held and not held.mixture and ((held.ranks, held.shift + first),) == required.sources:
                continue
            wrong = WrongRange(call, rank, space, start, end, base, required, held)
            if held and (held.is_unknown or (held.is_whole and held.layers == stacked(wrong.wanted_layers))):
                continue
            yield wrong
            if held is None and collective.name in WIDE_OUTPUT and history().last_write(space, start) is None:
                hole_end = history().next_written(space, start)
                if hole_end > first + required.size:
                    parts = collective.required(rank, first_peer=(hole_end - base) // required.size)
