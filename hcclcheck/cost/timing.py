"""When each task starts and ends, if every stream runs as early as its waits allow."""

from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from hcclcheck.cost.network import PORTS, Network, Resource
from hcclcheck.engine import Facts, Move

# Times this close, as a share of the total, differ by round-off alone.
_TIE = 1e-9
_NOT_YET = -1.0
_BEGINS = -1


class Flow(NamedTuple):
    """The time in which a move's bytes pass one link, port or engine."""

    resource: Resource
    start: float
    end: float


class _Server:
    """Gives each of its moves an equal share. `served` is what a move that had always been there would have got."""

    __slots__ = ("number", "queue", "resource", "served", "since", "version")

    def __init__(self, number: int, resource: Resource) -> None:
        self.number = number
        self.resource = resource
        self.queue: list[tuple[float, int]] = []  # (`served` at which it is done, task)
        self.served = self.since = 0.0
        self.version = 0


class _Route(NamedTuple):
    latency: float
    seconds_a_byte: float
    servers: list[_Server]


class Timing:
    """Of a trace that finishes and names no rank that does not exist.

    `moves` stand in for the trace's own, to find the time with some of them smaller or gone.
    """

    def __init__(self, facts: Facts, network: Network, moves: Mapping[int, Move] | None = None) -> None:
        self._facts, self._network = facts, network
        self._moves = facts.moves if moves is None else moves
        self._graph, self._schedule = facts.graph, facts.schedule
        count = len(self._graph.tasks)
        self.start = [0.0] * count
        self.end = [_NOT_YET] * count
        self._cursors = list(self._graph.lane_starts)
        self._ranks = [self._graph.rank_of(start) for start in self._graph.lane_starts]
        # Lanes that cannot go on until a task has ended.
        self._sleepers: dict[int, list[int]] = {}
        # (time, server's number, its version), or (time, _BEGINS, task) for a move whose latency is over.
        self._events: list[tuple[float, int, int]] = []
        self._servers: list[_Server] = []
        self._server_of: dict[Resource, _Server] = {}
        self._routes: dict[tuple[int, int, bool], _Route] = {}
        self._delays: dict[tuple[int, int], float] = {}
        # For a move through two ports: the one that it got through first, and when.
        self._first_through: dict[int, tuple[_Server, float]] = {}
        # The clones of a folded loop run side by side, and pay a task's latency once in each turn.
        self._turns = {
            run.start + position: turns
            for call, trace in enumerate(facts.calls)
            for rank, stream, position, turns in trace.turns
            if (run := self._graph.find_run(rank, stream, call)) and run.start + position < run.end
        }
        self._run()
        self.seconds = max(self.end, default=0.0)

    def critical_path(self) -> list[int]:
        """A chain of tasks from the start to the end, in which each held up the next."""
        path = []
        task = max(range(len(self.end)), key=self.end.__getitem__, default=None)
        while task is not None:
            path.append(task)
            task = next(self._holding_up(task), None)
        return path[::-1]

    def critical_waits(self) -> list[int]:
        """The waits whose post holds up a critical path. Symmetric algorithms have many paths of one length."""
        pending = [task - 1 for task in self._graph.lane_ends if self.end[task - 1] >= self.seconds * (1 - _TIE)]
        seen, waits = set(pending), []
        while pending:
            task = pending.pop()
            for cause in self._holding_up(task):
                if self._schedule.pairing.signal[task] < 0 and cause == self._schedule.pairing.post_of[task]:
                    waits.append(task)
                if cause not in seen:
                    seen.add(cause)
                    pending.append(cause)
        return sorted(set(waits))

    def latency(self, task: int) -> float:
        """The part of a move's time in which no bytes flow."""
        return self._route(task).latency * self._turns.get(task, 1)

    def alone(self, task: int) -> float:
        """What a move would take if it shared nothing."""
        return self.latency(task) + self._route(task).seconds_a_byte * self._moves[task].src_size

    def flows(self, task: int) -> list[Flow]:
        """A flow for each link, port or engine that a move occupies. Of two ports, the sender's comes first."""
        servers = self._route(task).servers
        start = self.start[task] + self.latency(task)
        first, through = self._first_through.get(task, (None, 0.0))
        return [Flow(server.resource, start, through if server is first else self.end[task]) for server in servers]

    def _holding_up(self, task: int) -> Iterator[int]:
        slack, post = _TIE * self.seconds, None
        if self._schedule.pairing.signal[task] < 0:
            post = self._schedule.pairing.post_of[task]
        if self.end[task] - self.start[task] <= slack or post is None:
            earlier = self._schedule.predecessors(task)
            yield from (cause for cause in earlier if cause != post and self.end[cause] >= self.start[task] - slack)
        if post is not None and self._arrival(post, task) >= self.end[task] - slack:
            yield post

    def _run(self) -> None:
        events, servers = self._events, self._servers
        self._advance(list(range(len(self._cursors))))
        while events:
            now, number, detail = heappop(events)
            if number == _BEGINS:
                self._begin(detail, now)
            elif servers[number].version == detail:
                self._finish_first(servers[number], now)

    def _advance(self, lanes: list[int]) -> None:
        """Runs the lanes, and those that they wake, up to their next moves. Only moves need the order of time."""
        graph, signals, post_of = self._graph, self._schedule.pairing.signal, self._schedule.pairing.post_of
        start, end, sleepers, moves = self.start, self.end, self._sleepers, self._moves
        edges = self._schedule.edges
        while lanes:
            lane = lanes.pop()
            task, stop = self._cursors[lane], graph.lane_ends[lane]
            now = end[task - 1] if task > graph.lane_starts[lane] else 0.0
            while task < stop:
                if (source := edges.source[task]) >= 0:
                    sources = edges.into(task) if task in edges.more_sources else (source,)
                    awaited = min(sources, key=end.__getitem__)
                    if end[awaited] < 0:
                        sleepers.setdefault(awaited, []).append(lane)
                        break
                    # A wait starts without its post, and ends when that has arrived.
                    for source in sources:
                        if source != post_of[task] and end[source] > now:
                            now = end[source]
                start[task] = now
                if signals[task] < 0:
                    now = max(now, self._arrival(post_of[task], task))
                elif not signals[task] and task in moves:
                    heappush(self._events, (now + self.latency(task), _BEGINS, task))
                    break
                end[task] = now
                if task in sleepers:
                    lanes += sleepers.pop(task)
                task += 1
            self._cursors[lane] = task

    def _arrival(self, post: int, wait: int) -> float:
        lane = self._graph.lane
        pair = self._ranks[lane[post]], self._ranks[lane[wait]]
        delay = self._delays.get(pair)
        if delay is None:
            delay = self._delays[pair] = self._network.speed(self._network.kind(*pair)).notify
        return self.end[post] + delay * self._turns.get(post, 1)

    def _route(self, task: int) -> _Route:
        move, spaces = self._moves[task], self._facts.layout.spaces
        key = spaces[move.src].rank, spaces[move.dst].rank, move.reduces
        route = self._routes.get(key)
        if route is None:
            resources = self._network.route(*key)
            for resource in resources:
                if resource not in self._server_of:
                    self._server_of[resource] = _Server(len(self._servers), resource)
                    self._servers.append(self._server_of[resource])
            speed = self._network.speed(resources[0].kind)
            servers = [self._server_of[resource] for resource in resources]
            route = self._routes[key] = _Route(speed.latency, 1 / speed.bandwidth, servers)
        return route

    def _begin(self, task: int, now: float) -> None:
        route = self._route(task)
        work = route.seconds_a_byte * self._moves[task].src_size
        for server in route.servers:
            server.served = server.served + (now - server.since) / len(server.queue) if server.queue else 0.0
            heappush(server.queue, (server.served + work, task))
            self._plan(server, now)

    def _finish_first(self, server: _Server, now: float) -> None:
        server.served, task = heappop(server.queue)
        self._plan(server, now)
        if server.resource.kind in PORTS and task not in self._first_through:
            self._first_through[task] = server, now
            return
        lane = self._graph.lane[task]
        self.end[task], self._cursors[lane] = now, task + 1
        self._advance([lane, *self._sleepers.pop(task, ())])

    def _plan(self, server: _Server, now: float) -> None:
        server.since = now
        server.version += 1
        if queue := server.queue:
            served_when_done, _ = queue[0]
            done = now + max(0.0, served_when_done - server.served) * len(queue)
            heappush(self._events, (done, server.number, server.version))
