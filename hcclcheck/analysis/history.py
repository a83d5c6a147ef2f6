"""Where one byte came from and where it went, worked out on demand from the moves."""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.moves import Move

# Scanning a space's writes is quicker than building a tree, until they have been scanned this many times over.
_SCANS_PER_TREE = 200
_MOST_ORIGINS = 200_000


@dataclass(eq=False)
class Origin:
    """A byte at one time. With no `move` it is as the call found it: input, or undefined."""

    space: int
    offset: int
    move: Move | None = None
    step: int = -1  # the move's place in the timeline
    parts: list["Origin"] = field(default_factory=list)  # the move's src; for a reduce, also what dst held
    source: tuple[int, int] | None = None  # (rank, input offset)


class Stop(NamedTuple):
    """A place that an input byte reached."""

    space: int
    offset: int
    move: Move | None
    previous: "Stop | None"
    hops: int


class History:
    """Of the whole timeline, or of a part that holds all moves before each of its own."""

    def __init__(self, execution: Execution, moves: list[Move] | None = None) -> None:
        self._execution = execution
        self._timeline = execution.timeline if moves is None else moves
        self._trees: dict[int, Any] = {}
        self._scanned: dict[int, int] = {}

    @cached_property
    def _writes(self) -> dict[int, list[int]]:
        steps: dict[int, list[int]] = {}
        for step, move in enumerate(self._timeline):
            steps.setdefault(move[4], []).append(step)
        return steps

    def step_of(self, task: int) -> int:
        """How many moves ran before this task."""
        position = self._execution.schedule.position
        return bisect_left(self._timeline, position[task], key=lambda move: position[move[0]])

    def writes_to(self, space: int, since: int = 0, before: int | None = None) -> list[Move]:
        steps = self._writes.get(space, [])
        end = None if before is None else bisect_left(steps, before)
        return [self._timeline[step] for step in steps[bisect_left(steps, since) : end]]

    def last_write(self, space: int, offset: int, before: int) -> int | None:
        """The step of the last move before step `before` that wrote this byte."""
        timeline, steps = self._timeline, self._writes.get(space, [])
        if self._scanned.get(space, 0) > _SCANS_PER_TREE * len(steps):
            return max((hit.data for hit in self._tree(space).at(offset) if hit.data < before), default=None)
        end = index = bisect_left(steps, before)
        while index and not timeline[steps[index - 1]][5] <= offset < timeline[steps[index - 1]][6]:
            index -= 1
        self._scanned[space] = self._scanned.get(space, 0) + end - index
        return steps[index - 1] if index else None

    def origin(self, space: int, offset: int, before: int | None = None) -> Origin:
        """The tree of moves that made a byte, as it is before step `before` or at the end. Branches are shared."""
        known: dict[tuple[int, int, int | None], Origin] = {}
        pending: list[Origin] = []

        def find(space: int, offset: int, before: int) -> Origin:
            step = self.last_write(space, offset, before)
            if (space, offset, step) not in known:
                node = known[space, offset, step] = Origin(space, offset)
                if step is not None:
                    node.move, node.step = self._timeline[step], step
                    pending.append(node)
                elif (region := self._execution.layout.input_region(space)) and region[0] <= offset < region[1]:
                    node.source = (self._execution.layout.spaces[space].rank, offset - region[0])
            return known[space, offset, step]

        root = find(space, offset, len(self._timeline) if before is None else before)
        while pending and len(known) < _MOST_ORIGINS:
            node = pending.pop()
            assert node.move is not None
            _, src, src_start, src_end, _, start, _, reduces = node.move
            if node.offset - start < src_end - src_start:
                node.parts.append(find(src, node.offset - start + src_start, node.step))
            if reduces:
                node.parts.append(find(node.space, node.offset, node.step))
        return root

    def journey(self, call: int, rank: int, offset: int) -> tuple[list[Stop], dict[int, Move]]:
        """Every place that an input byte reaches, also in a reduction, and by index the moves that overwrite one."""
        home, base, _ = self._execution.layout.region(call, rank, "input")
        stops = [Stop(home, base + offset, None, None, 0)]
        held: dict[int, dict[int, int]] = {home: {base + offset: 0}}
        overwritten: dict[int, Move] = {}
        for move in self._timeline:
            _, src, src_start, src_end, dst, start, end, reduces = move
            if src not in held and dst not in held:
                continue
            carried = [(at, index) for at, index in held.get(src, {}).items() if src_start <= at < src_end]
            if not reduces and dst in held:
                for at in [at for at in held[dst] if start <= at < end]:
                    overwritten[held[dst].pop(at)] = move
            for at, index in carried:
                there = held.setdefault(dst, {})
                # A byte that is copied to very many places of one buffer is not followed to all of them.
                if at - src_start + start < end and len(there) < 16:
                    there[at - src_start + start] = len(stops)
                    stops.append(Stop(dst, at - src_start + start, move, stops[index], stops[index].hops + 1))
        return stops, overwritten

    def _tree(self, space: int) -> Any:
        if space not in self._trees:
            from intervaltree import IntervalTree

            ranges = ((self._timeline[step][5], self._timeline[step][6], step) for step in self._writes[space])
            self._trees[space] = IntervalTree.from_tuples(entry for entry in ranges if entry[0] < entry[1])
        return self._trees[space]


def walk(root: Origin) -> list[Origin]:
    """Each node once, every node after its parts."""
    seen, pending = {root: None}, [root]
    while pending:
        for part in pending.pop().parts:
            if part not in seen:
                seen[part] = None
                pending.append(part)
    return sorted(seen, key=lambda node: node.step)


def path_to(root: Origin, goal: Origin) -> list[Origin]:
    """A shortest way from the root down to one of its nodes, both included."""
    parents: dict[Origin, Origin | None] = {root: None}
    queue = [root]
    for node in queue:
        for part in node.parts:
            if part not in parents:
                parents[part] = node
                queue.append(part)
    path: list[Origin] = []
    reached: Origin | None = goal
    while reached is not None:
        path.append(reached)
        reached = parents[reached]
    return path[::-1]
