"""The chains of edges that lead from or to one task."""

from hcclcheck.engine.edges import Edges
from hcclcheck.engine.graph import Graph


class Frontier:
    """How far order reaches from one task: forward, the earliest task after it in each lane; else the latest before it.

    With a `budget` of tasks to visit, far lanes may be left out.
    """

    def __init__(self, graph: Graph, edges: Edges, start: int, forward: bool, budget: int | None) -> None:
        self.start = start
        self._lane = lane_of = graph.lane
        self._step = step = 1 if forward else -1
        self.reached = {lane_of[start]: start}
        # For each task reached by an edge: the task at the edge's other end, and where that one's lane was entered.
        self._links: dict[int, tuple[int, int]] = {}
        neighbours = edges.out_of if forward else edges.into
        left = len(lane_of) if budget is None else budget
        visited: dict[int, int] = {}
        queue = [start]
        for entry in queue:
            lane = lane_of[entry]
            stop = visited.get(lane, graph.lane_ends[lane] if forward else graph.lane_starts[lane] - 1)
            stretch = range(entry, stop, step)[:left]
            if stretch:
                visited[lane] = entry
                left -= len(stretch)
            for task in stretch:
                for other in neighbours(task):
                    if not self.covers(other):
                        self.reached[lane_of[other]] = other
                        self._links[other] = (task, entry)
                        queue.append(other)

    def covers(self, task: int) -> bool:
        entry = self.reached.get(self._lane[task])
        return entry is not None and (task - entry) * self._step >= 0

    def chain(self, task: int) -> list[int]:
        """Both ends of each edge on a short way from the start to a task that is covered."""
        lane = self._lane[task]
        entries = (entry for entry in self._links if self._lane[entry] == lane and (task - entry) * self._step >= 0)
        entry = next(entries, None)
        ends: list[int] = []
        while entry in self._links:
            assert entry is not None
            leaving, earlier = self._links[entry]
            ends += (entry, leaving)
            entry = earlier
        return ends[::-1]
