"""Exact answers to "is this task before that one?", for very many questions at once.

A clock over all streams is too big (a 256-rank mesh has 65,536), and most questions are settled a few edges away. So
each is first tried by a short walk, and by a search where that pays. The rest are answered together, by flowing one bit
for each along all edges.
"""

from collections import deque
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from hcclcheck.engine.edges import NONE
from hcclcheck.engine.graph import Graph
from hcclcheck.engine.schedule import Schedule

_WALK = range(4)
_SEARCH_STEPS = range(24)
_SEARCH_BRANCHES = 3
# How many later questions skip the search for each one that it fails, once failures have used up its credit.
_FAILED_SEARCH_COST = 20
# One search takes about as long as a flow through so many tasks.
_TASKS_PER_SEARCH = 30
_FLOW_BITS_IN_ALL_LANES = 1 << 29
_LEAST_BATCH, _LARGEST_BATCH = 1024, 8192

# (a task, a task that it should be before)
Question = tuple[int, int]


class Order:
    """Only tasks that ran may be asked about."""

    def __init__(self, graph: Graph, schedule: Schedule) -> None:
        self.lane = graph.lane
        self._graph = graph
        self._schedule = schedule
        self._edges = schedule.edges
        self._latest_source = schedule.edges.latest_source
        self._search_credit = 1000
        # How many bits flow at once.
        self.batch = max(_LEAST_BATCH, min(_LARGEST_BATCH, _FLOW_BITS_IN_ALL_LANES // (len(graph.lane_starts) + 1)))

    def plainly_before(self, first: int, second: int) -> bool:
        """True if a walk of a few edges finds the way. False says nothing: put the question to `unordered`."""
        lane, latest_source = self.lane, self._latest_source
        goal = lane[first]
        if lane[second] == goal:
            return first < second
        task = second
        for _ in _WALK:
            task = latest_source[task]
            if task < 0:
                break
            if lane[task] == goal and task >= first:
                return True
        next_target, goal, task = self._next_target, lane[second], first
        for _ in _WALK:
            task = next_target[task]
            if task < 0:
                break
            if lane[task] == goal and task <= second:
                return True
        return False

    def surely_before(self, first: int, second: int) -> bool:
        """As `plainly_before`, but a short search follows the walk."""
        return self.plainly_before(first, second) or self._found_before(first, second)

    def _found_before(self, first: int, second: int) -> bool:
        """The search alone, for a question that the walk has left open."""
        if self.lane[first] == self.lane[second]:
            return False
        if self._search_credit <= 0:
            # Where most searches fail, leave them to the flow, and try again only now and then.
            self._search_credit += 1
            return False
        is_before = self._search(first, second)
        self._search_credit += _FAILED_SEARCH_COST if is_before else -_FAILED_SEARCH_COST
        return is_before

    def unordered(self, questions: Iterable[Question]) -> set[Question]:
        """The questions whose answer is no."""
        left = list(questions)
        flows = -(-len({first for first, _ in left}) // self.batch)
        if len(left) * _TASKS_PER_SEARCH < flows * len(self.lane):
            left = [question for question in left if not self.surely_before(*question)]
        seconds: dict[int, list[int]] = {}
        for first, second in left:
            seconds.setdefault(first, []).append(second)
        failed: set[Question] = set()
        firsts = iter(sorted(seconds, key=self._schedule.position.__getitem__) if seconds else ())
        while batch := list(islice(firsts, self.batch)):
            asked: dict[int, list[int]] = {}
            for bit, first in enumerate(batch):
                for second in seconds[first]:
                    asked.setdefault(second, []).append(bit)
            seeds = {first: 1 << bit for bit, first in enumerate(batch)}
            for second, bits in self.seeds_before(seeds, asked):
                failed.update((batch[bit], second) for bit in asked[second] if not bits >> bit & 1)
        return failed

    def seeds_before(self, seeds: Mapping[int, int], probes: Mapping[int, object]) -> Iterator[tuple[int, int]]:
        """For each probed task that ran, the bits of all seeds before it."""
        place = self._schedule.position.__getitem__
        start, end = min(map(place, seeds), default=len(self.lane)), max(map(place, probes), default=0)
        yield from ((task, 0) for task in probes if place(task) < start)
        yield from self._flow(self._schedule.order[start : end + 1], seeds, probes, forward=True)

    def seeds_after(self, seeds: Mapping[int, int], probes: Collection[int]) -> Iterator[tuple[int, int]]:
        """For each probed task that ran, the bits of all seeds after it."""
        start = min(map(self._schedule.position.__getitem__, probes), default=len(self.lane))
        return self._flow(self._schedule.order[start:][::-1], seeds, probes, forward=False)

    def _flow(
        self, tasks: Sequence[int], seeds: Mapping[int, int], probes: Container[int], forward: bool
    ) -> Iterator[tuple[int, int]]:
        edges, lane_of = self._edges, self.lane
        far_end, more = (edges.target, edges.more_targets) if forward else (edges.source, edges.more_sources)
        state = [0] * len(self._graph.lane_starts)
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
            if bits and (other := far_end[task]) >= 0:
                inbox[other] = inbox[other] | bits if other in inbox else bits
                if task in more:
                    for other in more[task]:
                        inbox[other] = inbox[other] | bits if other in inbox else bits

    def _search(self, first: int, second: int) -> bool:
        """From both ends, a few edges at a time, until the two sides meet in a lane."""
        edges, lane = self._edges, self.lane
        position, entries, exits = self._schedule.position, self._entries, self._exits
        earliest, latest = position[first], position[second]
        ahead, behind = {lane[first]: first}, {lane[second]: second}
        forward, backward = deque([first]), deque([second])
        for _ in _SEARCH_STEPS:
            task = entries[backward.popleft()]
            if task >= 0 and position[task] > earliest:
                for source in (edges.source[task], *edges.more_sources.get(task, [])[:_SEARCH_BRANCHES]):
                    if position[source] >= earliest and source > behind.get(lane[source], NONE):
                        if ahead.get(lane[source], source + 1) <= source:
                            return True
                        behind[lane[source]] = source
                        backward.append(source)
                if task and lane[task - 1] == lane[task]:
                    backward.append(task - 1)
            task = exits[forward.popleft()]
            if task >= 0 and position[task] < latest:
                for target in (edges.target[task], *edges.more_targets.get(task, [])[:_SEARCH_BRANCHES]):
                    if position[target] <= latest and target < ahead.get(lane[target], target + 1):
                        if behind.get(lane[target], NONE) >= target:
                            return True
                        ahead[lane[target]] = target
                        forward.append(target)
                if task + 1 < len(lane) and lane[task + 1] == lane[task]:
                    forward.append(task + 1)
            if not forward or not backward:
                return False
        return False

    @cached_property
    def _entries(self) -> list[int]:
        """For each task, the latest one up to it in its lane that has an edge coming in."""
        return _last_with_edge(self._edges.source, map(range, self._graph.lane_starts, self._graph.lane_ends))

    @cached_property
    def _exits(self) -> list[int]:
        """For each task, the earliest one from it on in its lane that has an edge going out."""
        lanes = map(range, self._graph.lane_starts, self._graph.lane_ends)
        return _last_with_edge(self._edges.target, map(reversed, lanes))

    @cached_property
    def _next_target(self) -> list[int]:
        """For each task, the far end of the next edge out of its lane."""
        target = self._edges.target
        return [NONE if task < 0 else target[task] for task in self._exits]


def _last_with_edge(far_end: Sequence[int], walks: Iterable[Iterable[int]]) -> list[int]:
    """For each task, the last one so far on its walk that has an edge, or NONE."""
    last_at = [NONE] * len(far_end)
    for walk in walks:
        last = NONE
        for task in walk:
            if far_end[task] >= 0:
                last = task
            last_at[task] = last
    return last_at
