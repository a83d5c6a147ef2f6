"""The pass for posts and waits that do not pair up: one is missing, names the wrong notify, or stands too late.

It runs the streams, and supplies a post only when nothing else can go on. That is the latest place for the post, so it
gives at least the order that the author meant. Run backward, the same finds the earliest place for a wait.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hcclcheck.engine import Run
from hcclcheck.fixes.edits import Change, Edit, Gap, Insertion, Relocation, Removal
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.trial import Trial
from hcclcheck.model.task import Op


def pair_signals(trial: Trial) -> Iterator[Proposal]:
    calls = {
        trial.calls[trial.facts.graph.call_of(error.tasks[0])]
        for error in trial.errors
        if error.code in ("deadlock", "unconsumed-post")
    }
    for call in sorted(calls):
        posts, waits = (_Walk(trial, call, op, uses_spares=True).edits() for op in (Op.POST, Op.WAIT))
        # Any hang goes away with its waits, so that is no fix.
        if _only_removes(waits):
            waits = []
        proposals = [Proposal(Mistake.ORDER, edits) for edits in (posts, waits)]
        yield from sorted(proposals, key=lambda proposal: (_only_removes(proposal.edits), proposal.size))
        # One side of a handshake is missing as a whole.
        posts, waits = (_Walk(trial, call, op, uses_spares=False).edits() for op in (Op.POST, Op.WAIT))
        yield Proposal(Mistake.ORDER, posts + waits)


def _only_removes(edits: Sequence[Edit]) -> bool:
    return all(isinstance(edit, Removal) for edit in edits)


def _local_signals(run: Run) -> int:
    return sum(task.peer is None for task in run.stream.tasks if task.notify)


class _Walk:
    """One run of a call's posts and waits. Its words are those of a run forward, which supplies posts.

    To supply waits it runs backward, and the two kinds swap their parts. With `uses_spares`, a post that no wait takes
    stands in for a missing one, or is removed. Streams go by their first tasks.
    """

    def __init__(self, trial: Trial, call: int, supplies: Op, *, uses_spares: bool) -> None:
        self._graph, self._pairing, self._budget = trial.facts.graph, trial.facts.schedule.pairing, trial.budget
        self._supplies, self._uses_spares = supplies, uses_spares
        self._step = 1 if supplies is Op.POST else -1
        self._runs = {run.start: run for run in self._graph.runs if run.call == call and run.end > run.start}
        self._ahead: dict[int, deque[int]] = {}
        self._owed = Counter[int]()  # by notify, how many more waits than posts it has
        self._coming: dict[int, list[int]] = defaultdict(list)  # by notify, the posts that have not run
        self._untaken: dict[int, deque[int]] = defaultdict(deque)  # by notify, the posts that have run
        self._local_debt = Counter[int]()  # by stream, how many more local waits than local posts it has
        self._posters: dict[int, int] = {}  # by notify, the stream that posts on it, or should
        for start, run in self._runs.items():
            self._ahead[start] = deque(filter(self._pairing.signal.__getitem__, range(start, run.end)[:: self._step]))
            for task in self._ahead[start]:
                debt = -1 if self._is_post(task) else 1
                self._owed[self._notify(task)] += debt
                if self._is_local(task):
                    self._local_debt[start] += debt
                if self._is_post(task):
                    self._coming[self._notify(task)].append(task)
                    self._posters[self._notify(task)] = start
        self._budget.spend(len(self._graph.tasks) / 8)

    def edits(self) -> list[Edit]:
        """Empty if the call cannot be made to finish."""
        edits: list[Edit] = []
        while stuck := self._run_until_stuck():
            supplied = [edit for waits in self._knots(stuck) for edit in self._untie(waits)]
            if not supplied:
                return []
            edits += supplied
        spares = (post for posts in self._untaken.values() for post in posts if self._uses_spares)
        return [*edits[:: self._step], *map(Removal, spares)]

    def _run_until_stuck(self) -> dict[int, int]:
        """By stream, the wait that it cannot pass."""
        has_moved = True
        while has_moved:
            has_moved = False
            self._budget.spend(len(self._ahead) / 20)
            for tasks in self._ahead.values():
                while tasks and (self._is_post(tasks[0]) or self._untaken[self._notify(tasks[0])]):
                    task, has_moved = tasks.popleft(), True
                    if self._is_post(task):
                        self._coming[self._notify(task)].remove(task)
                        self._untaken[self._notify(task)].append(task)
                    else:
                        self._untaken[self._notify(task)].popleft()
        return {start: tasks[0] for start, tasks in self._ahead.items() if tasks}

    def _knots(self, stuck: dict[int, int]) -> list[list[int]]:
        """The waits that hold up all others: each cycle, and each wait for a stream that has ended."""
        knots: list[list[int]] = []
        seen: set[int] = set()
        for first in stuck:
            path, stream = [], first
            while stream in stuck and stream not in seen:
                seen.add(stream)
                path.append(stream)
                stream = self._poster(stuck[stream])
            if stream in path:
                knots.append([stuck[member] for member in path[path.index(stream) :]])
            elif path and stream not in stuck:
                knots.append([stuck[path[-1]]])
        return knots

    def _untie(self, waits: list[int]) -> list[Edit]:
        if owed := [wait for wait in waits if self._owed[self._notify(wait)] > 0]:
            return [edit for wait in owed for edit in self._supply(wait)]
        # The nearer a post is to the wait that holds it up, the likelier it is that the two were swapped.
        posts = [(self._coming[self._notify(wait)][0], self._ahead[self._poster(wait)]) for wait in waits]
        nearest = min((abs(post - tasks[0]) for post, tasks in posts))
        edits: list[Edit] = []
        for post, tasks in posts:
            if abs(post - tasks[0]) == nearest:
                edits.append(Relocation(post, Gap(tasks[0], after=self._step < 0)))
                tasks.remove(post)
                tasks.appendleft(post)
        return edits

    def _supply(self, wait: int) -> list[Edit]:
        run = self._runs.get(self._poster(wait))
        if run is None:
            return []
        self._owed[self._notify(wait)] -= 1
        self._untaken[self._notify(wait)].append(wait)
        peer = None if self._graph.tasks[wait].peer is None else self._graph.rank_of(wait)
        new = replace(self._graph.tasks[wait], op=self._supplies, peer=peer, source=())
        spare = self._take_spare(run)
        if spare is not None and run.start <= spare < run.end:
            return [Change(spare, replace(new, source=self._graph.tasks[spare].source))]
        insertion = Insertion(self._gap(run, is_local=self._is_local(wait)), new)
        return [insertion] if spare is None else [Removal(spare), insertion]

    def _take_spare(self, run: Run) -> int | None:
        """A post of that rank which has run and is one too many, if possible the latest of that stream."""
        self._budget.spend(len(self._untaken) / 50)
        spares = [posts[-1] for notify, posts in self._untaken.items() if posts and self._owed[notify] < 0]
        spares = [post for post in spares if self._graph.rank_of(post) == run.stream.rank]
        if not spares or not self._uses_spares:
            return None
        spare = max(spares, key=lambda post: (run.start <= post < run.end, post * self._step))
        self._owed[self._notify(spare)] += 1
        return self._untaken[self._notify(spare)].pop()

    def _gap(self, run: Run, *, is_local: bool) -> Gap:
        """Where the stream stands. A post to a peer goes ahead of the local posts there, which may close the stream."""
        tasks, ahead = range(run.start, run.end)[:: self._step], self._ahead[run.start]
        done = tasks.index(ahead[0]) if ahead else len(tasks)
        while done and not is_local and self._is_post(tasks[done - 1]) and self._is_local(tasks[done - 1]):
            done -= 1
        return Gap(tasks[done - 1], after=self._step > 0) if done else Gap(tasks[0], after=self._step < 0)

    def _poster(self, wait: int) -> int:
        """The stream that has a post for this wait, or else the likeliest to lack one. -1 if there is none."""
        notify = self._notify(wait)
        if posts := self._coming[notify]:
            return self._graph.run_of(posts[0]).start
        if notify not in self._posters:
            rank, peer = self._graph.rank_of(wait), self._graph.tasks[wait].peer
            runs = [run for run in self._runs.values() if run.stream.rank == (rank if peer is None else peer)]
            self._budget.spend((len(self._runs) + sum(run.end - run.start for run in runs)) / 50)
            hub = max(runs, key=_local_signals, default=None)  # it starts and joins the others
            if self._is_local(wait) and hub and not hub.start <= wait < hub.end:
                self._posters[notify] = hub.start
            elif self._is_local(wait):
                others = (run.start for run in runs if run is not hub)
                self._posters[notify] = max(others, key=self._local_debt.__getitem__, default=-1)
                self._local_debt[self._posters[notify]] -= self._owed[notify]
            else:
                talks = {run.start: sum(task.peer == rank for task in run.stream.tasks) for run in runs}
                self._posters[notify] = max(talks, key=talks.__getitem__, default=-1)
        return self._posters[notify]

    def _notify(self, task: int) -> int:
        return abs(self._pairing.signal[task])

    def _is_post(self, task: int) -> bool:
        return self._graph.tasks[task].op is self._supplies

    def _is_local(self, task: int) -> bool:
        return self._graph.tasks[task].peer in (None, self._graph.rank_of(task))
