"""Who last wrote a byte, where it came from and where it went, worked out on demand from the moves."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from hcclcheck.engine.blocks import Blocks
from hcclcheck.engine.content import Source
from hcclcheck.engine.graph import Graph
from hcclcheck.engine.layout import Layout
from hcclcheck.engine.moves import Move
from hcclcheck.engine.schedule import Schedule
from hcclcheck.model.collectives import UNBOUNDED
from hcclcheck.model.task import INPUT

# Scanning a space's writes is quicker than building a tree, until they have been scanned this many times over.
_SCANS_PER_TREE = 200
# The same for a map of the last write to each byte, which is far quicker to build but knows only the end.
_SCANS_PER_MAP = 8
_MOST_ORIGINS = 200_000
# A byte that is copied to very many places of one buffer is not followed to all of them.
_MOST_COPIES = 16


@dataclass(eq=False)
class Origin:
    """A byte at one time. With no `move` it is as the call found it: input, or undefined."""

    space: int
    offset: int
    move: Move | None = None
    step: int = -1  # the move's place in the timeline
    parts: list["Origin"] = field(default_factory=list)  # the move's src; for a reduce, also what dst held
    source: Source | None = None

    def walk(self) -> list["Origin"]:
        """Each node of this tree once, every node after its parts."""
        seen, pending = {self: None}, [self]
        while pending:
            for part in pending.pop().parts:
                if part not in seen:
                    seen[part] = None
                    pending.append(part)
        return sorted(seen, key=lambda node: node.step)

    def path_to(self, wanted: Callable[["Origin"], bool], earliest: bool = True) -> list["Origin"]:
        """A shortest way down to the earliest or the latest such node, both ends included. Empty if there is none."""
        nodes = self.walk()
        goal = next(filter(wanted, nodes if earliest else reversed(nodes)), None)
        parents: dict[Origin, Origin | None] = {self: None}
        queue = [self]
        for node in queue:
            for part in node.parts:
                if part not in parents:
                    parents[part] = node
                    queue.append(part)
        path: list[Origin] = []
        while goal is not None:
            path.append(goal)
            goal = parents[goal]
        return path[::-1]


class Stop(NamedTuple):
    """A place that an input byte reached."""

    space: int
    offset: int
    move: Move | None
    previous: "Stop | None"
    hops: int

    def path(self) -> "Iterator[Stop]":
        """Itself, and the places before it back to the input."""
        stop: Stop | None = self
        while stop:
            yield stop
            stop = stop.previous


class History:
    """A step is a place in `timeline`."""

    def __init__(self, graph: Graph, layout: Layout, schedule: Schedule, timeline: list[Move]) -> None:
        self.timeline = timeline
        self._graph = graph
        self._layout = layout
        self._schedule = schedule
        self._trees: dict[int, Any] = {}
        self._maps: dict[int, Blocks[int | None]] = {}
        self._scanned: dict[int, int] = {}
        self._starts: dict[int, list[int]] = {}

    def step_of(self, task: int) -> int:
        """How many moves ran before this task."""
        position = self._schedule.position
        return bisect_left(self.timeline, position[task], key=lambda move: position[move.task])

    def writes_to(self, space: int, since: int = 0, before: int | None = None) -> list[Move]:
        steps = self._writes.get(space, [])
        end = None if before is None else bisect_left(steps, before)
        return [self.timeline[step] for step in steps[bisect_left(steps, since) : end]]

    def last_write(self, space: int, offset: int, before: int | None = None) -> int | None:
        """The step of the last move that wrote this byte, before step `before` or at all."""
        timeline, steps = self.timeline, self._writes.get(space, [])
        before = len(timeline) if before is None else before
        scanned = self._scanned.get(space, 0)
        if scanned > _SCANS_PER_MAP * len(steps):
            last = self._map(space).get(offset, offset + 1)[0][2] if offset >= 0 else None
            if last is None or last < before:
                return last
        if scanned > _SCANS_PER_TREE * len(steps):
            return max((hit.data for hit in self._tree(space).at(offset) if hit.data < before), default=None)
        end = index = bisect_left(steps, before)
        while index and not (move := timeline[steps[index - 1]]).start <= offset < move.end:
            index -= 1
        self._scanned[space] = scanned + end - index
        return steps[index - 1] if index else None

    def last_writer(self, space: int, offset: int, before: int | None = None) -> Move | None:
        step = self.last_write(space, offset, before)
        return None if step is None else self.timeline[step]

    def next_written(self, space: int, offset: int) -> int:
        """The least offset above this one at which any write starts."""
        if space not in self._starts:
            self._starts[space] = [*sorted(move.start for move in self.writes_to(space)), UNBOUNDED]
        starts = self._starts[space]
        return starts[bisect_right(starts, offset, hi=len(starts) - 1)]

    def origin(self, space: int, offset: int, before: int | None = None) -> Origin:
        """The tree of moves that made a byte, as it is before step `before` or at the end. Branches are shared."""
        known: dict[tuple[int, int, int | None], Origin] = {}
        pending: list[Origin] = []

        def find(space: int, offset: int, before: int | None) -> Origin:
            step = self.last_write(space, offset, before)
            if (space, offset, step) not in known:
                node = known[space, offset, step] = Origin(space, offset)
                if step is not None:
                    node.move, node.step = self.timeline[step], step
                    pending.append(node)
                elif (region := self._layout.input_region(space)) and region.base <= offset < region.end:
                    node.source = Source(self._layout.spaces[space].rank, offset - region.base)
            return known[space, offset, step]

        root = find(space, offset, before)
        while pending and len(known) < _MOST_ORIGINS:
            node = pending.pop()
            move = node.move
            assert move is not None
            if node.offset - move.start < move.src_size:
                node.parts.append(find(move.src, node.offset - move.delta, node.step))
            if move.reduces:
                node.parts.append(find(node.space, node.offset, node.step))
        return root

    def journey(self, call: int, rank: int, offset: int) -> tuple[list[Stop], dict[int, Move]]:
        """Every place that an input byte reaches in its call, also in a reduction.

        And by the index of a place, the move that overwrites the byte there.
        """
        home, base, _ = self._layout.region(call, rank, INPUT)
        stops = [Stop(home, base + offset, None, None, 0)]
        held: dict[int, dict[int, int]] = {home: {base + offset: 0}}
        overwritten: dict[int, Move] = {}
        for move in self.timeline:
            if move.src not in held and move.dst not in held:
                continue
            # A later call may use the same scratch bytes, and is not to blame for that.
            if self._graph.call_of(move.task) > call:
                continue
            carried = [(at, index) for at, index in held.get(move.src, {}).items() if move.reads(move.src, at)]
            if not move.reduces and move.dst in held:
                for at in [at for at in held[move.dst] if move.writes(move.dst, at)]:
                    overwritten[held[move.dst].pop(at)] = move
            for at, index in carried:
                there = held.setdefault(move.dst, {})
                if at + move.delta < move.end and len(there) < _MOST_COPIES:
                    there[at + move.delta] = len(stops)
                    stops.append(Stop(move.dst, at + move.delta, move, stops[index], stops[index].hops + 1))
        return stops, overwritten

    @cached_property
    def _writes(self) -> dict[int, list[int]]:
        steps: dict[int, list[int]] = {}
        for step, move in enumerate(self.timeline):
            steps.setdefault(move.dst, []).append(step)
        return steps

    def _map(self, space: int) -> Blocks[int | None]:
        if space not in self._maps:
            blocks = self._maps[space] = Blocks(None, merge=False)
            for step in self._writes.get(space, []):
                if (move := self.timeline[step]).size:
                    blocks.set(move.start, move.end, step)
        return self._maps[space]

    def _tree(self, space: int) -> Any:
        if space not in self._trees:
            from intervaltree import IntervalTree

            writes = ((self.timeline[step], step) for step in self._writes.get(space, []))
            self._trees[space] = IntervalTree.from_tuples(
                (move.start, move.end, step) for move, step in writes if move.size
            )
        return self._trees[space]
