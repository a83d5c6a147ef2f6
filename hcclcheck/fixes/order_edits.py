"""Proposals for faults of order: the ones that move a task first, then those that add the fewest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from hcclcheck.diagnose.missing_order import near_misses
from hcclcheck.diagnose.races import intended_order
from hcclcheck.engine import Facts, Frontier
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.edits import Edit, Gap, Handshake, Insertion, Relocation
from hcclcheck.fixes.places import Places
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.races import Race

# Gives the edit that puts the first task before the second, or None where it does not fit.
Recipe = Callable[[int, int], Edit | None]

_NEARBY_TASKS = 400
# Checking one task takes about as long as looking at so many for a frontier.
_VISITS_PER_CHECK = 20


class OrderProposer:
    """For findings of two tasks, of which one has to be before the other."""

    def __init__(self, facts: Facts, budget: Budget) -> None:
        self._facts, self._budget = facts, budget
        self._graph, self._pairing, self._places = facts.graph, facts.schedule.pairing, Places(facts)
        self._ahead = cache(partial(self._frontier, forward=True))
        self._behind = cache(partial(self._frontier, forward=False))

    def proposals(self, findings: Sequence[Finding]) -> Iterator[list[Edit]]:
        pairs = [self._pair(finding) for finding in findings]
        ways = [pairs, [(second, first) for first, second in pairs]] if isinstance(findings[0], Race) else [pairs]
        mending: list[Recipe] = [self._take_spare_post, self._signal_moved, self._to_its_stream, self._work_moved]
        adding: list[Recipe] = [
            self._join,
            self._fork,
            self._on_their_channel,
            self._direct,
            self._closing,
            self._opening,
        ]
        answered: list[Recipe] = [partial(self._answered, recipe) for recipe in (self._on_their_channel, self._direct)]
        for way in ways:
            for recipe in (*mending, *adding, *answered):
                edits = [edit for pair in way if (edit := recipe(*pair))]
                if recipe == self._signal_moved:
                    yield self._as_whole_joins(edits)
                yield edits

    def _pair(self, finding: Finding) -> tuple[int, int]:
        if isinstance(finding, Race):
            first, second = intended_order(self._facts, finding)
            return first.task, second.task
        return finding.tasks[0], finding.tasks[-1]

    def _take_spare_post(self, first: int, second: int) -> Edit | None:
        spare = self._spare_posts.get(self._graph.rank_of(second), [])
        self._budget.spend(len(spare) / _VISITS_PER_CHECK)
        post = next((post for post in spare if post != second and self._ahead(first).covers(post)), None)
        return None if post is None else Insertion(self._entrance(post, second), self._places.counterpart(post))

    @cached_property
    def _spare_posts(self) -> dict[int, list[int]]:
        """By the rank that could wait for them."""
        posts: dict[int, list[int]] = {}
        for post in sorted(self._pairing.left_over):
            posts.setdefault(self._pairing.key(post).waiter, []).append(post)
        return posts

    def _signal_moved(self, first: int, second: int) -> Edit | None:
        """A wait that comes too late, or a post that comes too early."""
        learns, leads = self._near_miss(first, second) or (None, None)
        if learns is None or leads is None:
            return None
        if self._pairing.is_wait(learns) and not self._pairing.is_post(leads):
            return Relocation(learns, Gap(leads, after=False))
        return Relocation(leads, Gap(learns, after=True)) if self._pairing.signal[leads] else None

    def _work_moved(self, first: int, second: int) -> Edit | None:
        """The other task of such a pair."""
        learns, leads = self._near_miss(first, second) or (None, None)
        if learns is None or leads is None:
            return None
        if self._pairing.is_post(leads):
            return Relocation(learns, Gap(leads, after=False))
        return Relocation(leads, Gap(learns, after=True))

    def _as_whole_joins(self, edits: list[Edit]) -> list[Edit]:
        """Waits that stand together are one statement of the program, so they move together."""
        earliest: dict[range, Gap] = {}
        for edit in edits:
            if not isinstance(edit, Relocation) or edit.gap.after:
                return []
            waits = self._places.waits_around(edit.task)
            earliest[waits] = min(edit.gap, earliest.get(waits, edit.gap))
        return [Relocation(wait, gap) for waits, gap in earliest.items() for wait in waits]

    def _to_its_stream(self, first: int, second: int) -> Edit | None:
        """The second is on the wrong stream: another of its rank learns of the first."""
        learners = self._beside(self._ahead(first), second)
        if not learners or self._pairing.signal[second] or self._graph.tasks[second].peer is not None:
            return None
        if self._graph.call_of(learners[0]) != self._graph.call_of(second):
            return None
        return Relocation(second, Gap(learners[0], after=True))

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
        run = self._places.same_stream_in_call_of(second, first)
        return Handshake(Gap(first, after=True), self._places.tail(run)) if run else None

    def _opening(self, first: int, second: int) -> Edit | None:
        """The first is in the call before, so its stream posts at the start of this one."""
        run = self._places.same_stream_in_call_of(first, second)
        return Handshake(self._places.head(run), Gap(second, after=False)) if run else None

    def _answered(self, recipe: Recipe, first: int, second: int) -> Edit | None:
        """Without an answer, the next call could set the new notify before this one has cleared it."""
        shake = recipe(first, second)
        tail = self._places.tail(self._graph.run_of(first))
        return replace(shake, answer=tail) if isinstance(shake, Handshake) else None

    def _handshake(self, post_after: int, wait_at: int, after: bool = False) -> Handshake | None:
        if self._graph.call_of(post_after) != self._graph.call_of(wait_at):
            return None
        return Handshake(Gap(post_after, after=True), Gap(wait_at, after))

    def _frontier(self, task: int, forward: bool) -> Frontier:
        self._budget.spend(min(_NEARBY_TASKS, len(self._graph.tasks)) / _VISITS_PER_CHECK)
        return self._facts.frontier(task, forward, _NEARBY_TASKS)

    def _near_miss(self, first: int, second: int) -> tuple[int, int] | None:
        for learns, leads in near_misses(self._ahead(first), self._behind(second)):
            if self._graph.run_of(learns).start == self._graph.run_of(leads).start:
                return learns, leads
        return None

    def _beside(self, frontier: Frontier, task: int) -> list[int]:
        """Where the frontier reaches the other streams of the task's rank."""
        own_lane, of_rank = self._graph.lane[task], self._graph.tasks_of(self._graph.rank_of(task))
        return [it for lane, it in frontier.reached.items() if it in of_rank and lane != own_lane]

    def _entrance(self, sender: int, task: int) -> Gap:
        """The last place before `task` on a stream of its rank that talks to the sender's rank."""
        graph, peer = self._graph, self._graph.rank_of(sender)
        for it in (task, *self._beside(self._behind(task), task)):
            if peer in self._places.peers_of(graph.run_of(it)) and graph.call_of(it) == graph.call_of(task):
                return Gap(it, after=False)
        return Gap(task, after=False)
