"""Edits that might mend a fault, the likeliest first. They are guesses: `fixes` tries them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import takewhile

from hcclcheck.diagnose.folding import Fault
from hcclcheck.diagnose.missing_order import near_misses
from hcclcheck.diagnose.races import intended_order
from hcclcheck.engine import Facts, Frontier
from hcclcheck.fixes.edits import Edit, Gap, Handshake, Insertion, Relocation
from hcclcheck.fixes.slots import separate_slots
from hcclcheck.model.task import Op, Task
from hcclcheck.rules.races import Race, worst_overlap

# Gives the edit for one instance of a fault, or None where it does not fit.
Recipe = Callable[..., Edit | None]
# Gives the edits for all instances, or none.
Proposal = Callable[[Sequence[tuple[int, ...]]], list[Edit]]

MENDABLE_CODES = frozenset(
    {"race", "unordered-reduce", "notify-reuse", "unconsumed-post", "deadlock", "stream-shape", "outside-call"}
)
_NEARBY_TASKS = 400
# Checking one task takes about as long as looking at so many for a frontier.
_VISITS_PER_CHECK = 20


class Proposer:
    """`spend` is told of the work that is done, in tasks that could be checked in that time."""

    def __init__(self, facts: Facts, spend: Callable[[int], None]) -> None:
        self._facts, self._spend = facts, spend
        self._graph, self._schedule = facts.graph, facts.schedule
        self._ahead = cache(partial(self._frontier, forward=True))
        self._behind = cache(partial(self._frontier, forward=False))
        self._peers = cache(self._peers_of_lane)

    def proposals(self, fault: Fault) -> Iterator[Proposal]:
        if self.overwrites(fault):
            yield partial(separate_slots, self._facts)
        recipes = self._recipes(fault.code)
        if fault.code != "race":
            yield from (partial(_for_each, recipe) for recipe in recipes)
            return
        for way in (1, -1):
            yield from (partial(self._for_each_race, recipe, way) for recipe in recipes)

    def _for_each_race(self, recipe: Recipe, way: int, instances: Sequence[tuple[int, ...]]) -> list[Edit]:
        return _for_each(recipe, [self._intended(*pair)[::way] for pair in instances])

    def _intended(self, one: int, other: int) -> tuple[int, int]:
        first, second = sorted((one, other), key=self._schedule.position.__getitem__)
        moves = self._facts.moves
        for space in (moves[first].dst, moves[second].dst):
            with suppress(ValueError):
                sides = worst_overlap(moves[first], moves[second], space)
                race = Race(code="race", ranks=(), tasks=(), first=sides[0], second=sides[1], crowd=False)
                earlier, later = intended_order(self._facts, race)
                return earlier.task, later.task
        return first, second

    def overwrites(self, fault: Fault) -> bool:
        """Whether it is a race between two plain writes."""
        if fault.code != "race":
            return False
        one, other = (self._facts.moves[task] for task in fault.first.tasks)
        return (
            one.dst == other.dst
            and max(one.start, other.start) < min(one.end, other.end)
            and not (one.reduces or other.reduces)
        )

    def _recipes(self, code: str) -> Sequence[Recipe]:
        if code == "unconsumed-post":
            return [partial(self._missing_signal, at_end) for at_end in (False, True)]
        if code == "deadlock":
            return [self._post_first, *(partial(self._missing_signal, at_end) for at_end in (False, True))]
        if code == "stream-shape":
            return [self._fork_or_join_stream]
        if code == "outside-call":
            return [self._join_with_spare_post, self._hold_the_call]
        return [
            self._take_spare_post, self._move_later, self._move_earlier, self._join, self._fork,
            self._on_their_channel, self._direct, self._closing, self._opening,
            partial(self._answered, self._on_their_channel), partial(self._answered, self._direct),
        ]  # fmt: skip

    # For a pair of tasks of which the first has to be before the second.

    def _take_spare_post(self, first: int, second: int) -> Edit | None:
        spare = self._spare_posts.get(self._graph.rank_of(second), [])
        self._spend(len(spare) // _VISITS_PER_CHECK)
        for post in spare:
            if post != second and self._ahead(first).covers(post):
                return Insertion(self._entrance(post, second), self._counterpart(post))
        return None

    @cached_property
    def _spare_posts(self) -> dict[int, list[int]]:
        """By the rank that could wait for them."""
        posts: dict[int, list[int]] = {}
        for post in sorted(self._schedule.pairing.left_over):
            posts.setdefault(self._schedule.pairing.key(post).waiter, []).append(post)
        return posts

    def _move_later(self, first: int, second: int) -> Edit | None:
        miss = self._near_miss(first, second)
        return miss and Relocation(miss[1], Gap(miss[0], after=True))

    def _move_earlier(self, first: int, second: int) -> Edit | None:
        miss = self._near_miss(first, second)
        return miss and Relocation(miss[0], Gap(miss[1], after=False))

    def _join(self, first: int, second: int) -> Edit | None:
        """Another stream of the second's rank learns of the first, and can pass that on."""
        learners = self._beside(self._ahead(first), second)
        return self._handshake(learners[0], second) if learners else None

    def _fork(self, first: int, second: int) -> Edit | None:
        """Another stream of the first's rank lets the second go ahead, and can be held back."""
        leaders = self._beside(self._behind(second), first)
        return self._handshake(first, leaders[0]) if leaders else None

    def _on_their_channel(self, first: int, second: int) -> Edit | None:
        """In HCCL, a channel to a peer belongs to one stream."""
        gap = self._entrance(first, second)
        return self._handshake(first, gap.task, gap.after)

    def _direct(self, first: int, second: int) -> Edit | None:
        return self._handshake(first, second)

    def _closing(self, first: int, second: int) -> Edit | None:
        """The second is in the next call, so its stream waits at the end of this one."""
        run = self._graph.find_run(*self._graph.task_id(second)[:2], self._graph.run_of(first).call)
        return run and Handshake(Gap(first, after=True), self._tail(run.start))

    def _opening(self, first: int, second: int) -> Edit | None:
        """The first is in the call before, so its stream posts at the start of this one."""
        run = self._graph.find_run(*self._graph.task_id(first)[:2], self._graph.run_of(second).call)
        return run and Handshake(self._head(run.start), Gap(second, after=False))

    def _answered(self, recipe: Recipe, first: int, second: int) -> Edit | None:
        """Without an answer, the next call could set the new notify before this one has cleared it."""
        shake = recipe(first, second)
        return replace(shake, answer=self._tail(first)) if isinstance(shake, Handshake) else None

    # For other faults.

    def _missing_signal(self, at_end: bool, task: int, *cycle: int) -> Edit | None:
        """The wait for a post that is left over, or the post for a wait that gets none."""
        if cycle or not self._schedule.pairing.signal[task]:
            return None
        graph, run = self._graph, self._graph.run_of(task)
        key = self._schedule.pairing.key(task)
        other = key.waiter if self._schedule.pairing.signal[task] > 0 else key.poster
        if other == run.stream.rank:
            partner = max(self._schedule.pairing.post_of[run.start], self._schedule.pairing.wait_of[run.start])
            start = partner if partner >= 0 and graph.rank_of(partner) == other else None
        else:
            runs = (it for it in graph.runs if it.stream.rank == other and it.call == run.call)
            start = next((it.start for it in runs if run.stream.rank in self._peers(graph.lane[it.start])), None)
        if start is None:
            return None
        there = graph.run_of(start)
        moves = [it for it in range(there.start, there.end) if it in self._facts.moves]
        moves = [it for it in moves if graph.tasks[it].peer == run.stream.rank]
        gap = self._tail(start) if at_end or not moves else Gap(moves[-1], after=True)
        return Insertion(gap, self._counterpart(task))

    def _post_first(self, *cycle: int) -> Edit | None:
        """In a cycle, the first stream posts what the one before it needs, and then waits."""
        signals, run = self._schedule.pairing.signal, self._graph.run_of(cycle[0])
        posts = (task for task in range(cycle[0], run.end) if signals[task] == -signals[cycle[-1]] > 0)
        post = next(posts, None)
        return None if post is None else Relocation(post, Gap(cycle[0], after=False))

    def _fork_or_join_stream(self, task: int) -> Edit | None:
        run = self._graph.run_of(task)
        main = self._graph.find_run(run.stream.rank, 0, run.call)
        if main is None:
            return None
        if task == run.start and self._head(task) == Gap(task, after=False):
            return Handshake(self._head(main.start), Gap(task, after=False))
        return Handshake(Gap(run.end - 1, after=True), self._tail(main.start))

    def _join_with_spare_post(self, task: int) -> Edit | None:
        end = self._end_of_call(task)
        edit = None if end is None else self._take_spare_post(task, end.task)
        return replace(edit, gap=end) if isinstance(edit, Insertion) and end else None

    def _hold_the_call(self, task: int) -> Edit | None:
        end = self._end_of_call(task)
        return end and Handshake(Gap(task, after=True), end)

    # Places.

    def _handshake(self, post_after: int, wait_at: int, after: bool = False) -> Handshake | None:
        if self._graph.run_of(post_after).call != self._graph.run_of(wait_at).call:
            return None
        return Handshake(Gap(post_after, after=True), Gap(wait_at, after))

    def _frontier(self, task: int, forward: bool) -> Frontier:
        self._spend(min(_NEARBY_TASKS, len(self._graph.tasks)) // _VISITS_PER_CHECK)
        return self._facts.frontier(task, forward, _NEARBY_TASKS)

    def _near_miss(self, first: int, second: int) -> tuple[int, int] | None:
        for learns, leads in near_misses(self._ahead(first), self._behind(second)):
            if self._graph.run_of(learns).start == self._graph.run_of(leads).start:
                return learns, leads
        return None

    def _beside(self, frontier: Frontier, task: int) -> list[int]:
        """Where the frontier reaches the other streams of the task's rank."""
        graph, rank = self._graph, self._graph.rank_of(task)
        return [it for lane, it in frontier.reached.items() if lane != graph.lane[task] and graph.rank_of(it) == rank]

    def _entrance(self, sender: int, task: int) -> Gap:
        """The last place before `task` on a stream of its rank that talks to the sender's rank."""
        graph, peer = self._graph, self._graph.rank_of(sender)
        for it in (task, *self._beside(self._behind(task), task)):
            if peer in self._peers(graph.lane[it]) and graph.run_of(it).call == graph.run_of(task).call:
                return Gap(it, after=False)
        return Gap(task, after=False)

    def _end_of_call(self, writer: int) -> Gap | None:
        """On the rank whose buffer the task writes."""
        owner = self._facts.layout.spaces[self._facts.moves[writer].dst].rank
        main = self._graph.find_run(owner, 0, self._graph.run_of(writer).call)
        return main and self._tail(main.start)

    def _head(self, task: int) -> Gap:
        """The start of the task's stream, once it has been started."""
        run = self._graph.run_of(task)
        return Gap(run.start, after=bool(run.stream.id) and self._is_local(run.start, Op.WAIT))

    def _tail(self, task: int) -> Gap:
        """The end of the task's stream, before it says that it has finished."""
        run = self._graph.run_of(task)
        return Gap(run.end - 1, after=not (run.stream.id and self._is_local(run.end - 1, Op.POST)))

    def _is_local(self, number: int, op: Op) -> bool:
        task = self._graph.tasks[number]
        return task.op is op and task.peer in (None, self._graph.rank_of(number))

    def _peers_of_lane(self, lane: int) -> set[int | None]:
        graph = self._graph
        return {task.peer for task in graph.tasks[graph.lane_starts[lane] : graph.lane_ends[lane]]}

    def _counterpart(self, number: int) -> Task:
        task = self._graph.tasks[number]
        op = Op.WAIT if task.op is Op.POST else Op.POST
        return replace(task, op=op, peer=None if task.peer is None else self._graph.rank_of(number))


def _for_each(recipe: Recipe, instances: Sequence[tuple[int, ...]]) -> list[Edit]:
    edits = list(takewhile(bool, (recipe(*tasks) for tasks in instances)))
    return [edit for edit in edits if edit] if len(edits) == len(instances) else []
