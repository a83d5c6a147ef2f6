"""Exact answers to "is this task before that one?", for very many questions at once.

A clock over all streams is too big (a 256-rank mesh has 65,536), and most questions are settled a few edges away. So
each is first tried by a short search. The rest are answered together, by flowing one bit for each along all edges.
"""

from collections import deque
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from hcclcheck.analysis.schedule import NONE, Schedule

_WALK = range(4)
_SEARCH_STEPS = range(24)
# How many later questions skip the search for each one that it fails, once failures have used up its credit.
_FAILED_SEARCH_COST = 20
_FLOW_BITS_IN_ALL_LANES = 1 << 29


class Order:
    """Only tasks that ran may be asked about."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self._lane = schedule.graph.lane
        self._heard = schedule.heard
        self._search_credit = 1000

    def surely_before(self, first: int, second: int) -> bool:
        """True if a short search finds the way. False says nothing: put the question to `unordered`."""
        lane, heard = self._lane, self._heard
        goal = lane[first]
        if lane[second] == goal:
            return first < second
        task = second
        for _ in _WALK:
            task = heard[task]
            if task < 0:
                break
            if lane[task] == goal and task >= first:
                return True
        told, goal, task = self._told, lane[second], first
        for _ in _WALK:
            task = told[task]
            if task < 0:
                break
            if lane[task] == goal and task <= second:
                return True
        if self._search_credit <= 0:
            # Where most searches fail, leave them to the flow, and try again only now and then.
            self._search_credit += 1
            return False
        found = self._search(first, second)
        self._search_credit += _FAILED_SEARCH_COST if found else -_FAILED_SEARCH_COST
        return found

    def before(self, first: int, second: int) -> bool:
        return self.surely_before(first, second) or not any(True for _ in self.unordered([((first,), second)]))

    def unordered(self, claims: Sequence[tuple[Sequence[int], int]]) -> Iterator[tuple[int, int]]:
        """Each claim is (tasks, a task that they are all before). Yields (claim's index, task) wherever that is false.

        Claims that share one sequence object share its bits.
        """
        if not claims:
            return
        position = self.schedule.position
        groups: dict[int, list[int]] = {}
        for index, (firsts, _) in enumerate(claims):
            groups.setdefault(firsts[0] if len(firsts) == 1 else -id(firsts), []).append(index)
        width = max(1024, min(8192, _FLOW_BITS_IN_ALL_LANES // len(self.schedule.cursors)))
        batch: list[tuple[Sequence[int], list[int]]] = []
        used = 0
        for indices in sorted(groups.values(), key=lambda indices: position[claims[indices[0]][0][0]]):
            firsts = claims[indices[0]][0]
            for start in range(0, len(firsts), width):
                batch.append((firsts[start : start + width], indices))
                used += len(batch[-1][0])
                if used >= width:
                    yield from self._settle(batch, claims)
                    batch, used = [], 0
        if batch:
            yield from self._settle(batch, claims)

    def flow(
        self, tasks: Sequence[int], seeds: Mapping[int, int], probes: Container[int], forward: bool = True
    ) -> Iterator[tuple[int, int]]:
        """For each probed task, the bits of all seeds before it. With `tasks` in reverse order, of those after it."""
        graph, signals, partner = self.schedule.graph, self.schedule.signal, self.schedule.partner
        edges = graph.edges_from if forward else graph.edges_into
        lane_of, direction = graph.lane, 1 if forward else -1
        state = [0] * len(graph.lane_starts)
        inbox: dict[int, int] = {}
        for task in tasks:
            lane = lane_of[task]
            bits = state[lane]
            if task in inbox:
                bits = state[lane] = bits | inbox.pop(task)
            if task in probes:
                yield task, bits
            if task in seeds:
                bits = state[lane] = bits | seeds[task]
            if bits:
                if signals[task] * direction > 0:
                    other = partner[task]
                    inbox[other] = inbox[other] | bits if edges and other in inbox else bits
                if edges:
                    for other in edges.get(task, ()):
                        inbox[other] = inbox.get(other, 0) | bits

    def _settle(
        self, batch: list[tuple[Sequence[int], list[int]]], claims: Sequence[tuple[Sequence[int], int]]
    ) -> Iterator[tuple[int, int]]:
        seeds: dict[int, int] = {}
        probes: dict[int, list[tuple[int, int, Sequence[int]]]] = {}
        bit = 0
        for firsts, indices in batch:
            for index in indices:
                probes.setdefault(claims[index][1], []).append((index, bit, firsts))
            for first in firsts:
                seeds[first] = seeds.get(first, 0) | 1 << bit
                bit += 1
        place = self.schedule.position.__getitem__
        start, end = min(map(place, seeds)), max(map(place, probes))
        early = [(task, 0) for task in probes if place(task) < start]
        for reached in (early, self.flow(self.schedule.order[start : end + 1], seeds, probes)):
            for task, bits in reached:
                for index, bit, firsts in probes[task]:
                    absent = ~(bits >> bit) & ((1 << len(firsts)) - 1)
                    while absent:
                        top = absent.bit_length() - 1
                        absent ^= 1 << top
                        yield index, firsts[top]

    def _search(self, first: int, second: int) -> bool:
        """From both ends, a few edges at a time, until the two sides meet in a lane."""
        schedule, lane = self.schedule, self._lane
        position, entries, exits = schedule.position, self._entries, self._exits
        earliest, latest = position[first], position[second]
        ahead, behind = {lane[first]: first}, {lane[second]: second}
        forward, backward = deque([first]), deque([second])
        for _ in _SEARCH_STEPS:
            task = entries[backward.popleft()]
            if task >= 0 and position[task] > earliest:
                for cause in schedule.causes(task)[:4]:
                    if position[cause] >= earliest and cause > behind.get(lane[cause], NONE):
                        if ahead.get(lane[cause], cause + 1) <= cause:
                            return True
                        behind[lane[cause]] = cause
                        backward.append(cause)
                if lane[task - 1] == lane[task] and task:
                    backward.append(task - 1)
            task = exits[forward.popleft()]
            if task >= 0 and position[task] < latest:
                for effect in schedule.effects(task)[:4]:
                    if position[effect] <= latest and effect < ahead.get(lane[effect], effect + 1):
                        if behind.get(lane[effect], NONE) >= effect:
                            return True
                        ahead[lane[effect]] = effect
                        forward.append(effect)
                if task + 1 < len(lane) and lane[task + 1] == lane[task]:
                    forward.append(task + 1)
            if not forward or not backward:
                return False
        return False

    @cached_property
    def _entries(self) -> list[int]:
        """For each task, the latest one up to it in its lane that has an edge coming in."""
        graph, signals = self.schedule.graph, self.schedule.signal
        edges, found = graph.edges_into, [NONE] * len(signals)
        for start, end in zip(graph.lane_starts, graph.lane_ends, strict=True):
            entry = NONE
            for task in range(start, end):
                if signals[task] < 0 or (edges and task in edges):
                    entry = task
                found[task] = entry
        return found

    @cached_property
    def _exits(self) -> list[int]:
        """For each task, the earliest one from it on in its lane that has an edge going out."""
        graph, signals = self.schedule.graph, self.schedule.signal
        edges, found = graph.edges_from, [NONE] * len(signals)
        for start, end in zip(graph.lane_starts, graph.lane_ends, strict=True):
            leaving = NONE
            for task in range(end - 1, start - 1, -1):
                if signals[task] > 0 or (edges and task in edges):
                    leaving = task
                found[task] = leaving
        return found

    @cached_property
    def _told(self) -> list[int]:
        """For each task, the far end of the next edge out of its lane."""
        partner, signals, edges = self.schedule.partner, self.schedule.signal, self.schedule.graph.edges_from
        return [NONE if task < 0 else partner[task] if signals[task] > 0 else edges[task][-1] for task in self._exits]
